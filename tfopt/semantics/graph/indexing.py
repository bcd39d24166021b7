"""Ops that read or write at the positions that a tensor lists, and the checks of those."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.graph import ops
from tfopt.dialects.graph.shapes import integers
from tfopt.errors import require, unknown
from tfopt.semantics import lax
from tfopt.semantics.builders import Builder, Tensor
from tfopt.semantics.graph.table import MEANINGS, meaning
from tfopt.semantics.run import Run

Combiner = type[hlo.HloOp] | Callable[[Tensor, Tensor], Tensor] | None
"""How an old element and an update give a new one. With None, the last update wins."""


def take(x: Tensor, indices: Tensor, axis: int = 0, batch_dims: int = 0) -> Tensor:
    """The slices along `axis` at `indices`, which are clamped."""
    shape = (*x.shape[:axis], *indices.shape[batch_dims:], *x.shape[axis + 1 :])
    if not x.spec.size:
        return lax.zeros(x.builder, shape, x.dtype)
    batch, after = tuple(range(batch_dims)), axis + indices.rank - batch_dims
    sizes = [1 if d < batch_dims or d == axis else size for d, size in enumerate(x.shape)]
    if not indices.rank:
        starts = [indices if d == axis else 0 for d in range(x.rank)]
        return lax.reshape(lax.dynamic_slice(x, starts, sizes), shape)
    window = (*range(batch_dims, axis), *range(after, len(shape)))
    dims = hlo.GatherDimensions(window, (axis,), batch, batch, (axis,), indices.rank)
    return x.apply(hlo.Gather, indices, dimension_numbers=dims, slice_sizes=sizes)


def take_nd(x: Tensor, vectors: Tensor) -> Tensor:
    """The slices whose first coordinates are the rows of `vectors`, which are clamped."""
    *listed, depth = vectors.shape
    shape, indexed = (*listed, *x.shape[depth:]), tuple(range(depth))
    if not x.spec.size:
        return lax.zeros(x.builder, shape, x.dtype)
    if not depth:
        return x.broadcast_to(shape)
    window = tuple(range(len(listed), len(shape)))
    dims = hlo.GatherDimensions(window, indexed, (), (), indexed, len(listed))
    sizes = [*[1] * depth, *x.shape[depth:]]
    return x.apply(hlo.Gather, vectors, dimension_numbers=dims, slice_sizes=sizes)


def put(x: Tensor, indices: Tensor, updates: Tensor, combiner: Combiner = None) -> Tensor:
    """`x`, with `updates` merged into the rows at `indices`. Those out of range are skipped."""
    return put_nd(x, indices[..., None], updates, combiner)


def put_nd(x: Tensor, vectors: Tensor, updates: Tensor, combiner: Combiner = None) -> Tensor:
    """The same for the slices whose first coordinates are the rows of `vectors`."""
    *listed, depth = vectors.shape
    updates, indexed = updates.broadcast_to((*listed, *x.shape[depth:])), tuple(range(depth))
    if not x.spec.size or not updates.spec.size:
        return x
    if not depth:
        return put(x[None], lax.zeros(x.builder, listed, np.int32), updates, combiner)[0]
    window = tuple(range(len(listed), updates.rank))
    return x.apply(
        hlo.Scatter,
        vectors,
        updates,
        scatter_dimension_numbers=hlo.ScatterDimensions(
            window, indexed, (), (), indexed, len(listed)
        ),
        regions=[lambda old, new: [_combined(combiner, old, new)]],
    )


def _combined(combiner: Combiner, old: Tensor, new: Tensor) -> Tensor:
    if isinstance(combiner, type):
        return old.apply(combiner, new)
    return combiner(old, new) if combiner else new


def smaller(old: Tensor, new: Tensor) -> Tensor:
    """TensorFlow's scatters ignore an update that is NaN."""
    return lax.select(new < old, new, old)


def larger(old: Tensor, new: Tensor) -> Tensor:
    return lax.select(new > old, new, old)


def is_within(indices: Tensor, size: int) -> Tensor:
    return (
        (indices >= 0) & (indices < size) if size <= np.iinfo(indices.dtype).max else indices >= 0
    )


def first_failure(holds: Tensor) -> Tensor:
    """The position of the first false element, in row-major order."""
    flat = lax.reshape(holds, [holds.spec.size])
    positions = lax.iota(holds.builder, flat.shape, 0, np.int64)
    return lax.reduce(hlo.Minimum, lax.select(flat, flat.spec.size, positions), [0])


