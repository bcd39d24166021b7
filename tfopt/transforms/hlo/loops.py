"""Simplifying while loops."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import Rewriter

from tfopt.dialects import hlo
from tfopt.dialects.base import constant_value
from tfopt.transforms.hlo.control import are_same, drop_unused_results, splice
from tfopt.transforms.hlo.ranges import EITHER, FALSE, TRUE, Range, Ranges, is_integral, limits
from tfopt.transforms.passes import TensorPass, unfused_ops
from tfopt.transforms.trips import Progression, most_trips

# The ops that advance a counter: which operand can be the step, and its sign there.
_STEPS: dict[type, list[tuple[int, int]]] = {hlo.Add: [(0, 1), (1, 1)], hlo.Subtract: [(1, -1)]}


@dataclass(frozen=True)
class SimplifyWhile(TensorPass):
    """Remove idle state, and loops of no trip or one (XLA: WhileLoopSimplifier).

    State that never changes is read from outside the loop, which also sinks constants into it.
    Comparisons that the range of a counter decides become constants.
    """

    name = "simplify-while"

    def run_on(self, function: FuncOp) -> None:
        if loops := [op for op in unfused_ops(function) if isinstance(op, hlo.While)]:
            for loop in loops:  # inner ones first, as an outer loop's state passes through them
                _bypass_unchanging_state(loop)
            for block in function.body.blocks:
                _use_ranges(block, Ranges())
            drop_unused_results(function)


def _state(loop: hlo.While, index: int) -> list[SSAValue]:
    """One part of the state, as the condition, the body and what follows the loop see it."""
    return [loop.condition.block.args[index], loop.body.block.args[index], loop.results[index]]


def _bypass_unchanging_state(loop: hlo.While) -> None:
    for index, initial in enumerate(loop.operands):
        following = hlo.returned(loop.body)[index]
        if following is loop.body.block.args[index] or are_same(following, initial):
            for value in _state(loop, index):
                value.replace_all_uses_with(initial)


def _use_ranges(block: Block, ranges: Ranges) -> None:
    for op in list(block.ops):
        if isinstance(op, hlo.While):
            _simplify_loop(op, ranges)
        elif isinstance(op, hlo.Branch):
            for region in op.regions:
                _use_ranges(region.block, ranges)
        else:
            ranges.learn(op)
            _decide(op, ranges)


def _decide(op: Operation, ranges: Ranges) -> None:
    """Replace a comparison or a select whose outcome is known."""
    if isinstance(op, hlo.Compare) and (outcome := ranges[op.result]) != EITHER:
        constant = op.constant(np.broadcast_to(outcome == TRUE, op.spec.shape))
        Rewriter.replace_op(op, constant)
        ranges[constant.result] = outcome
    elif isinstance(op, hlo.Select) and (outcome := ranges[op.operands[0]]) != EITHER:
        Rewriter.replace_op(op, [], [op.operands[1 if outcome == TRUE else 2]])


def _simplify_loop(loop: hlo.While, ranges: Ranges) -> None:
    starts = {index: ranges[x] for index, x in enumerate(loop.operands) if is_integral(x)}
    if (is_entered := _condition(loop, starts, ranges)) == FALSE:
        return Rewriter.replace_op(loop, [], loop.operands)
    _condition(loop, {}, ranges)
    _merge_counters(loop)
    trips, spans = count(loop, ranges)
    ranges.update({loop.body.block.args[index]: span for index, span in spans.items()})
    _use_ranges(loop.body.block, ranges)
    if trips == 1 and is_entered == TRUE:
        Rewriter.replace_op(loop, [], splice(loop.body, loop, loop.operands))


def count(loop: hlo.While, ranges: Ranges) -> tuple[int | None, dict[int, Range]]:
    """The most trips that a loop can make, and the range of each counter in its body."""
    steps, spans = _counters(loop), dict[int, Range]()
    trips = min(_trip_limits(loop, hlo.returned(loop.condition)[0], steps, ranges), default=None)
    for index, step in steps.items():
        start, reach = ranges[loop.operands[index]], step * ((trips or 0) - 1)
        span = Range(start.low + min(reach, 0), start.high + max(reach, 0))
        if trips and span in limits(loop.operands[index]):
            spans[index] = span
    return trips, spans


class Trips(NamedTuple):
    most: int
    is_exact: bool


def counted_loops(function: FuncOp) -> list[tuple[hlo.While, Trips | None]]:
    """The loops of a function, inner ones first, each with the trips that it can make."""
    ops, ranges = unfused_ops(function), Ranges()
    loops = [op for op in ops if isinstance(op, hlo.While)]
    for op in ops if loops else ():
        ranges.learn(op)
    return [(loop, _trips(loop, ranges)) for loop in loops]


def _trips(loop: hlo.While, ranges: Ranges) -> Trips | None:
    """They are exact if the condition holds wherever the counters can be in so many trips."""
    most, spans = count(loop, ranges)
    return Trips(most, _condition(loop, spans, ranges) == TRUE) if most else None


def _condition(loop: hlo.While, state: dict[int, Range], ranges: Ranges) -> Range:
    """What the condition can give when parts of the state are in the given ranges."""
    block = loop.condition.block
    ranges.update({block.args[index]: known for index, known in state.items()})
    for op in block.ops:
        ranges.learn(op)
    outcome = ranges[hlo.returned(loop.condition)[0]]
    for argument in block.args:
        ranges.pop(argument, None)
    return outcome


def _counters(loop: hlo.While) -> dict[int, int]:
    """The step of each counter."""
    steps = map(_step, loop.body.block.args, hlo.returned(loop.body))
    return {index: step for index, step in enumerate(steps) if step}


def _merge_counters(loop: hlo.While) -> None:
    """Of several counters that go alike, leave only the first in use."""
    steps = _counters(loop)
    for index, step in steps.items():
        alike = (n for n in steps if steps[n] == step)
        twin = next(n for n in alike if are_same(loop.operands[n], loop.operands[index]))
        if twin != index:
            for old, new in zip(_state(loop, index), _state(loop, twin), strict=True):
                old.replace_all_uses_with(new)


def _step(argument: SSAValue, following: SSAValue) -> int:
    """What a trip adds to a counter; 0 for any other state."""
    op = following.owner
    if not isinstance(op, hlo.HloOp) or op.spec.rank or op.spec.dtype.kind not in "iu":
        return 0
    for position, sign in _STEPS.get(type(op), ()):
        amount = constant_value(op.operands[position])
        if amount is not None and op.operands[1 - position] is argument:
            return sign * int(amount)
    return 0


def _trip_limits(
    loop: hlo.While, test: SSAValue, steps: dict[int, int], ranges: Ranges
) -> Iterator[int]:
    """Numbers that the trips cannot exceed, as `test` holds before each."""
    op = test.owner
    if isinstance(op, hlo.And):
        for part in op.operands:
            yield from _trip_limits(loop, part, steps, ranges)
    if isinstance(op, hlo.Compare) and is_integral(op.operands[0]):
        counters: dict[SSAValue, Progression] = {
            loop.condition.block.args[index]: Progression(ranges[loop.operands[index]], step)
            for index, step in steps.items()
        }
        left, right = (counters.get(x) or Progression(ranges[x]) for x in op.operands)
        direction = op.comparison_direction.data
        if (trips := most_trips(left, direction, right, limits(op.operands[0]))) is not None:
            yield trips
