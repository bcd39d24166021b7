"""The operands and masks of a strided slice, as the subscripts that Python would have."""

from collections.abc import Sequence
from typing import NamedTuple

from tfopt.dialects.graph.row import Operand
from tfopt.dialects.graph.shapes import agree, integers, length_of
from tfopt.errors import require
from tfopt.runtime.signature import Shape


class Subscript(NamedTuple):
    """What is taken along one dimension. Each bound is a position in the op's operands."""

    begin: int | None = None
    end: int | None = None
    stride: int | None = None
    is_index: bool = False  # one element is taken, and the dimension goes


class Masks(NamedTuple):
    begin: int
    end: int
    ellipsis: int
    new_axis: int
    shrink_axis: int

    @staticmethod
    def of(
        *,
        begin_mask: int,
        end_mask: int,
        ellipsis_mask: int,
        new_axis_mask: int,
        shrink_axis_mask: int,
    ) -> "Masks":
        require(ellipsis_mask.bit_count() <= 1, "Multiple ellipses in slice spec not allowed")
        return Masks(begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask)

    def subscripts(self, count: int, rank: int) -> list[Subscript | None]:
        """One for each dimension, from `count` entries. None adds a dimension."""
        found, ellipsis = list[Subscript | None](), count
        for n in range(count):
            no_begin, no_end, is_ellipsis, is_new, is_index = (mask >> n & 1 for mask in self)
            if is_ellipsis:
                ellipsis = n
            elif is_new:
                found.append(None)
            elif is_index:
                found.append(Subscript(n, None, n, is_index=True))
            else:
                found.append(Subscript(None if no_begin else n, None if no_end else n, n))
        spare = rank - len(found) + found.count(None)
        fault = f"Index out of range using input dim {rank}; input has only {rank} dims"
        require(spare >= 0, fault)
        return [*found[:ellipsis], *[Subscript()] * spare, *found[ellipsis:]]


def strided_slice(
    x: Operand, begin: Operand, end: Operand, strides: Operand, *, masks: Masks
) -> Shape:
    count, vectors = None, (begin, end, strides)
    for vector in vectors:
        count = agree(count, length_of(vector, "a bound"), "the lengths of the bounds")
    values = [None if vector.value is None else integers(vector.value) for vector in vectors]
    if x.shape is None or count is None:
        return None
    sizes = iter(x.shape)
    dims = [
        (1,) if subscript is None else _kept(subscript, next(sizes), values)
        for subscript in masks.subscripts(count, len(x.shape))
    ]
    return tuple(size for kept in dims for size in kept)


def _kept(
    subscript: Subscript, size: int | None, vectors: Sequence[list[int] | None]
) -> tuple[int | None, ...]:
    pairs = list(zip(subscript[:3], vectors, strict=True))
    begin, end, stride = (None if n is None or vector is None else vector[n] for n, vector in pairs)
    require(stride != 0, f"strides[{subscript.stride}] must be non-zero")
    if subscript.is_index:
        require(stride is None or stride > 0, "only stride 1 allowed on non-range indexing.")
        return ()
    if size is None or any(n is not None and vector is None for n, vector in pairs):
        return (None,)
    return (len(range(size)[begin:end:stride]),)
