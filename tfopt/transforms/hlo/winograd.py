"""3x3 convolutions with fewer multiplications, by Winograd's minimal filtering.

The image is cut into overlapping tiles. Tiles and filters are evaluated as polynomials at a few
points, where convolving is multiplying, so that one batched dot sums over the input features. The
products are then interpolated back. Along one dimension, m results take m + 2 products, not 3m.
"""

import math
from dataclasses import dataclass
from typing import ClassVar, TypeGuard

import numpy as np
from xdsl.dialects.func import FuncOp
from xdsl.rewriter import InsertPoint, Rewriter

from tfopt import targets
from tfopt.dialects import hlo
from tfopt.dialects.base import constant_value
from tfopt.dialects.types import Spec
from tfopt.semantics import lax
from tfopt.semantics.builders import Emitter, Evaluator, Tensor
from tfopt.transforms import remarks
from tfopt.transforms.numerics import Numerics
from tfopt.transforms.passes import TensorPass, unfused_ops
from tfopt.transforms.prune import remove_dead_ops
from tfopt.transforms.tiles import MEMORY_BYTES_PER_CYCLE, Product

_TAPS = 3
_POINTS_FIRST = 2, 4, 0, 1, 3, 5  # of: batch, tiles down, points, tiles across, points, features
_CYCLES_PER_VECTOR = 3  # of transforming it and of its trip through the outer caches
_LEAST_GAIN = 1.2  # below this, the larger error and the memory are not worth it


