"""What the passes have to say: which rewrite fired on which op, and why another did not."""

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal

from xdsl.ir import Operation

from tfopt.dialects.base import describe

Verdict = Literal["fired", "declined", "noted"]


@dataclass(frozen=True)
class Remark:
    verdict: Verdict
    rewrite: str  # the name of a rule, or of a step of a pass
    place: str
    detail: str

    def __str__(self) -> str:
        words = [self.rewrite, *[f"{self.verdict} on {self.place}"] * bool(self.place)]
        return " ".join(words) + (self.detail and f": {self.detail}")


_listeners: ContextVar[tuple[Callable[[Remark], None], ...]] = ContextVar("listeners", default=())


@contextlib.contextmanager
def heard_by(listener: Callable[[Remark], None]) -> Iterator[None]:
    token = _listeners.set((*_listeners.get(), listener))
    try:
        yield
    finally:
        _listeners.reset(token)


def are_wanted() -> bool:
    """A pass asks this before it spends any time on finding a reason."""
    return bool(_listeners.get())


def fired(rewrite: str, op: Operation, detail: str = "") -> None:
    """Call it before changing `op`, while the module is still whole."""
    _say("fired", rewrite, op, detail)


def declined(rewrite: str, op: Operation, reason: str) -> None:
    _say("declined", rewrite, op, reason)


def note(topic: str, detail: str) -> None:
    _say("noted", topic, None, detail)


def _say(verdict: Verdict, rewrite: str, op: Operation | None, detail: str) -> None:
    for listener in _listeners.get():
        listener(Remark(verdict, rewrite, describe(op) if op else "", detail))
