"""Each case of --simplify-algebra keeps its results, as closely as the numerics level promises."""

import re
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from support import assert_agrees, assert_close, assert_identical, module_from, random_inputs

import tfopt
from tfopt.dialects import hlo
from tfopt.dialects.module import entry, verify
from tfopt.dialects.types import kind
from tfopt.transforms.hlo.algebra import SimplifyAlgebra
from tfopt.transforms.numerics import Numerics
from tfopt.transforms.rules import Op, Rule, apply_rules

FOLDER = Path(__file__).parents[1] / "filecheck/transforms/hlo/simplify-algebra"


def functions_in(file):
    """The text of each function, with the file's type aliases before it."""
    text = (FOLDER / f"{file}.mlir").read_text()
    aliases = "".join(re.findall(r"^!.*\n", text, re.MULTILINE))
    found = re.finditer(r"^func.func @(\w+).*?^}", text, re.MULTILINE | re.DOTALL)
    return {function[1]: aliases + function[0] for function in found}


ELEMENTWISE, SHAPES, FAST = map(functions_in, ("elementwise", "shapes", "fast"))


def rule_of(name):
    return name.removeprefix("no_").partition("__")[0].replace("_", "-")


def edge_values(dtype, extremes):
    if kind(dtype) == "b":
        return [False, True]
    if kind(dtype) in "iu":
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        return [0, 1, 7, 8, low, low + 1, high - 1, high]
    limits = ml_dtypes.finfo(dtype)
    sizes = [0.0, 1.0, np.inf, np.nan]
    sizes += [limits.max, limits.tiny, limits.smallest_subnormal] if extremes else []
    reals = [sign * float(size) for size in sizes for sign in (1, -1)]
    return [complex(x, y) for x in reals for y in reals] if kind(dtype) == "c" else reals


def edgy_inputs(module, extremes):
    """Random inputs, with an edge value in place of half of the elements."""
    choose = np.random.default_rng(0).choice
    return [
        np.where(
            choose(2, x.shape),
            choose(np.array(edge_values(x.dtype, extremes), x.dtype), x.shape),
            x,
        )
        for x in random_inputs(module)
    ]


def assert_rounded(actual, expected):
    """Element by element, unlike `assert_close`, as their sizes differ so much."""
    for got, wanted in zip(actual, expected, strict=True):
        if kind(wanted.dtype) in "biu":
            assert_identical([got], [wanted])
        else:
            limits = ml_dtypes.finfo(wanted.dtype)
            parts = [np.array([x.real, x.imag], float) for x in (got, wanted)]
            np.testing.assert_allclose(*parts, 4 * float(limits.eps), 4 * float(limits.eps))


def check(text, extremes):
    """Compares results at each level that rewrites more. Returns what fired at each level."""
    module, fired = module_from(text), {}
    original, simplified = tfopt.interpret(module), module.clone()
    plain, edgy = random_inputs(module), edgy_inputs(module, extremes)
    positive = [abs(x) + x.dtype.type(0.25) if kind(x.dtype) == "f" else x for x in plain]
    promises = {
        Numerics.EXACT: [(assert_identical, plain), (assert_identical, edgy)],
        Numerics.DEFAULT: [(assert_close, plain), (assert_rounded, edgy)],
        Numerics.FAST: [(assert_close, positive)],
    }
    for level, comparisons in promises.items():
        fired[level] = apply_rules(SimplifyAlgebra.RULES, level, entry(simplified))
        if fired[level]:
            verify(simplified)
            rewritten = tfopt.interpret(simplified)
            for compare, inputs in comparisons:
                compare(rewritten(*inputs), original(*inputs))
    return fired


@pytest.mark.parametrize("name", ELEMENTWISE | SHAPES)
def test_a_safe_rule(name):
    # The order of a sum is open, and decides whether one of extremes overflows.
    fired = check((ELEMENTWISE | SHAPES)[name], extremes=name in ELEMENTWISE)
    by_default = fired[Numerics.EXACT] + fired[Numerics.DEFAULT]
    assert (rule_of(name) in by_default) != name.startswith("no_")


@pytest.mark.parametrize("name", FAST)
def test_a_fast_rule(name):
    fired = check(FAST[name], extremes=False)
    levels = [level for level, rules in fired.items() if rule_of(name) in rules]
    assert levels == ([] if name.startswith("no_") else [Numerics.FAST])


def test_every_rule_fires_in_one_case_and_declines_in_another():
    rules = sorted(rule.name for rule in SimplifyAlgebra.RULES)
    safe = [*ELEMENTWISE, *SHAPES]
    firing = {rule_of(name) for name in (*safe, *FAST) if not name.startswith("no_")}
    declining = {rule_of(name) for name in safe if name.startswith("no_")} | {*map(rule_of, FAST)}
    assert sorted(firing) == sorted(declining) == rules


@pytest.mark.parametrize("floats, ints", [("f16", "i8"), ("complex<f64>", "ui64")])
def test_the_rules_hold_for_other_types(floats, ints):
    checked = 0
    for text in ELEMENTWISE.values():
        text = text.replace("xf32>", f"x{floats}>").replace("xi32>", f"x{ints}>")
        if "complex" in floats:
            text = re.sub(r"dense<([^>]*)> : !floats", r"dense<(\1,0.0)> : !floats", text)
        try:
            module = module_from(text)
        except tfopt.Error:  # some op or constant does not exist for this type
            continue
        checked += any(check(module, extremes=True).values())
    assert checked > 40


@pytest.mark.parametrize("name", ["divide_by_shifting", "remainder_by_masking"])
def test_integer_division_compiles(name):
    module = module_from(ELEMENTWISE[name])
    assert_agrees(module, *edgy_inputs(module, extremes=True))


def test_a_rule_that_never_ends_is_named():
    swap = Rule("swap", Op(hlo.Add, "x", "y"), lambda x, y: y + x, Numerics.EXACT)
    with pytest.raises(tfopt.Error, match="rule swap applies endlessly"):
        apply_rules([swap], Numerics.EXACT, entry(module_from(ELEMENTWISE["add_zero"])))


def test_a_replacement_of_another_type_leaves_no_trace():
    module = module_from(ELEMENTWISE["add_zero"])
    text, wrong = str(module), Rule("wrong", Op(hlo.Add, "x", 0), lambda x: x < 1, Numerics.EXACT)
    assert not apply_rules([wrong], Numerics.EXACT, entry(module))
    assert str(module) == text
    assert entry(module).args[0].has_one_use()
