"""Ops to nodes, a block at a time."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from xdsl.dialects import func
from xdsl.ir import Block, Operation, SSAValue

from tfopt.dialects import graph
from tfopt.dialects.attributes import to_python
from tfopt.dialects.base import constant_value, describe, name_of, type_name
from tfopt.dialects.dataflow import live_ops
from tfopt.dialects.graph import ops
from tfopt.dialects.module import terminator
from tfopt.dialects.types import element_of, is_numeric, shape_of
from tfopt.errors import Error, require, within
from tfopt.formats.export.bodies import Body, Output, legal

_LARGEST_COPY = 2**14  # bytes of a constant that a region gets its own copy of

# The first two count operands and results. With the third, TensorFlow takes an op apart, and a
# control edge from it no longer waits for all of it. The last names nodes that may be gone.
_STALE_AFTER_REWRITES = (
    "_read_only_resource_inputs",
    "_num_original_outputs",
    "_lower_using_switch_merge",
    "_class",
)

Structurer = Callable[["Scope", graph.Node], Sequence[Output]]
"""Writes a loop, a branch or a call."""


class Scope:
    """Knows which tensor each value has become."""

    def __init__(self, body: Body, structure: Structurer) -> None:
        self.body, self.structure = body, structure
        self.outputs: dict[SSAValue, Output] = {}
        self.claims: dict[Operation, str] = {}  # names that have been set aside
        self._controls: dict[SSAValue, str] = {}

    def write(self, block: Block) -> tuple[list[Output], list[str]]:
        """Write what a block needs. Gives its results, and the nodes to be run for effects."""
        live = live_ops(block)
        for op in live:
            if type_name(op).endswith("NextIteration"):  # which is used before it is written
                self.claims[op] = self.name(op)
                self.outputs[op.results[0]] = Output(self.name(op), element_of(op.results[0].type))
        for op in live:
            if op.results[0] not in self.outputs or op.operands:
                with within(describe(op)):
                    self._write(op)
        ends = terminator(block).operands
        return [self.output(x) for x in ends if x.type != graph.CONTROL], self.controls(ends)

    def output(self, value: SSAValue) -> Output:
        """A constant is written once it is used, since a region may have the only use."""
        if value not in self.outputs:
            assert isinstance(value.owner, ops.Const)
            self._bind(value.owner, self._known(value.owner))
        return self.outputs[value]

    def controls(self, values: Iterable[SSAValue]) -> list[str]:
        """The nodes behind the controls. Those from outside a region hold up the whole of it."""
        return [self._controls[value] for value in values if value in self._controls]

    def name(self, op: Operation) -> str:
        return self.claims.get(op) or self.body.names.fresh(stem(op))

    def node(
        self,
        op: str,
        name: str,
        inputs: Sequence[Output] = (),
        controls: Sequence[str] = (),
        device: str = "",
        /,
        **attributes: Any,
    ) -> list[Output]:
        return self.body.add(op, name, inputs, self.gated(inputs, controls), attributes, device)

    def helper(
        self,
        op: str,
        owner: str,
        inputs: Sequence[Output] = (),
        controls: Sequence[str] = (),
        /,
        **attributes: Any,
    ) -> list[Output]:
        """A node that stands for no op of its own."""
        return self.node(op, self.body.names.fresh(f"{owner}/{op}"), inputs, controls, **attributes)

    def node_for(
        self,
        op: Operation,
        type: str,
        inputs: Sequence[Output],
        waits: Sequence[str],
        /,
        **own: Any,
    ) -> list[Output]:
        device, marks = _marks(op)
        return self.node(type, self.name(op), inputs, waits, device, **marks, **own)

    def gated(self, inputs: Sequence[Output], controls: Sequence[str]) -> Sequence[str]:
        """The controls that a node needs in order to run only when its block does."""
        return controls

    def _write(self, op: Operation) -> None:
        self.body.is_stateful |= graph.STATEFUL in op.traits or isinstance(op, graph.Opaque)
        match op:
            case graph.Done():
                if constant_value(op.value) is None and (x := self.output(op.value)).result != "":
                    self._controls[op.control] = x.node
            case ops.Const() if not op.operands:
                pass
            case ops.deref() if is_edge(op):
                self.outputs[op.results[0]] = self.output(op.operands[0])
            case ops.deref():  # an Identity would share the variable's memory, and see later writes
                copy = "Snapshot" if is_numeric(op.results[0].type) else "Identity"
                self._bind(op, self.helper(copy, stem(op), *self._edges(op)))
            case ops.transfer():  # TensorFlow puts its own Send and Recv on the edge to this node
                type = {0: "NoOp", 1: "Identity"}.get(len(op.inputs), "IdentityN")
                self._bind(op, self.node_for(op, type, *self._edges(op)))
            case ops.absent():
                type = op.results[0].type
                facts = {"dtype": element_of(type), "shape": graph.ShapeAttr(shape_of(type))}
                self._bind(op, self.node_for(op, "FakeParam", *self._edges(op), **facts))
            case ops.AccumulateNV2() if self.body.is_function:  # where TensorFlow has no kernel
                self._bind(op, self.node_for(op, "AddN", *self._edges(op)))
            case graph.GraphOp():
                self._bind(op, self._known(op))
            case graph.Opaque():
                self._bind(op, self._opaque(op))
            case graph.Node():
                self._bind(op, self.structure(self, op))
            case _:
                raise Error("a GraphDef has no such op")

    def _bind(self, op: Operation, outputs: Sequence[Output]) -> None:
        if op.results[0].type == graph.CONTROL:
            self._controls[op.results[0]] = outputs[0].node
        else:
            self.outputs.update(zip(op.results, outputs, strict=False))

    def _edges(self, op: graph.Node) -> tuple[list[Output], list[str]]:
        reads = [x.owner for x in op.inputs if isinstance(x.owner, ops.deref) and is_edge(x.owner)]
        waits = [x for waiter in (op, *reads) for x in waiter.controls]
        return list(map(self.output, op.inputs)), self.controls(waits)

    def _known(self, op: graph.GraphOp) -> list[Output]:
        return self.node_for(op, type_name(op), *self._edges(op), **op.params)

    def _opaque(self, op: graph.Opaque) -> list[Output]:
        (inputs, waits), (device, marks), name = self._edges(op), _marks(op), self.name(op)
        self.body.append(type_name(op), name, inputs, self.gated(inputs, waits), marks, device)
        names = to_python(op.result_names) or ()
        require(
            self.body.is_function or not names, "its results have no known order outside a function"
        )
        return [
            Output(name, element_of(x.type), x.index, names[x.index] if names else None)
            for x in op.results
        ]


def stem(op: Operation) -> str:
    return legal(name_of(op) or type_name(op))


def is_edge(read: graph.Node) -> bool:
    """Whether a `deref` can be left to its consumer, which is how TensorFlow reads a reference."""
    user, *others = {use.operation for use in read.results[0].uses}
    is_plain = isinstance(user, graph.GraphOp | graph.Opaque) and user.parent is read.parent
    is_fetch = isinstance(user, func.ReturnOp) and not read.controls
    return not others and (is_plain or is_fetch)


def is_copied(value: SSAValue) -> bool:
    """Whether a region that uses `value` gets its own copy, and so knows it to be constant."""
    array = constant_value(value)
    return array is not None and (array.nbytes <= _LARGEST_COPY or not any(array.strides))


def _marks(op: Operation) -> tuple[str, dict[str, Any]]:
    """An op's device, and the attributes that its row does not have."""
    marks = {k: v for k, v in op.attributes.items() if k not in _STALE_AFTER_REWRITES}
    return to_python(marks.pop("device", "")), marks
