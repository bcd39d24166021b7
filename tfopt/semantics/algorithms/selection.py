"""Finding elements: the largest of each row, and the best of each window."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.types import kind
from tfopt.semantics import lax
from tfopt.semantics.builders import Function, Tensor


def top_k(x: Tensor, *, k: int) -> list[Tensor]:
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
    """Finds each window's element with a reduce_window over the elements and their places."""
    (select, scatter), windows = params["regions"], hlo.ReduceWindow.windows(params)
    (dtype,) = params.get("dtypes", [x.dtype])
    source, initial = lax.convert(source, dtype), lax.convert(initial, dtype)
    if not x.spec.size or not source.spec.size:
        return initial.broadcast_to(x.shape)

    def better(best: Tensor, found: Tensor, element: Tensor, place: Tensor) -> list[Tensor]:
        stays = (place < 0) | ((found >= 0) & select(best, element)[0])
        return [lax.select(stays, best, element), lax.select(stays, found, place)]

    places = _places(x)
    _, found = x.builder.apply_all(
        hlo.ReduceWindow,
        *(x, places, x.scalar(0), places.scalar(-1)),
        **{**params, "regions": [better], "dtypes": ()},
    )
    if all(window.extent == window.stride and not window.is_padded for window in windows):
        return _spread_over_tiles(scatter, places, found, source, initial, windows)
    flat = initial.broadcast_to([x.spec.size]).apply(
        hlo.Scatter,
        found,  # -1 for a window that holds only padding, which a scatter skips
        source,
        scatter_dimension_numbers=hlo.ScatterDimensions((), (0,), (), (), (0,), found.rank),
        regions=[scatter],
    )
    return lax.reshape(flat, x.shape)


def _places(x: Tensor) -> Tensor:
    """The number of each element, in a form that fuses into any loop over `x`."""
    dtype = np.int32 if x.spec.size < 2**31 else np.int64
    places = lax.full(x.builder, x.shape, 0, dtype)
    for axis, size in enumerate(x.shape):
        if size > 1:
            places = places * size + lax.iota(x.builder, x.shape, axis, dtype)
    return places


def _spread_over_tiles(
    scatter: Function,
    places: Tensor,
    found: Tensor,
    source: Tensor,
    initial: Tensor,
    windows: Sequence[hlo.Window],
) -> Tensor:
    """Where windows abut, each element can ask its one window whether it was found."""
    sides = [(count, window.extent) for count, window in zip(found.shape, windows, strict=True)]
    tiles, covered = [n for side in sides for n in side], [count * n for count, n in sides]
    (sums,) = lax.merge_each(scatter, initial, source)
    found, sums = (x.broadcast_to(tiles, range(0, len(tiles), 2)) for x in (found, sums))
    is_found = found.eq(lax.reshape(lax.crop(places, covered), tiles))
    result = lax.reshape(lax.select(is_found, sums, initial), covered)
    return lax.pad(
        result, initial, [(0, a - b) for a, b in zip(places.shape, covered, strict=True)]
    )
