"""The ops on sparse tensors with which a lookup of embeddings prepares its ids."""

from tfopt.dialects.graph.base import HOST, MAY_FAIL, define
from tfopt.dialects.graph.row import Operand
from tfopt.dialects.graph.shapes import agree, length_of, with_rank
from tfopt.runtime.signature import Shape


def _entries(places: Operand, size: Operand) -> tuple[int | None, int | None]:
    count, rank = with_rank(places, 2, "the indices")
    return count, agree(rank, length_of(size, "the shape"), "the ranks of the indices and shape")


def _reshaped(places: Operand, size: Operand, new: Operand) -> list[Shape]:
    rank = length_of(new, "the new shape")
    return [(_entries(places, size)[0], rank), (rank,)]


def _filled(places: Operand, values: Operand, size: Operand, default: Operand) -> list[Shape]:
    count, rank = _entries(places, size)
    count = agree(count, length_of(values, "the values"), "the numbers of indices and values")
    with_rank(default, 0, "default_value")
    return [(None, rank), (None,), (None,), (count,)]


define(
    "SparseReshape",
    "places: int64, size: const int64, new: const int64 "
    "-> output_indices: int64, output_shape: int64",
    _reshaped,
    MAY_FAIL,
)
define(
    "SparseFillEmptyRows",
    "places: const int64, values: T, size: const int64, default: T -> output_indices: int64, "
    "output_values: T, empty_row_indicator: bool, reverse_index_map: int64",
    _filled,
    HOST,
    MAY_FAIL,
)
