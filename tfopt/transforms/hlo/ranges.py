"""The least and the greatest value that the elements of an integer or boolean tensor can have."""

from collections.abc import Callable
from itertools import product
from operator import add, mul, sub
from typing import NamedTuple

import numpy as np
from xdsl.dialects.builtin import IntegerType
from xdsl.ir import Operation, SSAValue

from tfopt.dialects import hlo
from tfopt.dialects.types import BOOL, dtype_of, element_of


class Range(NamedTuple):
    low: int
    high: int  # inclusive

    def __contains__(self, other: object) -> bool:
        return isinstance(other, Range) and self.low <= other.low and other.high <= self.high


FALSE, TRUE, EITHER = Range(0, 0), Range(1, 1), Range(0, 1)

# These have their extremes where their operands do.
_MONOTONIC: dict[type[Operation], Callable[..., int]] = {
    hlo.Add: add,
    hlo.Subtract: sub,
    hlo.Multiply: mul,
    hlo.Maximum: max,
    hlo.Minimum: min,
    hlo.Clamp: lambda low, x, high: min(max(x, low), high),
    hlo.Convert: int,
}
_LOGICAL: dict[type[Operation], Callable[..., int]] = {
    hlo.And: min,
    hlo.Or: max,
    hlo.Not: lambda x: 1 - x,
}


def is_integral(value: SSAValue) -> bool:
    return isinstance(element_of(value.type), IntegerType)


def limits(value: SSAValue) -> Range:
    """All that its type can hold."""
    dtype = dtype_of(value.type)
    return EITHER if dtype == BOOL else Range(np.iinfo(dtype).min, np.iinfo(dtype).max)


class Ranges(dict[SSAValue, Range]):
    def __missing__(self, value: SSAValue) -> Range:
        return limits(value)

    def learn(self, op: Operation) -> None:
        """Bound the result of `op`, from what is known of its operands."""
        if isinstance(op, hlo.HloOp) and all(map(is_integral, (*op.results, *op.operands))):
            found, widest = self._unwrapped(op), limits(op.result)
            self[op.result] = found if found and found in widest else widest

    def _unwrapped(self, op: hlo.HloOp) -> Range | None:
        """The range of the result if integers had no limits."""
        operands = [self[value] for value in op.operands]
        match op:
            case hlo.Constant() if op.value.is_splat:
                return Range(number := int(op.value.array.flat[0]), number)
            case hlo.View():
                return operands[0]
            case hlo.Select():
                return Range(min(r.low for r in operands[1:]), max(r.high for r in operands[1:]))
            case hlo.Compare():
                x, y = operands
                return _compare(op.comparison_direction.data, x.low - y.high, x.high - y.low)
        table = _MONOTONIC | _LOGICAL if op.spec.dtype == BOOL else _MONOTONIC
        if function := table.get(type(op)):
            extremes = [function(*corner) for corner in product(*operands)]
            return Range(min(extremes), max(extremes))
        return None


_SIGNS = {"LT": {-1}, "LE": {-1, 0}, "EQ": {0}, "NE": {-1, 1}, "GE": {0, 1}, "GT": {1}}


def _compare(direction: str, low: int, high: int) -> Range:
    """Decide a comparison from the range of its operands' difference."""
    signs = range(max(-1, min(low, 1)), max(-1, min(high, 1)) + 1)
    outcomes = [int(sign in _SIGNS[direction]) for sign in signs]
    return Range(min(outcomes), max(outcomes))
