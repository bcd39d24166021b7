"""Replacing groups of ops by the single ops that TensorFlow has for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from xdsl.dialects.func import FuncOp

from tfopt.transforms.graph.batch_norm import FoldBatchNorm
from tfopt.transforms.graph.remap import layers, windows
from tfopt.transforms.rules import Rule, RulePass


@dataclass(frozen=True)
class Remap(RulePass):
    """Fuse pads, biases, batch norms and activations into contractions (Grappler: Remapper)."""

    name = "remap"
    RULES: ClassVar[Sequence[Rule]] = [*windows.RULES, *layers.RULES]

    def run_on(self, function: FuncOp) -> None:
        FoldBatchNorm(self.numerics).run_on(function)  # while the weights are still in sight
        super().run_on(function)
