"""Sets of small numbers that share what they have in common.

A set is 0 if it is empty, the bits of an integer if the numbers are few, and otherwise a pair of
sets, for the lower and the upper half of the numbers. An operation returns the very halves that it
does not change, so a long series of sets that differ little takes little time and memory.
"""

from typing import Any, TypeAlias

Bits: TypeAlias = Any

_LEAF = 2048


def capacity_for(count: int) -> int:
    """Sets can be combined if they have the same capacity."""
    return _LEAF << (max(count - 1, 0) // _LEAF).bit_length()


def single(number: int, capacity: int) -> Bits:
    if capacity == _LEAF:
        return 1 << number
    half = single(number % (capacity // 2), capacity // 2)
    return (half, 0) if number < capacity // 2 else (0, half)


def last(numbers: Bits, capacity: int) -> int:
    if isinstance(numbers, int):
        return numbers.bit_length() - 1
    low, high = numbers
    return capacity // 2 + last(high, capacity // 2) if high else last(low, capacity // 2)


def union(a: Bits, b: Bits) -> Bits:
    if a is b or not a or not b:
        return a or b
    both = a | b if isinstance(a, int) else (union(a[0], b[0]), union(a[1], b[1]))
    return a if _is_same(both, a) else b if _is_same(both, b) else both


def without(a: Bits, b: Bits) -> Bits:
    """It is `a` itself if they have nothing in common."""
    if a is b or not a:
        return 0
    if not b:
        return a
    rest = a & ~b if isinstance(a, int) else (without(a[0], b[0]), without(a[1], b[1]))
    return a if _is_same(rest, a) else 0 if rest == (0, 0) else rest


def _is_same(new: Bits, old: Bits) -> bool:
    return new == old if isinstance(new, int) else new[0] is old[0] and new[1] is old[1]
