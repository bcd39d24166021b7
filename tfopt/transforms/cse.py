"""Merging ops that compute the same value."""

from dataclasses import dataclass

from xdsl.dialects.func import FuncOp
from xdsl.transforms.common_subexpression_elimination import cse

from tfopt.transforms.passes import TensorPass


@dataclass(frozen=True)
class Cse(TensorPass):
    """Merge equal pure ops (Grappler: CommonSubgraphElimination; XLA: HloCSE)."""

    name = "cse"

    def run_on(self, function: FuncOp) -> None:
        cse(function.body)
