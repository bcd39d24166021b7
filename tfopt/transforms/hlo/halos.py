"""Stencils with periodic edges: one copy of the grid with a rim, in place of one for each roll."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from tfopt.dialects import hlo
from tfopt.semantics import lax
from tfopt.semantics.builders import Emitter
from tfopt.transforms.passes import TensorPass, unfused_ops
from tfopt.transforms.prune import remove_dead_ops

_THIN = 8  # a grid is at least this many times as wide as its rim


class _Roll(NamedTuple):
    grid: SSAValue
    shifts: tuple[int, ...]  # from an element of the result to the one of the grid that it holds


@dataclass(frozen=True)
class ShareHalos(TensorPass):
    """Make several short rolls of a tensor slices of one wrapped copy, since slices fuse."""

    name = "share-halos"

    def run_on(self, function: FuncOp) -> None:
        rolls: dict[SSAValue, _Roll] = {}
        groups = defaultdict[object, dict[Operation, _Roll]](dict)
        for op in unfused_ops(function):
            if isinstance(op, hlo.Concatenate) and (roll := _roll(op, rolls)):
                rolls[op.result] = roll
                if any(isinstance(use.operation, hlo.Elementwise) for use in op.result.uses):
                    groups[roll.grid, op.parent][op] = roll
        if shared := [group for group in groups.values() if len(group) > 1]:
            for group in shared:
                _share(group)
            remove_dead_ops(function.body.block)


def _roll(op: hlo.Concatenate, earlier: Mapping[SSAValue, _Roll]) -> _Roll | None:
    end, start = op.operands[0].owner, op.operands[-1].owner
    if not (len(op.operands) == 2 and isinstance(end, hlo.Slice) and isinstance(start, hlo.Slice)):
        return None
    (grid,), axis, shape = end.operands, op.params["dimension"], op.spec.shape
    seam, size = start.spec.shape[axis], shape[axis]
    if not (
        (grid, grid.type) == (start.operands[0], op.result.type)
        and (end.params["start_indices"][axis], start.params["start_indices"][axis]) == (seam, 0)
        and {*end.params["strides"], *start.params["strides"]} == {1}
    ):
        return None
    before = earlier.get(grid, _Roll(grid, (0,) * len(shape)))
    shifts = list(before.shifts)
    shifts[axis] += seam if 2 * seam <= size else seam - size
    return _Roll(before.grid, tuple(shifts)) if abs(shifts[axis]) * _THIN <= size else None


def _share(rolls: Mapping[Operation, _Roll]) -> None:
    first = next(iter(rolls))
    emitter = Emitter.before(first)
    wrapped = grid = emitter.wrap(rolls[first].grid)
    by_axis = list(zip(*(roll.shifts for roll in rolls.values()), strict=True))
    lows = [-min(0, *shifts) for shifts in by_axis]
    for axis in reversed(range(grid.rank)):  # the first axis comes last, and so needs no copy
        lead, size, high = [slice(None)] * axis, grid.shape[axis], max(0, *by_axis[axis])
        before = [wrapped[*lead, size - lows[axis] :]] if lows[axis] else []
        behind = [wrapped[*lead, :high]] if high else []
        if before or behind:
            wrapped = lax.concatenate([*before, wrapped, *behind], axis)
    for op, (_, shifts) in rolls.items():
        bounds = zip(lows, shifts, grid.shape, strict=True)
        window = wrapped[*(slice(low + shift, low + shift + size) for low, shift, size in bounds)]
        op.results[0].replace_all_uses_with(window.value)
