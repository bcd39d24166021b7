"""The graph dialect: TensorFlow's ops and attributes, under TensorFlow's names."""

from xdsl.ir import Dialect

from tfopt.dialects.graph import ops
from tfopt.dialects.graph.base import (
    CONTROL,
    OPS,
    ControlType,
    Done,
    GraphOp,
    Node,
    Opaque,
    OtherType,
    ProtoAttr,
)

__all__ = [
    "CONTROL",
    "OPS",
    "Done",
    "Graph",
    "GraphOp",
    "Node",
    "Opaque",
    "OtherType",
    "ProtoAttr",
    "ops",
]

Graph = Dialect("graph", [*OPS.values(), Opaque, Done], [ControlType, OtherType, ProtoAttr])
