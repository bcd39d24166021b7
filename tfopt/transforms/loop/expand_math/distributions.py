"""The error function, its complement and its inverse, and the scaled Bessel function."""

import math

import numpy as np

from tfopt.dialects.loop import Number
from tfopt.transforms.loop.expand_math.exponentials import exp, exp_of_sum
from tfopt.transforms.loop.expand_math.logarithms import log
from tfopt.transforms.loop.expand_math.notation import (
    at_least,
    at_most,
    exact_product,
    polynomial,
    rarely,
    signed_like,
    sqrt,
)


def _erf_near_zero(x: Number) -> Number:
    return x * polynomial("erf", x * x)


def _erfc_from_half(x: Number) -> Number:
    """e**-x**2 P(t) / (x + 3), where t = (x - 3) / (x + 3) brings infinity within reach."""
    x = at_most(math.sqrt((1 - np.finfo(x.dtype).minexp) * math.log(2)), x)  # it has underflowed
    divisor = x + 3
    return exp_of_sum(*exact_product(x, -x)) * (polynomial("erfc", (x - 3) / divisor) / divisor)


def erf(x: Number) -> Number:
    if x.dtype == np.float32:
        # One formula for every x: erf as the sine of an angle whose tangent is a polynomial.
        x = at_most(4, at_least(-4, x))
        slope = x * polynomial("erf_slope", x * x)
        return slope / sqrt(slope.fma(slope, 1))
    size = abs(x)
    return (size < 1).select(_erf_near_zero(x), signed_like(x, 1 - _erfc_from_half(size)))


def erfc(x: Number) -> Number:
    size = abs(x)
    tail = _erfc_from_half(size)
    return (size < 0.5).select(1 - _erf_near_zero(x), (x < 0).select(2 - tail, tail))


def erf_inv(x: Number) -> Number:
    """Giles's change of variable: erf_inv(x) / x is smooth in w = -log(1 - x**2)."""
    w = -log((1 - x) * (1 + x))
    tail = w.compare("eq", np.inf).select(w, polynomial("erf_inv_tail", sqrt(w)))
    return x * rarely(w > 6, tail, polynomial("erf_inv", w))


def bessel_i1e(x: Number) -> Number:
    size = abs(x)
    near = size * polynomial("i1", x * x) * exp(-size)
    return signed_like(x, (size < 8).select(near, polynomial("i1_tail", 1 / size) / sqrt(size)))
