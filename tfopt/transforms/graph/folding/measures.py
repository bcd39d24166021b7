"""Steps of a `Sweep` that put constants in the place of what is known about shapes."""

import itertools

import numpy as np
from xdsl.dialects.func import FuncOp
from xdsl.ir import OpResult

from tfopt.dialects.graph import GraphOp, ops
from tfopt.dialects.types import Spec, is_numeric
from tfopt.transforms.graph.dimensions import (
    dimensions_of,
    elements_of,
    is_reckoned,
    is_static,
    same_shape,
)
from tfopt.transforms.graph.folding.sweep import Sweep
from tfopt.transforms.numerics import DEFAULT, Numerics


def materialize(function: FuncOp, numerics: Numerics, may_wait: bool) -> None:
    steps = [materialize_shape, materialize_fill, drop_reshape]
    if numerics >= DEFAULT:  # a sum of one element can change the sign of a zero
        steps.append(materialize_gradient_axes)
    Sweep(function, may_wait).run(*steps)


def materialize_shape(sweep: Sweep, op: GraphOp) -> None:
    """Also a part of a shape, or a number worked out from one, if that is all that is known."""
    for result in op.results:
        if not (op.parent and result.uses and is_reckoned(result)):
            continue
        if all(isinstance(n, int) for n in elements_of(result) or ()):
            dtype, shape = Spec.of(result)
            constant = op.constant(np.array(elements_of(result), dtype).reshape(shape))
            sweep.replace("materialize-shape", result, [constant], dropped=[result])


def materialize_fill(sweep: Sweep, op: GraphOp) -> None:
    result = op.results[0]
    is_filled = isinstance(op, ops.ZerosLike | ops.OnesLike) and is_numeric(result.type)
    if is_filled and result.uses and is_static(result):
        dtype, shape = Spec.of(result)
        array = np.broadcast_to(np.array(isinstance(op, ops.OnesLike), dtype), shape)
        sweep.replace("materialize-fill", result, [op.constant(array)], dropped=op.inputs)


def drop_reshape(sweep: Sweep, op: GraphOp) -> None:
    """One that gives a tensor the shape that it has."""
    if isinstance(op, ops.Reshape | ops.BroadcastTo):
        (x, shape), (result,) = op.inputs, op.results
        if None not in (elements_of(shape) or [None]) and same_shape(x, result):
            sweep.replace("drop-reshape", result, x, dropped=[shape])


def materialize_gradient_axes(sweep: Sweep, op: GraphOp) -> None:
    """The axes over which a gradient is summed to undo a broadcast.

    BroadcastGradientArgs also lists an axis on which both shapes turn out to be 1. So its results
    are not constant, but a sum that keeps its dimensions, or is then reshaped, comes out the same.
    """
    if not isinstance(op, ops.Sum) or not isinstance(listed := op.inputs[1], OpResult):
        return
    if not isinstance(source := listed.op, ops.BroadcastGradientArgs) or source.controls:
        return
    own, other = map(elements_of, source.inputs[:: -1 if listed.index else 1])
    if own is None or other is None or None in (*own, *other):
        return
    pairs = list(itertools.zip_longest(own[::-1], other[::-1], fillvalue=1))[::-1]
    if not all(m == n or 1 in (m, n) for m, n in pairs):
        return
    gradient, (result,) = op.inputs[0], op.results
    is_reshaped = (isinstance(use.operation, ops.Reshape) and not use.index for use in result.uses)
    is_whole = dimensions_of(gradient) == tuple(n if m == 1 else m for m, n in pairs)
    if is_whole and (op.params["keep_dims"] or all(is_reshaped)):
        new = gradient
        if axes := [axis for axis, (m, n) in enumerate(pairs) if m == 1 != n]:
            constant = op.constant(np.array(axes, "int32"))
            new = [constant, ops.Sum.make(gradient, constant.results[0], **op.params)]
        name = "materialize-gradient-axes"
        sweep.replace(name, result, new, dropped=source.inputs, sound=[source])
