"""The graph dialect: TensorFlow's ops and attributes, under TensorFlow's names."""

from typing import TYPE_CHECKING

from tfopt import lazy
from tfopt.dialects.graph.attributes import (
    ANY_SHAPE,
    CONTROL,
    ControlType,
    ProtoAttr,
    RefType,
    ShapeAttr,
)
from tfopt.dialects.graph.base import (
    HOST,
    MAY_FAIL,
    RECOMPUTED,
    SCHEDULED,
    STATEFUL,
    Done,
    GraphOp,
    Node,
    Opaque,
    has_nodes,
    may_fail,
)
from tfopt.dialects.graph.structure import Branch, Call, Case, If, Variable, While, Yield, yielded
from tfopt.dialects.strings import Strings
from tfopt.dialects.types import OtherType

if TYPE_CHECKING:
    from tfopt.dialects.graph import ops
    from tfopt.dialects.graph.dialect import OPS, Graph
else:  # the hundreds of rows are read when one is first needed
    ops = lazy.Module("tfopt.dialects.graph.ops")
    __getattr__ = lazy.exports(__name__, {"OPS": "dialect", "Graph": "dialect"})
