"""Tensors on which HLO ops are either evaluated at once or emitted as IR.

An op's meaning is written once against these, and serves the interpreter, constant folding and
the compiler.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from xdsl.dialects.builtin import LocationAttr, UnknownLoc
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from tfopt.dialects import hlo
from tfopt.dialects.types import Spec
from tfopt.errors import Error
from tfopt.semantics import reference


def _operator(op: type[hlo.HloOp], reflected: bool = False) -> Callable[..., "Tensor"]:
    return lambda x, y: x.builder.elementwise(op, *((y, x) if reflected else (x, y)))


@dataclass(frozen=True, eq=False)
class Tensor:
    """Its operators broadcast as NumPy's do, and take Python numbers."""

    builder: "Builder"
    value: Any  # an array in an Evaluator, an SSA value in an Emitter
    spec: Spec

    @property
    def dtype(self) -> np.dtype:
        return self.spec.dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return self.spec.shape

    @property
    def rank(self) -> int:
        return self.spec.rank

    def apply(self, op: type[hlo.HloOp], *others: "Tensor", **params: Any) -> "Tensor":
        return self.builder.apply(op, self, *others, **params)

    def scalar(self, number: Any) -> "Tensor":
        """A number of this tensor's dtype."""
        return self.builder.constant(np.asarray(number, self.dtype))

    def broadcast_to(self, shape: Sequence[int], dims: Sequence[int] | None = None) -> "Tensor":
        """`dims` says where each dimension goes; by default they line up with the last ones."""
        if self.shape == tuple(shape):
            return self
        dims = range(len(shape) - self.rank, len(shape)) if dims is None else dims
        return self.apply(hlo.BroadcastInDim, broadcast_dimensions=tuple(dims), shape=shape)

    __add__, __radd__ = _operator(hlo.Add), _operator(hlo.Add, reflected=True)
    __sub__, __rsub__ = _operator(hlo.Subtract), _operator(hlo.Subtract, reflected=True)
    __mul__, __rmul__ = _operator(hlo.Multiply), _operator(hlo.Multiply, reflected=True)
    __truediv__, __rtruediv__ = _operator(hlo.Divide), _operator(hlo.Divide, reflected=True)

    def __neg__(self) -> "Tensor":
        return self.apply(hlo.Negate)

    def __gt__(self, other: "Tensor | float") -> "Tensor":
        return self.builder.elementwise(
            hlo.Compare, self, other, comparison_direction=hlo.Direction.GT
        )


class Builder(ABC):
    location: LocationAttr = UnknownLoc()  # of the op whose meaning is being built

    @abstractmethod
    def apply(self, op: type[hlo.HloOp], *operands: Tensor, **params: Any) -> Tensor: ...

    @abstractmethod
    def known(self, tensor: Tensor) -> np.ndarray:
        """The value of a tensor that decides a shape."""

    def constant(self, array: np.ndarray) -> Tensor:
        return self.apply(hlo.Constant, value=array)

    def elementwise(self, op: type[hlo.HloOp], *operands: Tensor | float, **params: Any) -> Tensor:
        """Apply `op` after broadcasting. Numbers take the dtype of the last tensor."""
        like = next(x for x in reversed(operands) if isinstance(x, Tensor))
        tensors = [x if isinstance(x, Tensor) else like.scalar(x) for x in operands]
        shape = np.broadcast_shapes(*(x.shape for x in tensors))
        return self.apply(op, *(x.broadcast_to(shape) for x in tensors), **params)


class Evaluator(Builder):
    """Computes each op through the NumPy reference."""

    def apply(self, op: type[hlo.HloOp], *operands: Tensor, **params: Any) -> Tensor:
        spec = op.infer([x.spec for x in operands], params)
        try:
            return Tensor(self, reference.evaluate(op, [x.value for x in operands], params), spec)
        except MemoryError:
            raise Error(f"there is not enough memory for a tensor of {spec}") from None

    def known(self, tensor: Tensor) -> np.ndarray:
        return tensor.value


class Emitter(Builder):
    """Inserts each op into the IR."""

    def __init__(self, point: InsertPoint) -> None:
        self._point = point

    def wrap(self, value: SSAValue) -> Tensor:
        return Tensor(self, value, Spec.of(value))

    def apply(self, op: type[hlo.HloOp], *operands: Tensor, **params: Any) -> Tensor:
        made = op.make(*(x.value for x in operands), **params)
        made.location = self.location
        Rewriter.insert_op(made, self._point)
        return self.wrap(made.result)

    def known(self, tensor: Tensor) -> np.ndarray:
        values: dict[SSAValue, np.ndarray] = {}
        pending: list[SSAValue] = [tensor.value]
        while pending:
            op: Operation | Any = pending[-1].owner
            if not isinstance(op, hlo.HloOp):
                raise Error("a shape depends on the value of an input, which is not known here")
            if missing := [operand for operand in op.operands if operand not in values]:
                pending += missing
            else:
                operands = [values[operand] for operand in op.operands]
                values[pending.pop()] = reference.evaluate(type(op), operands, op.params)
        return values[tensor.value]
