"""Ops that rank elements or look for them. The host runs those whose shapes the data decides."""

import numpy as np

from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.base import HOST, MAY_FAIL, define
from tfopt.dialects.graph.ops.families import REAL
from tfopt.dialects.graph.row import Kinds, Operand
from tfopt.dialects.graph.shapes import agree, axis_of, length_of, one_number, with_rank
from tfopt.errors import require
from tfopt.runtime.signature import Shape


def _top_k(x: Operand, *, k: int | None) -> Shape:
    require((k or 0) >= 0, f"Need k >= 0, got {k}")
    if x.shape is None:
        return None
    require(x.shape, "input must be >= 1-D, got shape []")
    *batch, size = x.shape
    fits = size is None or (k or 0) <= size
    require(fits, f"input must have at least k columns. Had {size}, needed {k}")
    return *batch, k


def _top_k_v2(x: Operand, k: Operand) -> Shape:
    return _top_k(x, k=None if k.value is None else one_number(k.value))


def _nth_element(x: Operand, n: Operand) -> Shape:
    shape = _top_k(x, k=None if n.value is None else one_number(n.value) + 1)
    return shape and shape[:-1]


def _in_top_k(predictions: Operand, targets: Operand, k: Operand | None = None) -> Shape:
    with_rank(k or Operand(()), 0, "k")
    rows, _ = with_rank(predictions, 2, "the predictions")
    return (agree(rows, length_of(targets, "the targets"), "the batch sizes"),)


def _bound(rows: Operand, values: Operand) -> Shape:
    batch, count = with_rank(values, 2, "the values")
    return agree(batch, with_rank(rows, 2, "the sorted rows")[0], "the batch sizes"), count


def _unique(x: Operand, axis: Operand | None = None) -> list[Shape]:
    if axis is not None and axis.value is None:
        return [shapes.same_rank(x), (None,), (None,)]
    if axis is None or axis.value is None or not axis.value.size:
        return [(None,), with_rank(x, 1, "the input"), (None,)]
    if x.shape is None:
        return [None, (None,), (None,)]
    at = axis_of(one_number(axis.value), len(x.shape))
    return [shapes.replaced(x.shape, at, None), (x.shape[at],), (None,)]


def _list_diff(x: Operand, y: Operand) -> Shape:
    for vector in (x, y):
        with_rank(vector, 1, "each input")
    return (None,)


def _partition(data: Operand, partitions: Operand) -> Shape:
    return None if (row := shapes.beyond(data, partitions)) is None else (None, *row)


_INT32, _INDEX, _ANY = np.dtype("int32"), Kinds("i"), Kinds("biufcO")

define("TopK", "x: T -> values: T, indices: int32", _top_k, T=REAL, k=int, sorted=True)
define(
    "TopKV2",
    "x: T, k: const Tk -> values: T, indices: index_type",
    _top_k_v2,
    T=REAL,
    sorted=True,
    index_type=_INT32,
)
define("NthElement", "x: T, n: const int32 -> values: T", _nth_element, T=REAL, reverse=False)
define("InTopK", "x: float32, targets: T -> precision: bool", _in_top_k, T=_INDEX, k=int)
define("InTopKV2", "x: float32, targets: T, k: T -> precision: bool", _in_top_k, T=_INDEX)
for name in ("LowerBound", "UpperBound"):
    define(name, "rows: T, values: T -> out_type", _bound, T=REAL, out_type=_INT32)

define("Where", "condition: const T -> index: int64", shapes.where, HOST, T=Kinds("biufc"))
for name, counts in (("Unique", ""), ("UniqueWithCounts", ", count: out_idx")):
    for version, axis in (("", ""), ("V2", ", axis: const Taxis")):
        signature = f"x: const T{axis} -> y: T, idx: out_idx{counts}"
        define(name + version, signature, _unique, HOST, T=_ANY, out_idx=_INT32)
define(
    "ListDiff",
    "x: const T, y: const T -> out: T, idx: out_idx",
    _list_diff,
    HOST,
    T=_ANY,
    out_idx=_INT32,
)
define(
    "DynamicPartition",
    "data: T, partitions: const int32 -> outputs: num_partitions*T",
    _partition,
    HOST,
    MAY_FAIL,
    num_partitions=int,
)
