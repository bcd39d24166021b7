"""Letting go of tensors that are idle at the peak, and computing them again when needed."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from xdsl.ir import SSAValue

from tfopt.dialects import graph
from tfopt.dialects.base import type_name
from tfopt.transforms.graph.effects import has_effect
from tfopt.transforms.graph.memory.steps import Step, Tensor, last_reads, levels, peak

_ROUNDS = 3  # each can copy an op once
_RETRIES = 4
_LENGTHS = 8  # of the stretch between two checkpoints, that are tried
_PRODUCTS = "MatMul", "Conv2D", "Conv3D", "Einsum"  # parts of the names of costly ops
_PRODUCT_COST = 32  # per byte of the result, where other ops cost 1


def recomputed(steps: list[Step], budget: int, unstable: set[SSAValue]) -> list[Step]:
    """The cheapest plan found that meets the budget, or else the one with the lowest peak.

    What reads an `unstable` value is never copied.
    """
    best, out_of_reach = _aimed_at(steps, budget, unstable), budget
    for _ in range(_RETRIES if peak(best) > budget and best is not steps else 0):
        # To drop too much is to raise a later peak, so a more modest aim can end lower.
        plan = _aimed_at(steps, aim := (out_of_reach + 2 * peak(best)) // 3, unstable)
        out_of_reach = aim if peak(plan) > aim else out_of_reach
        best = min(best, plan, key=peak)
    return best


def _aimed_at(steps: list[Step], budget: int, unstable: set[SSAValue]) -> list[Step]:
    def merit(plan: Sequence[Step]) -> tuple[int, int]:
        return max(peak(plan), budget), sum(_cost(step) for step in plan if step.is_copy)

    for _ in range(_ROUNDS):
        if peak(steps) <= budget:
            break
        if (best := min(_Peak(steps, budget, unstable).plans(), key=merit)) is steps:
            break
        steps = best
    return steps


def _cost(step: Step) -> int:
    return step.allocated * (_PRODUCT_COST if _is_product(step) else 1)


def _is_product(step: Step) -> bool:
    return any(part in type_name(step.op) for part in _PRODUCTS)


class _Peak:
    def __init__(self, steps: list[Step], budget: int, unstable: set[SSAValue]) -> None:
        heights = levels(steps)
        self._steps, self._excess = steps, max(heights) - budget
        self._top = top = heights.index(max(heights))
        self._held = {buffer for buffer, last in last_reads(steps).items() if last >= top}
        self._busy = {x.buffer for step in (steps[top], steps[-1]) for x in step.reads}
        self._repeatable = [
            step
            for step in steps[:top]
            if isinstance(step.op, graph.GraphOp)
            and any(tensor.buffer.size for tensor in step.gives)
            and not has_effect(step.op)
            and unstable.isdisjoint(step.op.operands)
        ]

    def plans(self) -> Iterator[list[Step]]:
        yield self._steps
        if not (sizes := [step.allocated for step in self._repeatable if step.allocated]):
            return
        yield self._plan([step for step in self._repeatable if not _is_product(step)], math.inf)
        shortest, longest = sum(sizes) / len(sizes), sum(sizes)
        for n in range(1, _LENGTHS + 1):
            yield self._plan(self._repeatable, shortest * (longest / shortest) ** (n / _LENGTHS))

    def _plan(self, candidates: Sequence[Step], length: float) -> list[Step]:
        """Drop the earliest tensors, but keep a checkpoint after each `length` bytes of a path."""
        makers, distances = dict[Tensor, Step](), dict[Tensor, int]()
        kept, saved = set(self._held), 0
        for step in candidates:
            if saved >= self._excess:
                break
            distance = step.allocated + max((distances.get(x, 0) for x in step.needs), default=0)
            if distance > length:
                continue
            for tensor in step.gives:
                is_idle = tensor.buffer is tensor and tensor not in self._busy
                if is_idle or tensor.buffer in makers:
                    makers[tensor], distances[tensor] = step, distance
                    saved += tensor.size * (tensor in self._held)
            sources = {x.buffer for x in step.reads if x not in makers} - kept
            saved -= sum(buffer.size for buffer in sources)
            kept |= sources
        return self._with_copies(makers)

    def _with_copies(self, makers: dict[Tensor, Step]) -> list[Step]:
        """After the peak, what `makers` gave is made again just before it is first read."""
        plan, copies = self._steps[: self._top + 1], dict[Tensor, Tensor]()

        def lacking(step: Step) -> list[Tensor]:
            return [x for x in step.reads if x in makers and x not in copies]

        def taken(step: Step) -> tuple[Tensor, ...]:
            return tuple(copies.get(x, x) for x in step.needs) if step.reads else step.needs

        for step in self._steps[self._top + 1 :]:
            pending = lacking(step)
            while pending:
                if pending[-1] in copies:
                    pending.pop()
                elif missing := lacking(maker := makers[pending[-1]]):
                    pending += missing
                else:
                    given = [Tensor(x.value, x.size, copies.get(x.buffer)) for x in maker.gives]
                    copies.update(
                        (x, y) for x, y in zip(maker.gives, given, strict=True) if x in makers
                    )
                    plan.append(
                        replace(maker, needs=taken(maker), gives=tuple(given), is_copy=True)
                    )
            plan.append(
                step if (needs := taken(step)) == step.needs else replace(step, needs=needs)
            )
        return plan
