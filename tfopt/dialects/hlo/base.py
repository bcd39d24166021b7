"""What all StableHLO ops share: inference as verification, and the usual pretty syntax."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from xdsl.ir import Operation, Region, SSAValue
from xdsl.irdl import (
    irdl_op_definition,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer
from xdsl.traits import ConstantLike, IsTerminator, Pure

from tfopt.dialects.attributes import to_attribute, to_python
from tfopt.dialects.base import CheckedOp, TensorOp, call_with
from tfopt.dialects.elements import Elements, parse_dense, parse_literal
from tfopt.dialects.syntax import parse_operands, parse_types
from tfopt.dialects.types import Spec
from tfopt.errors import Error, require


class HloOp(TensorOp):
    """`stablehlo.op %operand, ..., keyword = value, ... {attributes} : type`"""

    ARITY: ClassVar[int | None] = 1  # None for one or more
    KEYWORDS: ClassVar[Mapping[str, str]] = {}  # the property behind each keyword in the syntax
    FROM_RESULT: ClassVar[tuple[str, ...]] = ()  # "shape", "dtype": stated by the result type alone

    args = var_operand_def()
    result = result_def()
    traits = traits_def(Pure())

    @classmethod
    def rule(cls, *args: Any, **kwargs: Any) -> Spec:
        """The result's type, from a `Spec` per operand and the parameters that the rule names.

        A rule that names `params` gets all of them.
        """
        raise NotImplementedError

    @classmethod
    def infer(cls, operands: Sequence[Spec], params: Mapping[str, Any]) -> Spec:
        count = len(operands)
        require(
            count == (cls.ARITY or 0) or (cls.ARITY is None and count),
            f"cannot take {count} operand(s)",
        )
        return call_with(cls.rule, operands, {**params, "params": params})

    @classmethod
    def make(cls, *inputs: SSAValue, **params: Any) -> Self:
        result = cls.infer([Spec.of(value) for value in inputs], params)
        own = cls.get_irdl_definition().properties
        return cls.create(
            operands=inputs,
            result_types=[result.type],
            properties={name: to_attribute(value) for name, value in params.items() if name in own},
            regions=cls.regions_for(result, params),
        )

    @classmethod
    def regions_for(cls, result: Spec, params: Mapping[str, Any]) -> list[Region]:
        return []

    @staticmethod
    def constant(array: np.ndarray) -> "Constant":
        return Constant.make(value=array)

    @property
    def spec(self) -> Spec:
        return Spec.of(self.results[0])

    @property
    def params(self) -> dict[str, Any]:
        return super().params | {name: getattr(self.spec, name) for name in self.FROM_RESULT}

    def check(self) -> None:
        inferred = self.infer([Spec.of(operand) for operand in self.operands], self.params)
        if inferred != self.spec:
            raise Error(f"gives {inferred.type}, not {self.result.type}")

    # The syntax is split in three so that an op can replace just the part in which it differs.

    def print(self, printer: Printer) -> None:
        shown = self.print_head(printer)
        rest = {name: self.properties[name] for name in sorted(self.properties.keys() - shown)}
        printer.print_op_attributes(rest | self.attributes)
        printer.print_string(" : ")
        self.print_types(printer)

    def print_head(self, printer: Printer) -> Sequence[str]:
        """Print what comes before the attributes. Returns the properties that this showed."""
        printer.print_string(" ")
        printer.print_list(self.operands, printer.print_operand)
        for keyword, name in self.KEYWORDS.items():
            printer.print_string(f", {keyword} = {show_value(self.properties[name])}")
        return list(self.KEYWORDS.values())

    def print_types(self, printer: Printer) -> None:
        printer.print_function_type(self.operand_types, self.result_types)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        operands, properties = cls.parse_head(parser)
        attributes = parser.parse_optional_attr_dict()
        own = cls.get_irdl_definition().properties
        for name in [name for name in attributes if name in own]:
            properties[name] = attributes.pop(name)
        parser.parse_punctuation(":")
        operand_types, result_types = parse_types(parser, len(operands))
        return cls.create(
            operands=parser.resolve_operands(operands, operand_types, parser.pos),
            result_types=result_types,
            properties={name: to_attribute(value) for name, value in properties.items()},
            attributes=attributes,
        )

    @classmethod
    def parse_head(cls, parser: Parser) -> tuple[list[UnresolvedOperand], dict[str, Any]]:
        operands, properties = parse_operands(parser), dict[str, Any]()
        for keyword, name in cls.KEYWORDS.items():
            properties[name] = parse_setting(parser, keyword)
            parser.parse_optional_punctuation(",")
        return operands, properties


def parse_value(parser: Parser) -> Any:
    """An integer, or nested lists of them."""

    def is_integral(value: Any) -> bool:
        if isinstance(value, list):
            return all(map(is_integral, value))
        return isinstance(value, int) and abs(value) < 2**63

    start = parser.pos
    if not is_integral(value := parse_literal(parser)):
        parser.raise_error("expected an integer or a list of integers", start)
    return value


def parse_setting(parser: Parser, keyword: str) -> Any:
    parser.parse_keyword(keyword)
    parser.parse_punctuation("=")
    return parse_value(parser)


def show_value(value: Any) -> str:
    return str(np.asarray(to_python(value)).tolist())


def require_dimensions(dimensions: Sequence[int], rank: int, what: str) -> None:
    valid = len(set(dimensions)) == len(dimensions) and all(0 <= d < rank for d in dimensions)
    require(valid, f"{what} {list(dimensions)} must be distinct dimensions below {rank}")


def require_one_per_dimension(rank: int, **lists: Sequence[Any]) -> None:
    for name, values in lists.items():
        require(len(values) == rank, f"{name} needs {rank} value(s), not {len(values)}")


def require_same_dtype(*operands: Spec) -> None:
    if len({operand.dtype for operand in operands}) > 1:
        raise Error(f"operands must have one dtype, not {', '.join(map(str, operands))}")


@irdl_op_definition
class Constant(HloOp):
    name = "stablehlo.constant"
    ARITY: ClassVar[int | None] = 0
    value = prop_def(Elements)
    traits = traits_def(Pure(), ConstantLike())

    @classmethod
    def rule(cls, *, value: np.ndarray) -> Spec:
        return Spec(value.dtype, value.shape)

    def print(self, printer: Printer) -> None:
        printer.print_op_attributes(self.attributes)
        printer.print_string(" ")
        printer.print_attribute(self.value)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        attributes = parser.parse_optional_attr_dict()
        parser.parse_keyword("dense")
        value = Elements.of(parse_dense(parser)[1])
        return cls.create(
            result_types=[value.type], properties={"value": value}, attributes=attributes
        )


@irdl_op_definition
class Return(CheckedOp):
    name = "stablehlo.return"
    values = var_operand_def()
    traits = traits_def(IsTerminator(), Pure())
    assembly_format = "$values attr-dict (`:` type($values)^)?"


def returned(op: Operation) -> Sequence[SSAValue]:
    """What an op's region gives."""
    last = op.regions[0].block.last_op
    if not isinstance(last, Return):
        raise Error("its region must end with stablehlo.return")
    return last.operands
