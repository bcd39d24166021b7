"""Transcendental functions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.types import kind
from tfopt.semantics.reference.table import KERNELS, Array


def _widened(function: Callable[..., Array]) -> Callable[..., Array]:
    """Compute in double precision, so that a formula of several steps is rounded once."""

    def rounded(*operands: Array) -> Array:
        wide = complex if kind(operands[0].dtype) == "c" else float
        return np.asarray(function(*(x.astype(wide) for x in operands))).astype(operands[0].dtype)

    return rounded


_FUNCTIONS: dict[type[hlo.HloOp], Callable[..., Any]] = {
    hlo.Sqrt: np.sqrt,
    hlo.Rsqrt: lambda x: 1 / np.sqrt(x),
    hlo.Exponential: np.exp,
    hlo.ExponentialMinusOne: np.expm1,
    hlo.Log: np.log,
    hlo.LogPlusOne: np.log1p,
    hlo.Sine: np.sin,
    hlo.Cosine: np.cos,
    hlo.Tanh: np.tanh,
    hlo.Logistic: lambda x: 1 / (1 + np.exp(-x)),
}
KERNELS.update({op: _widened(function) for op, function in _FUNCTIONS.items()})
