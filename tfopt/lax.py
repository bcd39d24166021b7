"""What a lowering, or a rule on HLO, computes with: tensors and functions in `jax.lax`'s manner."""

from collections.abc import Sequence

from tfopt.dialects import hlo
from tfopt.semantics import lax as _lax
from tfopt.semantics.builders import Tensor
from tfopt.semantics.lax import (
    concatenate,
    convert,
    dot,
    dynamic_slice,
    dynamic_update_slice,
    exp,
    logistic,
    maximum,
    minimum,
    pad,
    reshape,
    reverse,
    rsqrt,
    select,
    sqrt,
    tanh,
    transpose,
)

__all__ = [
    "Tensor", "exp", "log", "logistic", "tanh", "sqrt", "rsqrt", "maximum", "minimum", "select",
    "convert", "reshape", "transpose", "reverse", "concatenate", "pad", "dynamic_slice",
    "dynamic_update_slice", "dot", "reduce_sum", "reduce_max", "reduce_min",
]  # fmt: skip

log = _lax.elementwise(hlo.Log)


def reduce_sum(x: Tensor, axes: Sequence[int]) -> Tensor:
    return _lax.reduce(hlo.Add, x, axes)


def reduce_max(x: Tensor, axes: Sequence[int]) -> Tensor:
    return _lax.reduce(hlo.Maximum, x, axes)


def reduce_min(x: Tensor, axes: Sequence[int]) -> Tensor:
    return _lax.reduce(hlo.Minimum, x, axes)
