"""Finding elements: the largest of each row, and the best of each window."""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.types import kind
from tfopt.semantics import lax
from tfopt.semantics.algorithms import stacks
from tfopt.semantics.builders import Builder, Function, Tensor

Ints = Sequence[int]

_LARGEST_TILE = 9  # its elements are compared by an op each
_WORTH_NARROWING = 16  # elements per result; a shorter row is sorted whole


def top_k(x: Tensor, *, k: int) -> list[Tensor]:
    is_few = x.spec.size and 0 < k * _WORTH_NARROWING <= x.shape[-1] and kind(x.dtype) != "b"
    if not is_few:
        return _by_sorting(x, k)
    rows = lax.reshape(x, (x.spec.size // x.shape[-1], x.shape[-1]))
    keys, indices = _from_best_blocks(_ordered(rows, _key_type(x.dtype)), k)
    return [lax.reshape(y, (*x.shape[:-1], k)) for y in (_ordered(keys, x.dtype), indices)]


def at_top_k(keys: Tensor, k: int, axis: int, tensors: Sequence[Tensor]) -> list[Tensor]:
    """The elements of each tensor that lie where the k largest keys along `axis` do."""
    others = tuple(d for d in range(keys.rank) if d != axis)
    _, places = keys.builder.apply_all(hlo.TopK, lax.transpose(keys, [*others, axis]), k=k)
    places = lax.transpose(places, np.argsort([*others, axis]).tolist())
    dims = hlo.GatherDimensions((), (axis,), others, others, (axis,), index_vector_dim=keys.rank)
    sizes = [min(size, 1) for size in keys.shape]
    return [x.apply(hlo.Gather, places, dimension_numbers=dims, slice_sizes=sizes) for x in tensors]


def _key_type(dtype: np.dtype) -> np.dtype:
    return np.dtype(f"i{dtype.itemsize}") if kind(dtype) == "f" else dtype


def _ordered(x: Tensor, dtype: np.dtype) -> Tensor:
    """Floats as integers that have their total order, or those integers as floats again."""
    if x.dtype == dtype:
        return x
    bits = lax.bitcast(x, _key_type(dtype))
    return lax.bitcast(lax.select(bits < 0, bits ^ np.iinfo(bits.dtype).max, bits), dtype)


def _from_best_blocks(rows: Tensor, k: int) -> list[Tensor]:
    """The k largest integers of a row lie in the k blocks whose maxima are largest.

    So only the maxima and those blocks are sorted, which is about 2 sqrt(k length) elements.
    """
    batch, length = rows.shape
    size = 1 << (math.isqrt(length // k).bit_length() - 1)
    padded = lax.pad(rows, rows.scalar(np.iinfo(rows.dtype).min), [(0, 0), (0, -length % size)])
    blocks = lax.reshape(padded, (batch, padded.shape[1] // size, size))
    _, best = _by_sorting(lax.reduce(hlo.Maximum, blocks, [2]), k)
    best = best.apply(hlo.Sort, dimension=1, regions=[lambda a, b: [a < b]])  # for ties
    candidates = stacks.take(blocks, best[:, None], 1)
    keys, places = _by_sorting(lax.reshape(candidates, (batch, k * size)), k)
    homes = stacks.take(best[:, None], (places / size)[:, None], 2)[:, 0]
    return [keys, homes * size + places % size]


def _by_sorting(x: Tensor, k: int) -> list[Tensor]:
    order = {"compare_type": hlo.Ordering.TOTALORDER} if kind(x.dtype) == "f" else {}

    def precedes(first: Tensor, second: Tensor, *_: Tensor) -> list[Tensor]:
        return [first.apply(hlo.Compare, second, comparison_direction=hlo.Direction.GT, **order)]

    indices = lax.iota(x.builder, x.shape, -1)
    rows = x.builder.apply_all(
        hlo.Sort, x, indices, dimension=x.rank - 1, is_stable=True, regions=[precedes]
    )
    return [row[..., :k] for row in rows]


def select_and_scatter(
    x: Tensor, source: Tensor, initial: Tensor, *, params: Mapping[str, Any]
) -> Tensor:
    (select, scatter), windows = params["regions"], hlo.ReduceWindow.windows(params)
    (dtype,) = params.get("dtypes", [x.dtype])
    source, initial = lax.convert(source, dtype), lax.convert(initial, dtype)
    if not x.spec.size or not source.spec.size:
        return initial.broadcast_to(x.shape)

    def better(best: Tensor, found: Tensor, element: Tensor, place: Tensor) -> list[Tensor]:
        """Padding has the place -1, which a scatter skips if nothing else is found."""
        stays = (place < 0) | ((found >= 0) & select(best, element)[0])
        return [lax.select(stays, best, element), lax.select(stays, found, place)]

    extents = params["window_dimensions"]
    abut = all(window.extent == window.stride and not window.is_padded for window in windows)
    if abut and math.prod(extents) <= _LARGEST_TILE:
        return _over_tiles(x, source, initial, better, scatter, extents)
    places = _numbered(x.builder, x.shape)
    operands = x, places, x.scalar(0), places.scalar(-1)
    _, found = x.builder.apply_all(
        hlo.ReduceWindow, *operands, **{**params, "regions": [better], "dtypes": ()}
    )
    flat = initial.broadcast_to([x.spec.size]).apply(
        hlo.Scatter,
        found,
        source,
        scatter_dimension_numbers=hlo.ScatterDimensions((), (0,), (), (), (0,), found.rank),
        regions=[scatter],
    )
    return lax.reshape(flat, x.shape)


def _over_tiles(
    x: Tensor, source: Tensor, initial: Tensor, better: Function, scatter: Function, extents: Ints
) -> Tensor:
    """Where windows abut, each element can ask its one window whether it was found."""
    sides = list(zip(source.shape, extents, strict=True))
    tiles, covered = [n for side in sides for n in side], [count * n for count, n in sides]
    window = [n for extent in extents for n in (1, extent)]
    elements = lax.reshape(lax.crop(x, covered), tiles)
    places = _numbered(x.builder, window)
    cuts = (
        tuple(cut for t in tap for cut in (slice(None), slice(t, t + 1)))
        for tap in np.ndindex(*extents)
    )
    taps = [[elements[cut], places.scalar(place)] for place, cut in enumerate(cuts)]
    _, found = functools.reduce(lambda best, tap: lax.merge_each(better, *best, *tap), taps)
    (sums,) = lax.merge_each(scatter, initial, lax.reshape(source, taps[0][0].shape))
    result = lax.reshape(lax.select(found.eq(places), sums, initial), covered)
    return lax.pad(result, initial, [(0, a - b) for a, b in zip(x.shape, covered, strict=True)])


def _numbered(builder: Builder, shape: Ints) -> Tensor:
    """0, 1, 2... in row-major order."""
    size = math.prod(shape)
    return lax.reshape(lax.iota(builder, [size], 0, np.int32 if size < 2**31 else np.int64), shape)
