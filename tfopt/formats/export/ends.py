"""The nodes that a user names: feeds, fetches and targets."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from xdsl.ir import Block, BlockArgument, Operation, SSAValue

from tfopt.dialects import graph
from tfopt.dialects.base import name_of
from tfopt.dialects.graph import ops
from tfopt.dialects.types import STRING, dtype_of, element_of, shape_of
from tfopt.formats.export import frames
from tfopt.formats.export.bodies import Output, legal
from tfopt.formats.export.scopes import Scope, is_edge
from tfopt.formats.graphdef.nodes import Edge

EFFECTS = "effects"  # the target of a function that has effects but no results


@dataclass
class _End:
    """What is asked of one node."""

    tensors: dict[int, SSAValue] = field(default_factory=dict[int, SSAValue])
    fed: set[int] = field(default_factory=set[int])
    controls: list[SSAValue] = field(default_factory=list[SSAValue])


class Ends:
    """A node that still gives what is asked of it keeps its name. Any other gets a stand-in."""

    def __init__(self) -> None:
        self.nodes = defaultdict[str, _End](_End)

    def add_tensors(self, names: Iterable[str], values: Iterable[SSAValue], is_fed: bool) -> None:
        for edge, value in zip(map(Edge.parse, names), values, strict=True):
            name, position = legal(edge.node), edge.output or 0
            while self.nodes[name].tensors.setdefault(position, value) is not value:
                name += "_output"  # a signature may have one key for an input and an output
            self.nodes[name].fed.update([position] * is_fed)

    def add_targets(self, names: Sequence[str], values: Iterable[SSAValue]) -> None:
        controls, known = [x for x in values if x.type == graph.CONTROL], set(self.nodes)
        for position, name in enumerate(legal(Edge.parse(name).node) for name in names):
            own = [controls[position]] if len(controls) == len(names) else controls
            if name not in known or self.nodes[name].tensors:
                self.nodes[name].controls += own

    def add_effects(self, controls: Sequence[SSAValue]) -> None:
        """Make every fetch wait for `controls`."""
        fetches = [end for end in self.nodes.values() if not end.fed]
        for end in fetches or [self.nodes[EFFECTS] for _ in controls[:1]]:
            end.controls += controls

    def open(self, scope: Scope) -> None:
        """Write the placeholders, and set aside the names of the ops that need no stand-in."""
        for name, end in list(self.nodes.items()):
            for position in end.fed:
                value = end.tensors[position]
                scope.outputs[value] = Output(name, element_of(value.type), position)
            if end.fed == end.tensors.keys() == {0}:
                scope.node("Placeholder", name, **_declaration(end.tensors[0]))
                del self.nodes[name]
            elif op := _provider(name, end):
                scope.claims[op] = name
                del self.nodes[name]

    def close(self, scope: Scope) -> None:
        """Write the stand-ins."""
        for name, end in self.nodes.items():
            given = {
                position: _unfed(scope, name, end, value)
                if position in end.fed
                else scope.output(value)
                for position, value in sorted(end.tensors.items())
            }
            inputs = [given.get(n) or given[max(given)] for n in range(max(given, default=-1) + 1)]
            op = "IdentityN" if len(inputs) > 1 else "Identity" if inputs else "NoOp"
            scope.node(op, name, inputs, scope.controls(end.controls))


def _declaration(value: SSAValue) -> dict[str, object]:
    return {"dtype": element_of(value.type), "shape": graph.ShapeAttr(shape_of(value.type))}


def _unfed(scope: Scope, name: str, end: _End, value: SSAValue) -> Output:
    """What a fed tensor cuts off. That does run if another output of its node is fetched."""
    if end.fed == end.tensors.keys() and not end.controls:
        return scope.helper("Placeholder", name, **_declaration(value))[0]
    dtype = dtype_of(value.type)
    zero = np.array(b"" if dtype == STRING else 0, dtype)
    default = scope.helper("Const", name, value=zero, dtype=dtype)
    return scope.helper("PlaceholderWithDefault", name, default, shape=graph.ANY_SHAPE)[0]


def _provider(name: str, end: _End) -> Operation | None:
    values = [*map(_source, end.tensors.values()), *map(_source, end.controls)]
    if not values or any(isinstance(value, BlockArgument) for value in values):
        return None
    op, *others = {value.owner for value in values}
    if isinstance(op, Block) or others or name_of(op) != name or not isinstance(op, graph.Node):
        return None
    is_one_node = not isinstance(op, ops.deref) and not frames.is_needed_for(op)
    is_written = bool(end.tensors or op.operands) or not isinstance(op, ops.Const)
    fits = all(op.results[n : n + 1] == (_source(x),) for n, x in end.tensors.items())
    return op if is_one_node and is_written and fits else None


def _source(value: SSAValue) -> SSAValue:
    op = value.owner
    is_link = isinstance(op, graph.Done) or (isinstance(op, ops.deref) and is_edge(op))
    return op.operands[0] if is_link and isinstance(op, Operation) else value
