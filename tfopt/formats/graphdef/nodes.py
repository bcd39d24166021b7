"""A NodeDef in handy form: its edges, its attributes, and the types that they state."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from xdsl.ir import Attribute

from tfopt.dialects import graph
from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.row import FIXED_DTYPES, Row, Slot
from tfopt.dialects.types import element_type
from tfopt.errors import require
from tfopt.formats.attr_values import read_attribute, read_dtype, read_element_type

PLACEHOLDERS = ("Placeholder", "PlaceholderV2")


def _row(signature: str, **attributes: Any) -> Row:
    return Row.parse(signature, shapes.unknown, attributes)


_IF = _row(
    "cond: Tcond, input: *Tin -> *Tout",
    Tout=tuple, then_branch=object, else_branch=object, output_shapes=(),
)  # fmt: skip
_CASE = _row(
    "branch_index: int32, input: *Tin -> *Tout", Tout=tuple, branches=object, output_shapes=()
)
_WHILE = _row("input: *T -> *T", cond=object, body=object, output_shapes=(), parallel_iterations=10)
_CALL = _row(
    "args: *Tin -> *Tout", Tout=tuple, f=object, config="", config_proto="", executor_type=""
)

# The ops that run functions, and what they become.
STRUCTURES: dict[str, tuple[type[graph.Node], Row]] = {
    **dict.fromkeys(("If", "StatelessIf"), (graph.If, _IF)),
    **dict.fromkeys(("Case", "StatelessCase"), (graph.Case, _CASE)),
    **dict.fromkeys(("While", "StatelessWhile"), (graph.While, _WHILE)),
    **dict.fromkeys(("StatefulPartitionedCall", "PartitionedCall"), (graph.Call, _CALL)),
}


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


def attributes_of(proto: Any) -> dict[str, Any]:
    return {entry.key: entry.value for entry in proto.attr}


@dataclass(eq=False)
class Node:
    name: str
    op: str
    device: str = ""
    attr: dict[str, Any] = field(default_factory=dict[str, Any])
    edges: list[Edge] = field(default_factory=list[Edge])
    result_names: list[str] = field(default_factory=list[str])  # in a function: "values:0"

    def __str__(self) -> str:
        return f"node {self.name!r} ({self.op})"

    @property
    def inputs(self) -> list[Edge]:
        return [edge for edge in self.edges if edge.output is not None]

    @functools.cached_property
    def kind(self) -> type[graph.GraphOp] | None:
        """The op class for this node, or None if it is a structure or stays opaque."""
        codes = (
            code for value in self.attr.values() for code in (value.type, *value.list.type) if code
        )
        is_ordinary = all(read_dtype(code) is not None for code in codes)
        return graph.OPS.get(self.op) if is_ordinary and not self.op.islower() else None

    @property
    def row(self) -> Row | None:
        if self.op in STRUCTURES:
            return STRUCTURES[self.op][1]
        return self.kind.ROW if self.kind else None

    @functools.cached_property
    def params(self) -> dict[str, Any]:
        """The keywords with which its class makes the op."""
        row = self.row
        assert row
        implied = row.implied_attributes
        own = (key for key in self.attr if not key.startswith("_") and key not in implied)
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

    def result_slots(self, input_count: int) -> list[Slot]:
        row = self.row
        assert row
        params = {**row.attributes, **self.params}
        for slot in row.results:
            if slot.is_mixed and slot.type not in row.implied_attributes:
                require(slot.type in self.attr, f"lacks attribute {slot.type!r}")
                params[slot.type] = self.attr[slot.type].list.type
            elif slot.length in row.attributes:
                require(isinstance(params[slot.length], int), f"lacks attribute {slot.length!r}")
        return row.results_for(input_count, params)

    @property
    def outputs(self) -> list[Attribute | None] | None:
        """The element type of each output, or None if even their number is not known."""
        if self.op in PLACEHOLDERS:
            return self.elements([Slot.parse("dtype")])
        return self.elements(self.result_slots(len(self.inputs))) if self.row else None

    @property
    def is_stateful(self) -> bool:
        if self.op in STRUCTURES:
            return not self.op.startswith(("Stateless", "Partitioned"))
        return self.kind is not None and graph.STATEFUL in self.kind.traits
