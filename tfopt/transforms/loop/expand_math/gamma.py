"""The gamma function's logarithm and its derivatives, and Hurwitz's zeta, in float64."""

import math
from fractions import Fraction

import numpy as np

from tfopt.dialects import loop
from tfopt.dialects.loop import Number
from tfopt.semantics.reference.special import euler_maclaurin
from tfopt.transforms.loop.expand_math.logarithms import log
from tfopt.transforms.loop.expand_math.notation import (
    at_most,
    combine,
    exact_sum,
    is_integer,
    is_odd,
    larger,
    parts,
    polynomial,
    rarely,
    smaller,
)
from tfopt.transforms.loop.expand_math.powers import positive_power
from tfopt.transforms.loop.expand_math.trigonometry import abs_sin_pi, tan_pi

_DIGAMMA_ROOT = Fraction("1.461632144968362341262659542325721328468")
_STIRLING = 0.41893853320467274178  # (log 2 pi - 1) / 2
_SUMMED_TERMS = 9  # of zeta's series; Euler and Maclaurin's formula stands for the rest
_CORRECTIONS = 12  # in that formula
_FINITE_FACTORIALS = 170


def _lgamma_from_minus_half(x: Number) -> Number:
    """Stirling's series, or else steps of Gamma(x + 1) = x Gamma(x) to within a half of 2."""
    n = x.apply(loop.RoundEven)
    f, is_large = x - n, x >= 5.5
    product = (abs(f) < 2.0**-60).select(f, f.fma(f, f))  # ARM flushes before it rounds
    steps = (n < 1).select(abs(product), (n < 2).select(x, x.like(1)))
    for k in (2, 3, 4):
        steps = (n > k).select(steps * (f + k), steps)
    logarithm, inverse = log(is_large.select(x, steps)), 1 / x
    series = inverse.fma(polynomial("lgamma_tail", inverse * inverse), _STIRLING)
    near = f.fma(polynomial("lgamma", f), (n < 2).select(-logarithm, logarithm))
    return is_large.select((x - 0.5).fma(logarithm - 1, series), near + 0)  # not -0 at 1


def lgamma(x: Number) -> Number:
    reflects = x < -0.5
    result = _lgamma_from_minus_half(reflects.select(-x, x))
    reflected = log(-math.pi / (x * abs_sin_pi(x))) - result
    return rarely(reflects, is_integer(x).select(np.inf, reflected), result)


def _positive_digamma(x: Number) -> Number:
    """The asymptotic series, or else steps of digamma(x + 1) = digamma(x) + 1 / x to 1...2."""
    n, inverse = x.apply(loop.Floor), 1 / x
    z = (x - n) + 1
    steps = (n > 2).select(z.fma(2, 1), x.like(1)) / (n > 2).select(z.fma(z, z), z)
    steps = (n < 1).select(-inverse, (n > 1).select(steps, x.like(0)))
    root, root_rest = parts(_DIGAMMA_ROOT, x.dtype)
    near = (z - root - root_rest).fma(polynomial("digamma", z), steps)
    series = inverse.fma(polynomial("digamma_tail", inverse * inverse), -0.5)
    return (x < 4).select(near, inverse.fma(series, log(x)))


def digamma(x: Number) -> Number:
    """NaN at the poles, zero among them."""
    reflects = x <= 0
    result = _positive_digamma(reflects.select(1 - x, x))
    return rarely(reflects, is_integer(x).select(np.nan, result - math.pi / tan_pi(x)), result)


def _positive_zeta(s: Number, q: Number) -> Number:
    """The sum of (q + k)**-s, smallest term first. That one stands for all the later ones too."""
    inverse = 1 / (q + _SUMMED_TERMS)
    *lower, highest = euler_maclaurin(_CORRECTIONS)
    square, series = inverse * inverse, s.like(highest)
    for k, coefficient in reversed(list(enumerate(lower, 1))):
        series = ((s + (2 * k - 1)) * (s + 2 * k) * square).fma(series, coefficient)
    rest = inverse.fma((s * inverse).fma(series, 0.5), 1 / (s - 1))

    def term(step: Number, s: Number, q: Number, rest: Number) -> Number:
        k, is_rest = _SUMMED_TERMS - step, step.compare("eq", 0)
        base, lost = exact_sum(larger(k, q), smaller(k, q))
        exponent = is_rest.select(1 - s, -s)
        size = positive_power(base, exponent)
        factor = (exponent * (lost / base) + 1) * is_rest.select(rest, s.like(1))
        return size.compare("eq", 0).select(size, size * factor)

    return combine("add", _SUMMED_TERMS + 1, term, s, q, rest)


def _negative_zeta(s: Number, q: Number) -> Number:
    """For an integer s: the positive terms, and the negative ones as a difference of two series."""

    def series(k: Number, s: Number, q: Number) -> Number:
        sign = is_odd(s).select(-1, s.like(1))
        above, below = q - q.apply(loop.Floor), q.apply(loop.Ceil) - q
        start = (k < 1).select(above, (k < 2).select(below, 1 - q))
        return (k < 1).select(1, (k < 2).select(sign, -sign)) * _positive_zeta(s, start)

    pole = is_odd(s).select(np.nan, s.like(np.inf))
    total = is_integer(q).select(pole, combine("add", 3, series, s, q))
    return is_integer(s).select(total, s.like(np.nan))


def zeta(s: Number, q: Number) -> Number:
    s = at_most(1e300, s)  # infinity times no rounding error would be NaN
    result = rarely(q <= 0, _negative_zeta(s, q), _positive_zeta(s, q))
    return s.compare("eq", 1).select(np.inf, (s < 1).select(np.nan, result))


def polygamma(n: Number, x: Number) -> Number:
    """-(-1)**n n! zeta(n + 1, x)."""
    factorial = combine(
        "mul", _FINITE_FACTORIALS + 1, lambda k, n: (k < n).select(k + 1, k.like(1)), n
    )
    derivative = is_odd(n).select(factorial, -factorial) * zeta(n + 1, x)
    result = rarely(n.compare("eq", 0), digamma(x), derivative)
    return (is_integer(n) & (n >= 0) & (n < np.inf)).select(result, n.like(np.nan))
