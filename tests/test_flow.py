"""The passes on a graph's loops, calls and control edges keep its results and its errors."""

import functools
import itertools
import random

import numpy as np
import pytest
from effects import module_of, then
from graphs import fed, noise, op
from support import after, module_from, op_names
from test_rules import FOLDER, functions_in

import tfopt
from tfopt.dialects.module import signature
from tfopt.execution.verification.outcomes import IDENTICAL, difference, outcome_of
from tfopt.formats import mlir
from tfopt.transforms import remarks
from tfopt.transforms.graph import bits
from tfopt.transforms.hlo.ranges import Range
from tfopt.transforms.trips import Progression, most_trips

CASES = {
    name: (step, text)
    for step in ("optimize-loops", "optimize-dependencies")
    for name, text in functions_in(FOLDER / f"graph/{step}.mlir").items()
}


def choices(port):
    """Values that make loops run or not, checks fail or not, and shapes fit or not."""
    if port.dtype.kind != "f":
        return [np.array(n, port.dtype) for n in (0, 3)]
    shapes = [port.shape] if port.is_static else [(2,), (3,)]
    return [*(noise(*shape) for shape in shapes), np.full(shapes[0], np.inf, port.dtype)]


def assert_same_outcomes(module, changed):
    for inputs in itertools.product(*map(choices, signature(module).inputs)):
        old, new = (outcome_of(x, inputs, trips=1000) for x in (module, changed))
        assert not difference(old, new, IDENTICAL)


@pytest.mark.parametrize("name", CASES)
def test_a_rewrite_fires_where_it_should_and_settles(name):
    (step, text), said = CASES[name], []
    with remarks.heard_by(said.append):
        changed = after(step, module := module_from(text))
    fired = {remark.rewrite.replace("-", "_") for remark in said if remark.verdict == "fired"}
    assert (name.removeprefix("no_").partition("__")[0] in fired) != name.startswith("no_")
    assert_same_outcomes(module, changed)
    assert mlir.show(after(step, changed)) == mlir.show(changed)


def test_specialized_calls_keep_results_and_errors(tmp_path):
    module = module_from((FOLDER / "graph/specialize-calls.mlir").read_text())
    changed = after("inline-functions", module)
    assert_same_outcomes(module, changed)
    assert mlir.show(after("inline-functions", changed)) == mlir.show(changed)
    tfopt.save(changed, tmp_path / "model.pbtxt")
    assert "Exp" not in (tmp_path / "model.pbtxt").read_text()


def test_a_function_goes_with_its_last_call():
    module = module_from("""
        func.func @main(%x: tensor<f32>) -> tensor<f32> {
          %y = graph.Neg %x : (tensor<f32>) -> tensor<f32>
          func.return %y : tensor<f32>
        }
        func.func private @unused(%x: tensor<f32>) -> tensor<f32> {
          func.return %x : tensor<f32>
        }""")
    assert op_names(after("inline-functions", module)).count("func.func") == 1


@pytest.mark.parametrize("prunes, reduces", [*itertools.product([True, False], repeat=2)])
def test_pruning_and_dependencies_have_an_option_each(prunes, reduces):
    x = fed(noise(3))
    module = module_of([then(op.Neg(op.StopGradient(x)), op.Exp(x))])
    options = {"disable_model_pruning": not prunes, "dependency_optimization": reduces}
    left = op_names(tfopt.optimize(module, options))
    assert ("graph.StopGradient" not in left, "graph.Exp" not in left) == (prunes, reduces)


def test_trips_are_counted_as_a_loop_would_make_them():
    tests = {"LT": int.__lt__, "LE": int.__le__, "GT": int.__gt__, "GE": int.__ge__}
    limits, counted = Range(-4, 3), 0
    sides = [Progression.at(start, step) for start in range(-4, 4) for step in range(-3, 4)]
    for left, (direction, holds), right in itertools.product(sides, tests.items(), sides):
        if (trips := most_trips(left, direction, right, limits)) is not None:
            states = [
                [(x.after(n).low + 4) % 8 - 4 for x in (left, right)] for n in range(trips + 1)
            ]
            assert [holds(*state) for state in states] == [*[True] * trips, False]
            counted += 1
    assert counted > 3000


@pytest.mark.parametrize("count", [10, 2049, 50_000])
def test_sets_of_bits_behave_as_sets(count):
    capacity, pick = bits.capacity_for(count), random.Random(0)
    for _ in range(20):
        pool = [0, count - 1, *pick.sample(range(count), 8)]
        plain = [set(pick.sample(pool, 5)) for _ in range(3)]
        a, b, c = (
            functools.reduce(bits.union, (bits.single(n, capacity) for n in x)) for x in plain
        )
        rest = bits.without(bits.union(a, b), c)
        assert bits.without(rest, c) is rest
        for number in sorted((plain[0] | plain[1]) - plain[2], reverse=True):
            assert bits.last(rest, capacity) == number
            rest = bits.without(rest, bits.single(number, capacity))
        assert not rest
