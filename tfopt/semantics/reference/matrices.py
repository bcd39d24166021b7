"""Factoring matrices and solving with them: the textbook's eliminations, in double precision."""

import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.types import kind
from tfopt.semantics.reference.table import Array, kernel


def _wide_copy(x: Array) -> Array:
    return x.astype(complex if kind(x.dtype) == "c" else float)


@kernel(hlo.TriangularSolve)
def _triangular_solve(
    a: Array,
    b: Array,
    *,
    left_side: bool,
    lower: bool,
    unit_diagonal: bool,
    transpose_a: hlo.Transposition,
) -> Array:
    a, x = _wide_copy(a), _wide_copy(b)
    if transpose_a != hlo.Transposition.NO_TRANSPOSE:
        a, lower = a.swapaxes(-1, -2), not lower
    if transpose_a == hlo.Transposition.ADJOINT:
        a = a.conj()
    a, rows = (a, x) if left_side else (a.swapaxes(-1, -2), x.swapaxes(-1, -2))
    forwards = lower == left_side
    for i in range(a.shape[-1])[:: 1 if forwards else -1]:
        if not unit_diagonal:
            rows[..., i, :] /= a[..., i, i, None]
        rest = slice(i + 1, None) if forwards else slice(i)
        rows[..., rest, :] -= a[..., rest, i, None] * rows[..., None, i, :]
    return x.astype(b.dtype)


@kernel(hlo.TryCholesky)
def _try_cholesky(a: Array, *, lower: bool) -> list[Array]:
    x, info = _wide_copy(a if lower else a.swapaxes(-1, -2)), np.zeros(a.shape[:-2], np.int32)
    for i in range(a.shape[-1]):
        pivot = np.real(x[..., i, i])
        info[(info == 0) & (pivot <= 0)] = i + 1
        x[..., i, i] = root = np.sqrt(pivot)
        column = x[..., i + 1 :, i]
        column /= root[..., None]
        x[..., i + 1 :, i + 1 :] -= column[..., :, None] * column[..., None, :].conj()
    x = np.tril(x) if lower else np.tril(x).swapaxes(-1, -2)
    x[info != 0] *= np.nan
    return [x.astype(a.dtype), info]


@kernel(hlo.Cholesky)
def _cholesky(a: Array, *, lower: bool) -> Array:
    return _try_cholesky(a, lower=lower)[0]


@kernel(hlo.Lu)
def _lu(a: Array) -> list[Array]:
    factors, batch, steps = _wide_copy(a), a.shape[:-2], min(a.shape[-2:])
    pivots, info = np.zeros((*batch, steps), np.int32), np.zeros(batch, np.int32)
    for index in np.ndindex(batch):
        x = factors[index]
        for i in range(steps):
            sizes = abs(np.real(x[i:, i])) + abs(np.imag(x[i:, i]))
            pivots[index][i] = best = i if np.isnan(sizes[0]) else i + np.nanargmax(sizes)
            x[[i, best]] = x[[best, i]]
            if x[i, i] != 0:
                x[i + 1 :, i] /= x[i, i]
            elif not info[index]:
                info[index] = i + 1
            x[i + 1 :, i + 1 :] -= np.outer(x[i + 1 :, i], x[i, i + 1 :])
    return [factors.astype(a.dtype), pivots, info]


@kernel(hlo.Qr)
def _qr(a: Array) -> list[Array]:
    transposed, scales = np.linalg.qr(_wide_copy(a), "raw")
    return [transposed.swapaxes(-1, -2).astype(a.dtype), scales.astype(a.dtype)]


@kernel(hlo.HouseholderProduct)
def _householder_product(reflectors: Array, scales: Array) -> Array:
    identity = np.broadcast_to(np.eye(*reflectors.shape[-2:]), reflectors.shape)
    vectors, q = np.tril(_wide_copy(reflectors), -1) + identity, identity
    for i in reversed(range(scales.shape[-1])):
        v, scale = vectors[..., i, None], _wide_copy(scales)[..., i, None, None]
        q = q - scale * v * (v.conj().swapaxes(-1, -2) @ q)
    return q.astype(reflectors.dtype)
