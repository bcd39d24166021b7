"""Loops, branches, tuples and tokens. Regions may use values from outside."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from xdsl.dialects.builtin import I32, IntegerAttr, TupleType
from xdsl.ir import ParametrizedAttribute, Region, SSAValue, TypeAttribute
from xdsl.irdl import (
    irdl_attr_definition,
    irdl_op_definition,
    operand_def,
    prop_def,
    region_def,
    result_def,
    traits_def,
    var_operand_def,
    var_region_def,
    var_result_def,
)
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer
from xdsl.traits import Pure

from tfopt.dialects.base import CheckedOp
from tfopt.dialects.hlo.base import require_region, require_types, returned
from tfopt.dialects.syntax import parse_operands, parse_type_list, parse_types
from tfopt.dialects.types import BOOL, Spec
from tfopt.errors import Error, require

_PREDICATE = Spec(BOOL, ()).type


class ControlFlow(CheckedOp):
    args = var_operand_def()
    outs = var_result_def()
    traits = traits_def(Pure())


@irdl_op_definition
class While(ControlFlow):
    """`stablehlo.while(%i = %zero, ...) : type, ... cond {...} do {...}`"""

    name = "stablehlo.while"
    condition = region_def("single_block")
    body = region_def("single_block")

    @classmethod
    def make(cls, initial: Sequence[SSAValue], condition: Region, body: Region) -> Self:
        types = [value.type for value in initial]
        return cls.create(operands=initial, result_types=types, regions=[condition, body])

    def check(self) -> None:
        state = self.operand_types
        require_types("it gives", state, self.result_types)
        require_region(self.condition, state, [_PREDICATE])
        require_region(self.body, state, state)

    def print(self, printer: Printer) -> None:
        def print_binding(position: int) -> None:
            name = printer.print_ssa_value(self.body.block.args[position])
            printer._ssa_values[self.condition.block.args[position]] = name  # one name for both
            printer.print_string(" = ")
            printer.print_operand(self.operands[position])

        with printer.in_parens():
            printer.print_list(range(len(self.operands)), print_binding)
        printer.print_string(" : " if self.operands else "")
        printer.print_list(self.operand_types, printer.print_attribute)
        printer.print_op_attributes(self.attributes, print_keyword=True)
        for keyword, region in zip((" cond ", " do "), self.regions, strict=True):
            printer.print_string(keyword)
            printer.print_region(region, print_entry_block_args=False)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        def parse_binding() -> tuple[Parser.UnresolvedArgument, UnresolvedOperand]:
            argument = parser.parse_argument(expect_type=False)
            parser.parse_punctuation("=")
            return argument, parser.parse_unresolved_operand()

        def parse_region(keyword: str) -> Region:
            parser.parse_keyword(keyword)
            named = zip(bindings, types, strict=True)
            return parser.parse_region([argument.resolve(type) for (argument, _), type in named])

        bindings = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_binding)
        types = parse_type_list(parser) if parser.parse_optional_punctuation(":") else []
        initial = parser.resolve_operands([value for _, value in bindings], types, parser.pos)
        attributes = parser.parse_optional_attr_dict_with_keyword()
        op = cls.make(initial, parse_region("cond"), parse_region("do"))
        op.attributes.update(attributes.data if attributes else {})
        return op


class Branch(ControlFlow):
    """Runs one of its regions, which take no arguments."""

    branches = var_region_def("single_block")

    @staticmethod
    def make(selector: SSAValue, branches: Sequence[Region]) -> "Branch":
        """An `If` for a boolean, and a `Case` for an index."""
        kind = If if selector.type == _PREDICATE else Case
        types = [value.type for value in returned(branches[0])]
        return kind.create(operands=[selector], result_types=types, regions=branches)

    @staticmethod
    def chosen(selector: np.ndarray, count: int) -> int:
        """Which of `count` regions runs."""
        index = int(not selector) if selector.dtype == BOOL else int(selector)
        return index if 0 <= index < count else count - 1

    def check(self) -> None:
        require(self.regions, "needs a branch")
        for region in self.regions:
            require_region(region, [], self.result_types)


@irdl_op_definition
class If(Branch):
    name = "stablehlo.if"

    def check(self) -> None:
        require_types("it takes", [_PREDICATE], self.operand_types)
        require(len(self.regions) == 2, "needs two branches")
        super().check()


@irdl_op_definition
class Case(Branch):
    """An index that is out of range chooses the last branch."""

    name = "stablehlo.case"

    def check(self) -> None:
        require_types("it takes", [Spec(np.dtype("int32"), ()).type], self.operand_types)
        super().check()


@irdl_attr_definition
class TokenType(ParametrizedAttribute, TypeAttribute):
    """Orders effects. No op that can run has any, so a token is like a tuple of nothing."""

    name = "stablehlo.token"


class Bundle(CheckedOp):
    """Makes one value of its operands: `stablehlo.tuple %a, %b : tuple<...>`."""

    args = var_operand_def()
    result = result_def()
    traits = traits_def(Pure())

    def print(self, printer: Printer) -> None:
        printer.print_string(" " if self.operands else "")
        printer.print_list(self.operands, printer.print_operand)
        printer.print_op_attributes(self.attributes)
        printer.print_string(f" : {self.result.type}")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        operands, attributes = parse_operands(parser), parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        types, results = parse_types(parser, len(operands))
        if results and isinstance(results[0], TupleType):
            types = results[0].types.data
        values = parser.resolve_operands(operands, types, parser.pos)
        return cls.create(operands=values, result_types=results, attributes=attributes)

    def check(self) -> None:
        tokens = [TokenType()] * len(self.operands)
        require_types("it takes", tokens, self.operand_types)
        require_types("it gives", [TokenType()], self.result_types)


@irdl_op_definition
class AfterAll(Bundle):
    name = "stablehlo.after_all"


@irdl_op_definition
class CreateToken(Bundle):
    name = "stablehlo.create_token"


@irdl_op_definition
class Tuple(Bundle):
    name = "stablehlo.tuple"

    def check(self) -> None:
        if not isinstance(self.result.type, TupleType):
            raise Error(f"gives a tuple, not {self.result.type}")
        require_types("it takes", self.result.type.types.data, self.operand_types)


@irdl_op_definition
class GetTupleElement(CheckedOp):
    """`stablehlo.get_tuple_element %t[0] : (tuple<...>) -> type`"""

    name = "stablehlo.get_tuple_element"
    source = operand_def(TupleType)
    result = result_def()
    index = prop_def(IntegerAttr[I32])
    traits = traits_def(Pure())
    assembly_format = "$source `[` $index `]` attr-dict `:` functional-type(operands, results)"

    def check(self) -> None:
        members, index = self.source.type.types.data, self.index.value.data  # pyright: ignore
        require(0 <= index < len(members), f"the tuple has no element {index}")
        require_types("it gives", [members[index]], self.result_types)