def element(x: Tensor, position: Tensor) -> Tensor:
    return take(lax.reshape(x, [x.spec.size]), position)


def _listed(numbers: Sequence[Tensor], separator: str) -> list[str | Tensor]:
    return ["[", *[part for number in numbers for part in (separator, number)][1:], "]"]


def _subscript(position: Tensor, shape: Sequence[int]) -> list[str | Tensor]:
    coordinates = [position / math.prod(shape[d + 1 :]) % size for d, size in enumerate(shape)]
    return _listed(coordinates, ",") if shape else []


def check_each(
    run: Run, holds: Tensor, x: Tensor, name: str, fault: str, equals: str = " = "
) -> None:
    """Fail with the place and the value of the first element of `x` for which `holds` is false."""

    def message() -> list[str | Tensor]:
        at = first_failure(holds)
        return [name, *_subscript(at, x.shape), equals, element(x, at), fault]

    if x.spec.size:
        run.check(lax.all(holds), message)


def check_indices(run: Run, indices: Tensor, size: int, name: str = "indices") -> None:
    """Fail as in "indices[0,1] = 7 is not in [0, 5)"."""
    check_each(run, is_within(indices, size), indices, name, f" is not in [0, {size})")


def are_within(vectors: Tensor, shape: Sequence[int]) -> Tensor:
    """Whether each row of `vectors` indexes into `shape`."""
    limits = vectors.builder.constant(np.array(shape[: vectors.shape[-1]], np.int64))
    wide = lax.convert(vectors, np.int64)
    return lax.all((wide >= 0) & (wide < limits), [-1])


def check_vectors(run: Run, vectors: Tensor, shape: Sequence[int], what: str = "shape") -> None:
    """Fail as in "indices[1] = [0, 7] does not index into shape [2,5]", for the last such."""
    holds, depth = are_within(vectors, shape), vectors.shape[-1]

    def message() -> list[str | Tensor]:
        at = holds.spec.size - 1 - first_failure(lax.reverse(holds, range(holds.rank)))
        vector = _listed([element(vectors, at * depth + d) for d in range(depth)], ", ")
        fault = f" does not index into {what} [{','.join(map(str, shape))}]"
        return ["indices", *_subscript(at, holds.shape), " = ", *vector, fault]

    if vectors.spec.size:
        run.check(lax.all(holds), message)


def is_strict(bad_indices_policy: str) -> bool:
    """Whether an index out of range is an error. If not, it reads zeros and writes nothing."""
    if bad_indices_policy not in (known := ("", "DEFAULT", "ERROR", "IGNORE")):
        raise unknown("bad_indices_policy", bad_indices_policy, known[1:])
    return bad_indices_policy != "IGNORE"


@meaning(ops.Gather, ops.GatherV2)
def gather(
    x: Tensor, indices: Tensor, axis: np.ndarray | int = 0, *, batch_dims: int = 0, run: Run
) -> Tensor:
    batch = batch_dims + indices.rank * (batch_dims < 0)
    at = np.asarray(axis).item() % x.rank or batch
    result = take(x, indices, at, batch)
    if result.spec.size:
        check_indices(run, indices, x.shape[at])
    return result


@meaning(ops.GatherNd)
def gather_nd(x: Tensor, indices: Tensor, *, bad_indices_policy: str = "", run: Run) -> Tensor:
    result = take_nd(x, indices)
    if is_strict(bad_indices_policy):
        check_vectors(run, indices, x.shape, "param shape")
        return result
    holds = are_within(indices, x.shape).broadcast_to(result.shape, range(indices.rank - 1))
    return lax.select(holds, result, lax.zeros(x.builder, (), x.dtype))


def scatter_nd(
    run: Run, x: Tensor, indices: Tensor, updates: Tensor, combiner: Combiner, policy: str = ""
) -> Tensor:
    """`put_nd`, with its check."""
    if is_strict(policy):
        check_vectors(run, indices, x.shape)
    return put_nd(x, indices, updates, combiner)


def _tensor_scatter(combiner: Combiner) -> Callable[..., Tensor]:
    def scatter(x: Tensor, at: Tensor, new: Tensor, *, bad_indices_policy: str, run: Run) -> Tensor:
        return scatter_nd(run, x, at, new, combiner, bad_indices_policy)

    return scatter


