"""How many trips a loop makes before a comparison of its counters turns false."""

from typing import NamedTuple

from tfopt.transforms.hlo.ranges import Range

_ORDERS = {"LT": (1, 0), "LE": (1, 1), "GT": (-1, 0), "GE": (-1, 1)}  # sign, and room for equality


class Progression(NamedTuple):
    """An integer to which each trip adds `step`. Without a step, it is anywhere in `start`."""

    start: Range
    step: int = 0

    @classmethod
    def at(cls, start: int, step: int = 0) -> "Progression":
        return cls(Range(start, start), step)

    def after(self, trips: int) -> Range:
        return Range(*(n + trips * self.step for n in self.start))


def most_trips(left: Progression, direction: str, right: Progression, limits: Range) -> int | None:
    """Exact if both starts are. None if the sides do not meet, or may first leave `limits`."""
    sign, room = _ORDERS.get(direction, (0, 0))
    if (closing := sign * (left.step - right.step)) <= 0:
        return None
    gap = max(sign * (b - a) for a in left.start for b in right.start) + room
    trips = max(-(-gap // closing), 0)

    def stays_within(side: Progression, other: Progression) -> bool:
        """Wherever it starts, a counter ends less than a step beyond a bound that stands still."""
        way = 1 if side.step > 0 else -1
        end = way * max(way * n for n in other.start) + side.step + way * (room - 1)
        stops_in_time = not other.step and Range(end, end) in limits
        return side.start in limits and (stops_in_time or side.after(trips) in limits)

    return trips if stays_within(left, right) and stays_within(right, left) else None
