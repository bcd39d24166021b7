"""Arithmetic on shapes, with symbols for the dimensions that are not known."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from tfopt.dialects.base import constant_value
from tfopt.dialects.graph import GraphOp, ops
from tfopt.dialects.types import dtype_of
from tfopt.transforms.graph.dimensions import dimensions_of, elements_of, is_reckoned
from tfopt.transforms.graph.dropping import MEASURES, going_with
from tfopt.transforms.graph.folding.sweep import Sweep
from tfopt.transforms.graph.symbolic.sizes import product, quotient
from tfopt.transforms.numerics import EXACT, FAST
from tfopt.transforms.prune import remove_dead_ops
from tfopt.transforms.rules import Constant, Op, Rule, RulePass, Term, rule


@rule(Op(ops.Prod, Op(ops.Shape, "x"), Constant("axes"), keep_dims=False), EXACT)
def product_of_shape(x: SSAValue, axes: np.ndarray, op: GraphOp) -> Term | None:
    if axes.ravel().tolist() not in ([0], [-1]):
        return None
    return Op(ops.Size, x, out_type=dtype_of(op.results[0].type))


@rule(Op((ops.Div, ops.FloorDiv, ops.TruncateDiv), "a", "b"), {"i": FAST})
def ratio_of_sizes(a: SSAValue, b: SSAValue, op: GraphOp) -> Term | None:
    """The unknown dimensions cancel. That hides the division by zero where one is empty."""
    match elements_of(a), elements_of(b):
        case [above], [below] if isinstance(ratio := quotient(above, below), int):
            return ratio if going_with(op) is not None else None
    return None


def _reshape_to_constant(sweep: Sweep, op: GraphOp) -> None:
    """A -1 can stand for one unknown dimension, if the numbers of elements are sure to agree."""
    if not isinstance(op, ops.Reshape) or constant_value(op.inputs[1]) is not None:
        return
    (x, shape), (result,) = op.inputs, op.results
    before, after = dimensions_of(x), dimensions_of(result)
    if before is None or after is None or None in (elements_of(shape) or [None]):
        return
    sizes = [n if isinstance(n, int) else -1 for n in after]
    if sizes.count(-1) <= 1 and 0 not in sizes and product(before) == product(after) is not None:
        constant = op.constant(np.array(sizes, dtype_of(shape.type)))
        reshape = ops.Reshape.make(x, constant.results[0])
        sweep.replace("reshape-to-constant", result, [constant, reshape], dropped=[shape])


class _Sharing:
    """The first op to work out some sizes serves all the later ones in its block."""

    def __init__(self) -> None:
        self._first: dict[Hashable, SSAValue] = {}

    def __call__(self, sweep: Sweep, op: GraphOp) -> None:
        if len(op.results) > 1 or not is_reckoned(result := op.results[0]):
            return
        elements = elements_of(result) or ()
        if None in elements or all(isinstance(n, int) for n in elements):
            return
        first = self._first.get(key := (op.parent, result.type, elements))
        if first is None or not first.owner.parent:
            self._first[key] = result
        elif not isinstance(op, ops.Identity):  # it may be there for its name
            sweep.replace("share-sizes", result, first, dropped=[result])


@dataclass(frozen=True)
class OptimizeShapes(RulePass):
    """Simplify arithmetic on shapes that are not fully known (Grappler: ShapeOptimizer)."""

    name = "optimize-shapes"
    RULES: ClassVar[list[Rule]] = [product_of_shape, ratio_of_sizes]

    def run_on(self, function: FuncOp) -> None:
        if any(isinstance(op, MEASURES) for op in function.walk()):
            remove_dead_ops(function.body.block)  # sharing must not bring one to life
            super().run_on(function)
            Sweep(function).run(_reshape_to_constant, _Sharing())
