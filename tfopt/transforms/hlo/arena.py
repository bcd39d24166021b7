"""Packing buffers whose lifetimes are known into as few bytes as can be found."""

import itertools
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tfopt.targets import CACHE_LINE

_GOOD_ENOUGH = 1.01  # times the peak
_MOST_ROUNDS = 100
_EFFORT = 200_000  # pairs of rivals looked at, over all rounds but the first


@dataclass(eq=False)
class Buffer:
    size: int
    first: int  # the steps at which it is first written and last needed
    last: int
    offset: int = 0

    @property
    def room(self) -> int:
        return -(-self.size // CACHE_LINE) * CACHE_LINE


def peak(buffers: Sequence[Buffer]) -> int:
    """The most bytes that are live at once. No packing can do with fewer."""
    changes = Counter[int]()
    for buffer in buffers:
        changes[buffer.first] += buffer.room
        changes[buffer.last + 1] -= buffer.room
    return max(itertools.accumulate((changes[step] for step in sorted(changes)), initial=0))


def pack(buffers: Sequence[Buffer]) -> int:
    """Set the offsets, and return the arena's size.

    Each buffer in turn takes the lowest gap, the largest first. Those that end above the peak
    choose earlier in the next round (Joslin and Clements's squeaky wheel).
    """
    rivals, goal = _rivals(buffers), peak(buffers) * _GOOD_ENOUGH
    urgency = {buffer: float(buffer.size) for buffer in buffers}
    best, least, chance = dict[Buffer, int](), 0, random.Random(0)
    for _ in range(1 + min(_MOST_ROUNDS, _EFFORT // (1 + sum(map(len, rivals.values()))))):
        ends = _fit(sorted(buffers, key=lambda buffer: -urgency[buffer]), rivals)
        if (size := max(ends.values(), default=0)) < least or not best:
            best, least = ends, size
        if size <= goal:
            break
        for buffer, end in ends.items():
            if end > goal:
                urgency[buffer] *= chance.uniform(1, 3)  # a fixed factor can go round in circles
    for buffer, end in best.items():
        buffer.offset = end - buffer.room
    return least


def _rivals(buffers: Sequence[Buffer]) -> dict[Buffer, list[Buffer]]:
    """For each buffer, the others that are live at some time when it is."""
    rivals, live = dict[Buffer, list[Buffer]](), list[Buffer]()
    for buffer in sorted(buffers, key=lambda buffer: buffer.first):
        rivals[buffer] = [other for other in live if other.last >= buffer.first]
        for other in rivals[buffer]:
            rivals[other].append(buffer)
        live = [*rivals[buffer], buffer]
    return rivals


def _fit(order: Sequence[Buffer], rivals: dict[Buffer, list[Buffer]]) -> dict[Buffer, int]:
    """Where each buffer ends."""
    spans: dict[Buffer, tuple[int, int]] = {}
    for buffer in order:
        offset, room = 0, buffer.room
        for start, end in sorted(spans[rival] for rival in rivals[buffer] if rival in spans):
            if offset + room <= start:
                break
            offset = max(offset, end)
        spans[buffer] = offset, offset + room
    return {buffer: end for buffer, (_, end) in spans.items()}
