"""Random numbers."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from xdsl.dialects.utils import EnumAttribute
from xdsl.ir import SpacedOpaqueSyntaxAttribute
from xdsl.irdl import irdl_attr_definition, irdl_op_definition, operand_def, prop_def, result_def
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.utils.str_enum import StrEnum

from tfopt.dialects.attributes import to_attribute
from tfopt.dialects.base import CheckedOp
from tfopt.dialects.hlo.base import HloOp, require_types
from tfopt.dialects.syntax import parse_operands
from tfopt.dialects.types import Spec, require_kind
from tfopt.errors import require


class RngAlgorithm(StrEnum):
    """The default is Philox, as in XLA on a CPU."""

    DEFAULT, THREE_FRY, PHILOX = "DEFAULT", "THREE_FRY", "PHILOX"


class Distribution(StrEnum):
    UNIFORM, NORMAL = "UNIFORM", "NORMAL"


@irdl_attr_definition
class RngAlgorithmAttr(EnumAttribute[RngAlgorithm], SpacedOpaqueSyntaxAttribute):
    name = "stablehlo.rng_algorithm"


@irdl_attr_definition
class DistributionAttr(EnumAttribute[Distribution], SpacedOpaqueSyntaxAttribute):
    name = "stablehlo.rng_distribution"


to_attribute.register(RngAlgorithm, RngAlgorithmAttr)


@irdl_op_definition
class RngBitGenerator(HloOp):
    """Takes a key followed by a counter. Gives the next such state, and then random bits."""

    name = "stablehlo.rng_bit_generator"
    KEYWORDS: ClassVar[Mapping[str, str]] = {"algorithm": "rng_algorithm"}
    rng_algorithm = prop_def(RngAlgorithmAttr)

    @classmethod
    def rule(
        cls, state: Spec, *, rng_algorithm: RngAlgorithm, dtype: np.dtype, shape: Sequence[int]
    ) -> list[Spec]:
        lengths = (2,) if rng_algorithm is RngAlgorithm.THREE_FRY else (2, 3)
        states = [Spec(np.dtype("uint64"), (length,)) for length in lengths]
        require(state in states, f"the state must be {' or '.join(map(str, states))}, not {state}")
        require_kind(dtype, "iuf")
        return [state, Spec(dtype, tuple(shape))]

    @property
    def params(self) -> dict[str, Any]:
        return super().params | Spec.of(self.results[-1])._asdict()

    @classmethod
    def parse_head(cls, parser: Parser) -> tuple[list[UnresolvedOperand], dict[str, Any]]:
        operands = parse_operands(parser)
        for word in ("algorithm", "="):
            parser.parse_characters(word)
        return operands, {"rng_algorithm": parser.parse_str_enum(RngAlgorithm)}


@irdl_op_definition
class Rng(CheckedOp):
    """Numbers uniform in [a, b), or normal with mean a and deviation b.

    It is not an `HloOp`, since it gives other numbers each time it runs.
    """

    name = "stablehlo.rng"
    a = operand_def()
    b = operand_def()
    shape = operand_def()
    result = result_def()
    rng_distribution = prop_def(DistributionAttr)
    assembly_format = (
        "$a `,` $b `,` $shape `,` `distribution` `=` $rng_distribution attr-dict"
        " `:` functional-type(operands, results)"
    )

    def check(self) -> None:
        dtype, shape = Spec.of(self.result)
        require_kind(dtype, "f" if self.rng_distribution.data is Distribution.NORMAL else "biuf")
        scalar, sizes = Spec(dtype, ()), Spec(np.dtype("int64"), (len(shape),))
        require_types("it takes", [scalar.type, scalar.type, sizes.type], self.operand_types)
        owner = self.parent_op()
        while owner and not isinstance(owner, HloOp):
            owner = owner.parent_op()
        require(not owner, "cannot draw numbers inside a region of scalars")
