"""Giving threads something to share in a reduction that has few results."""

from dataclasses import dataclass

from xdsl.dialects.func import FuncOp
from xdsl.rewriter import Rewriter

from tfopt.dialects import hlo
from tfopt.dialects.types import Spec
from tfopt.semantics import lax
from tfopt.semantics.builders import Emitter, Tensor
from tfopt.transforms.hlo.cuts import Cut
from tfopt.transforms.passes import TensorPass, unfused_ops

_FEW_ROWS = 4  # if each result sums a row; more of them are better fused with what follows
_FEW_COLUMNS = 512  # otherwise, since a thread takes some dozens at a time
_LEAST_PART = 2**14  # elements
_PARTS = range(64, 3, -1)


@dataclass(frozen=True)
class SplitReductions(TensorPass):
    """Reduce a large tensor to few results by way of partial ones (XLA: ReductionSplitter).

    The parts depend on the shape alone, so the number of threads changes no bit.
    """

    name = "split-reductions"

    def run_on(self, function: FuncOp) -> None:
        for op in unfused_ops(function):
            if isinstance(op, hlo.Reduce) and op.combiners and (cut := _cut(op)):
                _split(op, cut)


def _cut(op: hlo.Reduce) -> Cut | None:
    x, dimensions = Spec.of(op.operands[0]), sorted(op.params["dimensions"])
    if op.spec.size >= (_FEW_ROWS if x.rank - 1 in dimensions else _FEW_COLUMNS):
        return None
    if any(isinstance(y.owner, hlo.Elementwise) and not y.has_one_use() for y in op.operands):
        return None  # as in a softmax, where one kernel would then be two, with a tensor between
    counts = [n for n in _PARTS if n * _LEAST_PART <= x.size]
    return next((Cut(d, n) for d in dimensions for n in counts if x.shape[d] % n == 0), None)


def _identity(combiner: type[hlo.HloOp], x: Tensor) -> Tensor:
    return x.scalar(-0.0) if combiner is hlo.Add else lax.identity(combiner, x)


def _split(op: hlo.Reduce, cut: Cut) -> None:
    emitter, combiners = Emitter.before(op), op.combiners or ()
    operands, combine = list(map(emitter.wrap, op.operands)), [lax.applying(*combiners)]
    tensors, initial = operands[: len(combiners)], operands[len(combiners) :]
    shape, dimensions = cut.of(tensors[0].shape), op.params["dimensions"]
    shape.insert(cut.axis, cut.parts)
    partial = emitter.apply_all(
        hlo.Reduce,
        *(lax.reshape(x, shape) for x in tensors),
        *map(_identity, combiners, tensors),
        dimensions=[d + (d >= cut.axis) for d in dimensions],
        regions=combine,
    )
    axis = cut.axis - sum(d < cut.axis for d in dimensions)
    totals = emitter.apply_all(hlo.Reduce, *partial, *initial, dimensions=[axis], regions=combine)
    Rewriter.replace_op(op, [], [total.value for total in totals])
