"""Casts and bitcasts."""

import numpy as np
from xdsl.ir import SSAValue

from tfopt.dialects.graph import GraphOp, ops
from tfopt.dialects.types import dtype_of, kind
from tfopt.transforms.graph.arithmetic.notation import BATCH_MATMULS, MATMULS, SHUFFLES
from tfopt.transforms.numerics import EXACT, ROUNDS
from tfopt.transforms.rules import Op, Rule, Term, rule

_CAST = Op(ops.Cast, "x", name="cast")
_NUMBERS = {"biufc": EXACT}


def _dtypes(op: GraphOp) -> tuple[np.dtype, np.dtype]:
    return dtype_of(op.operands[0].type), dtype_of(op.results[0].type)


def _growth(cast: GraphOp) -> int:
    old, new = _dtypes(cast)
    return new.itemsize - old.itemsize


def _unchanged(op: GraphOp, x: SSAValue) -> Term | None:
    return x if dtype_of(x.type) == dtype_of(op.results[0].type) else None


def _is_lossless(cast: GraphOp) -> bool:
    """The first cast loses nothing."""
    old, new = map(kind, _dtypes(cast))
    return old == "b" or (_growth(cast) > 0 and (old == new or {old, new} == {"i", "u"}))


@rule(Op(ops.Bitcast, Op(ops.Bitcast, "x", name="inner")), EXACT)
def merge_bitcasts(op: GraphOp, inner: GraphOp) -> Term | None:
    """Each change of width adds or takes a dimension, so two changes are not one."""
    steps = _growth(inner), _growth(op)
    is_one_step = 0 in steps or (steps[0] < 0 and sum(steps) == 0)
    return Op.like(op, "x") if is_one_step and kind(_dtypes(inner)[1]) != "b" else None


@rule(Op(SHUFFLES, Op(ops.Cast, "x", name="cast", sole=True), "*rest"), _NUMBERS)
def widen_last(op: GraphOp, cast: GraphOp, rest: list[SSAValue]) -> Term | None:
    """Fewer bytes are moved, unless a product was about to take the transpose in."""
    is_free = any(isinstance(use.operation, MATMULS + BATCH_MATMULS) for use in op.results[0].uses)
    return Op.like(cast, Op.like(op, "x", *rest)) if _growth(cast) > 0 and not is_free else None


@rule(Op(ops.Cast, Op(SHUFFLES, "x", "*rest", name="shuffle", sole=True)), _NUMBERS)
def narrow_first(op: GraphOp, shuffle: GraphOp, rest: list[SSAValue]) -> Term | None:
    return Op.like(shuffle, Op.like(op, "x"), *rest) if _growth(op) < 0 else None


RULES = [
    Rule("same-type", Op((ops.Cast, ops.Bitcast), "x"), _unchanged, _NUMBERS),
    Rule("cast-and-back", Op(ops.Cast, _CAST, Truncate=False), _unchanged, ROUNDS, _is_lossless),
    merge_bitcasts,
    widen_last,
    narrow_first,
]
