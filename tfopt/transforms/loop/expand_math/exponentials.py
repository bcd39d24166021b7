"""e**x and its kin. Each writes x as n ln 2 + r, and scales a polynomial in r by 2**n."""

import math

import numpy as np

from tfopt.dialects import loop
from tfopt.dialects.loop import Number
from tfopt.transforms.loop.expand_math.notation import (
    at_least,
    at_most,
    exact_sum,
    ln2_parts,
    odd_series,
    polynomial,
    rounder,
    signed_like,
    tangent_series,
)

_LN2 = math.log(2)


def _power_of_two(rounded: Number) -> Number:
    """The float whose exponent field is the low bits of `rounded`."""
    return (rounded.bits() << np.finfo(rounded.dtype).nmant).cast(loop.Bitcast, rounded.dtype)


def _reduce(x: Number, shift: int = 0) -> tuple[Number, Number, Number]:
    """2**(n + shift), n, and x less the exact part of n ln 2.

    Where the result underflows, the power is 0. It stops short of infinity, so at the top r goes
    on growing: to ln 2, which the polynomials cover, and then until the result overflows.
    """
    bias = np.finfo(x.dtype).maxexp - 1
    magic = rounder(x.dtype) + bias + shift
    x = at_least(-(bias + shift) * _LN2, x)
    rounded = at_most(magic + bias - shift, x.fma(1 / _LN2, magic))
    n = rounded - magic
    return _power_of_two(rounded), n, n.fma(-ln2_parts(x.dtype)[0], x)


def _scale_and_rest(x: Number, shift: int = 0) -> tuple[Number, Number]:
    scale, n, rest = _reduce(x, shift)
    return scale, n.fma(-ln2_parts(x.dtype)[1], rest)


def _factors(x: Number, shift: int = 0) -> tuple[Number, Number]:
    """Two numbers whose product is e**x 2**shift."""
    scale, r = _scale_and_rest(x, shift)
    return polynomial("exp", r).fma(r, 1), scale


def exp(x: Number, shift: int = 0) -> Number:
    fraction, scale = _factors(x, shift)
    return fraction * scale


def exp_of_sum(high: Number, low: Number) -> Number:
    """For a tiny `low`. Its error before the last rounding is so small that exact results are."""
    scale, n, rest = _reduce(at_most((np.finfo(high.dtype).maxexp + 1) * _LN2, high))
    r, r_lost = exact_sum(rest, n.fma(-ln2_parts(high.dtype)[1], low))
    linear, lost = exact_sum(r.like(1), r)
    return (linear + (r * r).fma(polynomial("expm1", r), r_lost.fma(linear, lost))) * scale


def expm1(x: Number) -> Number:
    scale, r = _scale_and_rest(x)
    return signed_like(x, tangent_series("expm1", r).fma(scale, scale - 1))


def logistic(x: Number) -> Number:
    fraction, scale = _factors(-x)
    return 1 / fraction.fma(scale, 1)


def cosh(x: Number) -> Number:
    half = exp(abs(x), shift=-1)
    return half + 0.25 / half


def sinh(x: Number) -> Number:
    size = abs(x)
    half = exp(size, shift=-1)
    return signed_like(x, (size < 1).select(odd_series("sinh", size, x * x), half - 0.25 / half))


def tanh(x: Number) -> Number:
    """t / (t + 1) with t = (e**2|x| - 1) / 2, which is formed so that nothing cancels near zero."""
    info = np.finfo(x.dtype)
    size = at_most((info.nmant + 4) * _LN2 / 2, abs(x))
    magic = rounder(x.dtype) + info.maxexp - 1
    rounded = size.fma(2 / _LN2, magic)
    r = (rounded - magic).fma(-_LN2 / 2, size)  # one step will do: tanh is flat where n is large
    scale = _power_of_two(rounded)
    t = tangent_series("tanh", r).fma(scale, scale.fma(0.5, -0.5))
    return signed_like(x, t / (t + 1))
