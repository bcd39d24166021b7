"""Fit the polynomials of `--expand-math`, and write them to its coefficients.py.

    python scripts/fit_polynomials.py

Each gets the lowest degree at which it adds less than its tolerance to the error of the function
that it serves. The coefficients are rounded one at a time, and the later ones make up for each.
"""

import itertools
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mpmath as mp
import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

OUTPUT = Path(__file__).parents[1] / "tfopt/transforms/loop/expand_math/coefficients.py"
POINTS = 400
LAWSON_STEPS = 60

Real = Any  # mpmath's


@dataclass(frozen=True)
class Fit:
    """A polynomial P, in powers of v - centre, such that `offset(v) + factor(v) P` is `exact(v)`.

    The error is relative to `exact(v)`, times `weight(v)`. `tolerance` is in epsilons.
    """

    low: float
    high: float
    exact: Callable[[Real], Real]
    offset: Callable[[Real], Real] = lambda v: 0
    factor: Callable[[Real], Real] = lambda v: 1
    weight: Callable[[Real], Real] = lambda v: 1
    centre: float = 0.0
    tolerance: float = 0.2


def odd(function: Callable[[Real], Real], high: float) -> Fit:
    """function(x) = x + x**3 P(x**2), up to x = high."""
    return Fit(0, high**2, lambda z: function(mp.sqrt(z)) / mp.sqrt(z), lambda z: 1, lambda z: z)


def tangent(function: Callable[[Real], Real], low: float, high: float, **options: Any) -> Fit:
    """function(x) = x + x**2 P(x)."""
    return Fit(low, high, function, lambda x: x, lambda x: x * x, **options)


def last_binade(r: Real) -> float:
    """The argument of e**r passes ln 2 / 2 only just before the result overflows."""
    return 1 if r < 0.35 else 0.5


def erf_slope(z: Real) -> Real:
    erf = mp.erf(mp.sqrt(z))
    return erf / mp.sqrt((1 - erf**2) * z)


def scaled_erfc(t: Real) -> Real:
    x = 3 * (1 + t) / (1 - t)
    return mp.erfc(x) * mp.exp(x * x) * (x + 3)


def erf_inv_ratio(w: Real) -> Real:
    x = mp.sqrt(-mp.expm1(-w))
    return mp.erfinv(x) / x


def stirling(z: Real) -> Real:
    x = 1 / mp.sqrt(z)
    return (x - 0.5) * (mp.log(x) - 1) + (mp.log(2 * mp.pi) - 1) / 2


def fits(dtype: np.dtype) -> Iterator[tuple[str, Fit]]:
    """The formula that uses each polynomial says what its variable is."""
    single = dtype == np.float32
    yield "exp", Fit(-0.35, 0.7, mp.exp, lambda r: 1, lambda r: r, last_binade, tolerance=0.35)
    yield "expm1", tangent(mp.expm1, -0.35, 0.7, weight=last_binade)
    yield "tanh", tangent(lambda r: mp.expm1(2 * r) / 2, -0.174, 0.174)
    yield "sinh", odd(mp.sinh, 1)
    yield "log", tangent(mp.log1p, -0.293, 0.4143, tolerance=0.3)
    yield (
        "pow",
        Fit(
            0,
            0.02944,
            lambda z: mp.atanh(mp.sqrt(z)) / mp.sqrt(z),
            lambda z: 1 + z / 3,
            lambda z: z * z,
            lambda z: mp.log(float(np.finfo(dtype).max)),  # the most that an error is multiplied by
        ),
    )
    yield "sin", odd(mp.sin, 0.82)
    yield "cos", Fit(0, 0.82**2, lambda z: mp.cos(mp.sqrt(z)), lambda z: 1, lambda z: z)
    yield "asin", odd(mp.asin, 0.5)
    yield "atan", odd(mp.atan, 1)
    if single:  # the least weight makes sure that erf(4) is 1
        yield (
            "erf_slope",
            Fit(
                0, 16, erf_slope, weight=lambda z: 1 - mp.erf(mp.sqrt(z)) ** 2 + 4e-7, tolerance=0.6
            ),
        )
    yield "erf", Fit(0, 1, lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z), tolerance=0.5)
    yield "erfc", Fit(-1, 0.55 if single else 0.81, scaled_erfc, tolerance=0.4)
    yield "erf_inv", Fit(0, 6, erf_inv_ratio, centre=3, tolerance=0.5)
    end, centre = (4, 3.25) if single else (6.01, 4.25)
    yield (
        "erf_inv_tail",
        Fit(2.449, end, lambda s: erf_inv_ratio(s * s), centre=centre, tolerance=0.5),
    )
    yield "i1", Fit(0, 64, lambda z: mp.besseli(1, mp.sqrt(z)) / mp.sqrt(z), tolerance=0.4)
    yield (
        "i1_tail",
        Fit(
            0,
            1 / 8,
            lambda v: mp.besseli(1, 1 / v) * mp.exp(-1 / v) / mp.sqrt(v),
            centre=1 / 16,
            tolerance=0.5,
        ),
    )
    if single:
        return
    yield "lgamma", Fit(-0.5, 0.5, lambda f: mp.loggamma(2 + f) / f, tolerance=0.4)
    yield "lgamma_tail", Fit(0, 5.5**-2, lambda z: mp.loggamma(1 / mp.sqrt(z)), stirling, mp.sqrt)
    root = mp.findroot(mp.digamma, 1.46)
    yield "digamma", Fit(1, 2, lambda x: mp.digamma(x) / (x - root), centre=1.5, tolerance=0.4)
    yield (
        "digamma_tail",
        Fit(
            0,
            1 / 16,
            lambda z: mp.digamma(1 / mp.sqrt(z)),
            lambda z: -(mp.log(z) + mp.sqrt(z)) / 2,
            lambda z: z,
        ),
    )


