"""Bits, comparisons, choices, minima and maxima."""

from typing import Any

from tfopt.dialects import hlo
from tfopt.semantics.builders import Tensor
from tfopt.transforms.hlo.algebra.facts import is_constant, is_non_negative, limits
from tfopt.transforms.hlo.algebra.notation import C, compare, invert, maximum, minimum, select
from tfopt.transforms.numerics import DEFAULT, EXACT, FAST, ROUNDS_REALS
from tfopt.transforms.rules import Op, Rule, Term, rule

_SHIFTS = (hlo.ShiftLeft, hlo.ShiftRightLogical, hlo.ShiftRightArithmetic)
_EXTREMA = (hlo.Maximum, hlo.Minimum)
_RISING = (hlo.Tanh, hlo.Erf, hlo.Logistic, hlo.Cbrt)
_MIRRORED = {"EQ": "EQ", "NE": "NE", "LT": "GT", "LE": "GE", "GT": "LT", "GE": "LE"}

_BITS = [
    Rule("invert-twice", invert(invert("x")), "x", EXACT),
    Rule("and-zeros", Op(hlo.And, "x", 0), 0, EXACT),
    Rule("and-ones", Op(hlo.And, "x", C), "x", EXACT, when=lambda c: not ~c),
    Rule("or-zeros", Op((hlo.Or, hlo.Xor), "x", 0), "x", EXACT),
    Rule("or-ones", Op(hlo.Or, "x", C), "c", EXACT, when=lambda c: not ~c),
    Rule("shift-by-zero", Op(_SHIFTS, "x", 0), "x", EXACT),
    Rule("combine-with-self", Op((hlo.And, hlo.Or, *_EXTREMA), "x", "x"), "x", ROUNDS_REALS),
]

_CHOICES = [
    Rule("select-constant", select(C, "x", "y"), lambda c: "x" if c else "y", EXACT),
    Rule("select-same", select("p", "x", "x"), "x", EXACT),
    Rule("select-inverted", select(invert("p"), "x", "y"), select("p", "y", "x"), EXACT),
    Rule("select-truth", select("p", True, False), "p", EXACT),
]


@rule(Op(_EXTREMA, "x", C), ROUNDS_REALS)
def bound_at_limit(x: Tensor, c: Any, op: hlo.HloOp) -> Tensor | None:
    """max(x, -inf)  ->  x"""
    return x if c == limits(x.dtype)[_EXTREMA.index(type(op))] else None


@rule(Op(_EXTREMA, Op(_EXTREMA, "x", "y", name="inner"), "y"), {"biuf": EXACT})
def bound_twice(op: hlo.HloOp, inner: hlo.HloOp) -> Term | None:
    """max(max(x, y), y)  ->  max(x, y)"""
    return "inner" if type(inner) is type(op) else None


@rule(
    Op(_EXTREMA, Op(_RISING, "x", name="f", sole=True), Op(_RISING, "y", name="g", sole=True)),
    {"f": DEFAULT},  # as computed, these functions rise only up to rounding
)
def bound_before_rising(op: hlo.HloOp, f: hlo.HloOp, g: hlo.HloOp) -> Term | None:
    """max(f(x), f(y))  ->  f(max(x, y))"""
    return Op.like(f, Op.like(op, "x", "y")) if type(f) is type(g) else None


_BOUNDS = [
    bound_at_limit,
    bound_twice,
    bound_before_rising,
    Rule(
        "raise-again",
        maximum(minimum(maximum("x", "low"), "high", sole=True), "low"),
        maximum(minimum("x", "high"), "low"),
        {"biuf": EXACT},
    ),
    Rule(
        "lower-again",
        minimum(maximum(minimum("x", "high"), "low", sole=True), "high"),
        minimum(maximum("x", "low"), "high"),
        {"biuf": EXACT},
    ),
    Rule(
        "clamp-twice",
        Op(hlo.Clamp, "low", Op(hlo.Clamp, "low", "x", "high", name="inner"), "high"),
        "inner",
        {"biuf": EXACT},
    ),
]


def _is_by_value(op: hlo.Compare) -> bool:
    """A total order ranks NaNs too, by their sign."""
    return op.params.get("compare_type") != hlo.Ordering.TOTALORDER


@rule(compare("x", C), {"biu": EXACT})
def compare_with_limit(x: Tensor, c: Any, comparison_direction: str) -> bool | None:
    """An unsigned x < 0 is false."""
    low, high = limits(x.dtype)
    answers = {("LT", low): False, ("GE", low): True, ("GT", high): False, ("LE", high): True}
    return answers.get((comparison_direction, c.item()))


@rule(compare("p", C), {"b": EXACT})
def compare_with_truth(p: Tensor, c: Any, comparison_direction: str) -> Tensor | None:
    if comparison_direction not in ("EQ", "NE"):
        return None
    return p if c == (comparison_direction == "EQ") else ~p


_COMPARISONS = [
    compare_with_limit,
    compare_with_truth,
    Rule(
        "compare-with-self",
        compare("x", "x"),
        lambda comparison_direction: comparison_direction in ("EQ", "LE", "GE"),
        {"biu": EXACT},
    ),
    Rule(
        "compare-maximum",
        compare(maximum("x", "y"), "x", comparison_direction="GT"),
        lambda op: Op.like(op, "y", "x"),
        {"biuf": EXACT},
        when=_is_by_value,
    ),
    Rule(
        "never-below-zero",
        compare("x", 0, comparison_direction="LT"),
        False,
        {"f": EXACT},
        when=lambda x, op: is_non_negative(x) and _is_by_value(op),
    ),
    Rule(
        "always-at-least-zero",
        compare("x", 0, comparison_direction="GE"),
        True,
        {"f": FAST},  # a NaN is not
        when=lambda x, op: is_non_negative(x) and _is_by_value(op),
    ),
    Rule(
        "compare-constant-to-the-right",
        compare("x", "y"),
        lambda op, comparison_direction: Op.like(
            op, "y", "x", comparison_direction=hlo.Direction(_MIRRORED[comparison_direction])
        ),
        EXACT,
        when=lambda x, y: is_constant(x) and not is_constant(y),
    ),
]

RULES = [*_BITS, *_CHOICES, *_BOUNDS, *_COMPARISONS]
