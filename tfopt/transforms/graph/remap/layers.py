"""A contraction and the steps after it become `_FusedConv2D` or `_FusedMatMul`, a step at a time.

TensorFlow has two sets of CPU kernels for these, Eigen's and oneDNN's, and the machine that loads
a graph picks one. Only what both can run is made, at the level that the worse of them keeps to.
"""

from typing import Any

import numpy as np
from xdsl.ir import Operation, SSAValue

from tfopt.dialects.base import TensorOp, constant_value
from tfopt.dialects.graph import GraphOp, ops
from tfopt.dialects.graph.images import channel_axis
from tfopt.dialects.types import dtype_of, shape_of
from tfopt.transforms.graph.batch_norm import ADDS, BATCH_NORMS, STATISTICS, scale_and_shift
from tfopt.transforms.graph.devices import device_of, is_on_cpu
from tfopt.transforms.graph.dimensions import fits_in
from tfopt.transforms.graph.notation import add, mul
from tfopt.transforms.numerics import DEFAULT, FAST
from tfopt.transforms.rules import Op, Rule, Splat, Term

_FUSED = {ops.Conv2D: ops._FusedConv2D, ops.MatMul: ops._FusedMatMul}
_DTYPES = {ops.Conv2D: (np.float32, np.float64), ops.MatMul: (np.float32,)}
_RECTIFIERS = ops.Relu, ops.Relu6
_ACTIVATIONS = {
    ops._FusedConv2D: (*_RECTIFIERS, ops.LeakyRelu, ops.Elu),
    ops._FusedMatMul: (*_RECTIFIERS, ops.LeakyRelu, ops.Elu, ops.Tanh, ops.Sigmoid),
}

_PRODUCT = Op(tuple(_FUSED), "x", "weights", name="layer", sole=True)
_LAYER = Op(tuple(_ACTIVATIONS), "*inputs", name="layer", sole=True)


def _viewed(term: Op) -> Op:
    return Op((ops.Squeeze, ops.Reshape), term, "*sizes", name="view", sole=True)


def _fused(layer: GraphOp, step: str, *args: Term, **changes: Any) -> Op:
    kind, params = _FUSED.get(type(layer), type(layer)), layer.params
    params |= {"fused_ops": (*params.get("fused_ops", ()), step), **changes}
    params["num_args"] = len(layer.inputs) - 2 + len(args)
    known = {name: value for name, value in params.items() if name in kind.ROW.attributes}
    return Op(kind, *layer.inputs, *args, **known)


def _channels(value: SSAValue) -> int | None:
    return (shape_of(value.type) or (None,))[-1]


def _share_a_cpu(op: Operation, layer: Operation) -> bool:
    return is_on_cpu(layer) and device_of(op) == device_of(layer)


def _has_kernel(op: TensorOp, layer: GraphOp, x: SSAValue, weights: SSAValue) -> bool:
    """A CPU has a fused kernel for this type, format and grouping, and the sizes are known."""
    shape = shape_of(weights.type)
    # The kernels check neither the length of a bias nor that there is anything to sum.
    if not (shape and all(shape) and _channels(layer.results[0]) and _share_a_cpu(op, layer)):
        return False
    if layer.params.get("padding") == "EXPLICIT" and not all((shape_of(x.type) or ())[1:]):
        return False  # Eigen's kernel crashes on an empty image that its padding makes a result of
    is_plain = isinstance(layer, ops.MatMul) or (
        layer.params["data_format"] == "NHWC" and _channels(x) == shape[2]
    )
    return is_plain and dtype_of(x.type) in _DTYPES[type(layer)]


def _as_bias(op: TensorOp, addend: SSAValue, layer: GraphOp) -> Term | None:
    """`addend` as a vector, if `op` adds it along a last axis that holds the layer's channels."""
    channels, shape = _channels(layer.results[0]), shape_of(addend.type)
    target = next(x for x in op.inputs if x is not addend)
    if shape is None or _channels(target) != channels or not fits_in(addend, target):
        return None
    is_last = channel_axis(op.params.get("data_format", "NHWC")) == -1
    if not (is_last or len(shape_of(target.type) or ()) == 2) or set(shape[:-1]) - {1}:
        return None
    if shape == (channels,):
        return addend
    if (array := constant_value(addend)) is not None and not isinstance(op, ops.BiasAdd):
        return np.broadcast_to(array.ravel(), channels or 0)
    if _channels(addend) != channels:
        return None
    view = addend.owner  # Keras reshapes a vector
    source = view.inputs[0] if isinstance(view, ops.Reshape) and not view.controls else addend
    if shape_of(source.type) == (channels,):
        return source
    return Op(ops.Squeeze, addend, squeeze_dims=tuple(range(len(shape) - 1)))


def _fuse_bias(op: TensorOp, layer: GraphOp, addend: SSAValue) -> Term | None:
    bias = _as_bias(op, addend, layer)
    return None if bias is None else _fused(layer, "BiasAdd", bias)


def _fuse_viewed_bias(
    op: TensorOp, view: TensorOp, layer: GraphOp, addend: SSAValue
) -> Term | None:
    fused = _fuse_bias(op, layer, addend)
    return fused if fused is None else Op.like(view, fused, *view.inputs[1:])


def _fuse_bias_of_sum(
    op: TensorOp, layer: GraphOp, other: SSAValue, addend: SSAValue
) -> Term | None:
    """(x @ w + other) + b  ->  (x @ w + b) + other, as in a recurrent cell"""
    fused = _fuse_bias(op, layer, addend) if fits_in(addend, layer.results[0]) else None
    return fused if fused is None else add(fused, other)


