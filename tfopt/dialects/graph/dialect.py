"""All of the graph dialect, for a parser."""

from xdsl.ir import Dialect

from tfopt.dialects.graph.attributes import ControlType, ProtoAttr, RefType, ShapeAttr
from tfopt.dialects.graph.base import Done, Opaque
from tfopt.dialects.graph.ops import OPS
from tfopt.dialects.graph.structure import Call, Case, If, Variable, While, Yield
from tfopt.dialects.strings import Strings
from tfopt.dialects.types import OtherType

Graph = Dialect(
    "graph",
    [*OPS.values(), Opaque, Done, While, If, Case, Call, Yield, Variable],
    [ControlType, OtherType, RefType, ProtoAttr, ShapeAttr, Strings],
)
