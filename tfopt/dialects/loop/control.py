"""Control flow that depends on data, whose state is in buffers; the clock; and calls of C."""

from typing import Self

from xdsl.dialects.builtin import StringAttr, i1, i64
from xdsl.irdl import (
    irdl_op_definition,
    operand_def,
    prop_def,
    region_def,
    result_def,
    var_operand_def,
    var_region_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer

from tfopt.dialects.base import CheckedOp
from tfopt.dialects.hlo.c_call import C_FUNCTIONS
from tfopt.dialects.loop.loops import yielded
from tfopt.errors import require


@irdl_op_definition
class While(CheckedOp):
    """`loop.while {... loop.yield %more : i1} do {... loop.yield}`"""

    name = "loop.while"
    condition = region_def("single_block")
    body = region_def("single_block")
    assembly_format = "attr-dict-with-keyword $condition `do` $body"

    def check(self) -> None:
        types = [[value.type for value in yielded(region)] for region in self.regions]
        require(types == [[i1], []], "its condition must yield an i1, and its body nothing")
        require(not any(region.block.args for region in self.regions), "its regions take nothing")


@irdl_op_definition
class Switch(CheckedOp):
    """`loop.switch %index {...} {...}`. An index that is out of range chooses the last region."""

    name = "loop.switch"
    index = operand_def(i64)
    branches = var_region_def("single_block")

    def check(self) -> None:
        require(self.regions, "needs a branch")
        for region in self.regions:
            require(not (region.block.args or yielded(region)), "a branch takes and gives nothing")

    def print(self, printer: Printer) -> None:
        printer.print_string(" ")
        printer.print_operand(self.index)
        for region in self.regions:
            printer.print_string(" ")
            printer.print_region(region)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        index = parser.parse_operand(i64)
        return cls.create(operands=[index], regions=list(iter(parser.parse_optional_region, None)))


@irdl_op_definition
class Clock(CheckedOp):
    """`%now = loop.clock`: nanoseconds, from some fixed time on."""

    name = "loop.clock"
    result = result_def(i64)
    assembly_format = "attr-dict"


@irdl_op_definition
class CCall(CheckedOp):
    """`loop.c_call "name"(%buffer, %number, ...)`: a C function, which gets buffers as pointers."""

    name = "loop.c_call"
    symbol = prop_def(StringAttr)
    args = var_operand_def()
    assembly_format = "$symbol `(` $args `)` attr-dict `:` `(` type($args) `)`"

    def check(self) -> None:
        is_known = any(function.symbol == self.symbol.data for function in C_FUNCTIONS.values())
        require(is_known, f"no C function is registered as {self.symbol.data!r}")
