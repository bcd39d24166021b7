"""Reshapes, and ops that only repeat their input."""

import math
from collections.abc import Sequence

import numpy as np
from xdsl.ir import Operation, SSAValue

from tfopt.dialects.base import constant_value
from tfopt.dialects.graph import GraphOp, ops
from tfopt.dialects.types import shape_of
from tfopt.transforms.graph.arithmetic.notation import (
    RESHAPES,
    UNARY,
    chain,
    checked,
    producer,
    replayed,
    source,
    vector,
)
from tfopt.transforms.graph.dimensions import elements_of, same_shape, static_shape
from tfopt.transforms.graph.dropping import going_with
from tfopt.transforms.graph.notation import mul, reshape
from tfopt.transforms.numerics import EXACT, ROUNDS_REALS
from tfopt.transforms.rules import Constant, Op, Term, rule

_MOST_BROADCAST_DIMENSIONS = 5  # in TensorFlow's kernel
_MOST_TILED_DIMENSIONS = 4  # with more, its kernel is slow


def _always_fits(step: Operation) -> bool:
    """Whether one of `RESHAPES` succeeds on every run."""
    old, new = shape_of(step.operands[0].type), shape_of(step.results[0].type)
    given = [array for x in step.operands[1:] if (array := constant_value(x)) is not None]
    if old is None or new is None or len(given) < len(step.operands) - 1:
        return False
    if isinstance(step, ops.Squeeze):
        return old.count(None) == new.count(None)
    if isinstance(step, ops.ExpandDims) or None not in old:
        return True
    size = math.prod(given[0].ravel().tolist())  # negative if a dimension takes what is left
    return size < 0 and math.prod(filter(None, old)) % size == 0


def _target(value: SSAValue) -> np.ndarray | None:
    """The operand with which a Reshape gives the shape of `value`."""
    shape = shape_of(value.type)
    if shape is None or shape.count(None) > 1 or 0 in shape:
        return None
    return vector([size or -1 for size in shape])


@rule(Op((ops.Reshape, ops.BroadcastTo), "x", "shape"), EXACT)
def unchanged_shape(op: GraphOp, x: SSAValue) -> Term | None:
    y = op.results[0]
    is_implied = x.type == y.type and _target(y) is not None and isinstance(op, ops.Reshape)
    is_idle = same_shape(x, y) or (is_implied and _always_fits(op))
    return x if is_idle and going_with(op, [x]) is not None else None


def _earlier_reshape(op: GraphOp, x: SSAValue) -> tuple[list[GraphOp], GraphOp | None]:
    """The unary ops that lead to `x`, and the reshape that comes before them."""
    steps, start = chain(x, op, UNARY)
    return steps, source(start, op, RESHAPES)


def _reshaped_once(op: GraphOp, x: SSAValue) -> Term | None:
    """reshape(f(reshape(x)))  ->  reshape(f(x))"""
    steps, inner = _earlier_reshape(op, x)
    if isinstance(op, ops.Reshape):
        shape = op.operands[1]
    else:
        shape = _target(op.results[0]) if _always_fits(op) else None
    if inner is None or shape is None:
        return None
    return reshape(replayed(steps, inner.operands[0]), shape)


def _is_needless(op: GraphOp, x: SSAValue) -> bool:
    """The first reshape is known to fit its input, and to have no say in the final shape."""
    _, inner = _earlier_reshape(op, x)
    return inner is None or (_always_fits(inner) and not _may_settle(inner, op))


def _may_settle(inner: GraphOp, outer: GraphOp) -> bool:
    """Beside a 0, a -1 is settled by the input's sizes that are not 0, which `inner` may change."""
    if not (isinstance(inner, ops.Reshape) and isinstance(outer, ops.Reshape)):
        return False
    old, new = (shape_of(x.type) or () for x in (inner.operands[0], inner.results[0]))
    if old.count(None) <= 1 and math.prod(filter(None, old)) == math.prod(filter(None, new)):
        return False
    if (sizes := elements_of(outer.operands[1])) is None:
        return True
    may_be_zero = any(size == 0 or not isinstance(size, int) for size in sizes)
    return len(sizes) > 1 and may_be_zero and (None in sizes or -1 in sizes)


def _broadcast(x: Term, shape: Sequence[int] | None) -> Term | None:
    if shape is None or len(shape) > _MOST_BROADCAST_DIMENSIONS:
        return None
    return Op(ops.BroadcastTo, x, vector(shape))


@rule(mul("x", 1), ROUNDS_REALS)
def times_ones(op: GraphOp, x: SSAValue) -> Term | None:
    """A product that only broadcasts."""
    shape = static_shape(op.results[0])
    return None if static_shape(x) in (None, shape) else _broadcast(x, shape)


def _repeats(op: Operation) -> bool:
    return isinstance(op, ops.Pack) and all(x is op.operands[0] for x in op.operands)


@rule(Op(ops.Pack, "x", "x", "*rest"), {"biufc": EXACT})
def pack_of_copies(op: GraphOp, x: SSAValue) -> Term | None:
    """pack(x, x, x), nested or not  ->  broadcast(x), where that takes no more ops"""
    users = {use.operation for use in op.results[0].uses}
    if not _repeats(op) or (len(users) == 1 and _repeats(*users)):  # the outermost does it all
        return None
    packs = [op]
    while (inner := producer(x, packs[-1], (ops.Pack,))) and _repeats(inner):
        packs, x = [*packs, inner], inner.operands[0]
    if not (shape := static_shape(x)):  # a pack of scalars is often a shape, and best left legible
        return None
    spread = list(shape)
    for pack in reversed(packs):
        spread.insert(pack.params["axis"] % (len(spread) + 1), 1)
    if tuple(spread[len(packs) :]) == shape:
        return _broadcast(x, static_shape(op.results[0]))
    if len(packs) > 1:
        return _broadcast(reshape(x, vector(spread)), static_shape(op.results[0]))
    return None


_SPREAD = reshape("x", Constant("shape"), name="inner", sole=True)


@rule(reshape(Op(ops.Tile, _SPREAD, Constant("counts"), sole=True), "result"), EXACT)
def tile_fewer_dimensions(x: SSAValue, inner: GraphOp, counts: np.ndarray) -> Term | None:
    """As in upsampling: between reshapes, a dimension that is not tiled joins the one before it."""
    shape = static_shape(inner.results[0]) if static_shape(x) else None
    if shape is None or len(shape) != counts.size or len(shape) <= _MOST_TILED_DIMENSIONS:
        return None
    starts = [axis for axis, count in enumerate(counts) if count != 1 or not axis]
    if len(starts) == len(shape):
        return None
    sizes = np.multiply.reduceat(shape, starts).tolist()
    return reshape(Op(ops.Tile, reshape(x, vector(sizes)), counts[starts]), "result")


RULES = [
    unchanged_shape,
    *checked("merge-reshapes", Op(RESHAPES, "x", "*rest"), _reshaped_once, _is_needless),
    times_ones,
    pack_of_copies,
    tile_fewer_dimensions,
]
