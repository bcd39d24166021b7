"""The classes behind the graph dialect's ops, and `define`, which makes one from a row."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Self, cast

import numpy as np
from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute, Data, ParametrizedAttribute, SSAValue, TypeAttribute
from xdsl.irdl import (
    irdl_attr_definition,
    irdl_op_definition,
    operand_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
    var_result_def,
)
from xdsl.parser import AttrParser, Parser
from xdsl.printer import Printer
from xdsl.traits import OpTrait, Pure

from tfopt.dialects.attributes import to_attribute, to_python
from tfopt.dialects.base import CheckedOp, TensorOp, constant_value, derive, print_name
from tfopt.dialects.graph.row import Operand, Row
from tfopt.dialects.syntax import parse_operands
from tfopt.dialects.types import (
    dtype_of,
    element_of,
    element_type,
    require_kind,
    shape_of,
    tensor_type,
)
from tfopt.errors import Error, require, unknown
from tfopt.runtime.signature import compatible


@irdl_attr_definition
class ControlType(ParametrizedAttribute, TypeAttribute):
    """A control dependency: an op that takes one runs after the op that gave it."""

    name = "graph.control"


CONTROL = ControlType()


class _Text(Data[str]):
    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> str:
        with parser.in_angle_brackets():
            return parser.parse_str_literal()

    def print_parameter(self, printer: Printer) -> None:
        with printer.in_angle_brackets():
            printer.print_string_literal(self.data)


@irdl_attr_definition
class OtherType(_Text, TypeAttribute):
    """An element type that is no number: "string", "resource", "variant", or "unknown"."""

    name = "graph.type"


@irdl_attr_definition
class ProtoAttr(_Text):
    """An attribute that only TensorFlow understands: its serialized AttrValue, in base64."""

    name = "graph.proto"


class Node(CheckedOp):
    """A node of a graph: `graph.Op %data, ... after(%control, ...) {attributes} : type`."""

    args = var_operand_def()
    outs = var_result_def()

    @property
    def inputs(self) -> Sequence[SSAValue]:
        return [operand for operand in self.operands if not isinstance(operand.type, ControlType)]

    @property
    def controls(self) -> Sequence[SSAValue]:
        return [operand for operand in self.operands if isinstance(operand.type, ControlType)]

    def print(self, printer: Printer) -> None:
        if self.inputs:
            printer.print_string(" ")
            printer.print_list(self.inputs, printer.print_operand)
        if self.controls:
            printer.print_string(" after")
            printer.print_operands(self.controls)
        defined = self.get_irdl_definition().properties
        unusual = {
            k: v
            for k, v in self.properties.items()
            if k not in defined or v != defined[k].default_value
        }
        printer.print_op_attributes(unusual | self.attributes)
        printer.print_string(" : ")
        printer.print_function_type([value.type for value in self.inputs], self.result_types)
        print_name(self, printer)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        inputs = parse_operands(parser)
        controls = parser.parse_op_args_list() if parser.parse_optional_keyword("after") else []
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        type = parser.parse_function_type()
        operands = parser.resolve_operands(
            [*inputs, *controls], [*type.inputs, *[CONTROL] * len(controls)], parser.pos
        )
        own = cls.get_irdl_definition().properties
        return cls.create(
            operands=operands,
            result_types=type.outputs.data,
            properties={name: value for name, value in attributes.items() if name in own},
            attributes={name: value for name, value in attributes.items() if name not in own},
        )


@irdl_op_definition
class Opaque(Node):
    """A TensorFlow op that the dialect does not know. It is never folded, merged or compiled."""

    name = "graph.opaque"
    op_type = prop_def(StringAttr)


@irdl_op_definition
class Done(CheckedOp):
    """A control dependency on whichever op computes a value."""

    name = "graph.done"
    value = operand_def()
    control = result_def(ControlType)
    traits = traits_def(Pure())
    assembly_format = "$value attr-dict `:` type($value)"


class GraphOp(Node, TensorOp):
    """A TensorFlow op that the dialect knows. One that has no outputs gives a control instead."""

    ROW: ClassVar[Row]

    @classmethod
    def make(cls, *inputs: SSAValue, controls: Sequence[SSAValue] = (), **params: Any) -> Self:
        row = cls.ROW
        for name in params.keys() - row.attributes.keys() - row.result_dtypes.keys():
            raise unknown("attribute", name, row.attributes)
        given = {**row.attributes, **row.result_dtypes, **params}
        for name, value in given.items():
            require(value is not None and not isinstance(value, type), f"lacks attribute {name!r}")
        properties = {name: to_attribute(given[name]) for name in row.attributes}
        for name, value in properties.items():
            expected = _attribute_class(row.attributes[name])
            if not isinstance(value, expected):
                raise Error(f"attribute {name!r} cannot be {value}")
        given |= {name: to_python(value) for name, value in properties.items()}
        types = cls._infer(inputs, given)
        return cls.create(operands=[*inputs, *controls], result_types=types, properties=properties)

    @staticmethod
    def constant(array: np.ndarray) -> TensorOp:
        return OPS["Const"].make(value=array, dtype=array.dtype)

    @property
    def params(self) -> dict[str, Any]:
        results = zip(self.ROW.results, self.result_types, strict=False)
        dtypes = {name: dtype_of(type) for name, type in results if name in self.ROW.result_dtypes}
        return super().params | dtypes

    @classmethod
    def _infer(cls, inputs: Sequence[SSAValue], params: Mapping[str, Any]) -> list[Attribute]:
        row = cls.ROW
        elements = {name: element_type(params[name]) for name in row.result_dtypes}
        operands: list[Operand] = []
        for slot, value in zip(row.slots_for(len(inputs)), inputs, strict=True):
            element = element_of(value.type)
            if elements.setdefault(slot.type, element) != element:
                raise Error(f"{slot.name!r} must be {elements[slot.type]}, not {element}")
            if kinds := row.kinds.get(slot.type, "i" if slot.is_const else ""):
                require_kind(dtype_of(element), kinds)
            known = constant_value(value) if slot.is_const else None
            operands.append(Operand(shape_of(value.type), known))
        shapes = row.result_shapes(operands, params)
        types = [
            tensor_type(elements[name], s) for name, s in zip(row.results, shapes, strict=True)
        ]
        return types or [CONTROL]

    def check(self) -> None:
        for name in self.attributes:
            if name != "device" and not name.startswith("_"):
                raise unknown("attribute", name, self.ROW.attributes)
        count = len(self.ROW.results) or 1
        require(len(self.results) == count, f"gives {count} result(s), not {len(self.results)}")
        inferred = self._infer(self.inputs, self.params)
        for stated, type in zip(self.result_types, inferred, strict=True):
            agree = element_of(stated) == element_of(type) and (
                stated == type or compatible(shape_of(stated), shape_of(type))
            )
            if not agree:
                raise Error(f"gives {type}, not {stated}")


OPS: dict[str, type[GraphOp]] = {}
"""Every known op, by TensorFlow's name for it."""

