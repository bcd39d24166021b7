"""Ops that reduce the rows that share an id."""

import numpy as np

from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.base import HOST, MAY_FAIL, define
from tfopt.dialects.graph.images import sizes_in
from tfopt.dialects.graph.ops.families import FLOAT, NUMBER, REAL
from tfopt.dialects.graph.row import Kinds, Operand
from tfopt.dialects.graph.shapes import agree, length_of, one_number, with_rank
from tfopt.errors import require
from tfopt.runtime.signature import Shape, show


def _stated(count: Operand) -> int | None:
    size = None if count.value is None else one_number(count.value)
    require((size or 0) >= 0, f"the number of results must not be negative, but is {size}")
    return size


def _implied(ids: Operand) -> int | None:
    if ids.value is None:
        return None
    require((ids.value[-1:] >= 0).all(), "segment ids must be >= 0")
    return int(ids.value[-1]) + 1 if ids.value.size else 0


def _unsorted(data: Operand, ids: Operand, count: Operand) -> Shape:
    row = shapes.beyond(data, ids)
    return None if row is None else (_stated(count), *row)


def _sorted(data: Operand, ids: Operand) -> Shape:
    row = shapes.beyond(data, Operand(with_rank(ids, 1, "the ids")))
    return None if row is None else (_implied(ids), *row)


def _sparse(data: Operand, indices: Operand, ids: Operand, count: Operand | None = None) -> Shape:
    lengths = length_of(indices, "the indices"), length_of(ids, "the ids")
    agree(*lengths, "the numbers of indices and ids")
    require(data.shape != (), "the data must be at least rank 1")
    return data.shape and (_implied(ids) if count is None else _stated(count), *data.shape[1:])


def _bincount(_values: Operand, size: Operand, _weights: Operand) -> Shape:
    return (_stated(size),)


def _dense_bincount(values: Operand, size: Operand, _weights: Operand) -> Shape:
    if values.shape is None:
        return None
    require(len(values.shape) <= 2, f"the input must be at most rank 2, not {show(values.shape)}")
    return *values.shape[:-1], _stated(size)


def _histogram(_values: Operand, ends: Operand, count: Operand) -> Shape:
    require(length_of(ends, "value_range") in (2, None), "value_range should have 2 elements")
    require((size := _stated(count)) != 0, "nbins should be a positive number, but got '0'")
    return (size,)


def _sparse_product(
    places: Operand, values: Operand, size: Operand, b: Operand, *, adjoint_a: bool, adjoint_b: bool
) -> Shape:
    count, depth = with_rank(places, 2, "the indices")
    agree(count, length_of(values, "the values"), "the numbers of indices and values")
    require(depth in (2, None), "the indices must have 2 columns")
    rows, inner = sizes_in(size, 2)[:: -1 if adjoint_a else 1]
    other, columns = with_rank(b, 2, "the dense matrix")[:: -1 if adjoint_b else 1]
    agree(inner, other, "the inner dimensions")
    return rows, columns


_ID = Kinds("i")
_COUNT = "count: const Tnumsegments"

for name, kinds in {
    "Sum": NUMBER,
    "Prod": NUMBER,
    "Mean": NUMBER,
    "Min": REAL,
    "Max": REAL,
}.items():
    define(f"Segment{name}", "data: T, ids: const Tindices -> T", _sorted, HOST, MAY_FAIL, T=kinds)
    if name != "Mean":
        signature = f"data: T, ids: Tindices, {_COUNT} -> T"
        define(f"UnsortedSegment{name}", signature, _unsorted, MAY_FAIL, T=kinds, Tindices=_ID)

for name, kinds in {"Sum": REAL, "Mean": FLOAT, "SqrtN": FLOAT}.items():
    for suffix, rest, traits, attributes in (
        ("", "ids: const Tsegmentids", [HOST], {"sparse_gradient": False}),
        ("WithNumSegments", f"ids: Tsegmentids, {_COUNT}", [], {"sparse_gradient": False}),
        ("Grad", "ids: Tsegmentids, count: const int32", [], {}),
    ):
        define(
            f"SparseSegment{name}{suffix}",
            f"data: T, indices: Tidx, {rest} -> T",
            _sparse,
            *traits,
            MAY_FAIL,
            T=kinds,
            Tidx=_ID,
            Tsegmentids=_ID,
            **attributes,
        )

define(
    "Bincount", "x: int32, size: const int32, weights: T -> bins: T", _bincount, MAY_FAIL, T=REAL
)
define(
    "DenseBincount",
    "x: Tidx, size: const Tidx, weights: T -> T",
    _dense_bincount,
    MAY_FAIL,
    T=REAL,
    binary_output=False,
)
define(
    "HistogramFixedWidth",
    "x: T, ends: T, count: const int32 -> out: dtype",
    _histogram,
    MAY_FAIL,
    T=REAL,
    dtype=np.dtype("int32"),
)
define(
    "SparseTensorDenseMatMul",
    "places: Tindices, values: T, size: const int64, b: T -> product: T",
    _sparse_product,
    MAY_FAIL,
    T=NUMBER,
    Tindices=_ID,
    adjoint_a=False,
    adjoint_b=False,
)
