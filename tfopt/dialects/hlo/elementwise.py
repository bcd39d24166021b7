"""Ops that work on each element by itself."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from xdsl.dialects.utils import EnumAttribute
from xdsl.ir import SpacedOpaqueSyntaxAttribute
from xdsl.irdl import irdl_attr_definition, irdl_op_definition, opt_prop_def, prop_def
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer
from xdsl.utils.str_enum import StrEnum

from tfopt.dialects.attributes import to_attribute
from tfopt.dialects.base import derive
from tfopt.dialects.hlo.base import HloOp
from tfopt.dialects.syntax import parse_operands, print_short_types
from tfopt.dialects.types import BOOL, Spec, require_kind
from tfopt.errors import Error, require


class Elementwise(HloOp):
    def print_types(self, printer: Printer) -> None:
        print_short_types(self, printer)


class Uniform(Elementwise):
    """The operands and the result all have one type."""

    KINDS: ClassVar[str] = "biufc"

    @classmethod
    def rule(cls, *operands: Spec) -> Spec:
        if len(set(operands)) > 1:
            raise Error(f"operands must have one type, not {', '.join(map(str, operands))}")
        require_kind(operands[0].dtype, cls.KINDS)
        return operands[0]


def define(name: str, arity: int, kinds: str, commutative: bool = False) -> type[Elementwise]:
    return derive(Uniform, f"stablehlo.{name}", ARITY=arity, KINDS=kinds, COMMUTATIVE=commutative)


Add = define("add", 2, "biufc", commutative=True)
Subtract = define("subtract", 2, "iufc")
Multiply = define("multiply", 2, "biufc", commutative=True)
Divide = define("divide", 2, "iufc")
Maximum = define("maximum", 2, "biuf", commutative=True)
Minimum = define("minimum", 2, "biuf", commutative=True)
And = define("and", 2, "biu", commutative=True)
Or = define("or", 2, "biu", commutative=True)
Negate = define("negate", 1, "iufc")
Sqrt = define("sqrt", 1, "fc")
Rsqrt = define("rsqrt", 1, "fc")
Exponential = define("exponential", 1, "fc")
Tanh = define("tanh", 1, "fc")
Logistic = define("logistic", 1, "fc")


@irdl_op_definition
class Convert(Elementwise):
    name = "stablehlo.convert"
    FROM_RESULT: ClassVar[tuple[str, ...]] = ("dtype",)

    @classmethod
    def rule(cls, x: Spec, *, dtype: np.dtype) -> Spec:
        return Spec(dtype, x.shape)


@irdl_op_definition
class Select(Elementwise):
    name = "stablehlo.select"
    ARITY: ClassVar[int | None] = 3

    @classmethod
    def rule(cls, predicate: Spec, on_true: Spec, on_false: Spec) -> Spec:
        fits = predicate.dtype == BOOL and predicate.shape in ((), on_true.shape)
        require(fits, f"{predicate} cannot choose among {on_true}")
        return Uniform.rule(on_true, on_false)


class Direction(StrEnum):
    EQ, NE, GE, GT, LE, LT = "EQ", "NE", "GE", "GT", "LE", "LT"


class Ordering(StrEnum):
    NOTYPE, FLOAT, SIGNED, UNSIGNED, TOTALORDER = (
        "NOTYPE",
        "FLOAT",
        "SIGNED",
        "UNSIGNED",
        "TOTALORDER",
    )


@irdl_attr_definition
class DirectionAttr(EnumAttribute[Direction], SpacedOpaqueSyntaxAttribute):
    name = "stablehlo.comparison_direction"


@irdl_attr_definition
class OrderingAttr(EnumAttribute[Ordering], SpacedOpaqueSyntaxAttribute):
    name = "stablehlo.comparison_type"


to_attribute.register(Direction, DirectionAttr)
to_attribute.register(Ordering, OrderingAttr)


@irdl_op_definition
class Compare(Elementwise):
    name = "stablehlo.compare"
    ARITY: ClassVar[int | None] = 2
    comparison_direction = prop_def(DirectionAttr)
    compare_type = opt_prop_def(OrderingAttr)

    @classmethod
    def rule(cls, x: Spec, y: Spec, *, compare_type: Ordering | None = None) -> Spec:
        require(compare_type != Ordering.TOTALORDER, "TOTALORDER comparison is not supported")
        return Spec(BOOL, Uniform.rule(x, y).shape)

    def print_head(self, printer: Printer) -> Sequence[str]:
        printer.print_string(f" {self.comparison_direction.data},")
        super().print_head(printer)
        if self.compare_type is not None:
            printer.print_string(f", {self.compare_type.data}")
        return list(self.properties)

    @classmethod
    def parse_head(cls, parser: Parser) -> tuple[list[UnresolvedOperand], dict[str, Any]]:
        properties: dict[str, Any] = {"comparison_direction": parser.parse_str_enum(Direction)}
        parser.parse_punctuation(",")
        operands = parse_operands(parser)
        if ordering := parser.parse_optional_str_enum(Ordering):
            properties["compare_type"] = ordering
        return operands, properties
