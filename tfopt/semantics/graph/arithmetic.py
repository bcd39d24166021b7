"""Elementwise arithmetic, reductions and matrix products."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.graph import ops
from tfopt.dialects.graph.shapes import integers
from tfopt.dialects.types import kind
from tfopt.semantics import lax
from tfopt.semantics.builders import Tensor
from tfopt.semantics.graph.table import MEANINGS, meaning

MEANINGS.update(
    {
        ops.Add: lambda x, y: x + y,
        ops.AddV2: lambda x, y: x + y,
        ops.Sub: lambda x, y: x - y,
        ops.Mul: lambda x, y: x * y,
        ops.RealDiv: lambda x, y: x / y,
        ops.Maximum: lax.maximum,
        ops.Minimum: lax.minimum,
        ops.Less: lambda x, y: x < y,
        ops.Neg: lambda x: -x,
        ops.Square: lambda x: x * x,
        ops.Sqrt: lax.sqrt,
        ops.Rsqrt: lax.rsqrt,
        ops.Exp: lax.exp,
        ops.Tanh: lax.tanh,
        ops.Sigmoid: lax.logistic,
    }
)


def widen(x: Tensor) -> Tensor:
    """`x` in the type in which TensorFlow sums it: at least 32 bits for a float."""
    return lax.convert(x, np.float32) if kind(x.dtype) == "f" and x.dtype.itemsize < 4 else x


def mean(x: Tensor, axes: Sequence[int]) -> Tensor:
    count = math.prod(x.shape[axis] for axis in axes)
    if kind(x.dtype) in "iu":  # summed in 64 bits, and zero over no elements
        wide, count = lax.convert(x, f"{kind(x.dtype)}8"), max(count, 1)
    else:
        wide = widen(x)
    return lax.convert(lax.reduce(hlo.Add, wide, axes) / count, x.dtype)


def _reduction(reducer: Callable[[Tensor, Sequence[int]], Tensor]) -> Callable[..., Tensor]:
    def lowering(x: Tensor, axes: np.ndarray, *, result_shape: Sequence[int]) -> Tensor:
        return lax.reshape(reducer(x, [axis % x.rank for axis in integers(axes)]), result_shape)

    return lowering


MEANINGS.update(
    {
        ops.Sum: _reduction(lambda x, axes: lax.reduce(hlo.Add, x, axes)),
        ops.Max: _reduction(lambda x, axes: lax.reduce(hlo.Maximum, x, axes)),
        ops.Min: _reduction(lambda x, axes: lax.reduce(hlo.Minimum, x, axes)),
        ops.Mean: _reduction(mean),
    }
)


@meaning(ops.MatMul)
def matmul(a: Tensor, b: Tensor, *, transpose_a: bool, transpose_b: bool) -> Tensor:
    return lax.dot(a, b, 0 if transpose_a else 1, 1 if transpose_b else 0)
