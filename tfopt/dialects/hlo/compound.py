"""Ops that come to several simpler ones."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from xdsl.dialects.builtin import (
    I32,
    I64,
    DenseArrayBase,
    DictionaryAttr,
    FlatSymbolRefAttrConstr,
    IntegerAttr,
    StringAttr,
)
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation
from xdsl.irdl import (
    ParsePropInAttrDict,
    irdl_op_definition,
    opt_prop_def,
    prop_def,
    region_def,
    var_operand_def,
    var_result_def,
)
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer
from xdsl.traits import SymbolTable

from tfopt.dialects.base import CheckedOp
from tfopt.dialects.elements import Elements
from tfopt.dialects.hlo.base import HloOp, RegionType, require_types
from tfopt.dialects.hlo.reductions import (
    Promoting,
    ReduceWindow,
    promoted,
    require_same_shape,
    scalars_of,
)
from tfopt.dialects.syntax import Types, parse_operands, parse_type_list
from tfopt.dialects.types import BOOL, Spec, require_kind
from tfopt.errors import Error, require


@irdl_op_definition
class SelectAndScatter(Promoting):
    """Takes a tensor, a source with an element for each window over it, and an initial value.

    In each window `select` finds an element, by saying whether the best so far beats the next.
    At its place in the result, `scatter` adds the source's element. Padding is never found.
    """

    name = "stablehlo.select_and_scatter"
    ARITY: ClassVar[int | None] = 3
    window_dimensions = prop_def(DenseArrayBase[I64])
    window_strides = opt_prop_def(DenseArrayBase[I64])
    padding = opt_prop_def(Elements)
    select = region_def("single_block")
    scatter = region_def("single_block")
    print = Operation.print

    @classmethod
    def rule(cls, x: Spec, source: Spec, initial: Spec, *, params: Mapping[str, Any]) -> list[Spec]:
        (pooled,) = ReduceWindow.infer([x, initial], {**params, "dtypes": ()})
        require(source == pooled, f"the source must be {pooled}, not {source}")
        return promoted([x], params)

    @staticmethod
    def operand_dtypes(given: Sequence[np.dtype], wider: Sequence[np.dtype]) -> list[np.dtype]:
        return [given[0], *wider, *wider]

    @classmethod
    def region_types(cls, operands: Sequence[Spec], results: Sequence[Spec]) -> list[RegionType]:
        return [
            RegionType(scalars_of(operands[:1]) * 2, [Spec(BOOL, ())]),
            RegionType(scalars_of(results) * 2, scalars_of(results)),
        ]


@irdl_op_definition
class Map(HloOp):
    """Applies its region to an element of each operand."""

    name = "stablehlo.map"
    ARITY: ClassVar[int | None] = None
    FROM_RESULT: ClassVar[tuple[str, ...]] = ("dtype",)
    dimensions = prop_def(DenseArrayBase[I64])
    body = region_def("single_block")
    print = Operation.print

    @classmethod
    def rule(cls, *operands: Spec, dimensions: Sequence[int], dtype: np.dtype) -> Spec:
        require_same_shape(operands)
        every = list(range(operands[0].rank))
        require(list(dimensions) == every, f"dimensions must be {every}")
        return Spec(dtype, operands[0].shape)

    @classmethod
    def region_types(cls, operands: Sequence[Spec], results: Sequence[Spec]) -> list[RegionType]:
        return [RegionType(scalars_of(operands), scalars_of(results))]


@irdl_op_definition
class TopK(HloOp):
    """`chlo.top_k(%x, k = 2) : type -> (values, indices)`

    The largest elements along the last dimension, in the total order. Of equals, the first leads.
    """

    name = "chlo.top_k"
    KEYWORDS: ClassVar[Mapping[str, str]] = {"k": "k"}
    k = prop_def(IntegerAttr[I64])

    @classmethod
    def rule(cls, x: Spec, *, k: int) -> list[Spec]:
        require_kind(x.dtype, "biuf")
        require(x.rank and 0 <= k <= x.shape[-1], f"cannot take {k} from each row of {x}")
        return [Spec(dtype, (*x.shape[:-1], k)) for dtype in (x.dtype, np.dtype("int32"))]

    def print_head(self, printer: Printer) -> Sequence[str]:
        with printer.in_parens():
            printer.print_operand(self.operands[0])
            printer.print_string(f", k = {self.k.value.data}")
        return ["k"]

    def print_types(self, printer: Printer) -> None:
        printer.print_string(
            f"{self.operand_types[0]} -> ({', '.join(map(str, self.result_types))})"
        )

    @classmethod
    def parse_head(cls, parser: Parser) -> tuple[list[UnresolvedOperand], dict[str, Any]]:
        with parser.in_parens():
            return super().parse_head(parser)

    @classmethod
    def parse_types(cls, parser: Parser, count: int) -> Types:
        operands = parse_type_list(parser)
        parser.parse_punctuation("->")
        with parser.in_parens():
            return operands, parse_type_list(parser)


class Summation(HloOp):
    """`stablehlo.einsum %a, %b, config = "ij,jk->ik"`. No label may repeat within a tensor."""

    FROM_RESULT: ClassVar[tuple[str, ...]] = ("dtype",)
    einsum_config = prop_def(StringAttr)

    @staticmethod
    def labels(config: str) -> list[str]:
        """Those of each operand, and then of the result."""
        return re.split(",|->", config)

    @classmethod
    def rule(cls, *operands: Spec, einsum_config: str, dtype: np.dtype) -> Spec:
        *inputs, output = terms = cls.labels(einsum_config)
        fits = (
            re.fullmatch("[a-zA-Z,]*->[a-zA-Z]*", einsum_config)
            and [len(term) for term in inputs] == [x.rank for x in operands]
            and all(len(set(term)) == len(term) for term in terms)
            and set(output) <= set("".join(inputs))
        )
        sized = set(zip("".join(inputs), (n for x in operands for n in x.shape), strict=False))
        sizes = dict(sized)
        if not fits or len(sizes) != len(sized):
            raise Error(f"{einsum_config!r} does not fit {', '.join(map(str, operands))}")
        return Spec(dtype, tuple(sizes[label] for label in output))

    def print_head(self, printer: Printer) -> Sequence[str]:
        super().print_head(printer)
        printer.print_string(f", config = {self.einsum_config}")
        return ["einsum_config"]

    @classmethod
    def parse_head(cls, parser: Parser) -> tuple[list[UnresolvedOperand], dict[str, Any]]:
        operands = parse_operands(parser)
        for word in ("config", "="):
            parser.parse_characters(word)
        return operands, {"einsum_config": parser.parse_str_literal()}


@irdl_op_definition
class Einsum(Summation):
    name = "stablehlo.einsum"
    ARITY: ClassVar[int | None] = 2


@irdl_op_definition
class UnaryEinsum(Summation):
    name = "stablehlo.unary_einsum"


@irdl_op_definition
class Composite(CheckedOp):
    """`stablehlo.composite "name" %x, ... {decomposition = @f} : type`: a call of `@f`."""

    name = "stablehlo.composite"
    args = var_operand_def()
    outs = var_result_def()
    label = prop_def(StringAttr, prop_name="name")
    callee = prop_def(FlatSymbolRefAttrConstr, prop_name="decomposition")
    composite_attributes = opt_prop_def(DictionaryAttr)
    version = opt_prop_def(IntegerAttr[I32])
    irdl_options = (ParsePropInAttrDict(),)
    assembly_format = "$name $args attr-dict `:` functional-type($args, $outs)"

    def check(self) -> None:
        if not isinstance(callee := SymbolTable.lookup_symbol(self, self.callee), FuncOp):
            raise Error(f"there is no function {self.callee}")
        require_types("it takes", callee.function_type.inputs.data, self.operand_types)
        require_types("it gives", callee.function_type.outputs.data, self.result_types)
