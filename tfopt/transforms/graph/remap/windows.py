"""Zeros that are padded around an image become the padding of the convolution that reads it."""

import numpy as np
from xdsl.ir import SSAValue

from tfopt.dialects.base import TensorOp, call_with, constant_value
from tfopt.dialects.graph import ops
from tfopt.dialects.graph.images import Window, reorder, restore
from tfopt.dialects.types import shape_of
from tfopt.transforms.numerics import DEFAULT, EXACT, FAST
from tfopt.transforms.rules import Constant, Op, Rule, Term

_CONVOLUTIONS = ops.Conv2D, ops.DepthwiseConv2dNative, ops.Conv3D


def _edges(window: Window, image: SSAValue, weights: SSAValue, layout: str) -> np.ndarray | None:
    """The padding that `window` gives each axis of `image`, channels last, if that is known."""
    if window.explicit is not None:
        return np.array(window.explicit)
    shape = shape_of(image.type) or (None,) * len(layout)
    sizes, extents = reorder(shape, layout)[1:-1], shape_of(weights.type)
    if extents is None or not all((*sizes, *extents)):
        return None
    pairs = enumerate(zip(sizes, extents, strict=False), 1)
    spatial = (window.padding(axis, size or 0, extent or 0) for axis, (size, extent) in pairs)
    return np.array([(0, 0), *spatial, (0, 0)])


def _absorb(op: TensorOp, x: SSAValue, paddings: np.ndarray, weights: SSAValue) -> Term | None:
    layout, shape = op.params["data_format"], shape_of(x.type)
    if not shape or 0 in shape or not shape_of(op.results[0].type) or (paddings < 0).any():
        return None
    window: Window = call_with(Window.of, [], op.params)
    if (own := _edges(window, op.inputs[0], weights, layout)) is None:
        return None
    total = own + np.array(reorder(list(paddings), layout))
    same = _edges(Window(window.strides, window.dilations, None), x, weights, layout)
    if same is not None and np.array_equal(same, total):
        return Op.like(op, x, weights, padding="SAME", explicit_paddings=None)
    if total[[0, -1]].any() or "explicit_paddings" not in op.params:
        return None
    explicit = tuple(np.ravel(restore(list(total), layout)).tolist())
    return Op.like(op, x, weights, padding="EXPLICIT", explicit_paddings=explicit)


def _are_finite(weights: SSAValue) -> bool:
    """The weights are finite constants. A kernel may skip its padding, but 0 * inf is NaN."""
    array = constant_value(weights)
    return array is not None and bool(np.isfinite(array).all())


_PADDED = Op(_CONVOLUTIONS, Op(ops.Pad, "x", Constant("paddings")), "weights")

RULES = [
    Rule("pad-into-convolution", _PADDED, _absorb, {"f": DEFAULT}, _are_finite),
    Rule("pad-into-any-convolution", _PADDED, _absorb, {"iu": EXACT, "f": FAST}),
]