def _fuse_batch_norm(op: TensorOp, layer: GraphOp, statistics: list[SSAValue]) -> Term | None:
    wanted = np.float32, (_channels(layer.results[0]),)
    if any((dtype_of(x.type), shape_of(x.type)) != wanted for x in statistics):
        return None
    if dtype_of(op.results[0].type) != np.float32:
        return None
    return _fused(layer, "FusedBatchNorm", *statistics, epsilon=op.params["epsilon"])


def _takes_activation(op: TensorOp, layer: GraphOp) -> bool:
    """A CPU has a kernel for this activation after the steps that are already fused."""
    is_open = tuple(layer.params["fused_ops"]) in (("BiasAdd",), ("FusedBatchNorm",))
    return is_open and isinstance(op, _ACTIVATIONS[type(layer)]) and _share_a_cpu(op, layer)


def _keeps_nan(op: TensorOp, layer: GraphOp) -> bool:
    """The fused kernel keeps a NaN. oneDNN's Relu makes it 0, or makes -inf a NaN."""
    is_eigen = dtype_of(op.inputs[0].type) == np.float64  # which oneDNN does not take
    is_rectifier = isinstance(op, _RECTIFIERS) or op.params.get("alpha") == 0
    return _takes_activation(op, layer) and (is_eigen or not is_rectifier)


def _fuse_activation(op: TensorOp, layer: GraphOp) -> Op:
    slope = {"leakyrelu_alpha": op.params["alpha"]} if isinstance(op, ops.LeakyRelu) else {}
    return _fused(layer, type(op).__name__, **slope)


def _fuse_viewed_activation(op: TensorOp, view: TensorOp, layer: GraphOp) -> Op:
    return Op.like(view, _fuse_activation(op, layer), *view.inputs[1:])


def _is_slope(slope: Any, product: TensorOp, x: SSAValue) -> bool:
    """The factor is a float32 above 0 and at most 1, and does not broadcast the other operand."""
    fits = all(fits_in(factor, x) for factor in product.inputs)
    return fits and 0 < slope <= 1 and float(np.float32(slope)) == float(slope)


def _leaky_relu(x: SSAValue, slope: Any) -> Op:
    return Op(ops.LeakyRelu, x, alpha=float(slope))


def _scale_and_shift(
    op: TensorOp, x: SSAValue, scale: Any, offset: Any, mean: Any, variance: Any
) -> Term | None:
    factors, shifts = scale_and_shift(op, scale, offset, mean, variance)
    layout, shape = op.params["data_format"], shape_of(x.type)
    if factors is None or shifts is None or factors.dtype != dtype_of(x.type):
        return None
    if shape is None or shape[channel_axis(layout)] != len(factors):
        return None
    spread = (-1, *[1] * (len(layout) - 2)) if channel_axis(layout) == 1 else (-1,)
    return add(mul(x, factors.reshape(spread)), shifts.reshape(spread))


_ANY = _ACTIVATIONS[ops._FusedMatMul]
_CONVOLUTION = Op(ops.Conv2D, "x", "weights", name="layer", sole=True)
_SLOPED = mul("x", Splat("slope"), name="product")

RULES = [
    Rule("fuse-bias", Op(ADDS, _PRODUCT, "addend"), _fuse_bias, DEFAULT, _has_kernel),
    Rule(
        "fuse-viewed-bias",
        Op(ADDS, _viewed(_PRODUCT), "addend"),
        _fuse_viewed_bias,
        DEFAULT,
        _has_kernel,
    ),
    Rule(
        "fuse-bias-of-sum",
        Op(ADDS, add(_PRODUCT, "other", sole=True), "addend"),
        _fuse_bias_of_sum,
        FAST,
        _has_kernel,
    ),
    Rule(
        "fuse-batch-norm",
        Op(BATCH_NORMS, _CONVOLUTION, "*statistics", is_training=False, data_format="NHWC"),
        _fuse_batch_norm,
        DEFAULT,
        _has_kernel,
    ),
    Rule("fuse-activation", Op(_ANY, _LAYER), _fuse_activation, DEFAULT, _keeps_nan),
    Rule(
        "fuse-viewed-activation",
        Op(_ANY, _viewed(_LAYER)),
        _fuse_viewed_activation,
        DEFAULT,
        _keeps_nan,
    ),
    Rule(
        "fuse-rectifier",
        Op((*_RECTIFIERS, ops.LeakyRelu), _LAYER),
        _fuse_activation,
        FAST,
        _takes_activation,
    ),
    Rule(
        "fuse-viewed-rectifier",
        Op((*_RECTIFIERS, ops.LeakyRelu), _viewed(_LAYER)),
        _fuse_viewed_activation,
        FAST,
        _takes_activation,
    ),
    *(
        Rule(
            "maximum-to-leaky-relu", Op(ops.Maximum, *pair), _leaky_relu, {"f": DEFAULT}, _is_slope
        )
        for pair in (("x", _SLOPED), (_SLOPED, "x"))
    ),
    # Away from a contraction this regroups (x - mean) * scale, which can lose every digit.
    Rule(
        "batch-norm-to-scale",
        Op(BATCH_NORMS, "x", *STATISTICS, is_training=False),
        _scale_and_shift,
        FAST,
    ),
]
