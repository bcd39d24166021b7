"""Taking the padding out of windowed ops, so that their kernels need no bounds checks.

The pad is usually free: it fuses with its producer, which then writes into the padded buffer.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from xdsl.ir import SSAValue

from tfopt.dialects import hlo
from tfopt.dialects.types import Spec
from tfopt.transforms.numerics import Numerics
from tfopt.transforms.rules import Op, Rule, RulePass, Term, rule


@rule(Op(hlo.Convolution, "x", "filters", name="op"), Numerics.EXACT)
def pad_before_convolution(*, op: hlo.Convolution, x: SSAValue, filters: SSAValue) -> Term | None:
    image, spatial = Spec.of(x), op.params["dimension_numbers"].lhs[2:]
    windows = dict(zip(spatial, op.windows(Spec.of(filters).shape, op.params), strict=True))
    every = [windows.get(d, hlo.Window(1)) for d in range(image.rank)]
    padded = _padded(x, np.zeros((), image.dtype), every)
    return padded and Op.like(op, padded, filters, padding=None, lhs_dilation=None)


@rule(Op(hlo.ReduceWindow, "x", "initial", name="op"), Numerics.EXACT)
def pad_before_pool(*, op: hlo.ReduceWindow, x: SSAValue, initial: SSAValue) -> Term | None:
    padded = _padded(x, initial, op.windows(op.params))
    return padded and Op.like(op, padded, initial, padding=None, base_dilations=None)


def _padded(x: SSAValue, fill: Term, windows: Sequence[hlo.Window]) -> Op | None:
    if not any(window.is_padded for window in windows):
        return None
    return Op(
        hlo.Pad,
        x,
        fill,
        edge_padding_low=[window.low for window in windows],
        edge_padding_high=[window.high for window in windows],
        interior_padding=[window.base_dilation - 1 for window in windows],
    )


@dataclass(frozen=True)
class SeparatePadding(RulePass):
    """Turn the padding of each convolution and reduce_window into a pad op before it."""

    name = "separate-padding"
    RULES: ClassVar[Sequence[Rule]] = [pad_before_convolution, pad_before_pool]
