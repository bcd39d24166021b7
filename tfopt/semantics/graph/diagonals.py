"""Ops that make, read or replace the diagonals of matrices."""

import math
from collections.abc import Sequence

import numpy as np

from tfopt.dialects.graph import ops
from tfopt.dialects.graph.ops.diagonals import MAIN, Band
from tfopt.semantics import lax
from tfopt.semantics.builders import Tensor
from tfopt.semantics.graph.indexing import take
from tfopt.semantics.graph.table import meaning
from tfopt.semantics.run import Run

Sides = Sequence[bool]


def _diagonal_numbers(matrices: Tensor) -> Tensor:
    rows, columns = (lax.iota(matrices.builder, matrices.shape[-2:], axis) for axis in (0, 1))
    return columns - rows


def _lengths(k: Tensor, height: int, width: int) -> Tensor:
    return lax.minimum(height + lax.minimum(k, 0), width - lax.maximum(k, 0))


def _indents(k: Tensor, spare: Tensor, sides: Sides) -> Tensor:
    """Where each diagonal starts in its packed row. The main one has nothing to `spare`."""
    above, below = (spare if is_right else spare.scalar(0) for is_right in sides)
    return lax.select(k > 0, above, below)


def _elements(x: Tensor, positions: Tensor) -> Tensor:
    """Those of each matrix at `positions`, which count in row-major order."""
    return take(lax.reshape(x, (*x.shape[:-2], math.prod(x.shape[-2:]))), positions, x.rank - 2)


@meaning(ops.MatrixSetDiag, ops.MatrixSetDiagV2, ops.MatrixSetDiagV3)
def set_diagonals(x: Tensor, packed: Tensor, k: np.ndarray = MAIN, *, sides: Sides) -> Tensor:
    (height, width), length = x.shape[-2:], packed.shape[-1]
    band, numbers = Band.of(k), _diagonal_numbers(x)
    if not band.rows:
        left = max(band.low, 0)
        edges = [*[(0, 0)] * (packed.rank - 1), (left, width - left - length)]
        row = lax.pad(packed, lax.zeros(x.builder, (), x.dtype), edges)
        return lax.select(numbers.eq(band.low), row[..., None, :], x)
    along = lax.iota(x.builder, numbers.shape, 1) - lax.maximum(numbers, 0)
    along += _indents(numbers, length - _lengths(numbers, height, width), sides)
    new = _elements(packed, (band.high - numbers) * length + along)
    return lax.select((numbers >= band.low) & (numbers <= band.high), new, x)


@meaning(ops.MatrixDiag, ops.MatrixDiagV2, ops.MatrixDiagV3)
def from_diagonals(
    packed: Tensor,
    k: np.ndarray = MAIN,
    _rows: np.ndarray | None = None,
    _columns: np.ndarray | None = None,
    padding: Tensor | None = None,
    *,
    sides: Sides,
    result_shape: Sequence[int],
) -> Tensor:
    padding = packed.scalar(0) if padding is None else padding
    return set_diagonals(padding.broadcast_to(result_shape), packed, k, sides=sides)


@meaning(ops.MatrixDiagPart, ops.MatrixDiagPartV2, ops.MatrixDiagPartV3)
def diagonals(
    x: Tensor, k: np.ndarray = MAIN, padding: Tensor | None = None, *, sides: Sides
) -> Tensor:
    band, (*batch, height, width) = Band.of(k), x.shape
    shape = (*band.rows, band.longest(height, width))
    if padding is None or not band.rows:
        first = max(band.low, -band.low * width)
        flat = lax.reshape(x, (*batch, height * width))
        return flat[..., first : first + shape[-1] * (width + 1) : width + 1]
    numbers = band.high - lax.iota(x.builder, shape, 0)
    lengths = _lengths(numbers, height, width)
    along = lax.iota(x.builder, shape, 1) - _indents(numbers, shape[1] - lengths, sides)
    found = _elements(x, lax.maximum(numbers, -numbers * width) + along * (width + 1))
    return lax.select((along >= 0) & (along < lengths), found, padding)


@meaning(ops.Diag)
def diag(x: Tensor) -> Tensor:
    flat = lax.reshape(x, [x.spec.size])
    matrix = from_diagonals(flat, sides=(), result_shape=flat.shape * 2)
    return lax.reshape(matrix, x.shape * 2)


@meaning(ops.DiagPart)
def diag_part(x: Tensor, *, result_shape: Sequence[int]) -> Tensor:
    matrix = lax.reshape(x, [math.prod(result_shape)] * 2)
    return lax.reshape(diagonals(matrix, sides=()), result_shape)


@meaning(ops.MatrixBandPart)
def band_part(x: Tensor, below: Tensor, above: Tensor, *, run: Run) -> Tensor:
    def within(count: Tensor, distances: Tensor, name: str, lines: str, size: int) -> Tensor:
        fault = f"{name} must be negative or less or equal to number of {lines} ({size}) got: "
        run.check(count <= size, lambda: [fault, count])
        return (count < 0) | (distances <= lax.convert(count, distances.dtype))

    numbers, (height, width) = _diagonal_numbers(x), x.shape[-2:]
    is_kept = within(below, -numbers, "num_lower", "rows", height)
    is_kept &= within(above, numbers, "num_upper", "columns", width)
    return lax.select(is_kept, x, lax.zeros(x.builder, (), x.dtype))
