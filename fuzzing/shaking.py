"""The NumPy reference, with each result moved at random within what the guarantee leaves open.

That is the order of a sum, the error of a function such as `exp`, whether a subnormal is flushed,
and the bits of a NaN. Unless `exact`, it is also any rounding and the sign of a zero. A step that
needs no rounding, such as 1 + 2, stays as it is, so that ties remain ties.
"""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from unittest import mock

import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.types import finfo, is_half, kind, part_dtype
from tfopt.semantics import reference
from tfopt.semantics.reference.table import evaluate

Array = np.ndarray
Kind = type[hlo.HloOp]
Params = Mapping[str, Any]

_MOVING = (
    hlo.Constant, hlo.Iota, hlo.View, hlo.Pad, hlo.Concatenate, hlo.DynamicSlice, hlo.Gather,
    hlo.DynamicUpdateSlice, hlo.BitcastConvert, hlo.OptimizationBarrier, hlo.RngBitGenerator,
    hlo.Map, hlo.Sort, hlo.Complex, hlo.Real, hlo.Imag,
)  # fmt: skip
_RING = {hlo.Add, hlo.Subtract, hlo.Multiply, hlo.Square}
_ROUNDED = {hlo.Divide, hlo.Sqrt}
_CANCELLING = {hlo.Lgamma, hlo.Digamma, hlo.Polygamma, hlo.Zeta}  # see docs/math.md
_FUNCTIONS = _CANCELLING | {
    hlo.Power, hlo.Rsqrt, hlo.Cbrt, hlo.Exponential, hlo.ExponentialMinusOne, hlo.Log, hlo.Sine,
    hlo.LogPlusOne, hlo.Cosine, hlo.Tan, hlo.Atan2, hlo.Tanh, hlo.Logistic, hlo.Asin, hlo.Acos,
    hlo.Atan, hlo.Sinh, hlo.Cosh, hlo.Asinh, hlo.Acosh, hlo.Atanh, hlo.ChloTan, hlo.Erf, hlo.Erfc,
    hlo.ErfInv, hlo.BesselI1e,
}  # fmt: skip
_PRODUCTS = hlo.Contraction, hlo.Dot, hlo.DynamicConv, hlo.Einsum, hlo.UnaryEinsum
_MERGING = hlo.Reduction, hlo.Scatter, hlo.SelectAndScatter
_SIGNED = {hlo.Negate, hlo.Abs, hlo.Select, hlo.Conj}  # they keep the other bits of a NaN
_ALGORITHMS = (
    hlo.Fft, hlo.Cholesky, hlo.TryCholesky, hlo.TriangularSolve, hlo.Lu, hlo.Qr,
    hlo.HouseholderProduct, hlo.BatchNormInference, hlo.BatchNormTraining, hlo.BatchNormGrad,
)  # fmt: skip

# The most that a step is moved, in epsilons. Those of 16 bits are computed in 32, and get 1.
_FUNCTION_ERROR, _SUM_ERROR, _WINOGRAD_ERROR = 6, 8, 16
_FEWEST_WINOGRAD_WEIGHTS = 100


@contextlib.contextmanager
def shaken(seed: int, is_exact: bool) -> Iterator[None]:
    """Inside, the interpreter gives one of the answers that a correct compiler might."""
    with (
        mock.patch.object(reference, "evaluate", _Shaker(seed, is_exact)),
        np.errstate(all="ignore"),
    ):
        yield


def _is_float(x: Array) -> bool:
    return kind(x.dtype) in "fc"


def parts(x: Array) -> Array:
    """Real numbers of the same precision, with a first axis for the parts of a complex one."""
    return np.stack([np.real(x), np.imag(x)]) if kind(x.dtype) == "c" else np.asarray(x)[np.newaxis]


