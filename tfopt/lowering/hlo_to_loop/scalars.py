"""Each elementwise HLO op on one element."""

from collections.abc import Callable

import numpy as np

from tfopt.dialects import hlo, loop
from tfopt.dialects.loop import Number
from tfopt.dialects.types import bit_width, kind
from tfopt.lowering.hlo_to_loop import floats, transcendentals

_COMBINERS = {
    hlo.Add: "add",
    hlo.Multiply: "mul",
    hlo.Maximum: "max",
    hlo.Minimum: "min",
    hlo.And: "and",
    hlo.Or: "or",
    hlo.Xor: "xor",
}
_ON_BOOLEANS = {"add": "or", "max": "or", "mul": "and", "min": "and"}


def combiner_name(op: type[hlo.Elementwise], dtype: np.dtype) -> str:
    name = _COMBINERS[op]
    return _ON_BOOLEANS.get(name, name) if kind(dtype) == "b" else name


def _combining(op: type[hlo.Elementwise]) -> Callable[[Number, Number], Number]:
    return lambda x, y: x.apply(loop.COMBINERS[combiner_name(op, x.dtype)], y)


def multiply_add(x: Number, y: Number, total: Number) -> Number:
    if kind(total.dtype) == "f":
        return x.fma(y, total)
    return FORMULAS[hlo.Add](FORMULAS[hlo.Multiply](x, y), total)


def _negate(x: Number) -> Number:
    return x.apply(loop.Neg) if kind(x.dtype) == "f" else 0 - x


def _safe_divisor(x: Number, y: Number) -> Number:
    """`y`, or 1 where an integer division would trap."""
    traps = y.compare("eq", 0)
    if kind(x.dtype) == "i":
        traps |= x.compare("eq", np.iinfo(x.dtype).min) & y.compare("eq", -1)
    return traps.select(1, y)


def _divide(x: Number, y: Number) -> Number:
    if kind(x.dtype) == "f":
        return x / y
    return y.compare("eq", 0).select(~np.zeros((), x.dtype), x / _safe_divisor(x, y))


def _remainder(x: Number, y: Number) -> Number:
    if kind(x.dtype) == "f":
        return floats.remainder(x, y)
    return y.compare("eq", 0).select(x, x % _safe_divisor(x, y))


def _power(x: Number, y: Number) -> Number:
    if kind(x.dtype) == "f":
        return transcendentals.FORMULAS[hlo.Power](x, y)
    power = x.bits().apply(loop.IntPow, y.bits()).cast(loop.Bitcast, x.dtype)
    if kind(x.dtype) == "u":
        return power
    # Only 1 and -1 have an inverse, and each is its own.
    return (y.compare("lt", 0) & _abs(x).compare("ne", 1)).select(0, power)


def _multiply_high(x: Number, y: Number) -> Number:
    width = bit_width(x.dtype)
    if width < 64:
        wide = f"{kind(x.dtype)}{2 * x.dtype.itemsize}"
        product = x.cast(loop.Convert, wide) * y.cast(loop.Convert, wide)
        return (product >> width).cast(loop.Convert, x.dtype)
    low = 2**32 - 1
    (a, b), (c, d) = ((v >> 32, v & low) for v in (x, y))
    middle = a * d + ((b * d).bits() >> 32).cast(loop.Bitcast, x.dtype)
    return a * c + (middle >> 32) + ((b * c + (middle & low)) >> 32)


def _abs(x: Number) -> Number:
    return x.apply(loop.Abs) if kind(x.dtype) == "f" else x.apply(loop.Max, 0 - x)


def _sign(x: Number) -> Number:
    if kind(x.dtype) == "f":
        return _abs(x).compare("gt", 0).select(x.like(1).apply(loop.CopySign, x), x)
    return x.apply(loop.Max, -1).apply(loop.Min, 1)


def _round_away(x: Number) -> Number:
    almost_half = np.nextafter(x.dtype.type(0.5), 0)  # a half would round 0.49999997 up
    return (_abs(x) + almost_half).apply(loop.Floor).apply(loop.CopySign, x)


def _logical_shift(op: type[loop.Arithmetic]) -> Callable[[Number, Number], Number]:
    """A count that is negative or too large shifts all the bits out."""

    def shift(x: Number, count: Number) -> Number:
        width, count = bit_width(x.dtype), count.bits()
        shifted = x.bits().apply(op, count & (width - 1))
        return count.compare("ge", width).select(0, shifted).cast(loop.Bitcast, x.dtype)

    return shift


def _arithmetic_shift(x: Number, count: Number) -> Number:
    count = count.bits().apply(loop.Min, bit_width(x.dtype) - 1)
    return (x.bits("i") >> count.bits("i")).cast(loop.Bitcast, x.dtype)


def _compare(
    x: Number,
    y: Number,
    *,
    comparison_direction: hlo.Direction,
    compare_type: hlo.Ordering | None = None,
) -> Number:
    if compare_type == hlo.Ordering.TOTALORDER:
        x, y = floats.rank(x), floats.rank(y)
    return x.compare(comparison_direction.lower(), y)


def _clamp(low: Number, x: Number, high: Number) -> Number:
    return FORMULAS[hlo.Minimum](FORMULAS[hlo.Maximum](x, low), high)


FORMULAS: dict[type[hlo.Elementwise], Callable[..., Number]] = {
    **transcendentals.FORMULAS,
    **{op: _combining(op) for op in _COMBINERS},
    hlo.Subtract: lambda x, y: x - y,
    hlo.Divide: _divide,
    hlo.Remainder: _remainder,
    hlo.Power: _power,
    hlo.MulHi: _multiply_high,
    hlo.Square: lambda x: x * x,
    hlo.Negate: _negate,
    hlo.Abs: _abs,
    hlo.Sign: _sign,
    hlo.Clamp: _clamp,
    hlo.Floor: lambda x: x.apply(loop.Floor),
    hlo.Ceil: lambda x: x.apply(loop.Ceil),
    hlo.RoundNearestEven: lambda x: x.apply(loop.RoundEven),
    hlo.RoundNearestAfz: _round_away,
    hlo.IsFinite: lambda x: _abs(x).compare("lt", np.inf),
    hlo.IsInf: lambda x: _abs(x).compare("eq", np.inf),
    hlo.IsPosInf: lambda x: x.compare("eq", np.inf),
    hlo.IsNegInf: lambda x: x.compare("eq", -np.inf),
    hlo.NextAfter: floats.next_after,
    hlo.ReducePrecision: floats.reduce_precision,
    hlo.Real: lambda x: x,
    hlo.Imag: lambda x: x.like(0),
    hlo.Conj: lambda x: x,
    hlo.Not: lambda x: ~x,
    hlo.ShiftLeft: _logical_shift(loop.ShiftLeft),
    hlo.ShiftRightLogical: _logical_shift(loop.ShiftRight),
    hlo.ShiftRightArithmetic: _arithmetic_shift,
    hlo.Popcnt: lambda x: x.apply(loop.Popcnt),
    hlo.CountLeadingZeros: lambda x: x.apply(loop.LeadingZeros),
    hlo.Convert: lambda x, *, dtype: x.cast(loop.Convert, dtype),
    hlo.BitcastConvert: lambda x, *, dtype: x.cast(loop.Bitcast, dtype),
    hlo.Compare: _compare,
    hlo.Select: Number.select,
}
