"""Loop nests. An op is a perfect nest of several axes, each of which counts up from zero."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

from xdsl.dialects.builtin import ArrayAttr, StringAttr, UnitAttr, i64
from xdsl.ir import Block, BlockArgument, Data, Region, SSAValue
from xdsl.irdl import (
    irdl_attr_definition,
    irdl_op_definition,
    opt_prop_def,
    prop_def,
    region_def,
    traits_def,
    var_operand_def,
    var_result_def,
)
from xdsl.parser import AttrParser, Parser
from xdsl.printer import Printer
from xdsl.traits import IsTerminator, NoTerminator
from xdsl.utils.str_enum import StrEnum

from tfopt.dialects.base import CheckedOp
from tfopt.dialects.loop.arithmetic import COMBINERS, require_number
from tfopt.dialects.loop.index import Index
from tfopt.dialects.loop.memory import Indexed
from tfopt.dialects.types import dtype_of, require_kind
from tfopt.errors import Error, require


class Mode(StrEnum):
    """How an axis is to run. A mode is a request to a later pass and never changes the meaning."""

    SERIAL = "serial"
    THREADS = "threads"
    UNROLL = "unroll"
    VECTOR = "vector"


class Axis(NamedTuple):
    extent: int
    mode: Mode = Mode.SERIAL

    def __str__(self) -> str:
        return f"{self.extent} {self.mode}".removesuffix(f" {Mode.SERIAL}")

    @staticmethod
    def parse(parser: AttrParser) -> "Axis":
        return Axis(parser.parse_integer(), parser.parse_optional_str_enum(Mode) or Mode.SERIAL)


@irdl_attr_definition
class Axes(Data[tuple[Axis, ...]]):
    name = "loop.axes"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> tuple[Axis, ...]:
        return tuple(
            parser.parse_comma_separated_list(parser.Delimiter.ANGLE, lambda: Axis.parse(parser))
        )

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"<{', '.join(map(str, self.data))}>")


class Nest(CheckedOp):
    """Its block takes an i64 variable per axis, outermost first, and then any carried values."""

    initial = var_operand_def()
    outs = var_result_def()
    body = region_def("single_block")
    loops = prop_def(Axes)

    @property
    def block(self) -> Block:
        return self.body.block

    @property
    def axes(self) -> dict[BlockArgument, Axis]:
        """Each axis, by its variable."""
        return dict(zip(self.block.args, self.loops.data, strict=False))

    @property
    def carried(self) -> Sequence[BlockArgument]:
        return self.block.args[len(self.loops.data) :]

    @property
    def trips(self) -> int:
        return math.prod(axis.extent for axis in self.loops.data)

    def reindex(
        self, axes: Sequence[Axis], meaning: Mapping[BlockArgument, tuple[int, Sequence[int]]]
    ) -> None:
        """Replace the axes. Each old variable becomes an offset plus a stride per new variable."""
        old = list(self.axes)
        new = [self.block.insert_arg(i64, position) for position in range(len(axes))]
        replacements: dict[SSAValue, Index] = {
            variable: Index(zip(new, meaning[variable][1], strict=True), meaning[variable][0])
            for variable in old
        }
        for user in {use.operation for variable in old for use in variable.uses}:
            assert isinstance(user, Indexed)
            user.set_index(user.index.substitute(replacements))
        for variable in old:
            self.block.erase_arg(variable)
        self.properties["loops"] = Axes(tuple(axes))

    def check(self) -> None:
        expected = (*[i64] * len(self.loops.data), *self.operand_types)
        require(
            self.block.arg_types == expected, "its block must take its variables and carried values"
        )
        require(self.result_types == self.operand_types, "it must give the types that it carries")
        require(
            all(0 < axis.extent < 2**62 for axis in self.loops.data), "an extent must be positive"
        )
        for use in (use for variable in self.axes for use in variable.uses):
            in_index = isinstance(use.operation, Indexed) and use.index >= len(
                use.operation.leading
            )
            require(in_index, "a loop variable can be used only in an index; see loop.offset")

    def print_axes(self, printer: Printer) -> None:
        def print_axis(variable: BlockArgument) -> None:
            printer.print_operand(variable)
            printer.print_string(f" to {self.axes[variable]}")

        printer.print_string(" ")
        with printer.in_parens():
            printer.print_list(self.axes, print_axis)

    def print_body(self, printer: Printer) -> None:
        printer.print_string(" ")
        printer.print_region(self.body, print_entry_block_args=False, print_empty_block=False)


def _parse_axes(parser: Parser) -> tuple[list[Parser.Argument], Axes]:
    def parse_axis() -> tuple[Parser.Argument, Axis]:
        variable = parser.parse_argument(expect_type=False).resolve(i64)
        parser.parse_keyword("to")
        return variable, Axis.parse(parser)

    pairs = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_axis)
    return [variable for variable, _ in pairs], Axes(tuple(axis for _, axis in pairs))


@irdl_op_definition
class Parallel(Nest):
    """`loop.parallel (%i to 8, %j to 16 vector) [tiled] {...}`. No iteration affects another."""

    name = "loop.parallel"
    tiled = opt_prop_def(UnitAttr)  # its schedule has been chosen
    traits = traits_def(NoTerminator())

    @classmethod
    def make(cls, axes: Iterable[Axis]) -> Self:
        loops = Axes(tuple(axes))
        block = Block(arg_types=[i64] * len(loops.data))
        return cls.create(properties={"loops": loops}, regions=[Region(block)])

    def check(self) -> None:
        super().check()
        require(not self.operands, "it carries no values")

    def print(self, printer: Printer) -> None:
        self.print_axes(printer)
        printer.print_string(" tiled" if self.tiled else "")
        self.print_body(printer)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        variables, axes = _parse_axes(parser)
        flags = {"tiled": UnitAttr()} if parser.parse_optional_keyword("tiled") else {}
        return cls.create(
            properties={"loops": axes, **flags}, regions=[parser.parse_region(variables)]
        )


class Sequential(Nest):
    """`(%k to 64) carry(%sum = %zero : f32) {... loop.yield %next : f32}`, after its name."""

    @classmethod
    def make(cls, axes: Iterable[Axis], initial: Sequence[SSAValue] = ()) -> Self:
        loops, types = Axes(tuple(axes)), [value.type for value in initial]
        return cls.create(
            operands=initial,
            result_types=types,
            properties={"loops": loops},
            regions=[Region(Block(arg_types=[*[i64] * len(loops.data), *types]))],
        )

    @property
    def yielded(self) -> Sequence[SSAValue]:
        return yielded(self.body)

    def check(self) -> None:
        super().check()
        for type in self.result_types:
            require_number(type)
        types = tuple(value.type for value in self.yielded)
        require(types == self.result_types, "it must yield the types that it carries")
        require(all(axis.mode != Mode.THREADS for axis in self.loops.data), "it cannot use threads")

    def print(self, printer: Printer) -> None:
        def print_carried(pair: tuple[SSAValue, SSAValue]) -> None:
            printer.print_list(pair, printer.print_operand, " = ")
            printer.print_string(f" : {pair[0].type}")

        self.print_axes(printer)
        if self.operands:
            printer.print_string(" carry")
            with printer.in_parens():
                printer.print_list(zip(self.carried, self.operands, strict=True), print_carried)
        self.print_body(printer)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        def parse_carried() -> tuple[Parser.Argument, SSAValue]:
            argument = parser.parse_argument(expect_type=False)
            parser.parse_punctuation("=")
            initial = parser.parse_unresolved_operand()
            parser.parse_punctuation(":")
            type = parser.parse_type()
            return argument.resolve(type), parser.resolve_operand(initial, type)

        (variables, axes), carried = _parse_axes(parser), []
        if parser.parse_optional_keyword("carry"):
            carried = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_carried)
        return cls.create(
            operands=[initial for _, initial in carried],
            result_types=[initial.type for _, initial in carried],
            properties={"loops": axes},
            regions=[parser.parse_region([*variables, *(argument for argument, _ in carried)])],
        )


@irdl_op_definition
class For(Sequential):
    """Its iterations run in order."""

    name = "loop.for"

    def check(self) -> None:
        super().check()
        require(all(axis.mode != Mode.VECTOR for axis in self.loops.data), "it cannot use lanes")


@irdl_op_definition
class Reduce(Sequential):
    """`%r = loop.reduce add (%k to 64) carry(%sum = %zero : f32) {...}`

    Each iteration must merge something into each carried value by its combiner. That allows
    partial results to be kept apart and merged at the end. The list of combiners repeats.
    """

    name = "loop.reduce"
    combiners = prop_def(ArrayAttr[StringAttr])

    def merging_by(self, combiners: Sequence[str]) -> Self:
        self.properties["combiners"] = ArrayAttr([StringAttr(name) for name in combiners])
        return self

    def combiner(self, position: int) -> str:
        return self.combiners.data[position % len(self.combiners)].data

    def check(self) -> None:
        super().check()
        require(self.operands and self.combiners.data, "it needs a combiner and a value to carry")
        for position, type in enumerate(self.result_types):
            name = self.combiner(position)
            require(name in COMBINERS, f"its combiner must be one of {list(COMBINERS)}")
            require_kind(dtype_of(type), COMBINERS[name].KINDS)

    def print(self, printer: Printer) -> None:
        printer.print_string(f" {', '.join(name.data for name in self.combiners)}")
        super().print(printer)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        combiners = parser.parse_comma_separated_list(
            parser.Delimiter.NONE, lambda: parser.parse_keyword_in(COMBINERS)
        )
        return super().parse(parser).merging_by(combiners)


@irdl_op_definition
class Yield(CheckedOp):
    name = "loop.yield"
    values = var_operand_def()
    traits = traits_def(IsTerminator())
    assembly_format = "attr-dict ($values^ `:` type($values))?"

    def check(self) -> None:
        parent = self.parent_op()
        is_inside = parent and parent.dialect_name() == "loop" and not isinstance(parent, Parallel)
        require(is_inside, "it must end a sequential loop or a branch")


def yielded(region: Region) -> Sequence[SSAValue]:
    last = region.block.last_op
    if not isinstance(last, Yield):
        raise Error("its region must end with loop.yield")
    return last.operands
