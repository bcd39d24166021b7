"""The error function, its complement and its inverse, and the scaled Bessel function."""

import math

import numpy as np

from tfopt.dialects.loop import Number
from tfopt.transforms.loop.expand_math.exponentials import exp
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


def _upper_tail(x: Number) -> Number:
    """e**-x**2 P(t) / (x + 3), where t = (x - 3) / (x + 3) brings infinity within reach."""
    x = at_most(math.sqrt((1 - np.finfo(x.dtype).minexp) * math.log(2)), x)  # it has underflowed
    (square, lost), divisor = exact_product(x, -x), x + 3
    ratio = polynomial("erfc", (x - 3) / divisor) / divisor
    return exp(square) * ratio.fma(lost, ratio)


def erf(x: Number) -> Number:
    if x.dtype == np.float32:
        # One formula for every x: erf as the sine of an angle whose tangent is a polynomial.
        x = at_most(4, at_least(-4, x))
        slope = x * polynomial("erf_slope", x * x)
        return slope / sqrt(slope.fma(slope, 1))
    size = abs(x)
    return (size < 1).select(x * polynomial("erf", x * x), signed_like(x, 1 - _upper_tail(size)))


def erfc(x: Number) -> Number:
    tail = at_most(1, _upper_tail(abs(x)))
    return (x < 0).select(2 - tail, tail)


def erf_inv(x: Number) -> Number:
    """Giles's change of variable: erf_inv(x) / x is smooth in w = -log(1 - x**2)."""
    w = -log((1 - x) * (1 + x))
    tail = w.compare("eq", np.inf).select(w, polynomial("erf_inv_tail", sqrt(w)))
    return x * rarely(w > 6, tail, polynomial("erf_inv", w))


def bessel_i1e(x: Number) -> Number:
    size = abs(x)
    near = size * polynomial("i1", x * x) * exp(-size)
    return signed_like(x, (size < 8).select(near, polynomial("i1_tail", 1 / size) / sqrt(size)))
