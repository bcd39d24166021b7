"""Watchers of passes, which gather what `--remarks`, `--stats` and `--time-passes` print."""

import contextlib
import time
from collections import Counter
from collections.abc import Iterator

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.traits import IsTerminator

from tfopt.dialects import graph
from tfopt.dialects.base import type_name
from tfopt.transforms import remarks
from tfopt.transforms.passes import Pass


class Remarks:
    """Each rewrite that fired. One that declined is told once, and only if it never did fire."""

    def __init__(self) -> None:
        self._said: list[tuple[str, remarks.Remark]] = []

    def __call__(self, step: Pass, _: ModuleOp) -> contextlib.AbstractContextManager[None]:
        return remarks.heard_by(lambda remark: self._said.append((step.name, remark)))

    def lines(self) -> Iterator[str]:
        done = {(r.rewrite, r.place) for _, r in self._said if r.verdict == "fired"}
        for name, remark in self._said:
            key = remark.rewrite, remark.detail if remark.verdict == "noted" else remark.place
            if remark.verdict == "fired" or key not in done:
                done.add(key)
                yield f"{name}: {remark}"


class Notes(Remarks):
    """What is said even without `--remarks`, by the passes whose point is to tell it."""

    def __call__(self, step: Pass, _: ModuleOp) -> contextlib.AbstractContextManager[None]:
        return super().__call__(step, _) if step.REPORTS else contextlib.nullcontext()

    def lines(self) -> Iterator[str]:
        return (f"{name}: {r.detail}" for name, r in self._said if r.verdict == "noted")


class Statistics:
    """How many ops there are after each pass, and which kinds came and went."""

    def __init__(self) -> None:
        self._counts: list[tuple[str, Counter[str]]] = []

    @contextlib.contextmanager
    def __call__(self, step: Pass, module: ModuleOp) -> Iterator[None]:
        self._counts = self._counts or [("at first", _census(module))]
        yield
        self._counts.append((step.name, _census(module)))

    def lines(self) -> Iterator[str]:
        counts = self._counts
        for (_, old), (name, new) in zip([*counts[:1], *counts], counts, strict=False):
            yield _row(name, old, new)
        if counts:
            yield _row("in all", counts[0][1], counts[-1][1])


def _census(module: ModuleOp) -> Counter[str]:
    return Counter(type_name(op) for outer in module.ops for op in outer.walk() if _counts(op))


def _counts(op: Operation) -> bool:
    """Functions, their ends and control edges are not ops to a user."""
    is_inner = not isinstance(op.parent_op(), ModuleOp)
    return is_inner and not isinstance(op, graph.Done) and not op.has_trait(IsTerminator)


def _row(name: str, old: Counter[str], new: Counter[str]) -> str:
    changes = [f"-{count} {kind}" for kind, count in (old - new).most_common()]
    changes += [f"+{count} {kind}" for kind, count in (new - old).most_common()]
    return f"{new.total():8} ops  {name:24}{', '.join(changes)}".rstrip()


class Timings:
    def __init__(self) -> None:
        self._seconds: list[tuple[str, float]] = []

    @contextlib.contextmanager
    def __call__(self, step: Pass, _: ModuleOp) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self._seconds.append((step.name, time.perf_counter() - start))

    def lines(self) -> Iterator[str]:
        total = sum(seconds for _, seconds in self._seconds)
        for name, seconds in [*self._seconds, ("total", total)]:
            yield f"{seconds * 1000:10.1f} ms  {name}"
