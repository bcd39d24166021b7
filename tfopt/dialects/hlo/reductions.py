"""Ops that combine many elements into one: reduce and reduce_window."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

from xdsl.dialects.builtin import I64, DenseArrayBase
from xdsl.ir import Block, Operation, Region
from xdsl.irdl import irdl_op_definition, opt_prop_def, prop_def, region_def, traits_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import IsolatedFromAbove, Pure

from tfopt.dialects.attributes import to_attribute
from tfopt.dialects.elements import Elements
from tfopt.dialects.hlo.base import (
    HloOp,
    Return,
    parse_setting,
    require_dimensions,
    require_one_per_dimension,
    returned,
    show_value,
)
from tfopt.dialects.hlo.elementwise import Add, And, Elementwise, Maximum, Minimum, Multiply, Or
from tfopt.dialects.hlo.window import Window, windows
from tfopt.dialects.types import Spec
from tfopt.errors import Error, require

COMBINERS = {op.name: op for op in (Add, Multiply, Maximum, Minimum, And, Or)}


class Reduction(HloOp):
    """Takes a tensor and an initial value. The `combiner` parameter is the one op in its region."""

    ARITY: ClassVar[int | None] = 2
    body = region_def("single_block")
    traits = traits_def(Pure(), IsolatedFromAbove())

    @classmethod
    def regions_for(cls, result: Spec, params: Mapping[str, Any]) -> list[Region]:
        block = Block(arg_types=[Spec(result.dtype, ()).type] * 2)
        combined = params["combiner"].make(*block.args)
        block.add_ops([combined, Return.create(operands=combined.results)])
        return [Region(block)]

    @property
    def combiner(self) -> type[Elementwise]:
        block, scalar = self.body.block, Spec(self.spec.dtype, ()).type
        op = block.first_op
        if (
            op is None
            or op.name not in COMBINERS
            or block.arg_types != (scalar, scalar)
            or set(op.operands) != set(block.args)
            or tuple(returned(self)) != tuple(op.results)
        ):
            raise Error(f"only a body that applies one of {', '.join(COMBINERS)} is supported")
        return COMBINERS[op.name]

    @property
    def params(self) -> dict[str, Any]:
        return super().params | {"combiner": self.combiner}


def _require_initial_value(x: Spec, initial: Spec) -> None:
    require(initial == Spec(x.dtype, ()), f"cannot reduce {x} from an initial value of {initial}")


@irdl_op_definition
class Reduce(Reduction):
    """`stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1] : type`"""

    name = "stablehlo.reduce"
    dimensions = prop_def(DenseArrayBase[I64])

    @classmethod
    def rule(cls, x: Spec, initial: Spec, *, dimensions: Sequence[int]) -> Spec:
        _require_initial_value(x, initial)
        require_dimensions(dimensions, x.rank, "dimensions")
        return Spec(x.dtype, tuple(n for d, n in enumerate(x.shape) if d not in dimensions))

    def print_head(self, printer: Printer) -> Sequence[str]:
        with printer.in_parens():
            printer.print_list(self.operands, printer.print_operand, " init: ")
        printer.print_string(f" applies {self.combiner.name}")
        printer.print_string(f" across dimensions = {show_value(self.dimensions)}")
        return ["dimensions"]

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        with parser.in_parens():
            operands = [parser.parse_unresolved_operand()]
            parser.parse_keyword("init")
            parser.parse_punctuation(":")
            operands.append(parser.parse_unresolved_operand())
        parser.parse_keyword("applies", ": reducers of more than one op are not supported")
        combiner = COMBINERS[parser.parse_keyword_in(COMBINERS)]
        parser.parse_keyword("across")
        dimensions = parse_setting(parser, "dimensions")
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        type = parser.parse_function_type()
        values = parser.resolve_operands(operands, type.inputs.data, parser.pos)
        return cls.create(
            operands=values,
            result_types=type.outputs.data,
            properties={"dimensions": to_attribute(dimensions)},
            attributes=attributes,
            regions=cls.regions_for(Spec.of(values[1]), {"combiner": combiner}),
        )


@irdl_op_definition
class ReduceWindow(Reduction):
    name = "stablehlo.reduce_window"
    window_dimensions = prop_def(DenseArrayBase[I64])
    window_strides = opt_prop_def(DenseArrayBase[I64])
    padding = opt_prop_def(Elements)
    base_dilations = opt_prop_def(DenseArrayBase[I64])
    window_dilations = opt_prop_def(DenseArrayBase[I64])

    @staticmethod
    def windows(params: Mapping[str, Any]) -> list[Window]:
        names = ("window_strides", "padding", "base_dilations", "window_dilations")
        return windows(params["window_dimensions"], *map(params.get, names))

    @classmethod
    def rule(
        cls, x: Spec, initial: Spec, *, window_dimensions: Sequence[int], params: Mapping[str, Any]
    ) -> Spec:
        _require_initial_value(x, initial)
        require_one_per_dimension(x.rank, window_dimensions=window_dimensions)
        require(all(extent > 0 for extent in window_dimensions), "the window is empty")
        return Spec(x.dtype, tuple(map(Window.positions, cls.windows(params), x.shape)))

    # StableHLO gives this op no pretty syntax, and xDSL takes this as the sign of that.
    print = Operation.print
