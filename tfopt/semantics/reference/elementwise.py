"""Arithmetic, logic, comparisons and conversions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.types import BOOL, bit_width, finfo, is_bfloat16, kind
from tfopt.semantics.reference.table import KERNELS, Array, kernel, positional


@kernel(hlo.Divide)
def _divide(x: Array, y: Array) -> Array:
    if kind(x.dtype) in "fc":
        return x / y
    # Towards zero. The specification leaves division by zero open; XLA sets every bit.
    return np.where(y == 0, ~np.zeros_like(x), (x - np.fmod(x, y)) // y)


@kernel(hlo.Remainder)
def _remainder(x: Array, y: Array) -> Array:
    return np.fmod(x, y) if kind(x.dtype) == "f" else np.where(y == 0, x, np.fmod(x, y))


@kernel(hlo.Power, kinds="iu")
def _integer_power(x: Array, y: Array) -> Array:
    power = np.power(_bits(x), _bits(y)).view(x.dtype)
    return np.where((y < 0) & (np.abs(x) != 1), 0, power)


@kernel(hlo.MulHi)
def _multiply_high(x: Array, y: Array) -> Array:
    return np.asarray(x.astype(object) * y.astype(object) >> bit_width(x.dtype), x.dtype)


@kernel(hlo.RoundNearestAfz)
def _round_away(x: Array) -> Array:
    whole = np.trunc(x)
    return np.where(np.abs(x - whole) >= 0.5, whole + np.sign(x), whole)


@kernel(hlo.Maximum)
def _maximum(x: Array, y: Array) -> Array:
    return np.where(x == y, np.where(np.signbit(x), y, x), np.maximum(x, y))


@kernel(hlo.Minimum)
def _minimum(x: Array, y: Array) -> Array:
    return np.where(x == y, np.where(np.signbit(x), x, y), np.minimum(x, y))


@kernel(hlo.Complex)
def from_parts(real: Array, imaginary: Array) -> Array:
    parts = np.stack(np.broadcast_arrays(real, imaginary), axis=-1)  # arithmetic would spread a NaN
    return np.ascontiguousarray(parts).view(f"c{2 * real.itemsize}")[..., 0]


def _bits(x: Array, family: str = "u") -> Array:
    return x.view(f"{family}{x.itemsize}")


@kernel(hlo.CountLeadingZeros)
def _count_leading_zeros(x: Array) -> Array:
    zeros = [_bits(x) >> place == 0 for place in range(bit_width(x.dtype))]
    return np.sum(zeros, axis=0, dtype=x.dtype)


@kernel(hlo.BitcastConvert)
def _bitcast_convert(x: Array, *, dtype: np.dtype) -> Array:
    old, new = bit_width(x.dtype), bit_width(dtype)
    if old == new:
        return x.view(dtype)
    flat = np.ascontiguousarray(x).reshape(-1)
    raw = np.packbits(flat, bitorder="little") if x.dtype == BOOL else flat.view(np.uint8)
    raw = np.unpackbits(raw, bitorder="little") if dtype == BOOL else raw
    return raw.view(dtype).reshape((*x.shape, old // new) if old > new else x.shape[:-1])


@kernel(hlo.ReducePrecision)
def _reduce_precision(x: Array, *, exponent_bits: int, mantissa_bits: int) -> Array:
    info, y = finfo(x.dtype), x.astype(float)
    if mantissa_bits < info.nmant:
        exponent = np.maximum(np.frexp(y)[1] - 1, info.minexp)
        scaled = np.ldexp(y, mantissa_bits - exponent)
        # Without a mantissa, it is the stored exponent that a tie makes even.
        stays = (mantissa_bits == 0) & (np.abs(scaled) == 1.5) & (exponent % 2 == 1)
        y = np.ldexp(np.where(stays, np.trunc(scaled), np.rint(scaled)), exponent - mantissa_bits)
    if exponent_bits < info.nexp:  # the narrower format has no subnormals
        limit = 2.0 ** (2 ** (exponent_bits - 1))
        y = np.where(np.abs(y) >= limit, y * np.inf, np.where(np.abs(y) < 4 / limit, y * 0, y))
    return y.astype(x.dtype)


def _shift(function: np.ufunc, family: str) -> Callable[[Array, Array], Array]:
    """NumPy, like XLA, shifts all the bits out if asked for too many."""

    def shift(x: Array, count: Array) -> Array:
        dtype = np.dtype(f"{family}{x.itemsize}")
        return function(x.astype(dtype), count.astype(dtype)).astype(x.dtype)

    return shift


@kernel(hlo.Convert)
def convert(x: Array, *, dtype: np.dtype) -> Array:
    if kind(x.dtype) == "c" and kind(dtype) != "c":
        x = np.real(x)
    if is_bfloat16(dtype) and x.itemsize > 2 and x.dtype != np.float32:
        x = _rounded_to_odd(x)  # ml_dtypes goes through float32, and would round twice
    if kind(x.dtype) != "f" or kind(dtype) not in "iu":
        return x.astype(dtype, copy=False)
    # The specification leaves values out of range open; XLA saturates, and gives 0 for NaN.
    limits, wide = np.iinfo(dtype), np.nan_to_num(x.astype(float))
    inside = np.maximum(wide, limits.min).astype(dtype)
    return np.where(wide >= float(limits.max), dtype.type(limits.max), inside)


def _rounded_to_odd(x: Array) -> Array:
    """`x` as a float32 whose last bit tells a second rounding whether any bits were lost."""
    nearest = x.astype(np.float32)
    if kind(x.dtype) == "f":
        error = x - nearest
    else:  # in two parts, since a float64 cannot hold every integer
        error = ((x >> 16 << 16).astype(float) - nearest) + (x & 0xFFFF)
    other = np.nextafter(nearest, np.copysign(np.inf, error).astype(np.float32))
    return np.where((np.abs(error) > 0) & (_bits(nearest) % 2 == 0), other, nearest)


def total_order_keys(x: Array) -> Array:
    """Integers that compare as floats do in the total order, which is by sign and magnitude."""
    bits = _bits(x, "i")
    return np.where(bits < 0, bits ^ np.iinfo(bits.dtype).max, bits)


_COMPARISONS = {
    hlo.Direction.EQ: np.equal,
    hlo.Direction.NE: np.not_equal,
    hlo.Direction.GE: np.greater_equal,
    hlo.Direction.GT: np.greater,
    hlo.Direction.LE: np.less_equal,
    hlo.Direction.LT: np.less,
}


@kernel(hlo.Compare)
def compare(
    x: Array,
    y: Array,
    *,
    comparison_direction: hlo.Direction,
    compare_type: hlo.Ordering | None = None,
) -> Array:
    if compare_type == hlo.Ordering.TOTALORDER:
        x, y = total_order_keys(x), total_order_keys(y)
    return _COMPARISONS[comparison_direction](x, y)


_FUNCTIONS: dict[type[hlo.HloOp], Callable[..., Any]] = {
    hlo.Add: np.add,
    hlo.Subtract: np.subtract,
    hlo.Multiply: np.multiply,
    hlo.Negate: np.negative,
    hlo.Abs: np.abs,
    hlo.Sign: lambda x: np.where(x == 0, x, np.sign(x)),
    hlo.Square: lambda x: x * x,
    hlo.NextAfter: lambda x, y: np.where(x == y, y, np.nextafter(x, y)),
    hlo.Floor: np.floor,
    hlo.Ceil: np.ceil,
    hlo.RoundNearestEven: np.rint,
    hlo.IsFinite: np.isfinite,
    hlo.IsInf: np.isinf,
    hlo.IsPosInf: lambda x: x == np.inf,
    hlo.IsNegInf: lambda x: x == -np.inf,
    hlo.Conj: np.conjugate,
    hlo.Real: np.real,
    hlo.Imag: np.imag,
    hlo.And: np.bitwise_and,
    hlo.Or: np.bitwise_or,
    hlo.Xor: np.bitwise_xor,
    hlo.Not: np.invert,
    hlo.ShiftLeft: _shift(np.left_shift, "u"),
    hlo.ShiftRightLogical: _shift(np.right_shift, "u"),
    hlo.ShiftRightArithmetic: _shift(np.right_shift, "i"),
    hlo.Popcnt: lambda x: np.bitwise_count(_bits(x)).astype(x.dtype),
    hlo.Select: np.where,
    hlo.Clamp: lambda low, x, high: _minimum(_maximum(x, low), high),
}
KERNELS.update({op: positional(function) for op, function in _FUNCTIONS.items()})
