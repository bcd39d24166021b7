"""Writing an angle as a number of quarter turns and a rest of about pi / 4 at most."""

from collections.abc import Callable

import numpy as np

from tfopt.dialects import loop
from tfopt.dialects.loop import Number
from tfopt.transforms.loop.expand_math.notation import PI, exact_fma, parts, rarely, rounder

_PADDING = 8  # zeros before the digits of 1 / 2 pi, for the least of the large angles
_LOW_HALF = 2**32 - 1


def by_quarter_turns(size: Number, formula: Callable[[Number, Number], Number]) -> Number:
    """`formula(quarters, rest)` for a positive angle. The low two bits of `quarters` count."""
    is_large = size > 2.0 ** (np.finfo(size.dtype).nmant - 5)
    return rarely(is_large, formula(*_reduce_large(size)), formula(*reduce_small(size)))


def reduce_small(x: Number) -> tuple[Number, Number]:
    """Cody and Waite's method: subtract a multiple of pi / 2, in three parts."""
    rounded = x.fma(float(2 / PI), rounder(x.dtype))
    n = rounded - rounder(x.dtype)
    for part in parts(PI / 2, x.dtype, 3):
        x = exact_fma(n, -part, x)
    return rounded.bits(), x


def _reduce_large(x: Number) -> tuple[Number, Number]:
    """Payne and Hanek's method: x / 2 pi in fixed point, where whole turns overflow and vanish."""
    info, bits = np.finfo(x.dtype), x.bits().cast(loop.Convert, np.uint64)
    significand = bits & (2**info.nmant - 1) | 2**info.nmant
    start = (bits >> info.nmant) - (info.maxexp - 1 + info.nmant - _PADDING)
    last_start = info.maxexp - 1 - info.nmant + _PADDING
    if x.dtype == np.float32:
        first, second = _digits(start, last_start, count=2)
        turn = significand * first + (significand * (second >> 32) >> 32)
        quarters, rest = _nearest_quarter(turn)
        angle = _to_float64(rest) * float(PI / 2**63)
    else:
        first, second, third = _digits(start, last_start, count=3)
        middle = significand * second
        fine = middle + _high_product(significand, third)
        carry = (fine < middle).cast(loop.Convert, np.uint64) + (fine >> 63)  # `fine` gets a sign
        turn = significand * first + _high_product(significand, second) + carry
        quarters, rest = _nearest_quarter(turn)
        coarse = (rest + 2**9) & -(2**10)  # short enough for a float64
        head = _to_float64(coarse)
        tail = _to_float64(fine).fma(2.0**-64, _to_float64(rest - coarse))
        unit, unit_rest = parts(PI / 2**63, x.dtype)
        angle = exact_fma(head, unit, head.fma(unit_rest, tail * unit))
    angle = angle.cast(loop.Convert, x.dtype) + (x - x)  # NaN for infinity
    return quarters.cast(loop.Convert, f"u{x.dtype.itemsize}"), angle


def _digits(start: Number, last_start: int, count: int) -> list[Number]:
    """`count` words of the binary digits of 1 / 2 pi, from a bit that differs between lanes."""
    steps = (last_start // 64).bit_length()
    ends = range(64 - _PADDING, 64 * (count + 2**steps), 64)
    words = [start.like(int(2**end / (2 * PI)) % 2**64) for end in ends]
    for step in (2**k for k in reversed(range(steps))):  # a barrel shifter needs no table in memory
        moves = (start & 64 * step).compare("ne", 0)
        words = [moves.select(far, near) for near, far in zip(words, words[step:], strict=False)]
    left = start & 63
    right = 63 - left
    return [words[k] << left | words[k + 1] >> 1 >> right for k in range(count)]


def _high_product(x: Number, y: Number) -> Number:
    """The upper word of a product of words."""
    (a, b), (c, d) = ((word >> 32, word & _LOW_HALF) for word in (x, y))
    middle = a * d + (b * d >> 32)
    return a * c + (middle >> 32) + ((b * c + (middle & _LOW_HALF)) >> 32)


def _nearest_quarter(turn: Number) -> tuple[Number, Number]:
    """The quarters in a fraction of 2**64, and the signed rest."""
    quarters = (turn + 2**61) >> 62
    return quarters, (turn - (quarters << 62)).bits("i")


def _to_float64(word: Number) -> Number:
    return word.bits("i").cast(loop.Convert, np.float64)
