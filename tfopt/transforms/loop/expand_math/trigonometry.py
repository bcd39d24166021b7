"""The circular functions and their inverses."""

import math

from tfopt.dialects import loop
from tfopt.dialects.loop import Number
from tfopt.transforms.loop.expand_math.angles import by_quarter_turns, reduce_small
from tfopt.transforms.loop.expand_math.notation import (
    PI,
    has_sign_bit,
    odd_series,
    parts,
    polynomial,
    signed_like,
    sqrt,
)


def _at_sign(quarters: Number, bit: int) -> Number:
    """One bit of `quarters`, moved to where a float has its sign."""
    return quarters << (8 * quarters.dtype.itemsize - 1 - bit)


def _flipped(x: Number, signs: Number) -> Number:
    """-x where the top bit of `signs` is set."""
    return (x.bits() ^ signs & 1 << (8 * x.dtype.itemsize - 1)).cast(loop.Bitcast, x.dtype)


def _sine_and_cosine(r: Number) -> tuple[Number, Number]:
    square = r * r
    return odd_series("sin", r, square), polynomial("cos", square).fma(square, 1)


def _sine(quarters: Number, r: Number) -> Number:
    sine, cosine = _sine_and_cosine(r)
    size = has_sign_bit(_at_sign(quarters, 0)).select(cosine, sine)
    return _flipped(size, _at_sign(quarters, 1))


def _tangent(quarters: Number, r: Number) -> Number:
    sine, cosine = _sine_and_cosine(r)
    is_turned = has_sign_bit(_at_sign(quarters, 0))
    return is_turned.select(-cosine, sine) / is_turned.select(sine, cosine)


def sin(x: Number) -> Number:
    return _flipped(by_quarter_turns(abs(x), _sine), x.bits())


def cos(x: Number) -> Number:
    return by_quarter_turns(abs(x), lambda quarters, r: _sine(quarters + 1, r))


def tan(x: Number) -> Number:
    return _flipped(by_quarter_turns(abs(x), _tangent), x.bits())


def _half_turns(x: Number) -> tuple[Number, Number]:
    return reduce_small((x - x.apply(loop.RoundEven)) * math.pi)


def abs_sin_pi(x: Number) -> Number:
    """|sin pi x|, which is exactly 0 at integers."""
    return abs(_sine(*_half_turns(x)))


def tan_pi(x: Number) -> Number:
    return _tangent(*_half_turns(x))


def _turned(quarters: Number, angle: Number) -> Number:
    """`angle` plus 0, 1 or 2 quarter turns."""
    head, tail = parts(PI / 2, angle.dtype)
    return quarters.fma(head, quarters.fma(tail, angle))


def _folded_asin(x: Number) -> tuple[Number, Number]:
    """Whether |x| is near 1, and then acos |x| by the half-angle formula, or else asin |x|."""
    size = abs(x)
    is_near_one = size > 0.5
    square = is_near_one.select(size.fma(-0.5, 0.5), x * x)
    angle = odd_series("asin", is_near_one.select(sqrt(square), size), square)
    return is_near_one, is_near_one.select(angle + angle, angle)


def asin(x: Number) -> Number:
    is_near_one, angle = _folded_asin(x)
    return signed_like(x, is_near_one.select(_turned(x.like(1), -angle), angle))


def acos(x: Number) -> Number:
    is_near_one, angle = _folded_asin(x)
    angle = signed_like(x, angle)
    quarters = is_near_one.select((x < 0).select(2, x.like(0)), x.like(1))
    return _turned(quarters, is_near_one.select(angle, -angle))


def atan(x: Number) -> Number:
    size = abs(x)
    is_steep = size > 1
    ratio = is_steep.select(1 / size, size)
    angle = odd_series("atan", ratio, ratio * ratio)
    return signed_like(x, is_steep.select(_turned(x.like(1), -angle), angle))


def atan2(y: Number, x: Number) -> Number:
    """C's atan2."""
    rise, run, is_left = abs(y), abs(x), has_sign_bit(x)
    is_steep = rise > run
    ratio = is_steep.select(run, rise) / is_steep.select(rise, run)
    diagonal = (run > 0).select(1, x.like(0))  # division fails for two zeros or two infinities
    ratio = rise.compare("eq", run).select(diagonal, ratio)
    angle = odd_series("atan", ratio, ratio * ratio)
    quarters = is_steep.select(1, is_left.select(2, x.like(0)))
    return signed_like(y, _turned(quarters, (is_steep ^ is_left).select(-angle, angle)))
