"""Factoring matrices and solving with them. Dimensions before the last two are a batch."""

import numpy as np

from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.base import MAY_FAIL, define
from tfopt.dialects.graph.ops.families import INEXACT
from tfopt.dialects.graph.ops.products import split_matrices
from tfopt.dialects.graph.row import Operand
from tfopt.dialects.types import require_kind
from tfopt.runtime.signature import Shape


def _batch_and_size(a: Operand) -> tuple[Operand, int | None]:
    batch, matrix = split_matrices(a)
    rows, columns = shapes.with_rank(matrix, 2, "a matrix")
    return batch, shapes.agree(rows, columns, "the sides of a square")


def _batched(batch: Shape, *sizes: int | None) -> Shape:
    return None if batch is None else (*batch, *sizes)


def _square(a: Operand) -> Shape:
    batch, size = _batch_and_size(a)
    return _batched(batch.shape, size, size)


def _one_each(a: Operand) -> Shape:
    return _batch_and_size(a)[0].shape


def _lu(a: Operand, *, output_idx_type: np.dtype) -> list[Shape]:
    require_kind(output_idx_type, "i")
    batch, size = _batch_and_size(a)
    return [_square(a), _batched(batch.shape, size)]


def _broadcast_solution(a: Operand, b: Operand) -> Shape:
    (left, size), (right, matrix) = _batch_and_size(a), split_matrices(b)
    rows, columns = shapes.with_rank(matrix, 2, "a matrix")
    rows = shapes.agree(size, rows, "the numbers of rows")
    return _batched(shapes.broadcast(left, right), rows, columns)


def _solution(a: Operand, b: Operand) -> Shape:
    shapes.all_same([split_matrices(a)[0], split_matrices(b)[0]])
    return _broadcast_solution(a, b)


def _qr(a: Operand, *, full_matrices: bool) -> list[Shape]:
    batch, matrix = split_matrices(a)
    rows, columns = shapes.with_rank(matrix, 2, "a matrix")
    least = None if rows is None or columns is None else min(rows, columns)
    inner = rows if full_matrices else least
    return [_batched(batch.shape, rows, inner), _batched(batch.shape, inner, columns)]


define("Cholesky", "a: T -> T", _square, T=INEXACT)
define("MatrixInverse", "a: T -> T", _square, MAY_FAIL, T=INEXACT, adjoint=False)
define("MatrixDeterminant", "a: T -> T", _one_each, T=INEXACT)
define("LogMatrixDeterminant", "a: T -> sign: T, log_abs_determinant: T", _one_each, T=INEXACT)
define("MatrixSolve", "a: T, b: T -> T", _solution, MAY_FAIL, T=INEXACT, adjoint=False)
define(
    "MatrixTriangularSolve", "a: T, b: T -> T", _broadcast_solution,
    T=INEXACT, lower=True, adjoint=False,
)  # fmt: skip
define(
    "Lu", "a: T -> lu: T, p: output_idx_type", _lu, MAY_FAIL,
    T=INEXACT, output_idx_type=np.dtype("int32"),
)  # fmt: skip
define("Qr", "a: T -> q: T, r: T", _qr, T=INEXACT, full_matrices=False)
