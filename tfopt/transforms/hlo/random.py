"""Random numbers as integer arithmetic."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from tfopt.dialects import hlo
from tfopt.semantics.algorithms.random import random_bits
from tfopt.transforms.hlo.expansion import Expansion, ExpansionPass
from tfopt.transforms.hlo.inline import flatten


@dataclass(frozen=True)
class ExpandRandom(ExpansionPass):
    """Spell out the generators, and their state (XLA: RngExpander, RngBitGeneratorExpander)."""

    name = "expand-random"
    EXPANSIONS: ClassVar[Mapping[type[Operation], Expansion]] = {hlo.RngBitGenerator: random_bits}

    def run(self, module: ModuleOp) -> None:
        if any(isinstance(op, hlo.Rng) for op in module.walk()):
            flatten(module)  # tracing gives each draw a key of its own
        super().run(module)
