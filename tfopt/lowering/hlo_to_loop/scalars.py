"""Each elementwise HLO op on one element."""

from collections.abc import Callable

import numpy as np

from tfopt.dialects import hlo, loop
from tfopt.dialects.loop import Number
from tfopt.dialects.types import kind

_COMBINERS = {
    hlo.Add: "add",
    hlo.Multiply: "mul",
    hlo.Maximum: "max",
    hlo.Minimum: "min",
    hlo.And: "and",
    hlo.Or: "or",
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


def _divide(x: Number, y: Number) -> Number:
    if kind(x.dtype) == "f":
        return x / y
    by_zero = traps = y.compare("eq", 0)
    if kind(x.dtype) == "i":
        traps |= x.compare("eq", np.iinfo(x.dtype).min) & y.compare("eq", -1)
    return by_zero.select(~np.zeros((), x.dtype), x / traps.select(1, y))


FORMULAS: dict[type[hlo.Elementwise], Callable[..., Number]] = {
    **{op: _combining(op) for op in _COMBINERS},
    hlo.Subtract: lambda x, y: x - y,
    hlo.Divide: _divide,
    hlo.Negate: _negate,
    hlo.Sqrt: lambda x: x.apply(loop.Sqrt),
    hlo.Rsqrt: lambda x: 1 / x.apply(loop.Sqrt),
    hlo.Exponential: lambda x: x.apply(loop.Exp),
    hlo.Tanh: lambda x: x.apply(loop.Tanh),
    hlo.Logistic: lambda x: 1 / (1 + _negate(x).apply(loop.Exp)),
    hlo.Convert: lambda x, *, dtype: x.cast(loop.Convert, dtype),
    hlo.Compare: lambda x, y, *, comparison_direction: x.compare(comparison_direction.lower(), y),
    hlo.Select: Number.select,
}
