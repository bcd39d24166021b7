"""Evaluating ops whose inputs are all constant."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation
from xdsl.rewriter import InsertPoint, Rewriter
from xdsl.traits import ConstantLike

from tfopt.dialects import hlo
from tfopt.dialects.base import TensorOp, constant_value
from tfopt.dialects.graph import ops
from tfopt.dialects.module import needs
from tfopt.dialects.types import Spec, shape_of
from tfopt.errors import Error
from tfopt.semantics.builders import Evaluator, Tensor
from tfopt.semantics.trace import Tracer
from tfopt.transforms.passes import TensorPass, unfused_ops


@dataclass(frozen=True)
class ConstantFold(TensorPass):
    """Replace ops on constants by their results (Grappler and XLA: ConstantFolding).

    An op stays if its result is larger than both its inputs and `max-bytes`, if it takes more than
    `max-work` multiplications, or if it fails: that error is for whoever runs the model.
    """

    name = "constant-fold"
    max_bytes: int = 10 * 2**20
    max_work: int = 2**34

    def run_on(self, function: FuncOp) -> None:
        for op in unfused_ops(function):
            if isinstance(op, TensorOp) and (arrays := self._evaluate(op)):
                _replace(op, arrays)

    def _evaluate(self, op: TensorOp) -> list[np.ndarray] | None:
        if not op.operands or len(op.inputs) != len(op.operands):
            return None
        inputs = {value: constant_value(value) for value in needs(op)}
        if isinstance(op, ops.Shape) and None not in (
            shape := shape_of(op.inputs[0].type) or (None,)
        ):
            return [np.array(shape, op.params["out_type"])]
        arrays = {value: array for value, array in inputs.items() if array is not None}
        if len(arrays) != len(inputs):
            return None
        given = sum(map(_stored_bytes, arrays.values()))
        # A fused broadcast is free, while its result would have to be read from memory.
        limit = given if isinstance(op, hlo.BroadcastInDim) else max(given, self.max_bytes)
        evaluator = _Thrifty(limit, self.max_work)
        try:
            scope = {value: evaluator.constant(array) for value, array in arrays.items()}
            results = [x.value for x in Tracer(evaluator, scope).step(op)]
        except (Error, _OverBudget):
            return None
        return results if all(_stored_bytes(array) <= limit for array in results) else None


def _stored_bytes(array: np.ndarray) -> int:
    return array.nbytes if any(array.strides) else array.itemsize


def _replace(op: TensorOp, arrays: Sequence[np.ndarray]) -> None:
    for result, array in zip(op.results, arrays, strict=False):
        if result.uses:
            constant = op.constant(array)
            constant.location = op.location
            Rewriter.insert_op(constant, InsertPoint.before(op))
            result.replace_all_uses_with(constant.results[0])
    producers = {operand.owner for operand in op.operands}
    Rewriter.erase_op(op)
    for producer in producers:
        if (
            isinstance(producer, Operation)
            and producer.has_trait(ConstantLike)
            and not producer.results[0].uses
        ):
            Rewriter.erase_op(producer)


class _OverBudget(Exception):
    pass


class _Thrifty(Evaluator):
    """Gives up before an op that would take too much memory or time."""

    def __init__(self, max_bytes: int, max_work: int) -> None:
        self._max_bytes, self._max_work = max_bytes, max_work

    def apply_all(self, op: type[hlo.HloOp], *operands: Tensor, **params: Any) -> list[Tensor]:
        if op not in (hlo.Constant, hlo.BroadcastInDim):  # NumPy makes these without copying
            specs = [x.spec for x in operands]
            result, *_ = op.infer(specs, params)
            largest = max(spec.nbytes for spec in (result, *specs))
            if largest > self._max_bytes or _work(op, specs, result, params) > self._max_work:
                raise _OverBudget
        return super().apply_all(op, *operands, **params)


def _work(
    op: type[hlo.HloOp], operands: Sequence[Spec], result: Spec, params: dict[str, Any]
) -> int:
    if issubclass(op, hlo.Contraction):
        return result.size * op.depth(operands[1], params)
    return result.size * math.prod(params.get("window_dimensions", ()))
