"""Formulas in ordinary Python notation that emit the dialect's arithmetic."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from xdsl.dialects.builtin import i1
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from tfopt.dialects.loop import arithmetic as ops
from tfopt.dialects.loop.arithmetic import lanes_of, vector_of
from tfopt.dialects.types import dtype_of, element_type


def before(op: Operation) -> Callable[[Operation], None]:
    """A function that inserts ops, in order, just before `op`."""
    return functools.partial(Rewriter.insert_op, insertion_point=InsertPoint.before(op))


def after(op: Operation) -> Callable[[Operation], None]:
    return functools.partial(Rewriter.insert_op, insertion_point=InsertPoint.after(op))


def _operator(op: type[ops.Arithmetic], reflected: bool = False) -> Callable[..., "Number"]:
    return lambda x, y: x.like(y).apply(op, x) if reflected else x.apply(op, y)


def _comparison(predicate: str) -> Callable[..., "Number"]:
    return lambda x, y: x.compare(predicate, y)


@dataclass(frozen=True, eq=False)
class Number:
    """A scalar or vector value. A Python number beside one takes its type."""

    value: SSAValue
    insert: Callable[[Operation], Any]

    @property
    def dtype(self) -> np.dtype:
        return dtype_of(self.value.type)

    def like(self, other: "Number | Any") -> "Number":
        if isinstance(other, Number):
            return other
        scalar = self._emit(ops.Constant.make(other, self.dtype))
        return scalar.broadcast(lanes_of(self.value.type))

    def broadcast(self, lanes: int | None) -> "Number":
        if lanes is None:
            return self
        return self._emit(ops.Broadcast.make(self.value, type=vector_of(self.value.type, lanes)))

    def apply(self, op: type[ops.Arithmetic], *others: "Number | Any") -> "Number":
        return self._emit(op.make(self.value, *(self.like(other).value for other in others)))

    def compare(self, predicate: str, other: "Number | Any") -> "Number":
        operands = self.value, self.like(other).value
        return self._emit(ops.Compare.make(*operands, type=self._holding(i1), variant=predicate))

    def select(self, on_true: "Number | Any", on_false: "Number") -> "Number":
        return self.apply(ops.Select, on_false.like(on_true), on_false)

    def cast(self, op: type[ops.Convert | ops.Bitcast], dtype: Any) -> "Number":
        if self.dtype == dtype:
            return self
        return self._emit(op.make(self.value, type=self._holding(element_type(np.dtype(dtype)))))

    def bits(self, family: str = "u") -> "Number":
        """The same bits as an unsigned integer, or for "i" a signed one."""
        return self.cast(ops.Bitcast, f"{family}{self.dtype.itemsize}")

    def fma(self, factor: "Number | Any", addend: "Number | Any") -> "Number":
        return self.apply(ops.Fma, factor, addend)

    __add__, __radd__ = _operator(ops.Add), _operator(ops.Add, reflected=True)
    __sub__, __rsub__ = _operator(ops.Sub), _operator(ops.Sub, reflected=True)
    __mul__, __rmul__ = _operator(ops.Mul), _operator(ops.Mul, reflected=True)
    __truediv__, __rtruediv__ = _operator(ops.Div), _operator(ops.Div, reflected=True)
    __mod__ = _operator(ops.Rem)
    __and__, __or__, __xor__ = _operator(ops.And), _operator(ops.Or), _operator(ops.Xor)
    __lshift__, __rshift__ = _operator(ops.ShiftLeft), _operator(ops.ShiftRight)
    __lt__, __le__ = _comparison("lt"), _comparison("le")
    __gt__, __ge__ = _comparison("gt"), _comparison("ge")

    def __neg__(self) -> "Number":
        return self.apply(ops.Neg)

    def __abs__(self) -> "Number":
        return self.apply(ops.Abs)

    def __invert__(self) -> "Number":
        return self ^ ~np.zeros((), self.dtype)

    def _holding(self, element: Attribute) -> Attribute:
        return vector_of(element, lanes_of(self.value.type))

    def _emit(self, op: Operation) -> "Number":
        self.insert(op)
        return Number(op.results[0], self.insert)
