"""Matrix products as calls of a BLAS library."""

import ctypes
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from xdsl.dialects.func import FuncOp
from xdsl.rewriter import Rewriter

from tfopt.dialects import hlo
from tfopt.dialects.hlo.c_call import C_FUNCTIONS, Buffer, CFunction
from tfopt.dialects.types import Spec
from tfopt.errors import Error, require
from tfopt.runtime import foreign
from tfopt.semantics import lax
from tfopt.semantics.builders import Emitter, Tensor
from tfopt.transforms import remarks
from tfopt.transforms.numerics import DEFAULT, Numerics
from tfopt.transforms.passes import TensorPass, unfused_ops

_LETTERS = {np.dtype("float32"): "s", np.dtype("float64"): "d"}
_SPELLINGS = {  # of gemm's name in the usual builds, with the type of their sizes
    "cblas_{}gemm": np.int32,
    "cblas_{}gemm64_": np.int64,
    "scipy_cblas_{}gemm": np.int32,
    "scipy_cblas_{}gemm64_": np.int64,
}
_ROW_MAJOR, _AS_IT_IS, _TRANSPOSED = map(np.int32, (101, 111, 112))
_FLAGS = ("transpose_a", "transpose_b")


@dataclass
class _Gemm(CFunction):
    symbol: str
    dtype: np.dtype
    size: type[np.integer]

    def results(self, operands: Sequence[Spec], config: Mapping[str, Any]) -> list[Spec]:
        fit = [(x.dtype, x.rank) for x in operands] == [(self.dtype, 2)] * 2
        require(fit, f"{self.symbol} takes two matrices of {self.dtype}")
        has_flags = all(isinstance(config.get(flag), bool) for flag in _FLAGS)
        require(has_flags, f"{self.symbol} needs {' and '.join(_FLAGS)}")
        (m, k), (other_k, n) = _oriented([x.shape for x in operands], config)
        require(k == other_k, f"{self.symbol} cannot multiply {operands[0]} and {operands[1]}")
        require(all(0 < x < 2**31 for x in (m, n, k)), f"{self.symbol} cannot take these sizes")
        return [Spec(self.dtype, (m, n))]

    def arguments(
        self, buffers: Sequence[Buffer], config: Mapping[str, Any]
    ) -> Sequence[Buffer | np.generic]:
        a, b, c = buffers
        (m, k), (_, n) = _oriented([a.shape, b.shape], config)
        size, real = self.size, self.dtype.type
        return [
            *(_ROW_MAJOR, *(_TRANSPOSED if config[flag] else _AS_IT_IS for flag in _FLAGS)),
            *(size(m), size(n), size(k), real(1)),
            *(a, size(a.shape[1]), b, size(b.shape[1]), real(0), c, size(n)),
        ]


def _oriented(shapes: Sequence[Sequence[int]], config: Mapping[str, Any]) -> list[Sequence[int]]:
    return [x[::-1] if config[flag] else x for x, flag in zip(shapes, _FLAGS, strict=True)]


def register(library: str) -> dict[np.dtype, str]:
    """Let modules call a library's gemms; without one, CBLAS's own names. Returns those names."""
    spelling, handle = "cblas_{}gemm", None
    if library:
        try:
            handle = ctypes.CDLL(library)
        except OSError as error:
            raise Error(f"cannot load the BLAS library: {error}") from None
        held = [x for x in _SPELLINGS if all(hasattr(handle, x.format(c)) for c in "sd")]
        require(held, f"{library} has no cblas_sgemm and cblas_dgemm")
        spelling = held[0]
    symbols = {dtype: spelling.format(letter) for dtype, letter in _LETTERS.items()}
    for dtype, symbol in symbols.items():
        if handle is not None:
            foreign.register(symbol, handle[symbol], library)
        C_FUNCTIONS[symbol] = _Gemm(symbol, dtype, _SPELLINGS[spelling])
    return symbols


@dataclass(frozen=True)
class MatchBlas(TensorPass):
    """Give matrix products to a CBLAS library's gemm. No pipeline has it (XLA: GemmRewriter).

    It takes dots of float32 or float64 without batch dimensions, from `min-work` multiplications
    up. `library` is a shared library; without one, a linker must find `cblas_sgemm`.
    """

    name = "match-blas"
    LEVEL: ClassVar[Numerics] = DEFAULT  # the library's threads do not flush subnormals
    library: str = ""
    min_work: int = 2**15

    @staticmethod
    def using(library: str | os.PathLike[str] | None) -> "MatchBlas":
        """Registers the library at once, so that modules that call it can be loaded."""
        register(path := os.fspath(library or ""))
        return MatchBlas(path)

    def run_on(self, function: FuncOp) -> None:
        symbols = register(self.library)
        for op in unfused_ops(function):
            if not isinstance(op, hlo.DotGeneral):
                continue
            if reason := self._obstacle(op):
                remarks.declined("gemm", op, reason)
            else:
                remarks.fired("gemm", op)
                _replace(op, symbols[op.spec.dtype])

    def _obstacle(self, op: hlo.DotGeneral) -> str | None:
        a, b = map(Spec.of, op.operands)
        depth = op.depth(b, op.params)
        if op.params["dot_dimension_numbers"].lhs_batching_dimensions:
            return "it has batch dimensions"
        if op.spec.dtype not in _LETTERS or {a.dtype, b.dtype} != {op.spec.dtype}:
            return "it is not all in float32 or float64"
        if op.spec.size * depth < max(self.min_work, 1):
            return "it takes fewer than min-work multiplications"
        return "it is too large" if max(a.size, b.size) >= 2**31 else None


def _replace(op: hlo.DotGeneral, symbol: str) -> None:
    emitter, dims = Emitter.before(op), op.params["dot_dimension_numbers"]
    lhs, rhs = map(emitter.wrap, op.operands)
    (_, rows, depth), (_, columns, other_depth) = dims.side(0, lhs.rank), dims.side(1, rhs.rank)
    (a, flip_a), (b, flip_b) = _matrix(lhs, rows, depth), _matrix(rhs, other_depth, columns)
    config = dict(zip(_FLAGS, (flip_a, flip_b), strict=True))
    product = a.apply(hlo.CCall, b, callee=symbol, config=config)
    Rewriter.replace_op(op, [], [lax.reshape(product, op.spec.shape).value])


def _matrix(x: Tensor, rows: Sequence[int], columns: Sequence[int]) -> tuple[Tensor, bool]:
    """`x` as a matrix; or as its transpose, if that moves no data."""
    is_flipped = [*columns, *rows] == list(range(x.rank))
    groups = (columns, rows) if is_flipped else (rows, columns)
    shape = [math.prod(x.shape[axis] for axis in group) for group in groups]
    return lax.reshape(lax.transpose(x, [*groups[0], *groups[1]]), shape), is_flipped
