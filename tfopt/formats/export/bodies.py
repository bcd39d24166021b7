"""Lists of NodeDefs as they are written: a graph's, or a function's."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from xdsl.ir import Attribute

from tfopt.dialects import graph
from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.base import referent
from tfopt.dialects.graph.row import FIXED_DTYPES, Row, Slot
from tfopt.dialects.types import element_type
from tfopt.errors import require
from tfopt.formats.export.attributes import write_attributes
from tfopt.formats.graphdef.nodes import STRUCTURES

_ROWS = {
    **{name: row for name, (_, row) in STRUCTURES.items()},
    "Placeholder": Row.parse("-> dtype", shapes.unknown, {}),
}


class Output(NamedTuple):
    """A tensor that has been written. For a node that has none, its `element` is a control."""

    node: str
    element: Attribute
    position: int = 0
    result: str | None = "output:0"  # in a function; "" for its argument, None if not known

    @property
    def prefix(self) -> str:
        """What turns Switch and its kin into the ops for this tensor."""
        return "Ref" if isinstance(self.element, graph.RefType) else ""


def legal(name: str) -> str:
    """`name` with only the characters that TensorFlow allows a node."""
    name = re.sub(r"[^\w./>-]", "_", name, flags=re.ASCII)
    return name if re.match(r"[A-Za-z0-9.]", name) else f"n{name}"


class Names:
    def __init__(self, taken: Iterable[str] = (), wanted: Iterable[str | None] = ()) -> None:
        """A name that is `wanted` is kept for whoever asks for just that."""
        self.taken, self._wanted = set(taken), set(wanted)
        self._numbers = defaultdict[str, itertools.count](lambda: itertools.count(1))

    def fresh(self, stem: str) -> str:
        name = stem
        while name in self.taken or (name != stem and name in self._wanted):
            name = f"{stem}_{next(self._numbers[stem])}"
        self.taken.add(name)
        return name


class Body:
    def __init__(self, nodes: Any, names: Names, is_function: bool) -> None:
        self._nodes, self.names, self.is_function = nodes, names, is_function
        self.is_stateful = False

    def spell(self, x: Output) -> str:
        """How a node, or a function's result, refers to a tensor."""
        if not self.is_function:
            return f"{x.node}:{x.position}" if x.position else x.node
        require(x.result is not None, f"the names of the results of {x.node!r} are not known")
        return f"{x.node}:{x.result}" if x.result else x.node

    def append(
        self,
        op: str,
        name: str,
        inputs: Sequence[Output],
        controls: Iterable[str],
        attributes: Mapping[str, Any],
        device: str = "",
    ) -> None:
        edges = [*map(self.spell, inputs), *(f"^{node}" for node in dict.fromkeys(controls))]
        node = self._nodes.add(name=name, op=op, input=edges, device=device)
        write_attributes(node.attr, attributes)

    def add(
        self,
        op: str,
        name: str,
        inputs: Sequence[Output],
        controls: Iterable[str],
        attributes: Mapping[str, Any],
        device: str = "",
    ) -> list[Output]:
        """Append a known op, with the attributes that its inputs imply."""
        row = _ROWS.get(op) or graph.OPS[op].ROW
        attributes = {**_implied(row, inputs), **attributes}
        self.append(op, name, inputs, controls, attributes, device)
        slots = row.results_for(len(inputs), attributes)
        places = [(slot, position - slots.index(slot)) for position, slot in enumerate(slots)]
        return [
            Output(name, _element(slot, n, attributes), position, f"{slot.name}:{n}")
            for position, (slot, n) in enumerate(places)
        ] or [Output(name, graph.CONTROL)]


def _implied(row: Row, inputs: Sequence[Output]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for slot, group in zip(row.slots, row.group(inputs), strict=True):
        elements = [referent(x.element) for x in (group if isinstance(group, list) else [group])]
        found[slot.type] = elements if slot.is_mixed else elements[0]
        found[slot.length] = len(elements)
    return {name: found[name] for name in row.implied_attributes}


def _element(result: Slot, position: int, attributes: Mapping[str, Any]) -> Attribute:
    type = {**attributes, **FIXED_DTYPES}[result.type]
    type = type[position] if result.is_mixed else type
    element = element_type(type) if isinstance(type, np.dtype) else type
    return graph.RefType(element) if result.role == "ref" else element
