"""GraphDef to the graph dialect."""

import functools
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from google.protobuf import message, text_format
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp, StringAttr, i32
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from tfopt.dialects import graph
from tfopt.dialects.attributes import to_attribute
from tfopt.dialects.base import named
from tfopt.dialects.graph.row import FIXED_DTYPES, Slot
from tfopt.dialects.module import INIT, TARGETS, set_names, set_texts
from tfopt.dialects.types import element_of, element_type, tensor_type
from tfopt.errors import Error, require, unknown, within
from tfopt.formats import attr_values, protos
from tfopt.formats.attr_values import UNKNOWN_ELEMENT, read_attribute, read_element_type
from tfopt.runtime.signature import Shape

_PLACEHOLDERS = ("Placeholder", "PlaceholderV2")
_LAST_PRODUCER_WITHOUT_SCALAR_SHAPES = 21
_STALE_AFTER_REWRITES = ("_class", "_output_shapes")


def from_binary(data: bytes) -> Any:
    try:
        return protos.GraphDef.FromString(data)
    except (message.DecodeError, UnicodeDecodeError):
        raise Error("this is not a binary GraphDef, or it is truncated or damaged") from None


def from_text(text: str) -> Any:
    try:
        return text_format.Parse(text, protos.GraphDef(), allow_unknown_field=True)
    except (text_format.ParseError, RecursionError) as error:
        raise Error(
            f"this is not a text GraphDef, or it is truncated: {str(error)[:200]}"
        ) from None


class Edge(NamedTuple):
    """One of a node's outputs, or the control dependency on it if `output` is None."""

    node: str
    output: int | None

    @staticmethod
    def parse(text: str) -> "Edge":
        if text.startswith("^"):
            return Edge(text[1:], None)
        match = re.fullmatch(r"(.*):([0-9]{1,5})", text)
        return Edge(match[1], int(match[2])) if match else Edge(text, 0)

    def __str__(self) -> str:
        return f"{self.node}:{self.output}"


class _Node:
    """A NodeDef, with its edges and attributes in handy form."""

    def __init__(self, proto: Any) -> None:
        self.name: str = proto.name
        self.op: str = proto.op
        self.device: str = proto.device
        self.edges = [Edge.parse(text) for text in proto.input]
        self.attr = {entry.key: entry.value for entry in proto.attr}

    def __str__(self) -> str:
        return f"node {self.name!r} ({self.op})"

    @property
    def inputs(self) -> list[Edge]:
        return [edge for edge in self.edges if edge.output is not None]

    @functools.cached_property
    def kind(self) -> type[graph.GraphOp] | None:
        """The op class for this node, or None if it stays opaque."""
        codes = (
            code for value in self.attr.values() for code in (value.type, *value.list.type) if code
        )
        is_ordinary = all(attr_values.read_dtype(code) is not None for code in codes)
        return graph.OPS.get(self.op) if is_ordinary and not self.op.islower() else None

    @functools.cached_property
    def params(self) -> dict[str, Any]:
        """The keywords with which its class makes the op."""
        assert self.kind
        row = self.kind.ROW
        own = (
            key
            for key in self.attr
            if not key.startswith("_") and key not in row.implied_attributes
        )
        params = {key: read_attribute(self.attr[key]) for key in own}
        if "shared_name" in row.attributes and not params.get("shared_name"):
            params["shared_name"] = self.name  # which a rewrite may change
        return params

    def elements(self, slots: Sequence[Slot]) -> list[Attribute | None]:
        """The element type that the attributes give each of the operands, or of the results."""

        def element(position: int, slot: Slot) -> Attribute | None:
            if slot.type in FIXED_DTYPES:
                return element_type(FIXED_DTYPES[slot.type])
            value = self.attr.get(slot.type)
            codes = [] if value is None else value.list.type if slot.is_mixed else [value.type]
            at = position - slots.index(slot) if slot.is_mixed else 0
            return read_element_type(codes[at]) if at < len(codes) else None

        return [element(position, slot) for position, slot in enumerate(slots)]

    @property
    def outputs(self) -> list[Attribute | None] | None:
        """The element type of each output, or None if even their number is not known."""
        if self.op in _PLACEHOLDERS:
            return self.elements([Slot.parse("dtype")])
        if self.kind is None:
            return None
        row = self.kind.ROW
        params = {**row.attributes, **self.params}
        for name in (slot.length for slot in row.results if slot.length in row.attributes):
            require(isinstance(params[name], int), f"lacks attribute {name!r}")
        return self.elements(row.results_for(len(self.inputs), params))


def to_module(
    proto: Any,
    inputs: Sequence[str] | None,
    outputs: Sequence[str] | None,
    init: Sequence[str] | None = None,
) -> ModuleOp:
    """The part of a graph that `outputs` need when `inputs` are fed, and what `init` needs."""
    module = _Importer(proto).run(inputs, outputs)
    if init:
        module.body.block.add_op(_Importer(proto).initializer(init))
        set_texts(module, INIT, init)
    return module


