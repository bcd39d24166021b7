"""All of the graph dialect, for a parser."""

from xdsl.ir import Dialect, Operation

from tfopt.dialects.graph.attributes import ControlType, ProtoAttr, RefType, ShapeAttr
from tfopt.dialects.graph.base import Done, Opaque
from tfopt.dialects.graph.ops import OPS
from tfopt.dialects.graph.structure import Call, Case, If, Variable, While, Yield
from tfopt.dialects.strings import Strings
from tfopt.dialects.types import OtherType

_operations: list[type[Operation]] = []
Graph = Dialect(
    "graph", _operations, [ControlType, OtherType, RefType, ProtoAttr, ShapeAttr, Strings]
)


def refresh() -> None:
    """Take in the ops that have been defined since."""
    _operations[:] = [*OPS.values(), Opaque, Done, While, If, Case, Call, Yield, Variable]


refresh()
