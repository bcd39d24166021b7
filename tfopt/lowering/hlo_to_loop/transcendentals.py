"""Each transcendental HLO op on one real element."""

from collections.abc import Callable

from tfopt.dialects import hlo, loop
from tfopt.dialects.loop import Number

_NAMES: dict[type[hlo.Elementwise], str] = {
    hlo.Exponential: "exp",
    hlo.ExponentialMinusOne: "expm1",
    hlo.Logistic: "logistic",
    hlo.Sinh: "sinh",
    hlo.Cosh: "cosh",
    hlo.Tanh: "tanh",
    hlo.Log: "log",
    hlo.LogPlusOne: "log1p",
    hlo.Asinh: "asinh",
    hlo.Acosh: "acosh",
    hlo.Atanh: "atanh",
    hlo.Cbrt: "cbrt",
    hlo.Power: "pow",
    hlo.Sine: "sin",
    hlo.Cosine: "cos",
    hlo.Tan: "tan",
    hlo.ChloTan: "tan",
    hlo.Asin: "asin",
    hlo.Acos: "acos",
    hlo.Atan: "atan",
    hlo.Atan2: "atan2",
    hlo.Erf: "erf",
    hlo.Erfc: "erfc",
    hlo.ErfInv: "erf_inv",
    hlo.BesselI1e: "bessel_i1e",
    hlo.Lgamma: "lgamma",
    hlo.Digamma: "digamma",
    hlo.Polygamma: "polygamma",
    hlo.Zeta: "zeta",
}


def _applying(op: type[loop.Arithmetic]) -> Callable[..., Number]:
    return lambda x, *others: x.apply(op, *others)


FORMULAS: dict[type[hlo.Elementwise], Callable[..., Number]] = {
    **{op: _applying(loop.FUNCTIONS[name]) for op, name in _NAMES.items()},
    hlo.Sqrt: _applying(loop.Sqrt),
    hlo.Rsqrt: lambda x: 1 / x.apply(loop.Sqrt),
}
