"""Ops that read or write a box of a tensor."""

from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.base import MAY_FAIL, define
from tfopt.dialects.graph.row import Operand
from tfopt.dialects.graph.shapes import agree, axis_of, integers, length_of, one_number, with_rank
from tfopt.dialects.graph.subscripts import Masks, strided_slice
from tfopt.errors import require
from tfopt.runtime.signature import Shape


def _slice(x: Operand, begin: Operand, size: Operand) -> Shape:
    rank = None if x.shape is None else len(x.shape)
    for vector in (begin, size):
        rank = agree(rank, length_of(vector, "a bound"), "the rank and the number of bounds")
    if rank is None or size.value is None:
        return None if rank is None else (None,) * rank
    starts = [None] * rank if begin.value is None else integers(begin.value)
    dims: list[int | None] = []
    for d, (limit, start, count) in enumerate(
        zip(with_rank(x, rank, "the input"), starts, integers(size.value), strict=True)
    ):
        require(count >= -1, f"Expected size[{d}] to be at least -1, but got {count}")
        rest = None if limit is None or start is None else max(limit - start, 0)
        dims.append(rest if count == -1 else count)
    return tuple(dims)


def _strided_slice_grad(shape: Operand, *rest: Operand, masks: Masks) -> Shape:
    (*bounds, gradient), whole = rest, shapes.given(shape)
    shapes.all_same([Operand(strided_slice(Operand(whole), *bounds, masks=masks)), gradient])
    return whole


def _strided_slice_update(x: Operand, *rest: Operand, masks: Masks) -> Shape:
    strided_slice(x, *rest[:-1], masks=masks)
    return x.shape


def _split(axis: Operand, x: Operand, *, num_split: int) -> Shape:
    require(num_split > 0, f"Number of ways to split should be > 0, but got {num_split}")
    if x.shape is None or axis.value is None:
        return shapes.same_rank(x)
    at = axis_of(one_number(axis.value), len(x.shape))
    size = x.shape[at]
    require(
        not (size or 0) % num_split,
        "Number of ways to split should evenly divide the split dimension, "
        f"but got split_dim {at} (size = {size}) and num_split {num_split}",
    )
    return shapes.replaced(x.shape, at, size and size // num_split)


def _split_v(x: Operand, sizes: Operand, axis: Operand, *, num_split: int) -> list[Shape]:
    agree(length_of(sizes, "the sizes"), num_split, "the numbers of sizes and of results")
    if x.shape is None or axis.value is None:
        return [shapes.same_rank(x)] * num_split
    at = axis_of(one_number(axis.value), len(x.shape))
    if sizes.value is None:
        return [shapes.replaced(x.shape, at, None)] * num_split
    counts, total = integers(sizes.value), x.shape[at]
    require(counts.count(-1) <= 1, "There can only be one -1 in the input.")
    require(min(counts, default=0) >= -1, f"Split sizes must be >= 0. Got: {counts}")
    rest = None if total is None else total - sum(count for count in counts if count > 0)
    require(
        not rest or (rest > 0 and -1 in counts),
        f"Determined shape must match input shape along split_dim: {counts} are not {total}",
    )
    return [shapes.replaced(x.shape, at, rest if count == -1 else count) for count in counts]


BOUNDS = "begin: hint Index, end: hint Index, strides: const Index"
MASKS = {**{f"{name}_mask": 0 for name in Masks._fields}, "masks": Masks.of}

define("Slice", "x: T, begin: hint Index, size: const Index -> T", _slice, MAY_FAIL)
for name, operands, rule in (
    ("StridedSlice", f"x: T, {BOUNDS}", strided_slice),
    ("StridedSliceGrad", f"shape: const Index, {BOUNDS}, dy: T", _strided_slice_grad),
    ("TensorStridedSliceUpdate", f"x: T, {BOUNDS}, value: T", _strided_slice_update),
):
    define(name, f"{operands} -> T", rule, MAY_FAIL, **MASKS)

define("Split", "axis: const int32, x: T -> num_split*T", _split, num_split=int)
define(
    "SplitV", "x: T, sizes: const Tlen, axis: const int32 -> num_split*T", _split_v, num_split=int
)
