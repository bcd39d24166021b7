"""Factoring matrices and solving with them. Dimensions before the last two are a batch.

The `hlo.*` ops are LAPACK's routines. Their `info` is 0 for each matrix that was fine, and
otherwise the position, counted from 1, of the first pivot that was not.
"""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from xdsl.dialects.builtin import BoolAttr
from xdsl.dialects.utils import EnumAttribute
from xdsl.ir import Operation, SpacedOpaqueSyntaxAttribute
from xdsl.irdl import irdl_attr_definition, irdl_op_definition, prop_def
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer
from xdsl.utils.str_enum import StrEnum

from tfopt.dialects.attributes import to_attribute, to_python
from tfopt.dialects.hlo.base import HloOp, require_same_dtype
from tfopt.dialects.syntax import parse_operands, print_short_types
from tfopt.dialects.types import Spec, require_kind
from tfopt.errors import require

_INT32 = np.dtype("int32")


def _require_matrices(x: Spec) -> None:
    require_kind(x.dtype, "fc")
    require(x.rank >= 2, f"takes matrices, not {x}")


def _require_square(x: Spec) -> None:
    _require_matrices(x)
    require(x.shape[-1] == x.shape[-2], f"takes square matrices, not {x}")


@irdl_op_definition
class Cholesky(HloOp):
    """Reads one triangle and gives zeros in the other, or all NaN if not positive definite."""

    name = "stablehlo.cholesky"
    lower = prop_def(BoolAttr, default_value=BoolAttr.from_bool(False))

    @classmethod
    def rule(cls, a: Spec) -> Spec:
        _require_square(a)
        return a

    def print_head(self, printer: Printer) -> Sequence[str]:
        super().print_head(printer)
        printer.print_string(", lower = true" if to_python(self.lower) else "")
        return ["lower"]

    def print_types(self, printer: Printer) -> None:
        print_short_types(self, printer)

    @classmethod
    def parse_head(cls, parser: Parser) -> tuple[list[UnresolvedOperand], dict[str, Any]]:
        operands, lower = parse_operands(parser), False
        if parser.parse_optional_keyword("lower"):
            parser.parse_punctuation("=")
            lower = parser.parse_boolean()
        return operands, {"lower": lower}


@irdl_op_definition
class TryCholesky(HloOp):
    """What `stablehlo.cholesky` gives, and `info` (LAPACK: potrf)."""

    name = "hlo.try_cholesky"
    lower = prop_def(BoolAttr)

    @classmethod
    def rule(cls, a: Spec) -> list[Spec]:
        return [Cholesky.rule(a), Spec(_INT32, a.shape[:-2])]


@irdl_op_definition
class Lu(HloOp):
    """L and U in one matrix, the row that each row was swapped with, and `info` (LAPACK: getrf)."""

    name = "hlo.lu"

    @classmethod
    def rule(cls, a: Spec) -> list[Spec]:
        _require_matrices(a)
        batch = a.shape[:-2]
        return [a, Spec(_INT32, (*batch, min(a.shape[-2:]))), Spec(_INT32, batch)]


@irdl_op_definition
class Qr(HloOp):
    """R with the vectors of reflections below it, and their scales (LAPACK: geqrf)."""

    name = "hlo.qr"

    @classmethod
    def rule(cls, a: Spec) -> list[Spec]:
        _require_matrices(a)
        return [a, Spec(a.dtype, (*a.shape[:-2], min(a.shape[-2:])))]


@irdl_op_definition
class HouseholderProduct(HloOp):
    """The first columns of Q, from what `hlo.qr` gives (LAPACK: orgqr and ungqr)."""

    name = "hlo.householder_product"
    ARITY: ClassVar[int | None] = 2

    @classmethod
    def rule(cls, reflectors: Spec, scales: Spec) -> Spec:
        _require_matrices(reflectors)
        require_same_dtype(reflectors, scales)
        *batch, height, width = reflectors.shape
        require(height >= width, f"{reflectors} has more columns than rows")
        fits = scales.rank and list(scales.shape[:-1]) == batch and scales.shape[-1] <= width
        require(fits, f"{scales} cannot scale the reflections in {reflectors}")
        return reflectors


class Transposition(StrEnum):
    NO_TRANSPOSE, TRANSPOSE, ADJOINT = "NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"


@irdl_attr_definition
class TranspositionAttr(EnumAttribute[Transposition], SpacedOpaqueSyntaxAttribute):
    name = "stablehlo.transpose"


to_attribute.register(Transposition, TranspositionAttr)


@irdl_op_definition
class TriangularSolve(HloOp):
    """The x of `op(a) x = b`, or of `x op(a) = b`. Only one triangle of `a` is read."""

    name = "stablehlo.triangular_solve"
    ARITY: ClassVar[int | None] = 2
    left_side = prop_def(BoolAttr)
    lower = prop_def(BoolAttr)
    transpose_a = prop_def(TranspositionAttr)
    unit_diagonal = prop_def(BoolAttr)
    print = Operation.print

    @classmethod
    def rule(cls, a: Spec, b: Spec, *, left_side: bool) -> Spec:
        _require_square(a)
        _require_matrices(b)
        require_same_dtype(a, b)
        fits = a.shape[:-1] == (*b.shape[:-2], b.shape[-2 if left_side else -1])
        require(fits, f"{a} cannot stand to the {'left' if left_side else 'right'} of {b}")
        return b
