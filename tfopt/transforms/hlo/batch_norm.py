"""Batch normalization as arithmetic and sums."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from xdsl.ir import Operation

from tfopt.dialects import hlo
from tfopt.semantics import lax
from tfopt.semantics.builders import Tensor
from tfopt.transforms.hlo.expansion import Expansion, ExpansionPass


@dataclass(frozen=True)
class _Batch:
    """Moves between tensors of `shape` and vectors with an element per feature."""

    shape: Sequence[int]
    axis: int
    epsilon: float

    @property
    def _others(self) -> list[int]:
        return [d for d in range(len(self.shape)) if d != self.axis]

    @property
    def count(self) -> int:
        return math.prod(self.shape[d] for d in self._others)

    def total(self, x: Tensor) -> Tensor:
        return lax.reduce(hlo.Add, x, self._others)

    def spread(self, vector: Tensor) -> Tensor:
        return vector.broadcast_to(self.shape, [self.axis])

    def deviation(self, variance: Tensor) -> Tensor:
        return lax.sqrt(variance + self.epsilon)

    def normalized(self, x: Tensor, mean: Tensor, variance: Tensor) -> Tensor:
        return (x - self.spread(mean)) / self.spread(self.deviation(variance))


def _inference(
    batch: _Batch, x: Tensor, scale: Tensor, offset: Tensor, *moments: Tensor
) -> list[Tensor]:
    return [batch.spread(scale) * batch.normalized(x, *moments) + batch.spread(offset)]


def _training(batch: _Batch, x: Tensor, scale: Tensor, offset: Tensor) -> list[Tensor]:
    mean = batch.total(x) / batch.count
    centered = x - batch.spread(mean)  # the mean of squares less the squared mean would cancel
    variance = batch.total(centered * centered) / batch.count
    return [*_inference(batch, x, scale, offset, mean, variance), mean, variance]


def _gradient(
    batch: _Batch, x: Tensor, scale: Tensor, mean: Tensor, variance: Tensor, dy: Tensor
) -> list[Tensor]:
    normalized = batch.normalized(x, mean, variance)
    dscale, doffset = batch.total(dy * normalized), batch.total(dy)
    shift, tilt = (batch.spread(total / batch.count) for total in (doffset, dscale))
    dx = batch.spread(scale / batch.deviation(variance)) * (dy - shift - normalized * tilt)
    return [dx, dscale, doffset]


def _widened(formula: Callable[..., list[Tensor]]) -> Expansion:
    """A 16-bit float could not even count a batch."""

    def expand(x: Tensor, *rest: Tensor, epsilon: float, feature_index: int) -> list[Tensor]:
        wide = [lax.convert(y, np.promote_types(x.dtype, np.float32)) for y in (x, *rest)]
        results = formula(_Batch(x.shape, feature_index, epsilon), *wide)
        return [lax.convert(result, x.dtype) for result in results]

    return expand


@dataclass(frozen=True)
class ExpandBatchNorm(ExpansionPass):
    """Spell out batch normalization and its gradient (XLA: BatchNormExpander)."""

    name = "expand-batch-norm"
    EXPANSIONS: ClassVar[Mapping[type[Operation], Expansion]] = {
        hlo.BatchNormInference: _widened(_inference),
        hlo.BatchNormTraining: _widened(_training),
        hlo.BatchNormGrad: _widened(_gradient),
    }
