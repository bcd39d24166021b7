"""Logarithms, and the inverse hyperbolic functions, which are logarithms."""

import math
from fractions import Fraction

import numpy as np

from tfopt.dialects import loop
from tfopt.dialects.loop import Number
from tfopt.dialects.types import bits_of
from tfopt.transforms.loop.expand_math.notation import (
    exact_fma,
    exact_product,
    exact_sum,
    ln2_parts,
    parts,
    polynomial,
    rarely,
    signed_like,
    sqrt,
    tangent_series,
)

_LN2 = math.log(2)


def _split(x: Number) -> tuple[Number, Number]:
    """An integer n, and an m within a factor of sqrt 2 from 1, such that x = 2**n m."""
    places, least = np.finfo(x.dtype).nmant, bits_of(math.sqrt(0.5), x.dtype)
    above = x.bits("i") - least
    n = (above >> places).cast(loop.Convert, np.int32).cast(loop.Convert, x.dtype)
    return n, ((above & (2**places - 1)) + least).cast(loop.Bitcast, x.dtype)


def _patched(x: Number, logarithm: Number) -> Number:
    """`logarithm`, put right where x is not positive, normal and finite."""
    tiny = np.finfo(x.dtype).smallest_normal
    least, infinity = bits_of(tiny, x.dtype), bits_of(np.inf, x.dtype)
    # The square root is what is wanted of infinity, of NaN and of negative numbers.
    special = (abs(x) < tiny).select(-np.inf, sqrt(x))
    return rarely(x.bits() - least >= infinity - least, special, logarithm)


def log(x: Number) -> Number:
    n, m = _split(x)
    return _patched(x, n.fma(_LN2, tangent_series("log", m - 1)))


def log1p(x: Number) -> Number:
    total = x + 1
    n, m = _split(total)
    f, lost = m - 1, (x - (total - 1)) / total
    logarithm = n.fma(_LN2, f + (f * f).fma(polynomial("log", f), lost))
    return signed_like(x, _patched(total, logarithm))


def precise_log(x: Number) -> tuple[Number, Number]:
    """Two numbers whose sum has ten more correct bits than a float holds.

    log m is twice atanh s = s + s**3 / 3 + ..., with s = (m - 1) / (m + 1).
    """
    n, m = _split(x)
    f, divisor = m - 1, m + 1
    inverse = 1 / divisor
    s = f * inverse
    s_lost = s.fma((divisor - 1) - m, exact_fma(-s, divisor, f)) * inverse
    square, square_lost = exact_product(s, s)
    cube, cube_lost = exact_product(s, square)
    third, third_rest = parts(Fraction(1, 3), x.dtype)
    term, rest = exact_product(cube, third)
    rest = s.fma(square_lost, cube_lost).fma(third, rest)
    rest += s_lost.fma(square.fma(square, square), s_lost)  # times the slope of atanh
    rest = cube.fma(square.fma(polynomial("pow", square), third_rest), rest)

    head, tail = ln2_parts(x.dtype)
    series, series_lost = exact_sum(s, term)
    total, total_lost = exact_sum(n * (head / 2), series)
    high, low = exact_sum(total, n.fma(tail / 2, series_lost + total_lost) + rest)
    return _patched(x, high + high), low + low


def _log1p_or_doubled(x: Number, excess: Number) -> Number:
    """log(1 + excess) for an excess that tends to 2 x, and overflows before x does."""
    is_large = x > 2.0 ** (np.finfo(x.dtype).nmant + 1)
    return log1p(is_large.select(x, excess)) + is_large.select(_LN2, x.like(0))


def asinh(x: Number) -> Number:
    size, square = abs(x), x * x
    return signed_like(x, _log1p_or_doubled(size, size + square / (1 + sqrt(1 + square))))


def acosh(x: Number) -> Number:
    t = x - 1
    return (x < 1).select(np.nan, _log1p_or_doubled(x, t + sqrt(t.fma(t, t + t))))


def atanh(x: Number) -> Number:
    size = abs(x)
    return signed_like(x, 0.5 * log1p((size + size) / (1 - size)))
