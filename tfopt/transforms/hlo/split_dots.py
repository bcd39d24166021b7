"""Blocking a deep matrix product along the dimension that it sums over."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from xdsl.ir import Operation

from tfopt.dialects import hlo
from tfopt.dialects.types import kind
from tfopt.semantics import lax
from tfopt.semantics.builders import Tensor
from tfopt.transforms.hlo.expansion import Expansion, ExpansionPass
from tfopt.transforms.tiles import ROWS_THAT_REPAY_A_COPY

# The same for every target and thread count, since they decide how the sum is rounded.
_DEEPEST = 4096  # a panel of weights that is deeper leaves the L2 cache between two tiles
_BLOCK = 1024


def _split(
    lhs: Tensor, rhs: Tensor, *, dot_dimension_numbers: hlo.DotDimensions, op: hlo.DotGeneral
) -> Tensor | None:
    """The blocks become a batch of products, which threads can share, and are then added up."""
    dims, result = dot_dimension_numbers, op.spec
    if len(dims.lhs_contracting_dimensions) != 1 or kind(result.dtype) != "f":
        return None
    (left,), (right,) = dims.lhs_contracting_dimensions, dims.rhs_contracting_dimensions
    depth, batch = lhs.shape[left], math.prod(lhs.shape[d] for d in dims.lhs_batching_dimensions)
    sizes = lhs.spec.size, rhs.spec.size
    if depth <= _DEEPEST or min(sizes) < max(batch, 1) * depth * ROWS_THAT_REPAY_A_COPY:
        return None
    block = next((n for n in range(_BLOCK, _BLOCK // 2, -1) if depth % n == 0), _BLOCK)
    count, rest = divmod(depth, block)
    if count * result.size > sum(sizes):  # the partial sums would be the most to keep
        return None

    def part(x: Tensor, axis: int, span: slice) -> Tensor:
        return x[*[slice(None)] * axis, span]

    def cut(x: Tensor, axis: int) -> Tensor:
        shape = (*x.shape[:axis], count, block, *x.shape[axis + 1 :])
        return lax.reshape(part(x, axis, slice(depth - rest)), shape)

    lhs_batch, rhs_batch = (
        (axis, *(d + (d > axis) for d in others))
        for axis, others in zip((left, right), dims[:2], strict=True)
    )
    blocked = hlo.DotDimensions(lhs_batch, rhs_batch, (left + 1,), (right + 1,))
    partial = lax.dot_general(cut(lhs, left), cut(rhs, right), blocked, result.dtype)
    total = lax.reduce(hlo.Add, partial, [0])
    if not rest:
        return total
    tail = slice(depth - rest, None)
    lhs, rhs = part(lhs, left, tail), part(rhs, right, tail)
    return total + lax.dot_general(lhs, rhs, dims, result.dtype)


@dataclass(frozen=True)
class SplitDots(ExpansionPass):
    """Sum a deep matrix product in blocks that fit the cache. The order of a dot's sum is open."""

    name = "split-dots"
    EXPANSIONS: ClassVar[Mapping[type[Operation], Expansion]] = {hlo.DotGeneral: _split}
