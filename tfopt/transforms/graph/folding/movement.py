"""Ops that move or reduce elements, where they leave each one as it is."""

import numpy as np
from xdsl.ir import SSAValue

from tfopt.dialects.base import constant_value
from tfopt.dialects.graph import GraphOp, ops
from tfopt.dialects.types import shape_of
from tfopt.transforms.graph.dimensions import dimensions_of, same_shape
from tfopt.transforms.graph.notation import transpose
from tfopt.transforms.numerics import EXACT, FAST, ROUNDS_REALS
from tfopt.transforms.rules import Constant, Op, Rule, Term, rule

_REDUCTIONS = ops.Sum, ops.Prod, ops.Mean, ops.Max, ops.Min, ops.All, ops.Any


def _keeps_the_shape(x: SSAValue, op: GraphOp) -> bool:
    """The result is sure to have the shape of the input."""
    is_decided = all(constant_value(value) is not None for value in op.inputs if value is not x)
    return is_decided and dimensions_of(x) is not None and same_shape(x, op.results[0])


def _are_units(x: SSAValue, axes: np.ndarray) -> bool:
    """Each axis that it works along has size 1."""
    if (dims := dimensions_of(x)) is None:
        return not axes.size
    listed = {axis % len(dims) for axis in axes.flat if -len(dims) <= axis < len(dims)}
    return len(listed) == axes.size and all(dims[axis] == 1 for axis in listed)


def _takes_all(x: SSAValue, op: GraphOp) -> bool:
    """It takes every element, and adds or removes no axis."""
    params = op.params
    return not (params["new_axis_mask"] or params["shrink_axis_mask"]) and _keeps_the_shape(x, op)


def _moves_only_units(x: SSAValue, order: np.ndarray, op: GraphOp) -> bool:
    """It moves only axes of size 1, and the shape stays."""
    dims = dimensions_of(x) or ()
    is_still = (axis == at or dims[at] == 1 for at, axis in enumerate(order.flat))
    return len(dims) == order.size and _keeps_the_shape(x, op) and all(is_still)


def _has_one_piece(x: SSAValue, axis: np.ndarray, op: GraphOp) -> bool:
    """There is one piece, along an axis that is sure to exist."""
    dims = dimensions_of(x) or ()
    if len(op.results) > 1 or axis.size != 1 or not -len(dims) <= axis.item() < len(dims):
        return False
    sizes = constant_value(op.inputs[1]) if isinstance(op, ops.SplitV) else np.array([-1])
    return sizes is not None and sizes.tolist() in ([-1], [dims[axis.item()]])


def _has_one_row(x: SSAValue) -> bool:
    """There is at most one row to shuffle."""
    return (dims := dimensions_of(x)) is not None and dims[:1] in ((), (0,), (1,))


@rule(Op(_REDUCTIONS, "x", Constant("axes")), ROUNDS_REALS)
def reduce_units(x: SSAValue, axes: np.ndarray, keep_dims: bool) -> Term | None:
    if not _are_units(x, axes):
        return None
    if keep_dims or not axes.size:
        return x
    return Op(ops.Squeeze, x, squeeze_dims=tuple(axes.ravel().tolist()))


@rule(Op(_REDUCTIONS, "x", "axes"), FAST)
def reduce_all_axes(x: SSAValue, axes: SSAValue, op: GraphOp) -> Term | None:
    """As many axes as the input has are all of them, or else an error."""
    dims = dimensions_of(x)
    if dims and constant_value(axes) is None and shape_of(axes.type) == (len(dims),):
        return Op.like(op, x, np.arange(len(dims), dtype="int32"))
    return None


@rule(Op(ops.Pack, "x"), EXACT)
def pack_one(x: SSAValue, axis: int) -> Term:
    return Op(ops.ExpandDims, x, np.array(axis, "int32"))


RULES = [
    Rule(
        "idle-reshape",
        Op((ops.Reshape, ops.BroadcastTo), "x", "shape"),
        "x",
        EXACT,
        _keeps_the_shape,
    ),
    Rule("idle-squeeze", Op(ops.Squeeze, "x"), "x", EXACT, _keeps_the_shape),
    Rule("idle-tile", Op(ops.Tile, "x", 1), "x", EXACT, _keeps_the_shape),
    Rule("idle-pad", Op((ops.Pad, ops.PadV2), "x", 0, "*value"), "x", EXACT, _keeps_the_shape),
    Rule("idle-slice", Op(ops.Slice, "x", 0, "size"), "x", EXACT, _keeps_the_shape),
    Rule(
        "idle-strided-slice", Op(ops.StridedSlice, "x", "begin", "end", 1), "x", EXACT, _takes_all
    ),
    Rule("idle-transpose", transpose("x", Constant("order")), "x", EXACT, _moves_only_units),
    Rule("idle-reverse", Op(ops.ReverseV2, "x", Constant("axes")), "x", EXACT, _are_units),
    Rule("idle-shuffle", Op(ops.RandomShuffle, "x"), "x", EXACT, _has_one_row),
    Rule("idle-split", Op(ops.Split, Constant("axis"), "x"), "x", EXACT, _has_one_piece),
    Rule(
        "idle-split-v", Op(ops.SplitV, "x", "sizes", Constant("axis")), "x", EXACT, _has_one_piece
    ),
    reduce_units,
    reduce_all_axes,
    pack_one,
]
