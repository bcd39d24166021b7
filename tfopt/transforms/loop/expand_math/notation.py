"""What the formulas are written in: constants, polynomials, and arithmetic that loses nothing."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from xdsl.dialects.builtin import i64

from tfopt.dialects import loop
from tfopt.dialects.loop import Number
from tfopt.transforms.loop.expand_math.coefficients import POLYNOMIALS

_PLACES = 1300  # binary ones: enough to reduce the largest float64 by a multiple of pi


def _arctangent(inverse: int, sign: int) -> Fraction:
    """The arctangent of 1 / inverse if `sign` is -1, and the hyperbolic one if it is 1."""
    total, power, k = 0, 2**_PLACES // inverse, 0
    while power:
        total += sign**k * (power // (2 * k + 1))
        power, k = power // inverse**2, k + 1
    return Fraction(total, 2**_PLACES)


PI = 16 * _arctangent(5, -1) - 4 * _arctangent(239, -1)
LN2 = 2 * _arctangent(3, 1)


def parts(constant: Fraction, dtype: np.dtype, count: int = 2) -> list[float]:
    """Ever smaller floats whose sum is `constant`."""
    found: list[float] = []
    for _ in range(count):
        found.append(float(dtype.type(float(constant - sum(map(Fraction, found))))))
    return found


def ln2_parts(dtype: np.dtype) -> tuple[float, float]:
    """The first is so short that its product with any exponent is exact."""
    info = np.finfo(dtype)
    scale = 2 ** (info.nmant - info.nexp)
    head = Fraction(round(LN2 * scale), scale)
    return float(head), float(LN2 - head)


def polynomial(name: str, v: Number) -> Number:
    """One of those that scripts/fit_polynomials.py describes."""
    centre, coefficients = POLYNOMIALS[name, v.dtype.itemsize]
    v = v - centre if centre else v
    total = v.like(coefficients[-1])
    for coefficient in coefficients[-2::-1]:
        total = total.fma(v, coefficient)
    return total


def odd_series(name: str, x: Number, square: Number) -> Number:
    """x + x**3 P(x**2). It can lose the sign of a zero."""
    return (x * square).fma(polynomial(name, square), x)


def tangent_series(name: str, x: Number) -> Number:
    """x + x**2 P(x). It can lose the sign of a zero."""
    return (x * x).fma(polynomial(name, x), x)


def larger(x: Number, y: Number) -> Number:
    """One instruction on x86. It gives `y` if either is NaN."""
    return (x > y).select(x, y)


def smaller(x: Number, y: Number) -> Number:
    return (x < y).select(x, y)


def at_least(low: float, x: Number) -> Number:
    return larger(x.like(low), x)


def at_most(high: float, x: Number) -> Number:
    return smaller(x.like(high), x)


def sqrt(x: Number) -> Number:
    return x.apply(loop.Sqrt)


def signed_like(x: Number, size: Number) -> Number:
    return size.apply(loop.CopySign, x)


def has_sign_bit(x: Number) -> Number:
    return x.bits("i") < 0


def is_integer(x: Number) -> Number:
    """Infinities count, as even."""
    return x.apply(loop.RoundEven).compare("eq", x)


def is_odd(x: Number) -> Number:
    return is_integer(x) & ~is_integer(x * 0.5)


def rarely(condition: Number, unusual: Number | Any, usual: Number) -> Number:
    return condition.apply(loop.Rarely, usual.like(unusual), usual)


def exact_fma(x: Number, factor: Number | Any, addend: Number | Any) -> Number:
    return x.apply(loop.ExactFma, factor, addend)


def exact_product(x: Number, y: Number | Any) -> tuple[Number, Number]:
    """The rounded product, and what the rounding lost."""
    product = x * y
    return product, exact_fma(x, y, -product)


def exact_sum(large: Number, small: Number) -> tuple[Number, Number]:
    """The rounded sum, and what the rounding lost. `large` may also be zero."""
    total = large + small
    return total, (large - total) + small


def rounder(dtype: np.dtype) -> float:
    """A sum of this size has no bits left for a fraction: its low bits are the nearest integer."""
    return 1.5 * 2 ** np.finfo(dtype).nmant


def in_float64(formula: Callable[..., Number]) -> Callable[..., Number]:
    def rounded(*operands: Number) -> Number:
        wide = formula(*(x.cast(loop.Convert, np.float64) for x in operands))
        return wide.cast(loop.Convert, operands[0].dtype)

    return rounded


def combine(combiner: str, count: int, term: Callable[..., Number], *operands: Number) -> Number:
    """A loop that combines `term(k, *operands)` for the floats k from 0 up to `count`."""
    first = operands[0]
    start = first.like(loop.identity(combiner, first.dtype))
    nest = loop.Reduce.make([loop.Axis(count)], [start.value]).merging_by([combiner])
    append = nest.block.add_op
    append(offset := loop.Offset.make([], loop.Index.of(nest.block.args[0]), [i64]))
    k = Number(offset.results[0], append).cast(loop.Convert, first.dtype)
    inside = [Number(x.value, append) for x in operands]
    step = term(k.broadcast(loop.lanes_of(first.value.type)), *inside)
    total = step.apply(loop.COMBINERS[combiner], Number(nest.carried[0], append))
    append(loop.Yield.create(operands=[total.value]))
    first.insert(nest)
    return Number(nest.results[0], first.insert)
