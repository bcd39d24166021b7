"""Each StableHLO op in plain NumPy: slow, obvious, and what compiled code is tested against."""

import functools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.base import call_with
from tfopt.dialects.types import kind

Array = np.ndarray
Ints = Sequence[int]


def evaluate(op: type[hlo.HloOp], operands: Sequence[Array], params: Mapping[str, Any]) -> Array:
    with np.errstate(all="ignore"):
        return np.asarray(call_with(_KERNELS[op], operands, {**params, "params": params}))


def _divide(x: Array, y: Array) -> Array:
    if kind(x.dtype) in "fc":
        return x / y
    # Towards zero. The specification leaves division by zero open; XLA sets every bit.
    return np.where(y == 0, ~np.zeros_like(x), (x - np.fmod(x, y)) // y)


def _maximum(x: Array, y: Array) -> Array:
    return np.where(x == y, np.where(np.signbit(x), y, x), np.maximum(x, y))


def _minimum(x: Array, y: Array) -> Array:
    return np.where(x == y, np.where(np.signbit(x), x, y), np.minimum(x, y))


def _widened(function: Callable[[Array], Array]) -> Callable[[Array], Array]:
    """Compute in double precision, so that a formula of several steps is rounded once."""
    return lambda x: function(x if kind(x.dtype) == "c" else x.astype(float)).astype(x.dtype)


def _convert(x: Array, *, dtype: np.dtype) -> Array:
    if kind(x.dtype) == "c" and kind(dtype) not in "cb":
        x = np.real(x)
    if kind(x.dtype) != "f" or kind(dtype) not in "iu":
        return x.astype(dtype, copy=False)
    # The specification leaves values out of range open; XLA saturates, and gives 0 for NaN.
    limits, wide = np.iinfo(dtype), np.nan_to_num(x.astype(float))
    inside = np.maximum(wide, limits.min).astype(dtype)
    return np.where(wide >= float(limits.max), dtype.type(limits.max), inside)


_COMPARISONS = {
    hlo.Direction.EQ: np.equal,
    hlo.Direction.NE: np.not_equal,
    hlo.Direction.GE: np.greater_equal,
    hlo.Direction.GT: np.greater,
    hlo.Direction.LE: np.less_equal,
    hlo.Direction.LT: np.less,
}


def _compare(x: Array, y: Array, *, comparison_direction: hlo.Direction) -> Array:
    return _COMPARISONS[comparison_direction](x, y)


def _broadcast_in_dim(x: Array, *, broadcast_dimensions: Ints, shape: Ints) -> Array:
    added = [d for d in range(len(shape)) if d not in broadcast_dimensions]
    in_order = x.transpose(np.argsort(broadcast_dimensions))
    return np.broadcast_to(np.expand_dims(in_order, added), shape)


def _slice(x: Array, *, start_indices: Ints, limit_indices: Ints, strides: Ints) -> Array:
    return x[tuple(map(slice, start_indices, limit_indices, strides))]


def _pad(
    x: Array,
    value: Array,
    *,
    edge_padding_low: Ints,
    edge_padding_high: Ints,
    interior_padding: Ints,
) -> Array:
    sides = zip(edge_padding_low, edge_padding_high, interior_padding, strict=True)
    for axis, (low, high, gap) in enumerate(sides):
        if (low, high, gap) == (0, 0, 0):
            continue
        rows = np.moveaxis(x, axis, 0)
        places = low + np.arange(len(rows)) * (gap + 1)
        size = low + len(rows) + max(len(rows) - 1, 0) * gap + high
        kept = (places >= 0) & (places < size)
        padded = np.full((size, *rows.shape[1:]), value)
        padded[places[kept]] = rows[kept]
        x = np.moveaxis(padded, 0, axis)
    return x


def _dot_general(
    lhs: Array, rhs: Array, *, dot_dimension_numbers: hlo.DotDimensions, dtype: np.dtype
) -> Array:
    def as_matrices(x: Array, *groups: Ints) -> tuple[Array, list[list[int]]]:
        shapes = [[x.shape[d] for d in group] for group in groups]
        ordered = _accumulable(x, dtype).transpose([d for group in groups for d in group])
        return ordered.reshape([math.prod(shape) for shape in shapes]), shapes

    left, (batch, rows, _) = as_matrices(lhs, *dot_dimension_numbers.side(0, lhs.ndim))
    right, (_, columns, _) = as_matrices(rhs, *dot_dimension_numbers.side(1, rhs.ndim))
    return (left @ right.swapaxes(1, 2)).reshape(batch + rows + columns).astype(dtype, copy=False)


def _accumulable(x: Array, dtype: np.dtype) -> Array:
    """`x` as `dtype`, except that 16-bit floats are summed in 32 bits."""
    x = _convert(x, dtype=dtype)
    return x.astype(np.float32) if kind(dtype) == "f" and dtype.itemsize < 4 else x


def _taps(x: Array, windows: Sequence[hlo.Window], fill: Array) -> Iterator[tuple[Ints, Array]]:
    """For each place in the window: the element there, for every position of the window."""
    counts = list(map(hlo.Window.positions, windows, x.shape))
    padded = _pad(
        x,
        fill,
        edge_padding_low=[window.low for window in windows],
        edge_padding_high=[window.high for window in windows],
        interior_padding=[window.base_dilation - 1 for window in windows],
    )
    for tap in np.ndindex(*(window.extent for window in windows)):
        moved = padded[
            tuple(slice(t * w.dilation, None, w.stride) for t, w in zip(tap, windows, strict=True))
        ]
        yield tap, moved[tuple(map(slice, counts))]


def _convolution(
    lhs: Array,
    rhs: Array,
    *,
    params: Mapping[str, Any],
    dimension_numbers: hlo.ConvolutionDimensions,
    dtype: np.dtype,
    feature_group_count: int = 1,
) -> Array:
    windows = [hlo.Window(1), hlo.Window(1), *hlo.Convolution.windows(rhs.shape, params)]
    image = _accumulable(lhs, dtype).transpose(dimension_numbers.lhs)
    filters = _accumulable(rhs, dtype).transpose(dimension_numbers.rhs)
    (outputs, inputs), groups = filters.shape[:2], feature_group_count
    batch, _, *area = map(hlo.Window.positions, windows, image.shape)
    total = np.zeros((batch, groups, outputs // groups, math.prod(area)), image.dtype)
    for tap, pixels in _taps(image, windows, np.zeros((), image.dtype)):
        weights = filters[:, :, *tap[2:]].reshape(groups, outputs // groups, inputs)
        total += np.ascontiguousarray(weights) @ pixels.reshape(
            batch, groups, inputs, math.prod(area)
        )
    result = total.reshape(batch, outputs, *area).astype(dtype, copy=False)
    return result.transpose(np.argsort(dimension_numbers.result))


_UFUNCS: dict[type[hlo.HloOp], np.ufunc] = {
    hlo.Add: np.add,
    hlo.Subtract: np.subtract,
    hlo.Multiply: np.multiply,
    hlo.Maximum: np.maximum,
    hlo.Minimum: np.minimum,
    hlo.And: np.bitwise_and,
    hlo.Or: np.bitwise_or,
    hlo.Negate: np.negative,
    hlo.Sqrt: np.sqrt,
}


def _reduce(x: Array, initial: Array, *, dimensions: Ints, combiner: type[hlo.HloOp]) -> Array:
    wide = x.astype(float) if kind(x.dtype) == "f" else x  # NumPy sums columns one row at a time
    reduced = _UFUNCS[combiner].reduce(wide, tuple(dimensions), wide.dtype, initial=initial.item())
    return np.asarray(reduced).astype(x.dtype)


def _reduce_window(
    x: Array, initial: Array, *, params: Mapping[str, Any], combiner: type[hlo.HloOp]
) -> Array:
    elements = (tap for _, tap in _taps(x, hlo.ReduceWindow.windows(params), initial))
    return functools.reduce(_KERNELS[combiner], elements, initial)


def _constant(*, value: Array) -> Array:
    return value


def _positional(function: Callable[..., Any]) -> Callable[..., Array]:
    return lambda *operands: function(*operands)


_KERNELS: dict[type[hlo.HloOp], Callable[..., Array]] = {
    **{op: _positional(ufunc) for op, ufunc in _UFUNCS.items()},
    hlo.Constant: _constant,
    hlo.Divide: _divide,
    hlo.Maximum: _maximum,
    hlo.Minimum: _minimum,
    hlo.Rsqrt: _widened(lambda x: 1 / np.sqrt(x)),
    hlo.Exponential: _widened(np.exp),
    hlo.Tanh: _widened(np.tanh),
    hlo.Logistic: _widened(lambda x: 1 / (1 + np.exp(-x))),
    hlo.Convert: _convert,
    hlo.Compare: _compare,
    hlo.Select: _positional(np.where),
    hlo.BroadcastInDim: _broadcast_in_dim,
    hlo.Reshape: lambda x, *, shape: x.reshape(shape),
    hlo.Transpose: lambda x, *, permutation: x.transpose(permutation),
    hlo.Slice: _slice,
    hlo.Pad: _pad,
    hlo.Concatenate: lambda *parts, dimension: np.concatenate(parts, dimension),
    hlo.DotGeneral: _dot_general,
    hlo.Convolution: _convolution,
    hlo.Reduce: _reduce,
    hlo.ReduceWindow: _reduce_window,
}