_EXAMPLES: dict[type, Any] = {np.ndarray: np.zeros(())}


def _attribute_class(default: Any) -> type[Attribute]:
    if isinstance(default, type):
        default = _EXAMPLES[default] if default in _EXAMPLES else default()
    return type(to_attribute(default))


def define(
    name: str,
    signature: str,
    shape_rule: Callable[..., Any],
    *traits: OpTrait,
    commutative: bool = False,
    **attributes: Any,
) -> type[GraphOp]:
    """Add the pure op `graph.<name>`.

    `signature` lists operands (see `Slot`) and results: "a: T, b: T -> T". The `shape_rule` takes
    an `Operand` for each, and any attributes by keyword. It returns a shape, or a list for several.
    Each of `attributes` is a default, a Python type if it has none, `Kinds` for a dtype, or a
    function of other attributes that digests them for the rules.
    """
    row = Row.parse(signature, shape_rule, attributes)
    fields: dict[str, Any] = {"traits": traits_def(Pure(), *traits)}
    for key, default in row.attributes.items():
        value = None if isinstance(default, type) else to_attribute(default)
        fields[key] = prop_def(cast(Any, _attribute_class(default)), default_value=value)
    OPS[name] = derive(GraphOp, f"graph.{name}", fields, ROW=row, COMMUTATIVE=commutative)
    return OPS[name]
