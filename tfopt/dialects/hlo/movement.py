"""Ops that move elements and compute nothing."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from xdsl.dialects.builtin import I64, DenseArrayBase, IntegerAttr
from xdsl.irdl import irdl_op_definition, prop_def
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer

from tfopt.dialects.hlo.base import (
    HloOp,
    require_dimensions,
    require_one_per_dimension,
    require_same_dtype,
)
from tfopt.dialects.syntax import Types, parse_type_list, print_short_types
from tfopt.dialects.types import Spec, require_kind
from tfopt.errors import require

Ints = Sequence[int]


class View(HloOp):
    """An op whose every element is some element of its one operand."""


@irdl_op_definition
class BroadcastInDim(View):
    name = "stablehlo.broadcast_in_dim"
    KEYWORDS: ClassVar[Mapping[str, str]] = {"dims": "broadcast_dimensions"}
    FROM_RESULT: ClassVar[tuple[str, ...]] = ("shape",)
    broadcast_dimensions = prop_def(DenseArrayBase[I64])

    @classmethod
    def rule(cls, x: Spec, *, broadcast_dimensions: Ints, shape: Ints) -> Spec:
        require_one_per_dimension(x.rank, dims=broadcast_dimensions)
        require_dimensions(broadcast_dimensions, len(shape), "dims")
        fits = all(n in (1, shape[d]) for n, d in zip(x.shape, broadcast_dimensions, strict=True))
        require(fits, f"cannot broadcast {x} to {list(shape)}")
        return Spec(x.dtype, tuple(shape))


@irdl_op_definition
class Reshape(View):
    name = "stablehlo.reshape"
    FROM_RESULT: ClassVar[tuple[str, ...]] = ("shape",)

    @classmethod
    def rule(cls, x: Spec, *, shape: Ints) -> Spec:
        require(x.size == math.prod(shape), f"cannot reshape {x} to {list(shape)}")
        return Spec(x.dtype, tuple(shape))


@irdl_op_definition
class Transpose(View):
    name = "stablehlo.transpose"
    KEYWORDS: ClassVar[Mapping[str, str]] = {"dims": "permutation"}
    permutation = prop_def(DenseArrayBase[I64])

    @classmethod
    def rule(cls, x: Spec, *, permutation: Ints) -> Spec:
        require_one_per_dimension(x.rank, dims=permutation)
        require_dimensions(permutation, x.rank, "dims")
        return Spec(x.dtype, tuple(x.shape[d] for d in permutation))


@irdl_op_definition
class Reverse(View):
    name = "stablehlo.reverse"
    KEYWORDS: ClassVar[Mapping[str, str]] = {"dims": "dimensions"}
    dimensions = prop_def(DenseArrayBase[I64])

    @classmethod
    def rule(cls, x: Spec, *, dimensions: Ints) -> Spec:
        require_dimensions(dimensions, x.rank, "dims")
        return x

    def print_types(self, printer: Printer) -> None:
        print_short_types(self, printer)


@irdl_op_definition
class Slice(View):
    """`stablehlo.slice %x [start:limit:stride, ...]`"""

    name = "stablehlo.slice"
    start_indices = prop_def(DenseArrayBase[I64])
    limit_indices = prop_def(DenseArrayBase[I64])
    strides = prop_def(DenseArrayBase[I64])
    BOUNDS: ClassVar[tuple[str, ...]] = ("start_indices", "limit_indices", "strides")

    @classmethod
    def rule(cls, x: Spec, *, start_indices: Ints, limit_indices: Ints, strides: Ints) -> Spec:
        require_one_per_dimension(
            x.rank, starts=start_indices, limits=limit_indices, strides=strides
        )
        ranges = list(zip(start_indices, limit_indices, strides, strict=True))
        for size, (start, limit, stride) in zip(x.shape, ranges, strict=True):
            require(
                0 <= start <= limit <= size and stride > 0,
                f"{start}:{limit}:{stride} is not a slice of {size}",
            )
        return Spec(x.dtype, tuple(len(range(*bounds)) for bounds in ranges))

    def print_head(self, printer: Printer) -> Sequence[str]:
        super().print_head(printer)
        ranges = zip(*(self.params[name] for name in self.BOUNDS), strict=False)
        texts = (f"{a}:{b}" if stride == 1 else f"{a}:{b}:{stride}" for a, b, stride in ranges)
        printer.print_string(f" [{', '.join(texts)}]")
        return self.BOUNDS

    @classmethod
    def parse_head(cls, parser: Parser) -> tuple[list[UnresolvedOperand], dict[str, Any]]:
        def parse_range() -> tuple[int, int, int]:
            start = parser.parse_integer()
            parser.parse_punctuation(":")
            limit = parser.parse_integer()
            return (
                start,
                limit,
                parser.parse_integer() if parser.parse_optional_punctuation(":") else 1,
            )

        operand = parser.parse_unresolved_operand()
        ranges = parser.parse_comma_separated_list(parser.Delimiter.SQUARE, parse_range)
        return [operand], {name: [r[i] for r in ranges] for i, name in enumerate(cls.BOUNDS)}


@irdl_op_definition
class Pad(HloOp):
    name = "stablehlo.pad"
    ARITY: ClassVar[int | None] = 2
    KEYWORDS: ClassVar[Mapping[str, str]] = {
        "low": "edge_padding_low",
        "high": "edge_padding_high",
        "interior": "interior_padding",
    }
    edge_padding_low = prop_def(DenseArrayBase[I64])
    edge_padding_high = prop_def(DenseArrayBase[I64])
    interior_padding = prop_def(DenseArrayBase[I64])

    @classmethod
    def rule(
        cls,
        x: Spec,
        value: Spec,
        *,
        edge_padding_low: Ints,
        edge_padding_high: Ints,
        interior_padding: Ints,
    ) -> Spec:
        require(value == Spec(x.dtype, ()), f"cannot pad {x} with {value}")
        require_one_per_dimension(
            x.rank, low=edge_padding_low, high=edge_padding_high, interior=interior_padding
        )
        sides = zip(x.shape, edge_padding_low, edge_padding_high, interior_padding, strict=True)
        shape = tuple(low + n + max(n - 1, 0) * gap + high for n, low, high, gap in sides)
        require(
            min((*shape, *interior_padding), default=0) >= 0, "the padding leaves a negative size"
        )
        return Spec(x.dtype, shape)


@irdl_op_definition
class Concatenate(HloOp):
    name = "stablehlo.concatenate"
    ARITY: ClassVar[int | None] = None
    KEYWORDS: ClassVar[Mapping[str, str]] = {"dim": "dimension"}
    dimension = prop_def(IntegerAttr[I64])

    @classmethod
    def rule(cls, *parts: Spec, dimension: int) -> Spec:
        require_same_dtype(*parts)
        require_dimensions([dimension], min(part.rank for part in parts), "dim")
        sides = {(part.shape[:dimension], part.shape[dimension + 1 :]) for part in parts}
        require(len(sides) == 1, f"cannot join {', '.join(map(str, parts))} along {dimension}")
        before, after = sides.pop()
        return Spec(parts[0].dtype, (*before, sum(p.shape[dimension] for p in parts), *after))


@irdl_op_definition
class Iota(HloOp):
    """Each element is its own coordinate along one dimension."""

    name = "stablehlo.iota"
    ARITY: ClassVar[int | None] = 0
    KEYWORDS: ClassVar[Mapping[str, str]] = {"dim": "iota_dimension"}
    FROM_RESULT: ClassVar[tuple[str, ...]] = ("dtype", "shape")
    iota_dimension = prop_def(IntegerAttr[I64])

    @classmethod
    def rule(cls, *, iota_dimension: int, dtype: np.dtype, shape: Ints) -> Spec:
        require_dimensions([iota_dimension], len(shape), "dim")
        require_kind(dtype, "iufc")
        return Spec(dtype, tuple(shape))

    def print_types(self, printer: Printer) -> None:
        print_short_types(self, printer)


@irdl_op_definition
class OptimizationBarrier(HloOp):
    """Gives its operands unchanged. No simplification sees through it."""

    name = "stablehlo.optimization_barrier"
    ARITY: ClassVar[int | None] = None

    @classmethod
    def rule(cls, *operands: Spec) -> list[Spec]:
        return list(operands)

    def print_types(self, printer: Printer) -> None:
        printer.print_list(self.result_types, printer.print_attribute)

    @classmethod
    def parse_types(cls, parser: Parser, count: int) -> Types:
        types = parse_type_list(parser)
        return types, types
