"""Tensors without elements."""

import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.types import Spec
from tfopt.semantics import lax
from tfopt.semantics.builders import Tensor
from tfopt.transforms.hlo.algebra.notation import reduce
from tfopt.transforms.numerics import EXACT
from tfopt.transforms.rules import Op, Rule, rule


def _is_empty(x: Tensor) -> bool:
    return not x.spec.size


@rule(Op(hlo.HloOp, "*operands"), EXACT)
def empty_result(op: hlo.HloOp) -> list[np.ndarray] | None:
    specs = list(map(Spec.of, op.results))
    if isinstance(op, hlo.Constant) or any(spec.size for spec in specs):
        return None
    return [np.empty(shape, dtype) for dtype, shape in specs]


@rule(Op(hlo.Concatenate, "*parts"), EXACT)
def concatenate_empty(*parts: Tensor, dimension: int) -> Tensor | None:
    kept = [part for part in parts if part.spec.size]
    return lax.concatenate(kept, dimension) if 0 < len(kept) < len(parts) else None


@rule(reduce("*operands"), EXACT)
def reduce_empty(*operands: Tensor, op: hlo.Reduce) -> list[Tensor] | None:
    initial = operands[len(op.results) :]
    return [x.broadcast_to(op.spec.shape) for x in initial] if _is_empty(operands[0]) else None


@rule(Op(hlo.Scatter, "*operands"), EXACT)
def scatter_empty(*operands: Tensor, op: hlo.Scatter) -> list[Tensor] | None:
    return list(operands[: len(op.results)]) if _is_empty(operands[-1]) else None


RULES = [
    empty_result,
    concatenate_empty,
    reduce_empty,
    scatter_empty,
    Rule(
        "pad-empty",
        Op(hlo.Pad, "x", "fill"),
        lambda fill, op: fill.broadcast_to(op.spec.shape),
        EXACT,
        when=_is_empty,
    ),
    Rule("update-empty", Op(hlo.DynamicUpdateSlice, "y", "x", "*at"), "y", EXACT, when=_is_empty),
    Rule("contract-empty", Op(hlo.Contraction, "y", "x"), 0, EXACT, when=_is_empty),
]
