"""Arithmetic for which LLVM would call a library, as inline code."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.rewriter import Rewriter

from tfopt import targets
from tfopt.dialects import loop
from tfopt.dialects.loop import Number
from tfopt.dialects.types import (
    BOOL,
    bit_width,
    bits_of,
    dtype_of,
    finfo,
    is_bfloat16,
    is_half,
    kind,
)
from tfopt.transforms.passes import Pass

_FLOAT32, _FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)
_HALF_SIGN = 1 << 15


def _widen(x: Number, dtype: np.dtype) -> Number:
    """A 16-bit float as a wider one. No float arithmetic sees a subnormal, which it would flush."""
    old, new = finfo(x.dtype), np.finfo(dtype)
    bits, shift = x.bits().cast(loop.Convert, f"i{dtype.itemsize}"), new.nmant - old.nmant
    if old.nexp == new.nexp:
        return (bits << shift).cast(loop.Bitcast, dtype)
    size, rebias = bits & (_HALF_SIGN - 1), (new.maxexp - old.maxexp) << new.nmant
    is_finite = size.compare("lt", bits_of(np.inf, x.dtype))
    normal = (size << shift) + is_finite.select(rebias, size.like(2 * rebias))
    tiny = size.cast(loop.Convert, np.int32).cast(loop.Convert, dtype)
    tiny *= float(old.smallest_subnormal)
    magnitude = size.compare("lt", 1 << old.nmant).select(tiny.bits("i"), normal)
    return (magnitude | (bits ^ size) << (bit_width(dtype) - 16)).cast(loop.Bitcast, dtype)


def _narrow(x: Number, dtype: np.dtype) -> Number:
    """A float32 or float64 rounded to the nearest 16-bit float, and in a tie to the even one."""
    old, new = np.finfo(x.dtype), finfo(dtype)
    magnitude, shift = x.apply(loop.Abs), old.nmant - new.nmant
    size, rebias = magnitude.bits("i"), (old.maxexp - new.maxexp) << old.nmant
    rounded = (size + (2 ** (shift - 1) - 1 - rebias) + (size >> shift & 1)) >> shift
    if old.nexp > new.nexp:
        # The last bit of a sum of this size is worth one subnormal, so the addition rounds.
        magic = float(new.smallest_subnormal) * 2.0**old.nmant
        tiny = (magnitude + magic).bits("i") - bits_of(magic, x.dtype)
        is_tiny = magnitude.compare("lt", float(new.smallest_normal))
        rounded = is_tiny.select(tiny, rounded.apply(loop.Min, bits_of(np.inf, dtype)))
    rounded = x.compare("ne", x).select(bits_of(np.nan, dtype), rounded)
    sign = x.bits("i") >> (bit_width(x.dtype) - 16) & _HALF_SIGN
    return (rounded | sign).cast(loop.Convert, np.uint16).cast(loop.Bitcast, dtype)


def _fit_float64(n: Number) -> Number:
    """A 64-bit integer with the bits that a float64 cannot hold gathered into one that it can."""
    low = 2**11 - 1
    gathered = (n | (n & low) + low) & ~n.dtype.type(low)
    is_large = n.compare("ge", 2**53)
    if kind(n.dtype) == "i":
        is_large |= n.compare("le", -(2**53))
    return is_large.select(gathered, n)


def _convert(x: Number, dtype: np.dtype) -> Number:
    """To or from a 16-bit float, with only one rounding."""
    if is_half(x.dtype):
        if dtype == BOOL:
            return (x.bits() & (_HALF_SIGN - 1)).compare("ne", 0)
        x = _widen(x, _FLOAT64 if dtype == _FLOAT64 else _FLOAT32)
    elif kind(x.dtype) != "f":
        # An integer that float32 would round is beyond float16's range, but not bfloat16's.
        is_wide = is_bfloat16(dtype) and x.dtype.itemsize > 2
        x = _fit_float64(x) if is_wide and x.dtype.itemsize == 8 else x
        x = x.cast(loop.Convert, _FLOAT64 if is_wide else _FLOAT32)
    return _narrow(x, dtype) if is_half(dtype) else x.cast(loop.Convert, dtype)


def _round(x: Number) -> Number:
    magic, size = 2.0 ** np.finfo(x.dtype).nmant, x.apply(loop.Abs)  # no fraction survives it
    return size.compare("lt", magic).select((size + magic - magic).apply(loop.CopySign, x), x)


def _directed(overshoots: str, step: int) -> Callable[[Number], Number]:
    def rounded(x: Number) -> Number:
        nearest = _round(x)
        return (
            nearest.compare(overshoots, x).select(nearest + step, nearest).apply(loop.CopySign, x)
        )

    return rounded


_ROUNDINGS: dict[type[Operation], Callable[[Number], Number]] = {
    loop.RoundEven: _round,
    loop.Floor: _directed("gt", -1),
    loop.Ceil: _directed("lt", 1),
}


def _halves(x: Number) -> tuple[Number, Number]:
    """Two float64s whose sum is x, and whose products with others like them are exact."""
    head = ((x.bits("i") + 2**26) & -(2**27)).cast(loop.Bitcast, x.dtype)
    return head, x - head


def _exact_fma(x: Number, y: Number, addend: Number) -> Number:
    """A float64 holds a product of float32s. Dekker's method finds what one of float64s loses."""
    if x.dtype == _FLOAT32:
        x, y, addend = (v.cast(loop.Convert, _FLOAT64) for v in (x, y, addend))
        return (x * y + addend).cast(loop.Convert, _FLOAT32)
    (a, b), (c, d), product = _halves(x), _halves(y), x * y
    return (product + addend) + (a * c - product + a * d + b * c + b * d)


@dataclass(frozen=True)
class LegalizeArithmetic(Pass):
    """Spell out conversions of 16-bit floats, and instructions that the target lacks. Exact."""

    name = "legalize-arithmetic"
    target: str = targets.HOST

    def run(self, module: ModuleOp) -> None:
        target = targets.named(self.target)
        missing: dict[type[Operation], Callable[..., Number]] = {
            **({} if target.has_rounding else _ROUNDINGS),
            **({} if target.has_fma else {loop.ExactFma: _exact_fma}),
        }
        for op in [op for op in module.walk() if type(op) in missing or _converts_half(op)]:
            operands = [Number(operand, loop.before(op)) for operand in op.operands]
            if type(op) in missing:
                result = missing[type(op)](*operands)
            else:
                result = _convert(operands[0], dtype_of(op.results[0].type))
            Rewriter.replace_op(op, [], [result.value])


def _converts_half(op: Operation) -> bool:
    types = (*op.operand_types, *op.result_types) if isinstance(op, loop.Convert) else ()
    return any(is_half(dtype_of(type)) for type in types)
