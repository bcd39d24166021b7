"""Arithmetic on sizes that may be unknown. None is a size of which nothing is known."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

Dimension = int | Hashable
"""A size, or a symbol that stands for one. Equal symbols are equal sizes."""

Dimensions = tuple[Dimension, ...]

_MOST_PARTS = 8  # of one symbol, so that a long chain of ops cannot make it grow


@dataclass(frozen=True)
class _Product:
    factor: int
    powers: frozenset[tuple[Hashable, int]]


@dataclass(frozen=True)
class _Stretched:
    """What broadcasting makes of some unknown sizes: each of them is this size, or 1."""

    parts: frozenset[Hashable]


def product(sizes: Iterable[Dimension]) -> Dimension:
    factor, powers = 1, Counter[Hashable]()
    for size in sizes:
        if size is None:
            return None
        number, symbols = _factors(size)
        factor, powers = factor * number, powers + symbols
    return _joined(factor, powers)


def quotient(a: Dimension, b: Dimension) -> Dimension:
    """`a / b`, if that is whole for all values of the symbols at which `b` is not zero."""
    if a is None or b is None or b == 0:
        return None
    (m, above), (n, below) = _factors(a), _factors(b)
    return None if m % n or below - above else _joined(m // n, above - below)


def stretched(a: Dimension, b: Dimension) -> Dimension:
    """The size to which two broadcast, if they do."""
    if a == b or 1 in (a, b):
        return b if a == 1 else a
    if isinstance(a, int) or isinstance(b, int):
        return a if isinstance(a, int) else b
    parts = _parts(a) | _parts(b)
    is_flat = not any(isinstance(part, _Product) for part in parts)
    return _Stretched(parts) if is_flat and len(parts) <= _MOST_PARTS else None


def stretches_to(small: Dimension, large: Dimension) -> bool:
    return small in (1, large) or _parts(small) <= _parts(large)


def _parts(size: Dimension) -> frozenset[Hashable]:
    return size.parts if isinstance(size, _Stretched) else frozenset([size])


def _factors(size: Dimension) -> tuple[int, Counter[Hashable]]:
    if isinstance(size, _Product):
        return size.factor, Counter(dict(size.powers))
    return (size, Counter()) if isinstance(size, int) else (1, Counter([size]))


def _joined(factor: int, powers: Counter[Hashable]) -> Dimension:
    if abs(factor) >= 2**63 or powers.total() > _MOST_PARTS or (powers and factor < 0):
        return None
    if not (powers and factor):
        return factor
    if factor == powers.total() == 1:
        return next(iter(powers))
    return _Product(factor, frozenset(powers.items()))
