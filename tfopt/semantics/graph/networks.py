"""The layers of neural networks."""

from collections.abc import Sequence
from typing import Any

import ml_dtypes
import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.graph import ops
from tfopt.dialects.graph.images import Window, channel_axis, reorder
from tfopt.dialects.types import kind
from tfopt.errors import require
from tfopt.semantics import lax
from tfopt.semantics.builders import Function, Tensor
from tfopt.semantics.graph import arithmetic
from tfopt.semantics.graph.table import MEANINGS, meaning

MEANINGS.update(
    {
        ops.Relu: lambda x: lax.maximum(x, 0),
        ops.Relu6: lambda x: lax.minimum(lax.maximum(x, 0), 6),
        ops.LeakyRelu: lambda x, *, alpha: lax.select(x > 0, x, x * alpha),
    }
)


@meaning(ops.Softmax)
def softmax(logits: Tensor) -> Tensor:
    require(logits.rank > 0, "the logits must have at least one dimension")
    *rows, last = range(logits.rank)
    x = arithmetic.widen(logits)
    weights = lax.exp(x - lax.reduce(hlo.Maximum, x, [last]).broadcast_to(x.shape, rows))
    total = lax.reduce(hlo.Add, weights, [last]).broadcast_to(x.shape, rows)
    return lax.convert(weights / total, logits.dtype)


def _per_channel(vector: Tensor, x: Tensor, data_format: str) -> Tensor:
    return vector.broadcast_to(x.shape, [channel_axis(data_format) % x.rank])


@meaning(ops.BiasAdd)
def bias_add(x: Tensor, bias: Tensor, *, data_format: str) -> Tensor:
    return x + _per_channel(bias, x, data_format)


@meaning(ops.FusedBatchNorm, ops.FusedBatchNormV2, ops.FusedBatchNormV3)
def batch_norm(
    x: Tensor,
    scale: Tensor,
    offset: Tensor,
    running_mean: Tensor,
    running_variance: Tensor,
    *,
    epsilon: float,
    exponential_avg_factor: float,
    data_format: str,
    is_training: bool,
) -> list[Tensor]:
    def spread(vector: Tensor) -> Tensor:
        return _per_channel(vector, x, data_format)

    def update(running: Tensor, current: Tensor) -> Tensor:
        rate = exponential_avg_factor
        return current if rate == 1 else (1 - rate) * running + rate * current

    values, mean, variance = lax.convert(x, scale.dtype), running_mean, running_variance
    if is_training:
        axes = [axis for axis in range(x.rank) if axis != channel_axis(data_format) % x.rank]
        mean = arithmetic.mean(values, axes)
        deviation = values - spread(mean)
        variance = arithmetic.mean(deviation * deviation, axes)
        count = x.spec.size // max(scale.spec.size, 1)
        running_mean = update(running_mean, mean)
        running_variance = update(running_variance, variance * (count / max(count - 1, 1)))
    y = (values - spread(mean)) * spread(lax.rsqrt(variance + epsilon) * scale) + spread(offset)
    return [
        lax.convert(y, x.dtype),
        running_mean,
        running_variance,
        mean,
        variance,
        scale.scalar(0),
    ]


@meaning(ops.Conv2D)
def conv2d(x: Tensor, filter: Tensor, *, window: Window, data_format: str) -> Tensor:
    batch, rows, columns, channels = reorder(range(4), data_format)
    image = (batch, channels, rows, columns)
    padding = [window.padding(1 + i, x.shape[d], filter.shape[i]) for i, d in enumerate(image[2:])]
    dims = hlo.ConvolutionDimensions(image, (3, 2, 0, 1), image)
    return lax.convolution(x, filter, dims, window.strides[1:3], padding, window.dilations[1:3])


@meaning(ops.DepthwiseConv2dNative)
def depthwise(
    x: Tensor, filter: Tensor, *, window: Window, data_format: str, result_shape: Sequence[int]
) -> Tensor:
    rows, columns, channels, multiplier = filter.shape
    if not channels:  # a convolution needs at least one group
        return x.scalar(0).broadcast_to(result_shape)
    grouped = lax.reshape(filter, (rows, columns, 1, channels * multiplier))
    return conv2d(x, grouped, window=window, data_format=data_format)


def _pool(
    merge: Function, x: Tensor, initial: Any, ksize: Sequence[int], window: Window, data_format: str
) -> Tensor:
    sides = range(4), reorder(x.shape, data_format), reorder(ksize, data_format)
    padding = reorder(list(map(window.padding, *sides)), "NHWC", data_format)
    strides = reorder(window.strides, "NHWC", data_format)
    return lax.reduce_window(merge, x, x.scalar(initial), ksize, strides, padding)


@meaning(ops.MaxPool)
def max_pool(x: Tensor, *, ksize: Sequence[int], window: Window, data_format: str) -> Tensor:
    """TensorFlow starts from the lowest finite value, and skips NaNs."""

    def larger(a: Tensor, b: Tensor) -> list[Tensor]:
        return [lax.select((b > a) | a.ne(a), b, a)]

    limits = ml_dtypes.finfo(x.dtype) if kind(x.dtype) == "f" else np.iinfo(x.dtype)
    return _pool(larger, x, limits.min, ksize, window, data_format)


@meaning(ops.AvgPool)
def avg_pool(x: Tensor, *, ksize: Sequence[int], window: Window, data_format: str) -> Tensor:
    wide = arithmetic.widen(x)
    # Padding does not count towards the average, so count by pooling an image of ones.
    sides = zip(x.shape, ksize, reorder(window.strides, "NHWC", data_format), strict=True)
    shape = [1 if extent == stride == 1 else size for size, extent, stride in sides]
    ones = x.builder.constant(np.broadcast_to(np.ones((), wide.dtype), shape))
    add = lax.applying(hlo.Add)
    total, count = (_pool(add, image, 0, ksize, window, data_format) for image in (wide, ones))
    return lax.convert(total / count, x.dtype)
