"""Short names for the terms that rules on graphs are written in."""

from functools import partial

from tfopt.dialects.graph import OPS, GraphOp, ops
from tfopt.transforms.rules import Op

Family = tuple[type[GraphOp], ...]


def family(*names: str) -> Family:
    """The ops whose names are given, with spaces between them."""
    return tuple(OPS[name] for line in names for name in line.split())


add = partial(Op, (ops.AddV2, ops.Add))  # a replacement is of the first kind
sub = partial(Op, ops.Sub)
mul = partial(Op, ops.Mul)
div = partial(Op, (ops.RealDiv, ops.Div))
neg = partial(Op, ops.Neg)
reshape = partial(Op, ops.Reshape)
transpose = partial(Op, ops.Transpose)
