"""Ops that rank elements or look for them."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.graph import ops
from tfopt.dialects.types import INT64, kind
from tfopt.errors import require
from tfopt.semantics import lax
from tfopt.semantics.builders import Builder, Tensor
from tfopt.semantics.graph.indexing import check_indices, is_within, take
from tfopt.semantics.graph.table import meaning
from tfopt.semantics.run import Run

Ints = Sequence[int]


@meaning(ops.TopK, ops.TopKV2)
def top_k(
    x: Tensor, *_: np.ndarray, index_type: np.dtype | str = "int32", result_shape: Ints
) -> list[Tensor]:
    is_float = kind(x.dtype) == "f"  # HLO tells the two zeros apart, and TensorFlow does not
    keys = lax.select(x.eq(0), 0, x) if is_float else x
    values, indices = x.builder.apply_all(hlo.TopK, keys, k=result_shape[-1])
    if is_float:
        values = take(x, indices, x.rank - 1, x.rank - 1)
    return [values, lax.convert(indices, index_type)]


@meaning(ops.NthElement)
def nth_element(x: Tensor, n: np.ndarray, *, reverse: bool) -> Tensor:
    require(n >= 0, f"n must be non-negative but is {n}")
    k = n.item() + 1 if reverse else x.shape[-1] - n.item()
    return x.builder.apply_all(hlo.TopK, x, k=k)[0][..., -1]


@meaning(ops.InTopKV2)
def in_top_k(x: Tensor, targets: Tensor, k: Tensor) -> Tensor:
    better = lax.convert(x > take(x, targets, 1, 1)[:, None], k.dtype)
    is_clear = is_within(targets, x.shape[1]) & lax.all(abs(x) < np.inf, [1])
    return is_clear & (lax.reduce(hlo.Add, better, [1]) < k)


@meaning(ops.InTopK)
def in_top_stated(x: Tensor, targets: Tensor, *, k: int) -> Tensor:
    return in_top_k(x, targets, lax.full(x.builder, (), k, INT64))


def _bisect(rows: Tensor, shape: Ints, is_before: Callable[[Tensor], Tensor]) -> Tensor:
    """How many elements of its row come before each value, by a binary search."""

    def halve(_: Tensor, first: Tensor, count: Tensor) -> list[Tensor]:
        half = count >> 1
        goes_right = (count > 0) & is_before(take(rows, first + half, 1, 1))
        return [
            lax.select(goes_right, first + half + 1, first),
            lax.select(goes_right, count - half - 1, half),
        ]

    size = rows.shape[1]
    state = [lax.full(rows.builder, shape, n, np.int32) for n in (0, size)]
    return lax.fori_loop(rows.builder, size.bit_length(), halve, state)[0]


@meaning(ops.LowerBound)
def lower_bound(rows: Tensor, values: Tensor, *, out_type: np.dtype) -> Tensor:
    return lax.convert(_bisect(rows, values.shape, lambda x: x < values), out_type)


@meaning(ops.UpperBound)
def upper_bound(rows: Tensor, values: Tensor, *, out_type: np.dtype) -> Tensor:
    return lax.convert(_bisect(rows, values.shape, lambda x: ~(values < x)), out_type)


@meaning(ops.Where)
def where(condition: np.ndarray, *, builder: Builder) -> Tensor:
    return builder.constant(np.argwhere(condition).astype(np.int64))


@meaning(ops.Unique, ops.UniqueV2, ops.UniqueWithCounts, ops.UniqueWithCountsV2)
def unique(
    x: np.ndarray, axis: np.ndarray | None = None, *, out_idx: np.dtype, builder: Builder
) -> list[Tensor]:
    """In the order of first appearance. As keys, the two zeros are equal and no two NaNs are."""
    at = axis.item() if axis is not None and axis.size else 0
    keys = x.tolist() if x.ndim == 1 else [tuple(y.ravel().tolist()) for y in np.moveaxis(x, at, 0)]
    numbers = dict[Hashable, int]()
    ids = np.array([numbers.setdefault(key, len(numbers)) for key in keys], out_idx)
    _, firsts, counts = np.unique(ids, return_index=True, return_counts=True)
    return [builder.constant(y) for y in (x.take(firsts, at), ids, counts.astype(out_idx))]


@meaning(ops.ListDiff)
def list_diff(x: np.ndarray, y: np.ndarray, *, out_idx: np.dtype, builder: Builder) -> list[Tensor]:
    removed = set(y.tolist())
    kept = np.array([n for n, item in enumerate(x.tolist()) if item not in removed], int)
    return [builder.constant(x[kept]), builder.constant(kept.astype(out_idx))]


@meaning(ops.DynamicPartition)
def partition(data: Tensor, parts: np.ndarray, *, num_partitions: int, run: Run) -> list[Tensor]:
    check_indices(run, run.builder.constant(parts), num_partitions, "partitions")
    rows = lax.reshape(data, (parts.size, *data.shape[parts.ndim :]))
    members = (np.flatnonzero(parts == n) for n in range(num_partitions))
    return [take(rows, run.builder.constant(indices)) for indices in members]
