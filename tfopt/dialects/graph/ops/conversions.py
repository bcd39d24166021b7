"""Changing the type of numbers, and making sequences of them."""

import math

import numpy as np

from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.base import define
from tfopt.dialects.graph.ops.families import COMPLEX, FLOAT, REAL
from tfopt.dialects.graph.row import Kinds, Operand
from tfopt.dialects.types import kind, part_dtype, require_kind
from tfopt.errors import require
from tfopt.runtime.signature import Shape, show

_CASTABLE = Kinds("biufc")


def _cast(x: Operand, *, DstT: np.dtype) -> Shape:
    assert x.dtype is not None
    is_possible = x.dtype == DstT or {kind(x.dtype), kind(DstT)} <= set(_CASTABLE)
    require(is_possible, f"cannot cast {x.dtype} to {DstT}")
    return x.shape


def _bitcast(x: Operand, *, type: np.dtype) -> Shape:
    assert x.dtype is not None
    old, new = x.dtype.itemsize, type.itemsize
    if x.shape is None or old == new:
        return x.shape
    if old > new:
        return *x.shape, old // new
    fits = x.shape[-1:] in ((new // old,), (None,))
    require(fits, f"cannot bitcast {x.dtype}{show(x.shape)} to {type}")
    return x.shape[:-1]


def require_parts(real: np.dtype | None, complex: np.dtype | None) -> None:
    assert real is not None and complex is not None
    require_kind(complex, "c")
    require(part_dtype(complex) == real, f"the parts of {complex} are not {real}")


def _part(z: Operand, *, Tout: np.dtype) -> Shape:
    require_parts(Tout, z.dtype)
    return z.shape


def _complex(real: Operand, imag: Operand, *, Tout: np.dtype) -> Shape:
    require_parts(real.dtype, Tout)
    return shapes.broadcast(real, imag)


def _range(*operands: Operand) -> Shape:
    for x in operands:
        require(x.shape in (None, (), (1,), (None,)), f"takes scalars, not shape {show(x.shape)}")
    values = [x.value.reshape(()) for x in operands if x.value is not None]
    if len(values) < len(operands):
        return (None,)
    start, limit, delta = values
    require(delta != 0, "Requires delta != 0")
    require(delta < 0 or start <= limit, f"Requires start <= limit when delta > 0: {start}/{limit}")
    require(delta > 0 or start >= limit, f"Requires start >= limit when delta < 0: {start}/{limit}")
    if kind(start.dtype) != "f":
        return (len(range(int(start), int(limit), int(delta))[: 2**62]),)
    with np.errstate(all="ignore"):
        steps = abs(float((limit - start) / delta))  # rounded as the kernel rounds it
    require(steps < 2**63, f"a range from {start} to {limit} by {delta} is too long")
    return (math.ceil(steps),)


def _lin_space(start: Operand, stop: Operand, num: Operand) -> Shape:
    for x in (start, stop, num):
        shapes.with_rank(x, 0, "every input")
    require(num.value is None or num.value > 0, f"Requires num > 0: {num.value}")
    return (None if num.value is None else int(num.value),)


define("Cast", "x: SrcT -> y: DstT", _cast, Truncate=False)
define("Bitcast", "input: T -> type", _bitcast, T=_CASTABLE, type=_CASTABLE)
define("Complex", "real: T, imag: T -> out: Tout", _complex, T=FLOAT, Tout=np.dtype("complex64"))
define("ComplexAbs", "x: T -> y: Tout", _part, T=COMPLEX, Tout=np.dtype("float32"))
for _name in ("Real", "Imag", "Angle"):
    define(_name, "input: T -> Tout", _part, T=COMPLEX, Tout=np.dtype("float32"))
define("Conj", "input: T -> T", shapes.unchanged, T=COMPLEX)
define(
    "Range", "start: const Tidx, limit: const Tidx, delta: const Tidx -> Tidx", _range, Tidx=REAL
)
define("LinSpace", "start: T, stop: T, num: const Tidx -> T", _lin_space, T=FLOAT)
