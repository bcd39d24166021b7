"""TensorFlow's ops, a row each. What each one computes is in tfopt/semantics/graph."""

from typing import Any

import numpy as np
from xdsl.traits import ConstantLike

from tfopt.dialects.graph import images, shapes
from tfopt.dialects.graph.base import GraphOp, define
from tfopt.dialects.graph.row import Kinds

FLOAT, REAL, INEXACT, NUMBER = Kinds("f"), Kinds("iuf"), Kinds("fc"), Kinds("iufc")


def unary(name: str, kinds: Kinds, **attributes: Any) -> type[GraphOp]:
    return define(name, "x: T -> T", shapes.unchanged, T=kinds, **attributes)


def binary(name: str, kinds: Kinds, commutative: bool = False) -> type[GraphOp]:
    return define(name, "x: T, y: T -> T", shapes.broadcast, T=kinds, commutative=commutative)


def reduction(name: str, kinds: Kinds) -> type[GraphOp]:
    return define(name, "x: T, axes: const Tidx -> T", shapes.reduction, T=kinds, keep_dims=False)


def windowed(name: str, signature: str, rule: Any, **attributes: Any) -> type[GraphOp]:
    attributes |= dict(strides=tuple, padding=str, data_format="NHWC", window=images.Window.of)
    return define(name, signature, rule, **attributes)


def batch_norm(name: str, statistic: str, results: int) -> type[GraphOp]:
    vectors = ", ".join(f"{v}: {statistic}" for v in ("scale", "offset", "mean", "variance"))
    signature = f"x: T, {vectors} -> T{f', {statistic}' * (results - 1)}"
    return define(name, signature, images.batch_norm, T=FLOAT, **_BATCH_NORM)


_BATCH_NORM: dict[str, Any] = dict(
    epsilon=1e-4, exponential_avg_factor=1.0, data_format="NHWC", is_training=True
)
_FILTERED: dict[str, Any] = dict(T=REAL, explicit_paddings=(), dilations=(1, 1, 1, 1))

Const = define("Const", "-> dtype", shapes.literal, ConstantLike(), value=np.ndarray)
NoOp = define("NoOp", "->", shapes.no_results)
Identity = define("Identity", "x: T -> T", shapes.unchanged)
StopGradient = define("StopGradient", "x: T -> T", shapes.unchanged)

# Arrays
Shape = define("Shape", "x: T -> out_type", shapes.shape_vector, out_type=np.dtype("int32"))
Fill = define("Fill", "dims: const index_type, value: T -> T", shapes.fill)
Reshape = define("Reshape", "x: T, shape: const Tshape -> T", shapes.reshape)
Squeeze = define("Squeeze", "x: T -> T", shapes.squeeze, squeeze_dims=())
ExpandDims = define("ExpandDims", "x: T, axis: const Tdim -> T", shapes.expand_dims)
Transpose = define("Transpose", "x: T, perm: const Tperm -> T", shapes.transpose)
Pad = define("Pad", "x: T, paddings: const Tpaddings -> T", shapes.pad)
PadV2 = define("PadV2", "x: T, paddings: const Tpaddings, value: T -> T", shapes.pad)
ConcatV2 = define("ConcatV2", "values: N*T, axis: const Tidx -> T", shapes.concat)
DepthToSpace = define(
    "DepthToSpace", "x: T -> T", images.depth_to_space, block_size=int, data_format="NHWC"
)

# Arithmetic
Add = binary("Add", NUMBER, commutative=True)
AddV2 = binary("AddV2", NUMBER, commutative=True)
Sub = binary("Sub", NUMBER)
Mul = binary("Mul", NUMBER, commutative=True)
RealDiv = binary("RealDiv", INEXACT)
Maximum = binary("Maximum", REAL)
Minimum = binary("Minimum", REAL)
Neg = unary("Neg", NUMBER)
Square = unary("Square", NUMBER)
Sqrt = unary("Sqrt", INEXACT)
Rsqrt = unary("Rsqrt", INEXACT)
Exp = unary("Exp", INEXACT)
Tanh = unary("Tanh", INEXACT)
Sigmoid = unary("Sigmoid", INEXACT)
Sum = reduction("Sum", NUMBER)
Mean = reduction("Mean", NUMBER)
Max = reduction("Max", REAL)
Min = reduction("Min", REAL)
MatMul = define(
    "MatMul", "a: T, b: T -> T", shapes.matmul,
    T=NUMBER, transpose_a=False, transpose_b=False, grad_a=False, grad_b=False,
)  # fmt: skip

# Neural networks
Relu = unary("Relu", REAL)
Relu6 = unary("Relu6", REAL)
LeakyRelu = unary("LeakyRelu", FLOAT, alpha=0.2)
Softmax = unary("Softmax", FLOAT)
BiasAdd = define("BiasAdd", "x: T, bias: T -> T", images.bias_add, T=NUMBER, data_format="NHWC")
FusedBatchNorm = batch_norm("FusedBatchNorm", "T", results=5)
FusedBatchNormV2 = batch_norm("FusedBatchNormV2", "U", results=5)
FusedBatchNormV3 = batch_norm("FusedBatchNormV3", "U", results=6)
Conv2D = windowed(
    "Conv2D", "x: T, filter: T -> T", images.convolution, use_cudnn_on_gpu=True, **_FILTERED
)
DepthwiseConv2dNative = windowed(
    "DepthwiseConv2dNative", "x: T, filter: T -> T", images.depthwise, **_FILTERED
)
MaxPool = windowed("MaxPool", "x: T -> T", images.pool, T=REAL, ksize=tuple, explicit_paddings=())
AvgPool = windowed("AvgPool", "x: T -> T", images.pool, T=FLOAT, ksize=tuple)