MEANINGS[ops.TensorScatterUpdate] = _tensor_scatter(None)
MEANINGS[ops.TensorScatterAdd] = _tensor_scatter(hlo.Add)
MEANINGS[ops.TensorScatterSub] = _tensor_scatter(hlo.Subtract)
MEANINGS[ops.TensorScatterMin] = _tensor_scatter(smaller)
MEANINGS[ops.TensorScatterMax] = _tensor_scatter(larger)


@meaning(ops.ScatterNd)
def scatter_into_zeros(
    indices: Tensor, updates: Tensor, shape: np.ndarray, *, bad_indices_policy: str, run: Run
) -> Tensor:
    zeros = lax.zeros(run.builder, integers(shape), updates.dtype)
    return scatter_nd(run, zeros, indices, updates, hlo.Add, bad_indices_policy)


@meaning(ops.SparseToDense)
def sparse_to_dense(
    indices: Tensor,
    shape: np.ndarray,
    values: Tensor,
    default: Tensor,
    *,
    validate_indices: bool,
    run: Run,
) -> Tensor:
    dims, vectors = integers(shape), lax.reshape(indices, (*indices.shape, 1, 1)[:2])
    holds = are_within(vectors, dims)

    def check(holds: Tensor, offset: int, fault: str) -> None:
        def message() -> list[str | Tensor]:
            row = take(vectors, at := first_failure(holds) + offset)
            return [
                "indices[",
                at,
                "] = ",
                *_listed([row[d] for d in range(len(dims))], ","),
                fault,
            ]

        run.check(lax.all(holds), message)

    if validate_indices:
        check(holds, 0, f" is out of bounds: need 0 <= index < [{','.join(map(str, dims))}]")
        strides = np.array([math.prod(dims[d + 1 :]) for d in range(len(dims))], np.int64)
        terms = lax.convert(vectors, np.int64) * run.builder.constant(strides)
        places = lax.reduce(hlo.Add, terms, [1])
        check(
            places[1:] >= places[:-1],
            1,
            " is out of order. Many sparse ops require sorted indices.",
        )
        check(places[1:].ne(places[:-1]), 1, " is repeated")
    else:
        run.check(lax.all(holds), "Indices are not valid (out of bounds).")
    return put_nd(default.broadcast_to(dims), vectors, values)


@meaning(ops.OneHot)
def one_hot(
    x: Tensor, _: np.ndarray, on: Tensor, off: Tensor, *, axis: int, result_shape: Sequence[int]
) -> Tensor:
    at, dtype = axis % len(result_shape), np.promote_types(x.dtype, np.int32)
    others = [d for d in range(len(result_shape)) if d != at]
    indices = lax.convert(x, dtype).broadcast_to(result_shape, others)
    return lax.select(indices.eq(lax.iota(x.builder, result_shape, at, dtype)), on, off)


@meaning(ops.InvertPermutation)
def invert_permutation(x: Tensor, *, run: Run) -> Tensor:
    (size,), positions = x.shape, lax.iota(x.builder, x.shape, 0, x.dtype)
    inverse = put(lax.full(x.builder, x.shape, size, x.dtype), x, positions, hlo.Minimum)

    def check(holds: Tensor, fault: str) -> None:
        run.check(lax.all(holds), lambda: [element(x, first_failure(holds)), fault])

    check(is_within(x, size), f" is not between 0 and {size}")
    check(take(inverse, x).eq(positions), " is duplicated in the input.")
    return inverse


@meaning(ops.DynamicStitch, ops.ParallelDynamicStitch)
def stitch(
    indices: Sequence[np.ndarray],
    data: Sequence[Tensor],
    *,
    result_shape: Sequence[int],
    builder: Builder,
) -> Tensor:
    """The indices are known, so this is a gather. A row that none names is zeros."""
    count, *row = result_shape
    places = np.concatenate([index.ravel() for index in indices])
    require((places >= 0).all(), f"indices {places[places < 0][:1].tolist()} are out of range")
    sources = np.full(count, len(places), np.int32)
    sources[places] = np.arange(len(places))
    rows = [lax.reshape(x, (index.size, *row)) for index, x in zip(indices, data, strict=True)]
    rows.append(lax.zeros(builder, (1, *row), data[0].dtype))
    return take(lax.concatenate(rows, 0), builder.constant(sources))
