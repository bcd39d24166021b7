"""The layers of neural networks."""

from typing import Any

from tfopt.dialects.graph import images
from tfopt.dialects.graph.base import GraphOp, define
from tfopt.dialects.graph.ops.families import FLOAT, NUMBER, REAL, unary


def windowed(name: str, signature: str, rule: Any, **attributes: Any) -> type[GraphOp]:
    attributes |= dict(strides=tuple, padding=str, data_format="NHWC", window=images.Window.of)
    return define(name, signature, rule, **attributes)


def batch_norm(name: str, statistic: str, results: int) -> type[GraphOp]:
    vectors = ", ".join(f"{v}: {statistic}" for v in ("scale", "offset", "mean", "variance"))
    extras = ["batch_mean", "batch_variance", *(f"reserve_space_{n}" for n in (1, 2, 3))]
    outputs = ", ".join(f"{extra}: {statistic}" for extra in extras[: results - 1])
    signature = f"x: T, {vectors} -> y: T, {outputs}"
    return define(name, signature, images.batch_norm, T=FLOAT, **_BATCH_NORM)


_BATCH_NORM: dict[str, Any] = dict(
    epsilon=1e-4, exponential_avg_factor=1.0, data_format="NHWC", is_training=True
)
_FILTERED: dict[str, Any] = dict(T=REAL, explicit_paddings=(), dilations=(1, 1, 1, 1))

unary("Relu", REAL, "activations: T")
unary("Relu6", REAL, "activations: T")
unary("LeakyRelu", FLOAT, "activations: T", alpha=0.2)
unary("Softmax", FLOAT, "softmax: T")
define("BiasAdd", "x: T, bias: T -> T", images.bias_add, T=NUMBER, data_format="NHWC")
batch_norm("FusedBatchNorm", "T", results=5)
batch_norm("FusedBatchNormV2", "U", results=5)
batch_norm("FusedBatchNormV3", "U", results=6)
windowed("Conv2D", "x: T, filter: T -> T", images.convolution, use_cudnn_on_gpu=True, **_FILTERED)
windowed("DepthwiseConv2dNative", "x: T, filter: T -> T", images.depthwise, **_FILTERED)
windowed("MaxPool", "x: T -> T", images.pool, T=REAL, ksize=tuple, explicit_paddings=())
windowed("AvgPool", "x: T -> T", images.pool, T=FLOAT, ksize=tuple)
