"""What a lowering, or a rule on HLO, computes with: tensors and functions in `jax.lax`'s manner.

tfopt's own meanings come after a shape rule, so the functions that they use trust their arguments.
These check them.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.graph.shapes import axis_of
from tfopt.dialects.types import as_dtype
from tfopt.errors import Error, require
from tfopt.semantics import lax as _lax
from tfopt.semantics.builders import Tensor

__all__ = [
    "Tensor", "exp", "log", "logistic", "tanh", "sqrt", "rsqrt", "maximum", "minimum", "select",
    "convert", "reshape", "transpose", "reverse", "concatenate", "pad", "dynamic_slice",
    "dynamic_update_slice", "dot", "reduce_sum", "reduce_max", "reduce_min",
]  # fmt: skip

_Operand = Tensor | float | np.ndarray


def _tensor(x: object) -> Tensor:
    if not isinstance(x, Tensor):
        raise Error(f"expected a tensor, not {x!r}")
    return x


def _tensors(*operands: _Operand) -> list[Tensor]:
    """Numbers and arrays take the dtype of the first tensor."""
    like = next((x for x in operands if isinstance(x, Tensor)), None)
    if like is None:
        raise Error(f"expected a tensor among {list(operands)}")
    return list(map(like.operand, operands))


def _integers(given: object) -> list[int]:
    listed = list(given) if isinstance(given, Iterable) else [None]
    are_integers = all(isinstance(n, int | np.integer) for n in listed)
    require(are_integers, f"expected a list of integers, not {given!r}")
    return list(map(int, listed))  # pyright: ignore[reportArgumentType]


def _axes(x: Tensor, axes: Sequence[int]) -> list[int]:
    found = [axis_of(axis, _tensor(x).rank) for axis in _integers(axes)]
    require(len(set(found)) == len(found), f"an axis is repeated in {list(axes)}")
    return found


def _starts(starts: Sequence[Tensor | int]) -> Sequence[Tensor | int]:
    require(isinstance(starts, Sequence), "starts must be a list, with one for each axis")
    _integers([start for start in starts if not isinstance(start, Tensor)])
    return starts


def _unary(op: type[hlo.HloOp]) -> Callable[[Tensor], Tensor]:
    return lambda x: _tensor(x).apply(op)


def _binary(op: type[hlo.HloOp]) -> Callable[[_Operand, _Operand], Tensor]:
    return lambda x, y: _lax.elementwise(op)(*_tensors(x, y))


def _reduction(op: type[hlo.HloOp]) -> Callable[[Tensor, Sequence[int]], Tensor]:
    return lambda x, axes: _lax.reduce(op, _tensor(x), _axes(x, axes))


exp, log, logistic, tanh, sqrt, rsqrt = map(
    _unary, (hlo.Exponential, hlo.Log, hlo.Logistic, hlo.Tanh, hlo.Sqrt, hlo.Rsqrt)
)
maximum, minimum = map(_binary, (hlo.Maximum, hlo.Minimum))
reduce_sum, reduce_max, reduce_min = map(_reduction, (hlo.Add, hlo.Maximum, hlo.Minimum))


def select(condition: Tensor, x: _Operand, y: _Operand) -> Tensor:
    return _lax.select(_tensor(condition), *_tensors(x, y))


def convert(x: Tensor, dtype: Any) -> Tensor:
    return _lax.convert(_tensor(x), as_dtype(dtype))


def reshape(x: Tensor, shape: Sequence[int]) -> Tensor:
    return _lax.reshape(_tensor(x), _integers(shape))


def transpose(x: Tensor, order: Sequence[int]) -> Tensor:
    axes = _axes(x, order)
    require(len(axes) == _tensor(x).rank, f"{axes} is not an order of {x.rank} axes")
    return _lax.transpose(x, axes)


def reverse(x: Tensor, axes: Sequence[int]) -> Tensor:
    return _lax.reverse(_tensor(x), _axes(x, axes))


def concatenate(parts: Sequence[_Operand], axis: int) -> Tensor:
    require(isinstance(parts, Sequence), "expected a list of tensors")
    tensors = _tensors(*parts)
    return _lax.concatenate(tensors, *_axes(tensors[0], [axis]))


def pad(x: Tensor, value: _Operand, edges: Sequence[tuple[int, int]]) -> Tensor:
    """`edges` has, for each axis, how many elements to add before and after."""
    pairs: Any = list(map(_integers, edges)) if isinstance(edges, Iterable) else [[]]
    fits = list(map(len, pairs)) == [2] * _tensor(x).rank
    require(fits, f"edges must be {x.rank} pairs of integers, not {edges!r}")
    return _lax.pad(x, x.operand(value), pairs)


def dynamic_slice(x: Tensor, starts: Sequence[Tensor | int], sizes: Sequence[int]) -> Tensor:
    return _lax.dynamic_slice(_tensor(x), _starts(starts), _integers(sizes))


def dynamic_update_slice(x: Tensor, update: _Operand, starts: Sequence[Tensor | int]) -> Tensor:
    return _lax.dynamic_update_slice(_tensor(x), x.operand(update), _starts(starts))


def dot(x: _Operand, y: _Operand, x_axis: int, y_axis: int) -> Tensor:
    """The result has the other axes of `x`, and then those of `y`."""
    x, y = _tensors(x, y)
    return _lax.dot(x, y, *_axes(x, [x_axis]), *_axes(y, [y_axis]))
