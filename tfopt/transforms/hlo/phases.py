"""Transposed convolutions without the zeros that they put between the pixels.

When pixels lie s apart, every s-th result meets them with the same taps. So each such phase is a
dense convolution with a part of the filters, and the phases are then interleaved.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, TypeGuard

import numpy as np
from xdsl.dialects.func import FuncOp
from xdsl.rewriter import Rewriter

from tfopt.dialects import hlo
from tfopt.dialects.base import constant_value
from tfopt.dialects.types import Spec
from tfopt.semantics import lax
from tfopt.semantics.builders import Emitter, Tensor
from tfopt.transforms import remarks
from tfopt.transforms.numerics import Numerics
from tfopt.transforms.passes import TensorPass, unfused_ops
from tfopt.transforms.prune import remove_dead_ops

_MOST_PHASES = 16  # each is a kernel to compile
_FEWEST_PRODUCTS = 2**18  # with fewer, the kernels cost more than the zeros


class _Phase(NamedTuple):
    """Along one dimension."""

    taps: range
    pixels: range  # of the image before it is spread; those outside it are padding

    @classmethod
    def all_of(cls, window: hlo.Window, results: int) -> list["_Phase"]:
        step, phases = window.base_dilation, list[_Phase]()
        for result in range(step):
            taps = range((window.low - result) % step, window.extent, step)
            first = (result + taps.start - window.low) // step
            phases.append(cls(taps, range(first, first + -(-results // step) + len(taps) - 1)))
        return phases


@dataclass(frozen=True)
class SplitPhases(TensorPass):
    """Compute a transposed convolution, or a strided one's input gradient, as dense ones."""

    name = "split-phases"
    LEVEL: ClassVar[Numerics] = Numerics.DEFAULT
    numerics: str = "default"

    def run_on(self, function: FuncOp) -> None:
        if Numerics.named(self.numerics) < self.LEVEL:
            return
        chosen = list(filter(_applies_to, unfused_ops(function)))
        for op in chosen:
            remarks.fired(self.name, op)
            Rewriter.replace_op(op, [], [_convolve(op).value])
        if chosen:
            remove_dead_ops(function.body.block)


def _applies_to(op: object) -> TypeGuard[hlo.Convolution]:
    if not isinstance(op, hlo.Convolution) or op.spec.dtype not in (np.float32, np.float64):
        return False
    params, (image, filters) = op.params, map(Spec.of, op.operands)
    windows = op.windows(filters.shape, params)
    return (
        1 < math.prod(window.base_dilation for window in windows) <= _MOST_PHASES
        and all(window.stride == window.dilation == 1 for window in windows)
        and params["dimension_numbers"] == hlo.ConvolutionDimensions.features_last(image.rank)
        and params["batch_group_count"] == 1
        and not any(params.get("window_reversal", ()))
        and image.dtype == filters.dtype == op.spec.dtype
        and image.size > 0
        and op.spec.size * op.depth(filters, params) >= _FEWEST_PRODUCTS
    )


def _convolve(op: hlo.Convolution) -> Tensor:
    emitter = Emitter.before(op)
    image, filters = map(emitter.wrap, op.operands)
    known, (batch, *area, outputs) = constant_value(filters.value), op.spec.shape
    windows = op.windows(filters.shape, op.params)
    by_axis, ones = list(map(_Phase.all_of, windows, area)), [1] * len(area)
    steps = list(map(len, by_axis))
    counts = [-(-size // step) for size, step in zip(area, steps, strict=True)]

    edges = [
        (-min(p.pixels.start for p in phases), max(p.pixels.stop for p in phases) - size)
        for phases, size in zip(by_axis, image.shape[1:-1], strict=True)
    ]
    image = lax.pad(image, image.scalar(0), [(0, 0), *edges, (0, 0)])

    def dense(phases: Sequence[_Phase]) -> Tensor:
        if not all(phase.taps for phase in phases):
            return lax.zeros(emitter, (batch, *counts, outputs), image.dtype)
        taps = tuple(slice(p.taps.start, None, p.taps.step) for p in phases)
        pixels = (
            slice(p.pixels.start + low, p.pixels.stop + low)
            for p, (low, _) in zip(phases, edges, strict=True)
        )
        part = filters[taps] if known is None else emitter.constant(known[taps].copy())
        dims = op.params["dimension_numbers"]
        return lax.convolution(image[:, *pixels], part, dims, ones, [(0, 0)] * len(area), ones)

    every = list(itertools.product(*by_axis))
    results = lax.concatenate([dense(phases)[None] for phases in every], 0)
    if known is None or not np.isfinite(known).all():
        results += _products_with_zero(filters, every)[:, None, *[None] * len(area)]
    return lax.crop(_interleave(results, steps), op.spec.shape)


def _products_with_zero(filters: Tensor, every: Sequence[Sequence[_Phase]]) -> Tensor:
    """By phase and output feature: the sum that is left out. A NaN or Inf weight makes it NaN."""
    is_left_out = np.ones((len(every), *filters.shape[:-2], 1), bool)
    for mask, phases in zip(is_left_out, every, strict=True):
        mask[np.ix_(*(phase.taps for phase in phases))] = False
    by_tap = lax.reduce(hlo.Add, filters * 0, [filters.rank - 2])
    terms = lax.select(filters.builder.constant(is_left_out), by_tap, 0)
    return lax.reduce(hlo.Add, terms, range(1, terms.rank - 1))


def _interleave(results: Tensor, steps: Sequence[int]) -> Tensor:
    (_, batch, *counts, outputs), rank = results.shape, len(steps)
    apart = lax.reshape(results, (*steps, batch, *counts, outputs))
    pairs = [d for axis in range(rank) for d in (rank + 1 + axis, axis)]
    mixed = lax.transpose(apart, (rank, *pairs, apart.rank - 1))
    return lax.reshape(mixed, (batch, *np.multiply(counts, steps).tolist(), outputs))
