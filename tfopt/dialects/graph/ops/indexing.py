"""Ops that read or write at the positions that a tensor lists."""

from collections.abc import Sequence

from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.base import MAY_FAIL, define
from tfopt.dialects.graph.row import Kinds, Operand
from tfopt.dialects.graph.shapes import agree, axis_of, length_of, one_number, with_rank
from tfopt.errors import require
from tfopt.runtime.signature import Shape, show

INDEX = Kinds("iu")


def gathered(x: Shape, indices: Shape, axis: int = 0, batch_dims: int = 0) -> Shape:
    if x is None or indices is None:
        return None
    require(x, "params must be at least 1 dimensional")
    at, batch = axis_of(axis, len(x)), batch_dims + len(indices) * (batch_dims < 0)
    require(0 <= batch <= len(indices), f"batch_dims {batch_dims} does not suit {show(indices)}")
    at = at or batch  # TensorFlow takes an axis of 0 to mean the first after the batch
    require(batch <= at < len(x), f"batch_dims ({batch}) must be less than or equal to axis ({at})")
    shared = (agree(a, b, "the batch sizes") for a, b in zip(x[:batch], indices, strict=False))
    return (*shared, *x[batch:at], *indices[batch:], *x[at + 1 :])


def _gather(x: Operand, indices: Operand) -> Shape:
    return gathered(x.shape, indices.shape)


def _gather_v2(x: Operand, indices: Operand, axis: Operand, *, batch_dims: int) -> Shape:
    if axis.value is None:
        return None
    return gathered(x.shape, indices.shape, one_number(axis.value), batch_dims)


def gather_nd(x: Operand, indices: Operand) -> Shape:
    require(indices.shape != (), "indices must be at least a vector")
    if x.shape is None or indices.shape is None or (depth := indices.shape[-1]) is None:
        return None
    require(
        depth <= len(x.shape),
        f"index innermost dimension length must be <= params rank; saw: {depth} vs. {len(x.shape)}",
    )
    return indices.shape[:-1] + x.shape[depth:]


def _tensor_scatter(x: Operand, indices: Operand, updates: Operand) -> Shape:
    shapes.all_same([Operand(gather_nd(x, indices)), updates])
    return x.shape


def _scatter_nd(indices: Operand, updates: Operand, shape: Operand) -> Shape:
    return _tensor_scatter(Operand(shapes.given(shape)), indices, updates)


def _sparse_to_dense(indices: Operand, shape: Operand, values: Operand, default: Operand) -> Shape:
    with_rank(default, 0, "the default value")
    if indices.shape is not None:
        require(len(indices.shape) <= 2, "sparse_indices should be a scalar, vector, or matrix")
        count, depth = (*indices.shape, 1, 1)[:2]
        agree(depth, length_of(shape, "the shape"), "the rank and the length of an index")
        if values.shape:
            agree(count, length_of(values, "the values"), "the numbers of indices and values")
    return shapes.given(shape)


def _one_hot(indices: Operand, depth: Operand, on: Operand, off: Operand, *, axis: int) -> Shape:
    for operand in (depth, on, off):
        with_rank(operand, 0, "each of the depth and the values")
    size = None if depth.value is None else depth.value.item()
    require((size or 0) >= 0, f"depth must be non-negative, got: {size}")
    require(axis >= -1, f"Expected axis to be -1 or more, but received: {axis}")
    return shapes.inserted(indices.shape, axis, size)


def _stitch(indices: Sequence[Operand], data: Sequence[Operand]) -> Shape:
    rows = [shapes.beyond(part, index) for index, part in zip(indices, data, strict=True)]
    row = shapes.all_same(list(map(Operand, rows)))
    lasts = [int(index.value.max(initial=-1)) for index in indices if index.value is not None]
    return None if row is None else (max(lasts) + 1 if len(lasts) == len(data) else None, *row)


def _vector(x: Operand) -> Shape:
    return with_rank(x, 1, "the input")


_GATHER = "params: Tparams, indices: Tindices"
define("Gather", f"{_GATHER} -> Tparams", _gather, MAY_FAIL, Tindices=INDEX, validate_indices=True)
define(
    "GatherV2",
    f"{_GATHER}, axis: const Taxis -> Tparams",
    _gather_v2,
    MAY_FAIL,
    Tindices=INDEX,
    batch_dims=0,
)

_ND = {"Tindices": INDEX, "bad_indices_policy": ""}
_SCATTER = "indices: Tindices, updates: T"
define("GatherNd", f"{_GATHER} -> Tparams", gather_nd, MAY_FAIL, **_ND)
define("ScatterNd", f"{_SCATTER}, shape: const Tindices -> T", _scatter_nd, MAY_FAIL, **_ND)
_KINDS = {"Update": "biufcO", "Add": "biufcO", "Sub": "iufc", "Min": "biuf", "Max": "biuf"}
for name, kinds in _KINDS.items():
    signature = f"x: T, {_SCATTER} -> T"
    define(f"TensorScatter{name}", signature, _tensor_scatter, MAY_FAIL, T=Kinds(kinds), **_ND)

define(
    "SparseToDense",
    "indices: Tindices, shape: const Tindices, values: T, default: T -> dense: T",
    _sparse_to_dense,
    MAY_FAIL,
    validate_indices=True,
)
define("OneHot", "x: TI, depth: const int32, on: T, off: T -> T", _one_hot, TI=INDEX, axis=-1)
define("InvertPermutation", "x: T -> y: T", _vector, MAY_FAIL, T=Kinds("i"))
for name in ("DynamicStitch", "ParallelDynamicStitch"):
    define(name, "indices: const N*int32, data: N*T -> merged: T", _stitch)
