"""Ops that read or write at positions that are known only at run time."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from xdsl.dialects.builtin import I64, BoolAttr, DenseArrayBase, IntegerAttr
from xdsl.ir import Operation
from xdsl.irdl import irdl_op_definition, opt_prop_def, prop_def, region_def

from tfopt.dialects.hlo.base import (
    HloOp,
    RegionType,
    require_dimensions,
    require_one_per_dimension,
    require_same_dtype,
)
from tfopt.dialects.hlo.dimensions import (
    GatherDimensions,
    GatherDimensionsAttr,
    ScatterDimensions,
    ScatterDimensionsAttr,
)
from tfopt.dialects.hlo.reductions import Promoting, promoted, require_same_shape, scalars_of
from tfopt.dialects.types import BOOL, Spec, require_kind
from tfopt.errors import require
from tfopt.targets import CACHE_LINE

Ints = Sequence[int]


def _require_window(x: Spec, sizes: Ints) -> None:
    require_one_per_dimension(x.rank, sizes=sizes)
    fits = all(0 <= size <= limit for size, limit in zip(sizes, x.shape, strict=True))
    require(fits, f"a window of {list(sizes)} does not fit in {x}")


def _require_starts(x: Spec, starts: Sequence[Spec]) -> None:
    require(len(starts) == x.rank, f"{x} needs {x.rank} start(s), not {len(starts)}")
    require_same_dtype(*starts)
    for start in starts:
        require(not start.rank, f"a start must be a scalar, not {start}")
        require_kind(start.dtype, "iu")


@irdl_op_definition
class DynamicSlice(HloOp):
    """Each start is clamped so that the slice fits."""

    name = "stablehlo.dynamic_slice"
    ARITY: ClassVar[int | None] = None
    KEYWORDS: ClassVar[Mapping[str, str]] = {"sizes": "slice_sizes"}
    slice_sizes = prop_def(DenseArrayBase[I64])

    @classmethod
    def rule(cls, x: Spec, *starts: Spec, slice_sizes: Ints) -> Spec:
        _require_starts(x, starts)
        _require_window(x, slice_sizes)
        return Spec(x.dtype, tuple(slice_sizes))


@irdl_op_definition
class DynamicUpdateSlice(HloOp):
    """Each start is clamped so that the update fits."""

    name = "stablehlo.dynamic_update_slice"
    ARITY: ClassVar[int | None] = None

    @classmethod
    def rule(cls, x: Spec, *rest: Spec) -> Spec:
        require(rest, "needs an update")
        require_same_dtype(x, rest[0])
        _require_window(x, rest[0].shape)
        _require_starts(x, rest[1:])
        return x


class Axis(NamedTuple):
    """What adds up to a coordinate in the operand of a gather or a scatter.

    The *slices* are the result of a gather, or the updates of a scatter.
    """

    start: int | None  # which entry of the index vector
    along: int | None  # which dimension of the slices: one of the window, or a batch of both


class Addressing(NamedTuple):
    axes: list[Axis]  # for each dimension of the operand
    batch: dict[int, int]  # for each dimension of the indices but the vector's, that of the slices

    @staticmethod
    def of(numbers: GatherDimensions | ScatterDimensions, x: Spec, indices: Spec) -> "Addressing":
        window, collapsed, x_batch, indices_batch, indexed, vector = numbers
        require_kind(indices.dtype, "iu")
        require(0 <= vector <= indices.rank, f"index_vector_dim {vector} is not in {indices}")
        length = (*indices.shape, 1)[vector]
        require(len(indexed) == length, f"index vectors of {length} cannot index {list(indexed)}")
        require_dimensions(collapsed + x_batch, x.rank, "collapsed and batching dims")
        require_dimensions(indexed + x_batch, x.rank, "indexed and batching dims")
        listed = [d for d in range(indices.rank) if d != vector]
        require_dimensions(indices_batch, indices.rank, "batching dims")
        require(vector not in indices_batch, "the index vector cannot be a batch")
        same = [x.shape[d] for d in x_batch] == [indices.shape[d] for d in indices_batch]
        require(same, f"the batching dims of {x} and {indices} differ")
        rank = len(listed) + len(window)
        require_dimensions(window, rank, "window dims")
        spanned = [d for d in range(x.rank) if d not in collapsed + x_batch]
        fits = len(spanned) == len(window) and list(window) == sorted(window)
        require(fits, f"window dims {list(window)} must be {len(spanned)} in rising order")
        batch = dict(zip(listed, (d for d in range(rank) if d not in window), strict=True))
        along = dict(zip(spanned, window, strict=True))
        along.update(zip(x_batch, map(batch.__getitem__, indices_batch), strict=True))
        starts = {d: entry for entry, d in enumerate(indexed)}
        return Addressing([Axis(starts.get(d), along.get(d)) for d in range(x.rank)], batch)


@irdl_op_definition
class Gather(HloOp):
    """A slice for each index vector. Each start is clamped so that its slice fits."""

    name = "stablehlo.gather"
    ARITY: ClassVar[int | None] = 2
    dimension_numbers = prop_def(GatherDimensionsAttr)
    slice_sizes = prop_def(DenseArrayBase[I64])
    indices_are_sorted = opt_prop_def(BoolAttr)
    print = Operation.print

    @classmethod
    def rule(
        cls, x: Spec, indices: Spec, *, dimension_numbers: GatherDimensions, slice_sizes: Ints
    ) -> Spec:
        axes, batch = Addressing.of(dimension_numbers, x, indices)
        _require_window(x, slice_sizes)
        sizes = {along: indices.shape[d] for d, along in batch.items()}
        dropped = [
            size
            for axis, size in zip(axes, slice_sizes, strict=True)
            if axis.along is None or axis.along in sizes
        ]
        sizes = {axis.along: size for axis, size in zip(axes, slice_sizes, strict=True)} | sizes
        result = Spec(x.dtype, tuple(sizes[d] for d in range(len(sizes.keys() - {None}))))
        fits = set(dropped) <= ({1} if result.size else {0, 1})
        require(fits, "a collapsed or batching dim needs a slice size of 1")
        return result


@irdl_op_definition
class Scatter(Promoting):
    """Takes tensors, the indices, and updates for each tensor. Elements out of bounds are skipped.

    The region takes an old element of each tensor, and then one of each update.
    """

    name = "stablehlo.scatter"
    ARITY: ClassVar[int | None] = None
    scatter_dimension_numbers = prop_def(ScatterDimensionsAttr)
    indices_are_sorted = opt_prop_def(BoolAttr)
    unique_indices = opt_prop_def(BoolAttr)
    body = region_def("single_block")
    print = Operation.print

    @classmethod
    def rule(
        cls,
        *operands: Spec,
        scatter_dimension_numbers: ScatterDimensions,
        params: Mapping[str, Any],
    ) -> list[Spec]:
        count, odd = divmod(len(operands), 2)
        require(count and odd, "needs updates for each tensor, and indices")
        tensors, indices, updates = operands[:count], operands[count], operands[count + 1 :]
        require_same_shape(tensors)
        require_same_shape(updates)
        for pair in zip(tensors, updates, strict=True):
            require_same_dtype(*pair)
        x, shape = tensors[0], updates[0].shape
        axes, batch = Addressing.of(scatter_dimension_numbers, x, indices)
        fits = (
            len(shape) == len(batch) + len(scatter_dimension_numbers.update_window_dims)
            and all(shape[along] == indices.shape[d] for d, along in batch.items())
            and all(
                a.along is None or shape[a.along] <= n for a, n in zip(axes, x.shape, strict=True)
            )
        )
        require(fits, f"updates of {updates[0]} do not suit {x} and indices of {indices}")
        return promoted(tensors, params)

    @classmethod
    def region_types(cls, operands: Sequence[Spec], results: Sequence[Spec]) -> list[RegionType]:
        return [RegionType(scalars_of(results) * 2, scalars_of(results))]


@irdl_op_definition
class Sort(HloOp):
    """Always stable. The region takes two elements of each tensor, and says which comes first."""

    name = "stablehlo.sort"
    ARITY: ClassVar[int | None] = None
    dimension = prop_def(IntegerAttr[I64], default_value=IntegerAttr(-1, 64))
    is_stable = opt_prop_def(BoolAttr)
    body = region_def("single_block")
    print = Operation.print

    @classmethod
    def rule(cls, *tensors: Spec, dimension: int) -> list[Spec]:
        require_same_shape(tensors)
        rank = tensors[0].rank
        require(-rank <= dimension < rank, f"{tensors[0]} has no dimension {dimension}")
        return list(tensors)

    @classmethod
    def region_types(cls, operands: Sequence[Spec], results: Sequence[Spec]) -> list[RegionType]:
        pairs = [scalar for scalar in scalars_of(results) for _ in range(2)]
        return [RegionType(pairs, [Spec(BOOL, ())])]

    @property
    def scratch_offsets(self) -> list[int]:
        """Where room for two copies of each tensor begins, and then where all of it ends."""
        lines = (-(-2 * Spec.of(x).nbytes // CACHE_LINE) for x in self.results)
        return [count * CACHE_LINE for count in itertools.accumulate(lines, initial=0)]
