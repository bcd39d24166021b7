"""Functions that no instruction computes, as straight-line arithmetic that vectorizes."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import Rewriter

from tfopt.dialects import loop
from tfopt.dialects.loop import Number
from tfopt.dialects.types import dtype_of, kind
from tfopt.transforms.numerics import Numerics
from tfopt.transforms.passes import Pass

_LN2 = Fraction(Decimal(2).ln(Context(prec=50)))
_TAYLOR_DEGREES = {4: 7, 8: 13}  # by itemsize: the next term is below a tenth of an ULP


def _larger(x: Number, y: Number) -> Number:
    """One instruction on x86. It gives `y` if either is NaN."""
    return x.compare("gt", y).select(x, y)


def _smaller(x: Number, y: Number) -> Number:
    return x.compare("lt", y).select(x, y)


def _reduce_argument(x: Number) -> tuple[Number, Number]:
    """An integer n and a small r such that x = n ln 2 + r."""
    info, integer = np.finfo(x.dtype), f"i{x.dtype.itemsize}"
    # A sum of this size has no bits left for a fraction, so adding it rounds to an integer.
    magic = x.dtype.type(1.5 * 2**info.nmant)
    shifted = x.fma(float(1 / _LN2), magic)
    n = shifted - magic
    # ln 2 in two parts, the first so short that its product with n is exact.
    scale = 2 ** (info.nmant // 2)
    head = Fraction(round(_LN2 * scale), scale)
    r = n.fma(float(head - _LN2), n.fma(float(-head), x))
    return shifted.cast(loop.Bitcast, integer) - magic.view(integer), r


def _taylor_tail(r: Number, first: int) -> Number:
    """The series of e**r from the term of degree `first` on, divided by r**first."""
    degree = _TAYLOR_DEGREES[r.dtype.itemsize]
    total = r.like(1 / math.factorial(degree))
    for k in range(degree - 1, first - 1, -1):
        total = total.fma(r, 1 / math.factorial(k))
    return total


def _power_of_two(n: Number, dtype: np.dtype) -> Number:
    info = np.finfo(dtype)
    return ((n + (info.maxexp - 1)) << info.nmant).cast(loop.Bitcast, dtype)


def _exp(x: Number) -> Number:
    info = np.finfo(x.dtype)
    underflows, overflows = (
        (info.minexp - info.nmant - 2) * math.log(2),
        (info.maxexp + 1) * math.log(2),
    )
    n, r = _reduce_argument(_smaller(x.like(overflows), _larger(x.like(underflows), x)))
    half = n >> 1  # 2**n itself can be out of range where the result is not
    return _taylor_tail(r, 0) * _power_of_two(half, x.dtype) * _power_of_two(n - half, x.dtype)


def _tanh(x: Number) -> Number:
    """t / (t + 2) with t = e**2|x| - 1, which is formed so that nothing cancels near zero."""
    saturates = (np.finfo(x.dtype).nmant + 4) * math.log(2) / 2
    magnitude = _smaller(x.like(saturates), x.apply(loop.Abs))
    n, r = _reduce_argument(magnitude + magnitude)
    scale = _power_of_two(n, x.dtype)
    t = (r * r).fma(_taylor_tail(r, 2), r).fma(scale, scale - 1)
    return (t / (t + 2)).apply(loop.CopySign, x)


def _unsigned_zeros(pick: Callable[[Number, Number], Number]) -> Callable[[Number, Number], Number]:
    """A maximum or minimum that keeps NaNs but takes -0 and +0 for equal, which is much cheaper."""

    def formula(x: Number, y: Number) -> Number:
        if _is_constant_number(y.value):
            return pick(y, x)
        return (
            pick(x, y) if _is_constant_number(x.value) else x.compare("ne", x).select(x, pick(x, y))
        )

    return formula


def _is_constant_number(value: SSAValue) -> bool:
    op = value.owner
    if isinstance(op, loop.Broadcast):
        return _is_constant_number(op.operands[0])
    return isinstance(op, loop.Constant) and not np.isnan(op.value.array)


_FORMULAS: dict[type[Operation], tuple[Callable[..., Number], Numerics]] = {
    loop.Exp: (_exp, Numerics.EXACT),
    loop.Tanh: (_tanh, Numerics.EXACT),
    loop.Max: (_unsigned_zeros(_larger), Numerics.DEFAULT),
    loop.Min: (_unsigned_zeros(_smaller), Numerics.DEFAULT),
}


@dataclass(frozen=True)
class ExpandMath(Pass):
    """Replace exp and tanh by polynomials and, unless exact, max and min by comparisons."""

    name = "expand-math"
    numerics: str = "default"

    def run(self, module: ModuleOp) -> None:
        allowed = Numerics.named(self.numerics)
        for op in [op for op in module.walk() if type(op) in _FORMULAS]:
            formula, level = _FORMULAS[type(op)]
            if level <= allowed and kind(dtype_of(op.results[0].type)) == "f":
                operands = [Number(operand, loop.before(op)) for operand in op.operands]
                Rewriter.replace_op(op, [], [formula(*operands).value])
