"""Convolutions and their gradients, each of which is one convolution in HLO."""

from collections.abc import Sequence

from tfopt.dialects import hlo
from tfopt.dialects.graph import ops
from tfopt.dialects.graph.images import Window, reorder
from tfopt.semantics import lax
from tfopt.semantics.builders import Tensor
from tfopt.semantics.graph.table import meaning

Ints = Sequence[int]


def _axes(data_format: str) -> tuple[int, int, list[int]]:
    batch, *area, channels = reorder(range(len(data_format)), data_format)
    return batch, channels, area


def _as_groups(shape: Ints) -> Ints:
    """The shape of a depthwise filter, as that of one with a group for each channel."""
    return *shape[:2], 1, shape[2] * shape[3]


@meaning(ops.Conv2D, ops.Conv3D)
def convolve(
    x: Tensor, filter: Tensor, *, window: Window, data_format: str, result_shape: Ints
) -> Tensor:
    if not x.spec.size or not filter.spec.size:
        return lax.zeros(x.builder, result_shape, x.dtype)
    (batch, channels, area), last = _axes(data_format), x.rank - 1
    padding = [window.padding(1 + i, x.shape[d], filter.shape[i]) for i, d in enumerate(area)]
    image = batch, channels, *area
    dims = hlo.ConvolutionDimensions(image, (last, last - 1, *range(last - 1)), image)
    return lax.convolution(x, filter, dims, window.strides[1:-1], padding, window.dilations[1:-1])


@meaning(ops.Conv2DBackpropInput, ops.Conv3DBackpropInputV2)
def by_input(
    _: object,
    filter: Tensor,
    gradient: Tensor,
    *,
    window: Window,
    data_format: str,
    result_shape: Ints,
) -> Tensor:
    """The gradient, spread out by the strides, under the filter turned back to front."""
    if not gradient.spec.size or 0 in result_shape:
        return lax.zeros(filter.builder, result_shape, filter.dtype)
    (batch, channels, area), (*extents, per_group, outputs) = _axes(data_format), filter.shape
    groups, count = result_shape[channels] // per_group, len(area)
    if groups > 1:
        split = lax.reshape(filter, (*extents, per_group, groups, outputs // groups))
        swapped = lax.transpose(split, (*range(count), count + 1, count, count + 2))
        filter = lax.reshape(swapped, (*extents, groups * per_group, outputs // groups))
    padding: list[tuple[int, int]] = []
    for axis, (d, extent) in enumerate(zip(area, extents, strict=True), 1):
        padding.append(window.padding_back(axis, result_shape[d], extent))
    image, flipped = (batch, channels, *area), lax.reverse(filter, range(count))
    dims = hlo.ConvolutionDimensions(image, (count, count + 1, *range(count)), image)
    strides, dilations = window.strides[1:-1], window.dilations[1:-1]
    return lax.convolution(
        gradient, flipped, dims, [1] * count, padding, dilations, lhs_dilation=strides
    )


@meaning(ops.Conv2DBackpropFilter, ops.Conv3DBackpropFilterV2)
def by_filter(
    x: Tensor, _: object, gradient: Tensor, *, window: Window, data_format: str, result_shape: Ints
) -> Tensor:
    """The gradient is the filter, and the batch is what is summed."""
    if not x.spec.size or not gradient.spec.size:
        return lax.zeros(x.builder, result_shape, x.dtype)
    (batch, channels, area), (*extents, per_group, _) = _axes(data_format), result_shape
    padding: list[tuple[int, int]] = []
    for axis, (d, extent) in enumerate(zip(area, extents, strict=True), 1):
        low, _ = window.padding(axis, x.shape[d], extent)
        reach = (gradient.shape[d] - 1) * window.strides[axis] + window.span(axis, extent)
        padding.append((low, reach - low - x.shape[d]))
    image, count = (channels, batch, *area), len(area)
    dims = hlo.ConvolutionDimensions(image, image, (count, count + 1, *range(count)))
    strides, dilations = window.strides[1:-1], window.dilations[1:-1]
    groups = x.shape[channels] // per_group
    return lax.convolution(x, gradient, dims, dilations, padding, strides, batch_group_count=groups)


@meaning(ops.DepthwiseConv2dNative)
def depthwise(
    x: Tensor, filter: Tensor, *, window: Window, data_format: str, result_shape: Ints
) -> Tensor:
    grouped = lax.reshape(filter, _as_groups(filter.shape))
    return convolve(x, grouped, window=window, data_format=data_format, result_shape=result_shape)


@meaning(ops.DepthwiseConv2dNativeBackpropInput)
def depthwise_by_input(
    _: object,
    filter: Tensor,
    gradient: Tensor,
    *,
    window: Window,
    data_format: str,
    result_shape: Ints,
) -> Tensor:
    grouped = lax.reshape(filter, _as_groups(filter.shape))
    return by_input(
        _, grouped, gradient, window=window, data_format=data_format, result_shape=result_shape
    )


@meaning(ops.DepthwiseConv2dNativeBackpropFilter)
def depthwise_by_filter(
    *operands: Tensor, window: Window, data_format: str, result_shape: Ints
) -> Tensor:
    shape = _as_groups(result_shape)
    grouped = by_filter(*operands, window=window, data_format=data_format, result_shape=shape)
    return lax.reshape(grouped, result_shape)
