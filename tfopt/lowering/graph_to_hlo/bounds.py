"""How large the integers and the lists of a staged loop can get."""

from collections.abc import Iterator
from dataclasses import replace

from xdsl.ir import OpResult, SSAValue

from tfopt.dialects import hlo
from tfopt.lowering.graph_to_hlo.stager import NotStatic, Stager
from tfopt.semantics.joins import Extent
from tfopt.semantics.values import Value, parts, transform
from tfopt.transforms.hlo.ranges import Range, Ranges, limits

_DEEPEST = 50  # the longest chain of ops that is followed


class LazyRanges(Ranges):
    """Works out a range when it is asked for. `assumed` has those of the loops' counters."""

    def __init__(self, stager: Stager, assumed: dict[SSAValue, Range]) -> None:
        super().__init__(assumed)
        self._stager, self._depth = stager, 0

    def __missing__(self, value: SSAValue) -> Range:
        if self._stager.is_known(tensor := self._stager.wrap(value)) and tensor.spec.size:
            array = self._stager.known(tensor)
            return Range(int(array.min()), int(array.max()))
        is_plain = isinstance(value, OpResult) and not value.op.regions
        if is_plain and isinstance(value.owner, hlo.HloOp) and self._depth < _DEEPEST:
            self._depth += 1
            self.learn(value.owner)
            self._depth -= 1
        return self.get(value) or limits(value)


def extents(value: Value) -> list[Extent]:
    return [part for part in parts(value) if isinstance(part, Extent)]


def with_pushed(value: Value, counts: Iterator[int]) -> Value:
    """`value`, with the next of `counts` as each extent's count of pushes."""
    return transform(
        lambda x: replace(x, pushed=next(counts)) if isinstance(x, Extent) else x, value
    )


def without_growth(end: Value, start: Value) -> Value:
    """`end`, as if nothing had been pushed since `start`."""

    def hold(x: Value, was: Value) -> Value:
        both = isinstance(x, Extent) and isinstance(was, Extent)
        return replace(x, pushed=was.pushed) if both else x

    return transform(hold, end, start)


def pushed_before_last_trip(start: Extent, end: Extent, trips: int | None) -> int:
    """For a list that one trip takes from `start` to `end`."""
    if end.pushed <= start.pushed:
        return start.pushed
    counts = [] if end.ceiling is None else [end.ceiling]
    if trips is not None:
        counts.append(start.pushed + (end.pushed - start.pushed) * (trips - 1))
    if not counts:
        raise NotStatic("a list grows without a bound")
    return max(start.pushed, min(counts))