def _whole(pieces: Array, dtype: np.dtype) -> Array:
    pieces = pieces.astype(part_dtype(dtype))
    return evaluate(hlo.Complex, list(pieces), {})[0] if len(pieces) == 2 else pieces[0, ...]


def _sizes(x: Array) -> Array:
    """Magnitudes in float64, with 0 for all that is not finite."""
    sizes = abs(parts(x).astype(float))
    return np.asarray(np.where(np.isfinite(sizes), sizes, 0).sum(0))


def _flushed(x: Array) -> Array:
    if not _is_float(x) or x.dtype == np.float16:  # whose subnormals are normal in float32
        return x
    pieces = parts(x)
    is_small = abs(pieces) < finfo(x.dtype).tiny
    return _whole(np.where(is_small, pieces * 0, pieces), x.dtype) if is_small.any() else x


class _Shaker:
    def __init__(self, seed: int, is_exact: bool) -> None:
        self._random, self._is_exact = np.random.default_rng(seed), is_exact
        self._flushing = (1, 0.5, 0, 0.8)[seed % 4]  # the chance for each op
        self._merges: set[Kind] | None = None  # inside a reduction: the ops that its region has

    def __call__(self, op: Kind, operands: Sequence[Array], params: Params) -> list[Array]:
        is_alias = issubclass(op, hlo.Alias) and not issubclass(op, _PRODUCTS)
        if is_alias or issubclass(op, _MOVING):
            return evaluate(op, operands, params)
        if op in (hlo.Maximum, hlo.Minimum, hlo.Clamp) and self._random.random() < 0.2:
            (y,) = self(op, operands, params)
            for x in operands:  # a subnormal compares as zero, and may be chosen as it is
                is_chosen = (_flushed(x) != x) & (_flushed(x) == y) & self._coins(y.shape)
                y = np.where(is_chosen, x, y)
            return [y]
        if flushes := self._random.random() < self._flushing:
            operands = [_flushed(x) if self._random.random() < 0.9 else x for x in operands]
        if self._merges is not None:
            self._merges |= {op} if any(map(_is_float, operands)) else set()
            results = evaluate(op, operands, params)
        elif issubclass(op, _MERGING):
            results = self._merged(op, operands, params)
        elif issubclass(op, _PRODUCTS):
            results = [self._sum(y, op, operands, params) for y in evaluate(op, operands, params)]
        elif issubclass(op, _ALGORITHMS):
            results = self._algorithm(op, operands, params)
        elif issubclass(op, hlo.Elementwise):
            results = [self._elementwise(op, operands, params)]
        else:
            results = evaluate(op, operands, params)
        return list(map(_flushed, results)) if flushes else results

    def _elementwise(self, op: Kind, operands: Sequence[Array], params: Params) -> Array:
        (y,) = evaluate(op, operands, params)
        if not _is_float(y) or op in _SIGNED - {hlo.Abs}:
            return y
        is_formula = op in _FUNCTIONS | _ROUNDED | {hlo.Multiply, hlo.Square, hlo.Abs, hlo.Sign}
        if is_formula and kind(operands[0].dtype) == "c":
            return self._complex(y, op, operands, params)
        if op in _CANCELLING:
            (near,) = evaluate(op, [*operands[:-1], self._nudged(operands[-1], 2)], params)
            y = np.where(np.isfinite(near) & np.isfinite(y), near, y)
            return self._moved(y, _FUNCTION_ERROR * (_sizes(y) + (operands[-1] < 3)))
        if op in _FUNCTIONS:
            return self._moved(y, _FUNCTION_ERROR * abs(parts(y).astype(float)))
        if self._is_exact or op not in _RING | _ROUNDED:
            return y if op in _SIGNED else self._moved(y, 0)
        is_rounded = True
        if op in _RING:
            wide: Any = np.clongdouble if kind(y.dtype) == "c" else np.longdouble
            given = [x.astype(np.float32 if is_half(x.dtype) else x.dtype) for x in (*operands, y)]
            *given, rounded = (x.astype(wide) for x in given)
            is_rounded = evaluate(op, given, params)[0] != rounded
            if op in (hlo.Add, hlo.Subtract):  # even a long double loses the 1e-30 in 1 + 1e-30
                sizes = [np.abs(x) for x in given]
                is_rounded |= (np.minimum(*sizes) > 0) & (np.maximum(*sizes) == np.abs(rounded))
            if op in (hlo.Multiply, hlo.Square):  # an FMA does not see its product overflow
                y = self._wild(y, np.isinf(y) & np.isfinite(given[0]) & np.isfinite(given[-1]))
        return self._moved(y, is_rounded * abs(parts(y).astype(float)))

    def _complex(self, y: Array, op: Kind, operands: Sequence[Array], params: Params) -> Array:
        """A formula in real numbers, whose error is relative to the larger part."""
        if op not in _RING:
            (near,) = evaluate(op, [self._nudged(x, 2) for x in operands], params)
            y = np.where(np.isfinite(near) & np.isfinite(y), near, y)
        sizes = [_sizes(x) for x in operands]
        limit = np.sqrt(float(finfo(y.dtype).max)) / 2
        is_open = np.zeros(y.shape, bool)
        for x, size in zip(operands, sizes, strict=True):
            is_open = is_open | (size > limit) | ((size < 4 / limit) & (size > 0))
            is_open = is_open | (op not in _RING and ~(np.isfinite(x) & np.isfinite(y)))
        return self._wild(self._moved(y, _FUNCTION_ERROR * _sizes(y), True), is_open)

    def _merged(self, op: Kind, operands: Sequence[Array], params: Params) -> list[Array]:
        self._merges = merges = set[Kind]()
        try:
            results = evaluate(op, operands, params)
            if hlo.Multiply in merges:
                return [self._product(y, n, op, operands, params) for n, y in enumerate(results)]
            if merges & _FUNCTIONS:  # as in a sum of exponentials, which rounds even whole numbers
                return [self._moved(y, _SUM_ERROR * (_sizes(y) + 1), True) for y in results]
            if hlo.Add in merges:
                return [self._sum(y, op, operands, params, n) for n, y in enumerate(results)]
            return [self._moved(y, 0) for y in results]
        finally:
            self._merges = None

    def _on(self, op: Kind, operands: Sequence[Array], params: Params) -> list[Array]:
        """The op on float64 stand-ins for its operands."""
        params = {name: x for name, x in params.items() if name != "dtypes"}
        if "dtype" in params:
            params["dtype"] = np.dtype(float)
        return evaluate(op, operands, params)

    def _sum(
        self, y: Array, op: Kind, operands: Sequence[Array], params: Params, position: int = 0
    ) -> Array:
        """Its error follows the sum of the sizes of its terms, and where that overflows, it may."""
        if not (_is_float(y) and y.size):
            return y
        is_product, limits = issubclass(op, _PRODUCTS), finfo(y.dtype)
        terms = [n for n, x in enumerate(operands) if _is_float(x) or (is_product and n < 2)]
        sizes = [_sizes(x) if n in terms else x for n, x in enumerate(operands)]
        scale = abs(self._on(op, sizes, params)[position])
        is_wild = ~(scale < float(limits.max) * 0.99)
        if issubclass(op, hlo.Convolution) and self._may_be_winograd(operands[1]):
            scale = np.full_like(scale, sizes[0].max() * sizes[1].max() * _WINOGRAD_ERROR)
            scale *= np.sqrt(operands[1].size / max(operands[1].shape))
        elif all((parts(operands[n]).astype(float) % 1 > 0).sum() == 0 for n in terms):
            scale = np.where(scale * float(limits.eps) > 1, scale, 0)  # whole numbers add exactly
        lost = float(limits.tiny) / float(limits.eps) * max(x.size for x in operands) / y.size
        scale = _SUM_ERROR * (scale + (scale > 0) * lost)
        return self._wild(self._moved(y, scale, True), is_wild)

    def _may_be_winograd(self, filters: Array) -> bool:
        is_wide = filters.ndim == 4 and filters.size >= _FEWEST_WINOGRAD_WEIGHTS
        return is_wide and not (self._is_exact or is_half(filters.dtype))

    def _product(
        self, y: Array, position: int, op: Kind, operands: Sequence[Array], params: Params
    ) -> Array:
        """Each factor rounds, and the large or the small ones alone may leave the range."""
        if not _is_float(y):
            return y

        def over(change: Any) -> Array:
            given = [change(_sizes(x)) if _is_float(x) else x for x in operands]
            return self._on(op, given, params)[position]

        large = over(lambda x: np.maximum(x, 1))
        small = over(lambda x: np.where(x > 0, np.minimum(x, 1), 1))
        limits, count = finfo(y.dtype), max(x.size for x in operands) / max(y.size, 1)
        is_wild = (large > float(limits.max) / 2) | (small < float(limits.tiny) * 2)
        if kind(y.dtype) == "c":  # which part an infinity turns into a NaN depends on the order
            is_wild |= ~np.isfinite(y) | (small * 2.0**-count < float(limits.tiny))
        return self._wild(self._moved(y, _SUM_ERROR * count * _sizes(y), True), is_wild)

    def _algorithm(self, op: Kind, operands: Sequence[Array], params: Params) -> list[Array]:
        """A stable method: the exact answer for operands nearby, with an error in the norm."""
        limit = min(np.sqrt(float(finfo(operands[0].dtype).max)), 1e15)
        sizes = [abs(parts(x).astype(float)) for x in operands]
        is_tame = all(((x < limit) & ((x == 0) | (x > 1 / limit**2))).all() for x in sizes)
        results = evaluate(op, [self._nudged(x, _SUM_ERROR) for x in operands], params)
        results = [self._moved(y, _SUM_ERROR * _sizes(y).max(initial=0), True) for y in results]
        return [self._wild(y, np.asarray(not is_tame)) for y in results]

    def _nudged(self, x: Array, epsilons: float) -> Array:
        return self._moved(x, epsilons * abs(parts(x).astype(float))) if _is_float(x) else x

    def _coins(self, shape: Sequence[int]) -> Array:
        """Often all alike, since a program may need all of many elements to go one way."""
        return self._random.random(shape) < self._random.choice((0, 0.5, 0.5, 1))

    def _moved(self, y: Array, error: Any, has_open_zeros: bool = False) -> Array:
        """`y`, up or down by up to `error` epsilons."""
        if not _is_float(y):
            return y
        pieces = parts(y)
        step = error * float(finfo(y.dtype).eps) * self._random.uniform(0.5, 1, pieces.shape)
        if is_half(y.dtype):
            step = np.where(error > abs(pieces) * 2, step / _FUNCTION_ERROR, step)
        wide, ups = pieces.astype(float), self._coins(pieces.shape)
        is_moved = np.isfinite(wide) & (step > 0) & (self._random.random() < 0.9)
        wide = np.where(is_moved, wide + np.where(ups, step, -step), wide)
        is_open = np.isnan(wide) | ((wide == 0) & (has_open_zeros or not self._is_exact))
        wide = np.where(is_open & self._coins(wide.shape), -wide, wide)
        return _whole(wide, y.dtype)

    def _wild(self, y: Array, where: Array) -> Array:
        if not where.any():
            return y
        if not _is_float(y):
            return np.where(where, self._random.permutation(y.ravel()).reshape(y.shape), y)
        most = float(finfo(y.dtype).max)
        anything = [np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0, 1, -1, most, -most]
        shape = parts(y).shape if self._random.random() < 0.5 else ()
        return _whole(np.where(where, self._random.choice(anything, shape), parts(y)), y.dtype)