@dataclass(frozen=True)
class _Method:
    """F(m, 3), by evaluation at `points` and at infinity."""

    points: tuple[float, ...]

    @property
    def span(self) -> int:
        return len(self.points) + 1

    @property
    def step(self) -> int:
        return self.span - _TAPS + 1

    def _powers(self, count: int) -> np.ndarray:
        return np.vstack([np.vander(self.points, count, increasing=True), np.eye(count)[-1]])

    @property
    def _others(self) -> list[np.ndarray]:
        """For each point, the polynomial whose roots are the others. For infinity, all are."""
        return [np.poly([q for q in self.points if q != p]) for p in (*self.points, math.inf)]

    @property
    def image_matrix(self) -> np.ndarray:
        return np.array([np.pad(row[::-1], (0, self.span - len(row))) for row in self._others])

    @property
    def filter_matrix(self) -> np.ndarray:
        scales = [*map(np.polyval, self._others, self.points), 1]
        return self._powers(_TAPS) / np.reshape(scales, (-1, 1))

    @property
    def result_matrix(self) -> np.ndarray:
        return self._powers(self.step).T

    def tiles(self, result: Spec) -> list[int]:
        """How many there are down and across an image."""
        return [-(-size // self.step) for size in result.shape[1:3]]


# The second's points lie so that it has about a third of the error that 0, 1, -1, 2, -2 give.
_METHODS = _Method((0, 1, -1)), _Method((0, 0.625, -0.625, 1.5, -1.5))


@dataclass(frozen=True)
class Winograd(TensorPass):
    """Compute 3x3 convolutions by Winograd's method, where the cost model finds it faster.

    A result that is not finite is computed again directly, so an Inf does not spread as NaNs.
    """

    name = "winograd"
    LEVEL: ClassVar[Numerics] = Numerics.DEFAULT
    numerics: str = "default"
    target: str = targets.HOST
    any_batch: bool = False  # choose as for one image, so that all batch sizes share the weights

    def run_on(self, function: FuncOp) -> None:
        if Numerics.named(self.numerics) < self.LEVEL:
            return
        target = targets.named(self.target)
        convolutions = filter(_applies_to, unfused_ops(function))
        choices = {op: _best_method(op, target, self.any_batch) for op in convolutions}
        for op, method in choices.items():
            if method is None:
                remarks.declined(self.name, op, "the direct method is about as fast")
            else:
                remarks.fired(self.name, op, f"tiles of {method.step}x{method.step}")
                Rewriter.replace_op(op, [], [_convolve(op, method).value])
        if any(choices.values()):
            remove_dead_ops(function.body.block)


def _applies_to(op: object) -> TypeGuard[hlo.Convolution]:
    if not isinstance(op, hlo.Convolution) or op.spec.dtype not in (np.float32, np.float64):
        return False
    params, (image, filters) = op.params, map(Spec.of, op.operands)
    return (
        all(params[name] == value for name, value in hlo.MendConvolution.CONVOLUTION.items())
        and image.dtype == filters.dtype == op.spec.dtype
        and 0 not in (image.size, op.spec.size)
        and not any(params.get("window_reversal", ()))
        and all(
            window == hlo.Window(_TAPS, 1, window.low, window.high)
            for window in op.windows(filters.shape, params)
        )
    )


def _best_method(op: hlo.Convolution, target: targets.Target, any_batch: bool) -> _Method | None:
    (batch, height, width, outputs), itemsize = op.spec.shape, op.spec.dtype.itemsize
    batch = 1 if any_batch else batch
    inputs, lanes = Spec.of(op.operands[0]).shape[-1], target.lanes(itemsize)

    def cycles(method: _Method) -> float:
        tiles = batch * math.prod(method.tiles(op.spec))
        product = Product(tiles, outputs, inputs, itemsize, inputs).cycles(target)
        fetching = inputs * outputs * itemsize / MEMORY_BYTES_PER_CYCLE
        vectors = tiles * (math.ceil(inputs / lanes) + math.ceil(outputs / lanes))
        if constant_value(op.operands[1]) is None:  # they are transformed, and then packed
            vectors += 2 * inputs * math.ceil(outputs / lanes)
        return method.span**2 * (max(product, fetching) + vectors * _CYCLES_PER_VECTOR)

    direct = batch * height * Product(width, outputs, _TAPS**2 * inputs, itemsize).cycles(target)
    best = min(_METHODS, key=cycles)
    return best if cycles(best) * _LEAST_GAIN < direct else None


def _convolve(op: hlo.Convolution, method: _Method) -> Tensor:
    emitter = Emitter(InsertPoint.before(op))
    emitter.location = op.location
    image, filters = map(emitter.wrap, op.operands)
    (batch, height, width, outputs), (down, across) = op.spec.shape, method.tiles(op.spec)
    span, step, inputs = method.span, method.step, image.shape[-1]

    spare = -height % step, -width % step
    windows = op.windows(filters.shape, op.params)
    edges = [
        (window.low, window.high + extra) for window, extra in zip(windows, spare, strict=True)
    ]
    image = lax.pad(image, image.scalar(0), [(0, 0), *edges, (0, 0)])
    tiles = _transform(image, method.image_matrix, (1, 2), step)
    tiles = lax.transpose(
        lax.reshape(tiles, (batch, down, span, across, span, inputs)), _POINTS_FIRST
    )

    known = constant_value(filters.value)
    weights = filters if known is None else Evaluator().constant(known)
    weights = _transform(weights, method.filter_matrix, (0, 1), _TAPS)
    weights = weights if known is None else emitter.constant(weights.value)

    dims = hlo.DotDimensions((0, 1), (0, 1), (3,), (2,))
    tiles = lax.reshape(tiles, (span, span, batch * down * across, inputs))
    products = tiles.apply(hlo.DotGeneral, weights, dot_dimension_numbers=dims, dtype=image.dtype)

    products = lax.reshape(products, (span, span, batch, down, across, outputs))
    products = lax.transpose(products, np.argsort(_POINTS_FIRST).tolist())
    products = lax.reshape(products, (batch, down * span, across * span, outputs))
    estimate = lax.crop(_transform(products, method.result_matrix, (1, 2), span), op.spec.shape)
    needed = lax.crop(image, (batch, height + _TAPS - 1, width + _TAPS - 1, inputs))
    return needed.apply(hlo.MendConvolution, filters, estimate)


def _transform(x: Tensor, matrix: np.ndarray, dimensions: tuple[int, int], stride: int) -> Tensor:
    for d in dimensions:
        x = x.apply(hlo.BlockTransform, dimension=d, stride=stride, matrix=matrix.astype(x.dtype))
    return x