class _Importer:
    def __init__(self, proto: Any) -> None:
        require(proto.node, "the file holds no graph: it has no nodes")
        self._producer: int = proto.versions.producer
        self._nodes: dict[str, _Node] = {}
        for node in map(_Node, proto.node):
            require(node.name and node.op, "this is not a GraphDef: a node has no name or no op")
            require(
                self._nodes.setdefault(node.name, node) is node,
                f"two nodes are named {node.name!r}",
            )
        self._block = Block()
        self._values: dict[Edge, SSAValue] = {}
        # Only its consumers tell how many outputs an unknown op has, and of what type.
        self._demands: dict[str, dict[int, Attribute]] = {name: {} for name in self._nodes}
        for node in self._nodes.values():
            with within(str(node)):
                self._note_demands(node)

    def run(self, inputs: Sequence[str] | None, outputs: Sequence[str] | None) -> ModuleOp:
        wanted = self._sinks(inputs or ()) if outputs is None else self._edges(outputs)
        require(wanted, "there are no outputs; name them with `outputs`")
        feeds = self._edges(inputs or ())
        require(len(set(feeds)) == len(feeds), "an input is named twice")
        for edge in feeds:
            require(edge.output is not None, f"node {edge.node!r} has no output to feed")
        needed = self._needed(wanted, set(feeds))
        unfed = {node.name for node in needed if node.op in _PLACEHOLDERS}
        if inputs is None:
            feeds = [Edge(name, 0) for name in self._nodes if name in unfed]
        else:
            require(not unfed, f"the outputs need {sorted(unfed)}, which are not among the inputs")
        fetches = [edge for edge in wanted if edge.output is not None]
        targets = [edge for edge in wanted if edge.output is None]
        module = ModuleOp([self._function("main", feeds, needed, [*fetches, *targets])])
        set_names(module, map(str, feeds), map(str, fetches))
        set_texts(module, TARGETS, (edge.node for edge in targets))
        return module

    def initializer(self, names: Sequence[str]) -> func.FuncOp:
        targets = [Edge(edge.node, None) for edge in self._edges(names)]
        needed = dict.fromkeys(node for edge in targets for node in self._needed([edge], set()))
        unfed = sorted(node.name for node in needed if node.op in _PLACEHOLDERS)
        require(not unfed, f"`init` needs {unfed}, which cannot be fed")
        function = self._function("init", [], list(needed), targets)
        function.sym_visibility = StringAttr("private")
        return function

    def _function(
        self, name: str, feeds: Sequence[Edge], nodes: Sequence[_Node], ends: Sequence[Edge]
    ) -> func.FuncOp:
        for edge in ends:
            if edge.output is not None:
                self._demands[edge.node].setdefault(edge.output, UNKNOWN_ELEMENT)
        for position, edge in enumerate(feeds):
            with within(str(self._nodes[edge.node])):
                self._values[edge] = self._block.insert_arg(self._fed_type(edge), position)
        for node in nodes:
            with within(str(node)):
                self._add(node)
        found = (
            self._control(e) if e.output is None else self._read(self._value(e), []) for e in ends
        )
        self._block.add_op(end := func.ReturnOp(*filter(None, found)))
        return func.FuncOp(name, (self._block.arg_types, end.operand_types), Region(self._block))

    def _edges(self, names: Sequence[str]) -> list[Edge]:
        """A node that has no outputs, such as a training step, is named for its control."""
        edges: list[Edge] = []
        for name, edge in zip(names, map(Edge.parse, names), strict=True):
            if edge.node not in self._nodes:
                raise unknown("tensor", name, self._nodes)
            with within(str(node := self._nodes[edge.node])):
                outputs = node.outputs
            if outputs == [] and name == edge.node:
                edge = Edge(name, None)
            elif outputs is not None and (edge.output or 0) >= len(outputs):
                raise Error(f"there is no tensor {name!r}: {node} has {len(outputs)} output(s)")
            edges.append(edge)
        return edges

    def _needed(self, ends: Sequence[Edge], feeds: set[Edge]) -> list[_Node]:
        """The nodes behind `ends`. As far as edges allow, effects keep the file's order."""
        needed = {
            node.name for node in self._in_order([e.node for e in ends if e not in feeds], feeds)
        }
        return list(self._in_order([name for name in self._nodes if name in needed], feeds))

    def _sinks(self, inputs: Sequence[str]) -> list[Edge]:
        """The likely outputs: what nothing consumes, without leftovers if there is a choice."""
        taken = {edge.node for node in self._nodes.values() for edge in node.edges}
        taken |= {Edge.parse(name).node for name in inputs}
        sinks = [
            node for node in self._nodes.values() if node.name not in taken and node.op != "NoOp"
        ]
        return [Edge(node.name, 0) for node in [node for node in sinks if node.edges] or sinks]

    def _note_demands(self, node: _Node) -> None:
        for edge in node.edges:
            if edge.node not in self._nodes:
                raise unknown("input", edge.node, self._nodes)
        slots = node.kind.ROW.slots_for(len(node.inputs)) if node.kind else []
        elements = node.elements(slots)
        for position, edge in enumerate(node.inputs):
            demands, index = self._demands[edge.node], edge.output or 0
            if slots:  # an old file may leave out the type of an index, which is then int32
                default = i32 if slots[position].is_const else UNKNOWN_ELEMENT
                element = elements[position] or demands.get(index, default)
                demands[index] = (
                    graph.RefType(element) if slots[position].role == "ref" else element
                )
            demands.setdefault(index, UNKNOWN_ELEMENT)

    def _in_order(self, roots: list[str], feeds: set[Edge]) -> Iterator[_Node]:
        """The nodes behind `roots`, each after its inputs except across a loop's back edge."""
        fed = {edge.node for edge in feeds}
        finished: dict[str, bool] = {}
        for root in roots:  # grows by the nodes behind back edges
            stack = [root]
            while stack:
                node = self._nodes[stack[-1]]
                if node.name in finished:
                    stack.pop()
                    if not finished[node.name]:
                        finished[node.name] = True
                        yield node
                    continue
                finished[node.name] = False
                for edge in reversed(node.edges):
                    if edge in feeds or (edge.output is None and edge.node in fed):
                        continue
                    if self._nodes[edge.node].op.endswith("NextIteration"):
                        roots.append(edge.node)
                    elif edge.node not in finished:
                        stack.append(edge.node)
                    else:
                        require(
                            finished[edge.node], f"{node} is part of a cycle that is not a loop"
                        )

    def _fed_type(self, edge: Edge) -> Attribute:
        node = self._nodes[edge.node]
        shape: Shape = None
        index, outputs = edge.output or 0, node.outputs
        own = outputs[index] if outputs else node.elements([Slot.parse("dtype")])[0]
        element = own or self._demands[node.name].get(index)
        if element is None or element == UNKNOWN_ELEMENT:
            raise Error(f"the dtype of {edge} is not known, so it cannot be an input")
        if node.op.startswith("Placeholder") and "shape" in node.attr:
            shape = attr_values.read_shape(node.attr["shape"].shape)
            if (
                shape == ()
                and node.op == "Placeholder"
                and self._producer <= _LAST_PRODUCER_WITHOUT_SCALAR_SHAPES
            ):
                shape = None
        return tensor_type(element, shape)

    def _add(self, node: _Node) -> None:
        if node.op in _PLACEHOLDERS:
            return
        inputs = [self._value(edge) for edge in node.inputs]
        controls = [c for edge in node.edges if edge.output is None and (c := self._control(edge))]
        values = {k: v for k, v in node.attr.items() if k not in _STALE_AFTER_REWRITES}
        if node.kind is None:
            op = graph.Opaque.create(
                operands=[*inputs, *controls],
                result_types=self._opaque_types(node.name),
                properties={"op_type": StringAttr(node.op)},
            )
        else:
            values = {key: value for key, value in values.items() if key.startswith("_")}
            slots = zip(node.kind.ROW.slots_for(len(inputs)), inputs, strict=True)
            inputs = [x if slot.role == "ref" else self._read(x, controls) for slot, x in slots]
            op = node.kind.make(*inputs, controls=controls, **node.params)
        op.attributes |= {key: to_attribute(read_attribute(value)) for key, value in values.items()}
        if node.device:
            op.attributes["device"] = StringAttr(node.device)
        op.location = named(node.name)
        self._define(node.name, op)

    def _read(self, value: SSAValue, controls: Sequence[SSAValue]) -> SSAValue:
        """What an op that waits for `controls` sees of a tensor, or of a reference to one."""
        if not isinstance(element_of(value.type), graph.RefType):
            return value
        self._block.add_op(op := graph.ops.deref.make(value, controls=controls))
        op.location = value.owner.location if isinstance(value.owner, Operation) else op.location
        return op.results[0]

    def _opaque_types(self, name: str) -> list[Attribute]:
        demands = self._demands[name]
        elements = (demands.get(i, UNKNOWN_ELEMENT) for i in range(max(demands, default=-1) + 1))
        return [tensor_type(element, None) for element in elements] or [graph.CONTROL]

    def _define(self, name: str, op: Operation) -> None:
        self._block.add_op(op)
        for result in op.results:
            edge = Edge(name, None if result.type == graph.CONTROL else result.index)
            earlier = self._values.setdefault(edge, result)
            if isinstance(earlier.owner, Operation) and earlier.owner.parent is None:
                earlier.replace_all_uses_with(result)  # the stand-in for a back edge
                self._values[edge] = result

    def _value(self, edge: Edge) -> SSAValue:
        node = self._nodes[edge.node]
        if edge not in self._values and node.op.endswith("NextIteration"):
            types = self._opaque_types(node.name)
            self._values[edge] = graph.Opaque.create(result_types=types).results[-1]
        require(edge in self._values, f"there is no tensor {str(edge)!r}")
        return self._values[edge]

    def _control(self, edge: Edge) -> SSAValue | None:
        """The token for a control edge, or None if that comes from a fed node."""
        first = self._values.get(Edge(edge.node, 0))
        if edge not in self._values and first is not None and isinstance(first.owner, Operation):
            self._define(
                edge.node, graph.Done.create(operands=[first], result_types=[graph.CONTROL])
            )
        return self._values.get(edge)
