"""Powers and cube roots."""

import numpy as np

from tfopt.dialects import loop
from tfopt.dialects.loop import Number
from tfopt.dialects.types import bits_of
from tfopt.transforms.loop.expand_math.exponentials import exp_of_sum
from tfopt.transforms.loop.expand_math.logarithms import precise_log
from tfopt.transforms.loop.expand_math.notation import (
    exact_product,
    has_sign_bit,
    is_integer,
    is_odd,
    rarely,
    signed_like,
)

_NEWTON_STEPS = {4: 3, 8: 4}  # by itemsize: each doubles the five correct bits of the guess


def positive_power(x: Number, y: Number) -> Number:
    """e**(y log x), which is NaN where that exponent is."""
    high, low = precise_log(x)
    exponent, lost = exact_product(y, high)
    lost = y.fma(low, lost)
    return exp_of_sum(exponent, (abs(lost) < 2**-8).select(lost, lost.like(0)))  # or out of range


def power(x: Number, y: Number) -> Number:
    """C's pow."""
    size = abs(x)
    result = positive_power(size, y)
    is_complex = (x < 0) & (size < np.inf) & ~is_integer(y)
    is_one = y.compare("eq", 0) | x.compare("eq", 1)
    is_one |= size.compare("eq", 1) & abs(y).compare("eq", np.inf)
    signed = (has_sign_bit(x) & is_odd(y)).select(-result, result)
    special = is_one.select(1, is_complex.select(np.nan, signed))
    return rarely(has_sign_bit(x) | result.compare("ne", result), special, result)


def cbrt(x: Number) -> Number:
    """The bits of a float are nearly its logarithm, so a third of them makes a good first guess."""
    size, shift = abs(x), 8 * x.dtype.itemsize - 32
    leading = (size.bits() >> shift).cast(loop.Convert, np.uint32)
    guess = leading / 3 + (bits_of(0.975, x.dtype) >> shift) * 2 // 3
    root = (guess.cast(loop.Convert, f"u{x.dtype.itemsize}") << shift).cast(loop.Bitcast, x.dtype)
    for _ in range(_NEWTON_STEPS[x.dtype.itemsize]):
        root = (size / (root * root) - root).fma(1 / 3, root)
    return ((size > 0) & (size < np.inf)).select(signed_like(x, root), x)
