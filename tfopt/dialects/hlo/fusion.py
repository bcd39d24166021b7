"""What XLA adds to StableHLO: a group of ops that becomes one kernel."""

from collections.abc import Sequence
from typing import Self

from xdsl.dialects.builtin import I64, IntegerAttr
from xdsl.ir import Block, Region, SSAValue
from xdsl.irdl import (
    irdl_op_definition,
    opt_prop_def,
    region_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import IsolatedFromAbove, Pure

from tfopt.dialects.base import CheckedOp, print_name
from tfopt.dialects.hlo.base import HloOp, Return, returned
from tfopt.errors import require


@irdl_op_definition
class Fusion(CheckedOp):
    """Only the operands and the result are in memory. `offset` places the result in the arena."""

    name = "hlo.fusion"
    args = var_operand_def()
    result = result_def()
    body = region_def("single_block")
    offset = opt_prop_def(IntegerAttr[I64])
    traits = traits_def(Pure(), IsolatedFromAbove())

    @classmethod
    def of(cls, operands: Sequence[SSAValue], body: Block, root: SSAValue) -> Self:
        body.add_op(Return.create(operands=[root]))
        return cls.create(operands=operands, result_types=[root.type], regions=[Region(body)])

    @property
    def root(self) -> SSAValue:
        return returned(self.body)[0]

    def check(self) -> None:
        block = self.body.block
        require(
            block.arg_types == tuple(self.operand_types), "its region must take its operands' types"
        )
        require(
            [v.type for v in returned(self.body)] == [self.result.type],
            "its region must give its result's type",
        )
        require(
            all(isinstance(op, HloOp | Return) for op in block.ops),
            "it may hold only StableHLO ops",
        )

    def print(self, printer: Printer) -> None:
        printer.print_operands(self.operands)
        printer.print_op_attributes(self.properties | self.attributes, print_keyword=True)
        printer.print_string(" : ")
        printer.print_function_type(self.operand_types, self.result_types)
        printer.print_string(" ")
        printer.print_region(self.body)
        print_name(self, printer)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        operands = parser.parse_op_args_list()
        given = parser.parse_optional_attr_dict_with_keyword()
        attributes = dict(given.data) if given else {}
        parser.parse_punctuation(":")
        type = parser.parse_function_type()
        return cls.create(
            operands=parser.resolve_operands(operands, type.inputs.data, parser.pos),
            result_types=type.outputs.data,
            properties={"offset": attributes.pop("offset")} if "offset" in attributes else {},
            attributes=attributes,
            regions=[parser.parse_region()],
        )
