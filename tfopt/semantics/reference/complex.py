"""The ops on complex numbers whose kernel for real ones will not do."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tfopt.dialects import hlo
from tfopt.semantics.reference.elementwise import compare, from_parts
from tfopt.semantics.reference.functions import in_double_precision
from tfopt.semantics.reference.table import Array, kernel


@kernel(hlo.Compare, kinds="c")
def _compare(z: Array, w: Array, *, comparison_direction: hlo.Direction) -> Array:
    x, y = (np.where(np.real(z) == np.real(w), np.imag(v), np.real(v)) for v in (z, w))
    return compare(x, y, comparison_direction=comparison_direction)


def _extreme(direction: hlo.Direction) -> Callable[[Array, Array], Array]:
    def pick(z: Array, w: Array) -> Array:
        wins = _compare(z, w, comparison_direction=direction) & ~np.isnan(w)
        return np.where(wins | np.isnan(z), z, w)

    return pick


_maximum = kernel(hlo.Maximum, kinds="c")(_extreme(hlo.Direction.GE))
_minimum = kernel(hlo.Minimum, kinds="c")(_extreme(hlo.Direction.LE))
kernel(hlo.Clamp, kinds="c")(lambda low, z, high: _minimum(_maximum(z, low), high))


def _divide(z: Array, w: Array) -> Array:
    """NumPy's own overflows near the largest number, and cannot divide by inf + inf i."""
    is_huge = np.isfinite(z) & np.isfinite(w) & (np.maximum(np.abs(z), np.abs(w)) > 2.0**1022)
    quotient = np.where(is_huge, (z / 4) / (w / 4), z / w)
    return np.where(np.isfinite(z) & np.isinf(w) & ~np.isnan(w), 0, quotient)


def _expm1(z: Array) -> Array:
    near = np.where(z * z == 0, z, 2 * np.exp(z / 2) * np.sinh(z / 2))  # halving loses a subnormal
    return np.where(np.abs(np.real(z)) < 1, near, np.exp(z) - 1)


def _log1p(z: Array) -> Array:
    """NumPy's own loses the real part of a small number."""
    return np.where(np.abs(z) < 0.5, 2 * np.arctanh(z / (z + 2)), np.log1p(z))


def _logistic(z: Array) -> Array:
    return np.where(np.real(z) < 0, np.exp(z) / (1 + np.exp(z)), 1 / (1 + np.exp(-z)))


def _atan2(y: Array, x: Array) -> Array:
    """In parts, since NumPy's complex arithmetic loses the sign of a zero, which picks the root."""
    scale = np.maximum(np.abs(x), np.abs(y))
    a, b, c, d = (part(z) / scale for z in (x, y) for part in (np.real, np.imag))
    squares = from_parts((a - b) * (a + b) + (c - d) * (c + d), 2 * a * b + 2 * c * d)
    return -1j * np.log(from_parts(a - d, b + c) / np.sqrt(squares))


_FUNCTIONS: dict[type[hlo.HloOp], Callable[..., Any]] = {
    hlo.Divide: _divide,
    hlo.Sign: lambda z: np.where(z == 0, z, np.sign(z)),
    hlo.Rsqrt: lambda z: _divide(np.ones_like(z), np.sqrt(z)),
    hlo.Cbrt: lambda z: np.cbrt(np.abs(z)) * np.exp(1j * np.angle(z) / 3),
    hlo.ExponentialMinusOne: _expm1,
    hlo.LogPlusOne: _log1p,
    hlo.Logistic: _logistic,
    hlo.Atan2: _atan2,
}
for _op, _function in _FUNCTIONS.items():
    kernel(_op, kinds="c")(in_double_precision(_function))
