"""Reductions and sorting, which apply their regions to whole arrays at a time."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.base import call_with
from tfopt.dialects.types import is_half
from tfopt.semantics.reference.movement import taps
from tfopt.semantics.reference.table import Array, Ints, Regions, kernel


def _rounded_once(reduce: Callable[..., list[Array]]) -> Callable[..., list[Array]]:
    """Where the region is known to be just `combiners`, 16-bit floats are combined in 32 bits."""

    def widened(*operands: Array, params: Mapping[str, Any]) -> list[Array]:
        widens = params.get("combiners") is not None
        wide = [x.astype(np.float32) if widens and is_half(x.dtype) else x for x in operands]
        results = call_with(reduce, wide, {**params, "params": params})
        return [y.astype(x.dtype, copy=False) for x, y in zip(operands, results, strict=False)]

    return widened


@kernel(hlo.Reduce)
@_rounded_once
def _reduce(*operands: Array, dimensions: Ints, regions: Regions) -> list[Array]:
    """Merges neighbours, and then neighbouring pairs, which keeps the order and rounds little."""
    (merge,), count = regions, len(operands) // 2
    shape, reduced = operands[0].shape, sorted(dimensions)
    kept = [d for d in range(len(shape)) if d not in reduced]
    size, result_shape = math.prod(shape[d] for d in reduced), [shape[d] for d in kept]
    rows = [x.transpose(reduced + kept).reshape(size, *result_shape) for x in operands[:count]]
    while size > 1:
        paired = size - size % 2
        merged = merge(*(x[0:paired:2] for x in rows), *(x[1:paired:2] for x in rows))
        rows = [np.concatenate([new, x[paired:]]) for new, x in zip(merged, rows, strict=True)]
        size -= size // 2
    initial = [np.broadcast_to(start, result_shape) for start in operands[count:]]
    return merge(*initial, *(x[0, ...] for x in rows)) if size else initial


@kernel(hlo.ReduceWindow)
@_rounded_once
def _reduce_window(*operands: Array, params: Mapping[str, Any], regions: Regions) -> list[Array]:
    (merge,), count, windows = regions, len(operands) // 2, hlo.ReduceWindow.windows(params)
    totals = list(operands[count:])
    if (axis := hlo.scanned_axis(windows, operands[0].shape)) is not None:
        return _long_windows(merge, operands[:count], totals, windows[axis], axis)
    each = [taps(x, windows, start) for x, start in zip(operands, totals, strict=False)]
    for tap in zip(*each, strict=True):
        totals = merge(*totals, *(elements for _, elements in tap))
    return totals


def _long_windows(
    merge: Callable[..., list[Array]],
    tensors: Sequence[Array],
    totals: list[Array],
    window: hlo.Window,
    axis: int,
) -> list[Array]:
    """A window as runs of 1, 2, 4... elements, each of which is made of two of the size before."""
    edges = [(window.low, window.high), *[(0, 0)] * (tensors[0].ndim - 1)]
    pairs = zip(tensors, totals, strict=True)
    runs = [np.pad(np.moveaxis(x, axis, 0), edges, constant_values=fill) for x, fill in pairs]
    size = tensors[0].shape[axis]
    for length in (1 << bit for bit in range(window.extent.bit_length())):
        if window.extent & length:
            totals = merge(*totals, *(x[window.extent % length :][:size] for x in runs))
        runs = merge(*(x[:-length] for x in runs), *(x[length:] for x in runs))
    return [np.moveaxis(x, 0, axis) for x in totals]


@kernel(hlo.Sort)
def _sort(*tensors: Array, dimension: int, regions: Regions) -> list[Array]:
    """A bitonic network, made stable by breaking ties with the original positions."""
    rows = [np.moveaxis(x, dimension, 0).copy() for x in tensors]
    places = np.arange(len(rows[0]))
    origins = np.broadcast_to(places, rows[0].T.shape).T.copy()

    def precedes(first: Array, second: Array) -> Array:
        return regions[0](*(x[which] for x in rows for which in (first, second)))[0]

    for level in range((len(places) - 1).bit_length()):
        for mask in ((2 << level) - 1, *(1 << step for step in reversed(range(level)))):
            low = places[(places < places ^ mask) & (places ^ mask < len(places))]
            high = low ^ mask
            forward, backward = precedes(low, high), precedes(high, low)
            swap = np.where(forward == backward, origins[high] < origins[low], backward)
            for x in (*rows, origins):
                x[low], x[high] = np.where(swap, x[high], x[low]), np.where(swap, x[low], x[high])
    return [np.moveaxis(x, 0, dimension) for x in rows]