class Fitter:
    """Residuals are taken in high precision, and corrections to them are fitted in doubles."""

    def __init__(self, fit: Fit, dtype: np.dtype) -> None:
        self._dtype, self._tolerance = dtype, fit.tolerance
        self._domain = [fit.low - fit.centre, fit.high - fit.centre]
        self._powers = Chebyshev.basis(POINTS, self._domain).roots().real
        points = [mp.mpf(float(t)) + fit.centre for t in self._powers]
        exact = [fit.exact(v) for v in points]
        pairs = list(zip(points, exact, strict=True))
        self._wanted = np.array([(y - fit.offset(v)) / fit.factor(v) for v, y in pairs])
        self._weights = np.array([float(abs(fit.weight(v) * fit.factor(v) / y)) for v, y in pairs])

    def solve(self) -> tuple[list[float], float]:
        """The coefficients, lowest power first, and their error."""
        for count in range(2, 40):
            coefficients = [mp.mpf(0)] * count
            for _ in range(2):
                self._improve(coefficients, 0)
            if self._error(coefficients) > 2 * self._tolerance:
                continue
            for settled in range(count):
                self._improve(coefficients, settled)
                coefficients[settled] = mp.mpf(float(self._dtype.type(coefficients[settled])))
            if (error := self._error(coefficients)) <= self._tolerance:
                return list(map(float, coefficients)), error
        raise SystemExit("no polynomial is close enough")

    def _residuals(self, coefficients: list[Real]) -> np.ndarray:
        values = np.polynomial.polynomial.polyval(self._powers.astype(object), coefficients)
        return (self._wanted - values).astype(float) * self._weights

    def _error(self, coefficients: list[Real]) -> float:
        return float(np.abs(self._residuals(coefficients)).max() / np.finfo(self._dtype).eps)

    def _improve(self, coefficients: list[Real], first: int) -> None:
        """Lawson's algorithm: least squares, with ever more emphasis where the error is large."""
        terms = [Chebyshev.basis(k, self._domain) for k in range(len(coefficients) - first)]
        scale = self._weights * self._powers**first
        basis = np.stack([term(self._powers) * scale for term in terms], axis=1)
        residuals, emphasis = self._residuals(coefficients), np.ones(POINTS)
        solution = np.zeros(len(terms))
        for _ in range(LAWSON_STEPS):
            root = np.sqrt(emphasis)
            solution = np.linalg.lstsq(basis * root[:, None], residuals * root)[0]
            emphasis *= np.abs(basis @ solution - residuals)
            emphasis = emphasis / emphasis.max() + 1e-12
        correction = Chebyshev(solution, self._domain).convert(kind=Polynomial)
        for power, change in zip(itertools.count(first), correction.coef):
            coefficients[power] += float(change)


def main() -> None:
    mp.mp.dps = 50
    lines = [
        '"""Minimax polynomials. scripts/fit_polynomials.py writes this file."""',
        "",
        "# By name and itemsize: a centre, and the coefficients of rising powers of v - centre.",
        "# fmt: off",
        "POLYNOMIALS: dict[tuple[str, int], tuple[float, tuple[float, ...]]] = {",
    ]
    for dtype in map(np.dtype, ("float32", "float64")):
        for name, fit in fits(dtype):
            coefficients, error = Fitter(fit, dtype).solve()
            summary = f"degree {len(coefficients) - 1}, within {error:.2f} epsilons"
            print(dtype, name, summary, flush=True)
            numbers = " ".join(f"{dtype.type(c)!s}," for c in coefficients)
            lines += [
                f'    ("{name}", {dtype.itemsize}): ({float(fit.centre)}, (  # {summary}',
                *textwrap.wrap(numbers, 100, initial_indent=" " * 8, subsequent_indent=" " * 8),
                "    )),",
            ]
    OUTPUT.write_text("\n".join([*lines, "}", ""]))


if __name__ == "__main__":
    main()
