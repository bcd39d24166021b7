"""Algebraic identities on HLO, in a module for each theme.

No rule makes the compiled code worse, so some of XLA's are missing: a dot stays a dot even for a
vector, a 1x1 convolution stays a convolution, and nothing becomes a clamp.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from tfopt.transforms.hlo.algebra import (
    arithmetic,
    broadcasts,
    conversions,
    empty,
    indexing,
    logic,
    movement,
    powers,
    reductions,
)
from tfopt.transforms.rules import Rule, RulePass

# Of the rules that apply to an op, the first wins.
_THEMES = empty, broadcasts, conversions, arithmetic, powers, logic, movement, indexing, reductions


@dataclass(frozen=True)
class SimplifyAlgebra(RulePass):
    """Apply algebraic identities to HLO ops (XLA: AlgebraicSimplifier)."""

    name = "simplify-algebra"
    RULES: ClassVar[Sequence[Rule]] = [rule for theme in _THEMES for rule in theme.RULES]
