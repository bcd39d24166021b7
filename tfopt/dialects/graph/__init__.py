"""The graph dialect: TensorFlow's ops and attributes, under TensorFlow's names."""

from xdsl.ir import Dialect

from tfopt.dialects.graph import ops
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
    OPS,
    STATEFUL,
    Done,
    GraphOp,
    Node,
    Opaque,
    may_fail,
)
from tfopt.dialects.graph.structure import Branch, Call, Case, If, Variable, While, Yield, yielded
from tfopt.dialects.strings import Strings
from tfopt.dialects.types import OtherType

Graph = Dialect(
    "graph",
    [*OPS.values(), Opaque, Done, While, If, Case, Call, Yield, Variable],
    [ControlType, OtherType, RefType, ProtoAttr, ShapeAttr, Strings],
)
