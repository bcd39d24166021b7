"""Arithmetic, logic, comparisons and conversions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.types import kind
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


@kernel(hlo.Maximum)
def _maximum(x: Array, y: Array) -> Array:
    return np.where(x == y, np.where(np.signbit(x), y, x), np.maximum(x, y))


@kernel(hlo.Minimum)
def _minimum(x: Array, y: Array) -> Array:
    return np.where(x == y, np.where(np.signbit(x), x, y), np.minimum(x, y))


@kernel(hlo.Complex)
def _complex(real: Array, imaginary: Array) -> Array:
    parts = np.stack(np.broadcast_arrays(real, imaginary), axis=-1)  # arithmetic would spread a NaN
    return np.ascontiguousarray(parts).view(f"c{2 * real.itemsize}")[..., 0]


def _shift(function: np.ufunc, family: str) -> Callable[[Array, Array], Array]:
    """NumPy, like XLA, shifts all the bits out if asked for too many."""

    def shift(x: Array, count: Array) -> Array:
        dtype = np.dtype(f"{family}{x.itemsize}")
        return function(x.astype(dtype), count.astype(dtype)).astype(x.dtype)

    return shift


@kernel(hlo.Convert)
def convert(x: Array, *, dtype: np.dtype) -> Array:
    if kind(x.dtype) == "c" and kind(dtype) not in "cb":
        x = np.real(x)
    if kind(x.dtype) != "f" or kind(dtype) not in "iu":
        return x.astype(dtype, copy=False)
    # The specification leaves values out of range open; XLA saturates, and gives 0 for NaN.
    limits, wide = np.iinfo(dtype), np.nan_to_num(x.astype(float))
    inside = np.maximum(wide, limits.min).astype(dtype)
    return np.where(wide >= float(limits.max), dtype.type(limits.max), inside)


_COMPARISONS = {
    hlo.Direction.EQ: np.equal,
    hlo.Direction.NE: np.not_equal,
    hlo.Direction.GE: np.greater_equal,
    hlo.Direction.GT: np.greater,
    hlo.Direction.LE: np.less_equal,
    hlo.Direction.LT: np.less,
}


@kernel(hlo.Compare)
def _compare(x: Array, y: Array, *, comparison_direction: hlo.Direction) -> Array:
    return _COMPARISONS[comparison_direction](x, y)


_FUNCTIONS: dict[type[hlo.HloOp], Callable[..., Any]] = {
    hlo.Add: np.add,
    hlo.Subtract: np.subtract,
    hlo.Multiply: np.multiply,
    hlo.Negate: np.negative,
    hlo.Abs: np.abs,
    hlo.Floor: np.floor,
    hlo.Ceil: np.ceil,
    hlo.RoundNearestEven: np.rint,
    hlo.IsFinite: np.isfinite,
    hlo.Real: np.real,
    hlo.Imag: np.imag,
    hlo.And: np.bitwise_and,
    hlo.Or: np.bitwise_or,
    hlo.Xor: np.bitwise_xor,
    hlo.Not: np.invert,
    hlo.ShiftLeft: _shift(np.left_shift, "u"),
    hlo.ShiftRightLogical: _shift(np.right_shift, "u"),
    hlo.ShiftRightArithmetic: _shift(np.right_shift, "i"),
    hlo.Select: np.where,
    hlo.Clamp: lambda low, x, high: _minimum(_maximum(x, low), high),
}
KERNELS.update({op: positional(function) for op, function in _FUNCTIONS.items()})
