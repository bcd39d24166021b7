"""The special functions that NumPy lacks, in float64."""

import functools
import math
import statistics
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from tfopt.semantics.reference.table import Array

_SUMMED_TERMS = 12  # of a series, before Euler and Maclaurin's formula takes over
_CORRECTIONS = 10  # in that formula


def _each(function: Callable[[float], float]) -> Callable[[Array], Array]:
    return np.vectorize(function, otypes=[float])


erf, erfc = _each(math.erf), _each(math.erfc)


@_each
def erf_inv(x: float) -> float:
    """A quantile of the normal distribution, which loses a small x, and a step of Newton's."""
    if not 0 < (size := abs(x)) < 1:
        return x * math.inf if size == 1 else x if size == 0 else math.nan
    y = -statistics.NormalDist().inv_cdf((1 - size) / 2) / math.sqrt(2)
    excess = math.erf(y) - size if size < 0.5 else (1 - size) - math.erfc(y)
    return math.copysign(y - excess * math.exp(y * y) * math.sqrt(math.pi) / 2, x)


@_each
def lgamma(x: float) -> float:
    try:
        return math.lgamma(x)
    except (ValueError, OverflowError):
        return math.inf


def bessel_i1e(x: Array) -> Array:
    """The power series, or the asymptotic one."""
    size = np.abs(x)
    near = far = np.ones_like(x)
    for k in range(50, 0, -1):
        near = 1 + near * x * x / (4 * k * (k + 1))
        far = 1 + far * ((2 * k - 1) ** 2 - 4) / (8 * k * size)
    near, far = near * size / 2 * np.exp(-size), far / math.sqrt(2 * math.pi) / np.sqrt(size)
    return np.copysign(np.where(size < 25, near, far), x)


@functools.cache
def euler_maclaurin(count: int) -> tuple[float, ...]:
    """B(2k) / (2k)! for the Bernoulli numbers B and k from 1."""
    series = [Fraction(1)]  # of x / (e**x - 1)
    for n in range(1, 2 * count + 1):
        terms = (b / math.factorial(n + 1 - k) for k, b in enumerate(series))
        series.append(-sum(terms, Fraction()))
    return tuple(map(float, series[2::2]))


def _corrections(s: Array | int, end: Array) -> Array:
    """How far the sum of (end + k)**-s exceeds the integral, over end**(1 - s)."""
    total, factor = 0.5 / end, s / end**2
    for k, coefficient in enumerate(euler_maclaurin(_CORRECTIONS), 1):
        total = total + coefficient * factor
        factor = factor * (s + 2 * k - 1) * (s + 2 * k) / end**2
    return total


def _is_integer(x: Array) -> Array:
    return np.rint(x) == x


def _is_odd(x: Array) -> Array:
    return _is_integer(x) & ~_is_integer(x / 2)


def digamma(x: Array) -> Array:
    """NaN at the poles, zero among them, as in XLA."""
    start = np.where(x < 0, 1 - x, x)
    end = start + _SUMMED_TERMS
    result = np.log(end) - _corrections(1, end) - sum(1 / (start + k) for k in range(_SUMMED_TERMS))
    reflected = result - np.pi / np.tan(np.pi * (x - np.rint(x)))
    return np.where(x <= 0, np.where(_is_integer(x), np.nan, reflected), result)


def _positive_zeta(s: Array, q: Array) -> Array:
    end = q + _SUMMED_TERMS
    power = end ** (1 - s)
    rest = np.where(power == 0, 0, power * (1 / (s - 1) + _corrections(s, end)))
    return sum(((q + k) ** -s for k in reversed(range(_SUMMED_TERMS))), rest)


def zeta(s: Array, q: Array) -> Array:
    """The sum of (q + k)**-s for k from 0. Negative terms need an integer s."""
    negative_terms = _positive_zeta(s, np.ceil(q) - q) - _positive_zeta(s, 1 - q)
    both = _positive_zeta(s, q - np.floor(q)) + np.where(_is_odd(s), -1, 1) * negative_terms
    cases = [
        (s == 1, np.inf),
        (s < 1, np.nan),
        (~(q <= 0), _positive_zeta(s, q)),
        (~_is_integer(s), np.nan),
        (_is_integer(q), np.where(_is_odd(s), np.nan, np.inf)),
    ]
    return np.select([where for where, _ in cases], [value for _, value in cases], both)


@_each
def _factorial(n: float) -> float:
    """NaN unless n is a natural number."""
    if not (n >= 0 and n % 1 == 0):
        return math.nan
    return math.factorial(int(n)) if n <= 170 else math.inf


def polygamma(n: Array, x: Array) -> Array:
    derivative = np.where(_is_odd(n), 1, -1) * _factorial(n) * zeta(n + 1, x)
    return np.where(n == 0, digamma(x), derivative)
