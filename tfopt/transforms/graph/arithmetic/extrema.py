"""The largest or smallest of some values of a monotonic function."""

import numpy as np
from xdsl.ir import SSAValue

from tfopt.dialects.graph import GraphOp
from tfopt.dialects.types import shape_of
from tfopt.transforms.graph.arithmetic.notation import ends_a_layer
from tfopt.transforms.graph.notation import Family, family
from tfopt.transforms.numerics import DEFAULT, FAST
from tfopt.transforms.rules import Constant, Op, Rule, Term

_STEPPED = family("Relu Relu6 Floor Ceil Rint Round Sign")  # these make ties
_RISING = family("Exp Expm1 Sigmoid Tanh Sinh Asinh Atan Erf Elu Selu Softplus")
_FALLING = family("Neg Erfc")
# These give a NaN somewhere, which is lost if another value is larger.
_PARTLY_RISING = family("Sqrt Log Log1p Asin Acosh Atanh Softsign")
_PARTLY_FALLING = family("Rsqrt Acos")

_TOTAL = _STEPPED + _RISING + _FALLING
_STRICT = _RISING + _FALLING + _PARTLY_RISING + _PARTLY_FALLING
_EXTREMES, _POSITIONS = family("Max Min"), family("ArgMax ArgMin")
_OPPOSITES = {op: pair[1 - n] for pair in (_EXTREMES, _POSITIONS) for n, op in enumerate(pair)}


def _of(searches: Family, functions: Family, *rest: Term) -> Op:
    return Op(searches, Op(functions, "x", name="function", sole=True), *rest)


def _search(op: GraphOp, function: GraphOp) -> Term:
    """The same search, among the function's arguments."""
    is_falling = isinstance(function, _FALLING + _PARTLY_FALLING)
    return Op(_OPPOSITES[type(op)] if is_falling else type(op), "x", *op.operands[1:], **op.params)


def _search_first(op: GraphOp, function: GraphOp, x: SSAValue) -> Term | None:
    if ends_a_layer(function) or 0 in (shape_of(x.type) or ()):
        return None
    return Op.like(function, _search(op, function))


def _is_never_empty(x: SSAValue, axes: np.ndarray) -> bool:
    """The reduced dimensions are known not to be empty."""
    shape = shape_of(x.type)
    return bool(shape) and all(shape[axis % len(shape)] for axis in axes.flat)


# Integers are left out, as negating one can wrap.
RULES = [
    Rule(
        "extreme-of-monotonic",
        _of(_EXTREMES, _TOTAL, Constant("axes")),
        _search_first,
        {"f": DEFAULT},
        _is_never_empty,
    ),
    Rule(
        "extreme-of-monotonic-unchecked",
        _of(_EXTREMES, _STEPPED + _STRICT, "axes"),
        _search_first,
        {"f": FAST},
    ),
    Rule(
        "pool-of-monotonic",
        _of(family("MaxPool MaxPool3D MaxPoolV2"), _STEPPED + _RISING + _PARTLY_RISING, "*window"),
        _search_first,
        {"f": FAST},
    ),
    # Even a strict function makes ties, by rounding, and the first of a tie wins.
    Rule("position-of-monotonic", _of(_POSITIONS, _STRICT, "axis"), _search, {"f": FAST}),
]
