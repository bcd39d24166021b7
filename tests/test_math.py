"""Transcendental functions: their error bounds, special values, and rarely taken paths."""

import math
import re
from pathlib import Path

import mpmath
import numpy as np
import pytest
import ulp
from support import (
    RUNNABLE_TARGETS,
    assert_agrees,
    assert_identical,
    module_from,
    undefined_symbols,
)

import tfopt
from tfopt import targets
from tfopt.backends import cpu
from tfopt.transforms.passes import run_passes

INF, NAN, PI = math.inf, math.nan, math.pi
FUNCTIONS = {function.name: function for function in ulp.FUNCTIONS}
TARGETS = sorted({RUNNABLE_TARGETS[0], RUNNABLE_TARGETS[-1]})  # on x86, with FMA and without


def compiled(name, type, *inputs):
    inputs = [np.asarray(x, ulp.DTYPES[type]) for x in inputs]
    module = ulp.module_of(FUNCTIONS[name].op, len(inputs), type, inputs[0].size)
    return tfopt.compile(module, threads=1)(*inputs)[0]


@pytest.mark.parametrize("type", ulp.DTYPES)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_error_is_within_its_bound(name, type):
    """The inputs include every special value, for which NumPy follows C."""
    trial = ulp.Trial(FUNCTIONS[name], type, samples=20_000)
    for target in TARGETS:
        error, place = trial.worst(trial.run(target))
        assert error <= FUNCTIONS[name].bounds[type == "f64"], f"{error} at {place} on {target}"


def test_the_measure_notices_wrong_results():
    trial = ulp.Trial(FUNCTIONS["sine"], "f32", samples=500)
    right = ulp.reference("stablehlo.sine", ulp.flushed(trial.inputs[0])).astype(np.float32)
    assert 0.4 < trial.worst(right)[0] <= 0.5
    off = np.where(abs(right) > 0.1, (right.view(np.int32) + 3).view(np.float32), right)
    assert 3 < trial.worst(off)[0] < 7
    assert trial.worst(right + 0)[0] == INF  # which loses the sign of -0
    assert trial.worst(np.nan_to_num(right))[0] == INF


def test_the_manual_states_the_bounds():
    text = (Path(__file__).parents[1] / "docs/math.md").read_text()
    rows = re.findall(r"^\| `(\w+)` \| ([\d.]+) \| ([\d.]+) \|", text, re.MULTILINE)
    stated = {name: (float(single), float(double)) for name, single, double in rows}
    assert stated == {name: function.bounds for name, function in FUNCTIONS.items()}


# For the functions that NumPy lacks: each row is the inputs, and then the result.
SPECIAL_VALUES = {
    "erf": [(-0.0, -0.0), (INF, 1), (-INF, -1), (NAN, NAN)],
    "erfc": [(0, 1), (INF, 0), (-INF, 2), (NAN, NAN)],
    "erf_inv": [(-0.0, -0.0), (1, INF), (-1, -INF), (1.5, NAN), (-INF, NAN), (NAN, NAN)],
    "bessel_i1e": [(-0.0, -0.0), (INF, 0), (-INF, -0.0), (NAN, NAN)],
    "lgamma": [(1, 0), (2, 0), (0, INF), (-3, INF), (INF, INF), (-INF, INF), (NAN, NAN)],
    "digamma": [(0, NAN), (-3, NAN), (INF, INF), (-INF, NAN), (NAN, NAN)],
    "zeta": [
        *((1, 2, INF), (0.5, 2, NAN), (2, 0, INF), (2, -3, INF), (3, -3, NAN), (2.5, -0.5, NAN)),
        *((2, INF, 0), (INF, 1, 1), (INF, 2, 0), (INF, 0.5, INF), (NAN, 1, NAN), (2, NAN, NAN)),
    ],
    "polygamma": [(-1, 2, NAN), (0.5, 2, NAN), (0, 0, NAN), (1, -2, INF), (2, INF, -0.0)],
}


@pytest.mark.parametrize("name", SPECIAL_VALUES)
def test_the_reference_has_the_special_values(name):
    *inputs, expected = np.array(SPECIAL_VALUES[name], float).T
    assert_identical([ulp.reference(FUNCTIONS[name].op, *inputs)], [expected])


@pytest.mark.parametrize("name", SPECIAL_VALUES)
def test_the_reference_agrees_with_mpmath(name):
    generator = np.random.default_rng(0)
    x = np.concatenate([generator.uniform(-1, 1, 15), generator.uniform(-30, 30, 15)])
    x = x[abs(x) < 1] if name == "erf_inv" else x
    inputs = [2.0 * generator.integers(1, 5, x.size) - (name == "polygamma"), x]
    inputs = inputs if name in ("zeta", "polygamma") else [x]
    with mpmath.workprec(80):
        exact = [float(FUNCTIONS[name].exact(*map(mpmath.mpf, p))) for p in np.transpose(inputs)]
    floor = 1e-14 if FUNCTIONS[name].reflects else 1e-300
    np.testing.assert_allclose(ulp.reference(FUNCTIONS[name].op, *inputs), exact, 1e-14, floor)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("type", ulp.DTYPES)
def test_erfc_of_zero_is_exactly_one(type, target):
    erfc = tfopt.compile(ulp.module_of("chlo.erfc", 1, type, 2), target=target)
    assert erfc(np.array([0.0, -0.0], ulp.DTYPES[type]))[0].tolist() == [1, 1]


@pytest.mark.parametrize("type", ulp.DTYPES)
def test_exact_powers_and_roots_are_exact(type):
    largest = 2 ** (np.finfo(ulp.DTYPES[type]).nmant + 1)
    cases = [(x, y, x**y) for x in range(-200, 200) for y in range(54) if abs(x**y) <= largest]
    cases += [(x * x, 0.5, x) for x in range(4000)] + [(2, y, 2.0**y) for y in range(-126, 128)]
    x, y, expected = np.array(cases, float).T
    np.testing.assert_array_equal(compiled("power", type, x, y), expected)
    roots = np.arange(-256, 256)
    np.testing.assert_array_equal(compiled("cbrt", type, roots**3), roots)


@pytest.mark.parametrize("type", ulp.DTYPES)
@pytest.mark.parametrize(
    ("name", "at_zero"), [("tanh", 0), ("erf", 0), ("logistic", 0.5), ("sine", 0), ("cosine", 1)]
)
def test_a_bounded_function_reaches_one_and_never_passes_it(name, at_zero, type):
    x = np.concatenate([np.linspace(0, 40, 2**17 - 64), np.arange(64) * PI / 2])
    y = compiled(name, type, x)
    assert (y[0], abs(y).max()) == (at_zero, 1)


def test_subnormals_count_as_zeros():
    x = [1e-40, -1e-40]
    assert_identical([compiled("log", "f32", x)], [np.float32([-INF, -INF])])
    assert_identical([compiled("power", "f32", x, [-1, -1])], [np.float32([INF, -INF])])
    assert_identical([compiled("exponential", "f32", [-88, -100])], [np.float32([0, 0])])


@pytest.mark.parametrize("shape", [(), (5,), (100,)])
def test_one_lane_can_take_the_rare_path(shape):
    tensor = f"tensor<{''.join(f'{size}x' for size in shape)}f32>"
    program = tfopt.compile(
        module_from(f"""
        func.func @main(%x: {tensor}) -> {tensor} {{
          %y = chlo.tan %x : {tensor} -> {tensor}
          func.return %y : {tensor}
        }}""")
    )
    for lane in np.ndindex(shape):
        x = np.full(shape, 0.5, np.float32)
        x[lane] = 3e30
        np.testing.assert_allclose(program(x)[0], np.tan(x.astype(float)), 5e-7)


def test_rare_paths_and_loops_work_in_an_epilogue_and_a_reduction():
    module = """
        func.func @main(%a: tensor<7x3xf32>, %b: tensor<3x8xf32>, %q: tensor<3x20xf32>)
            -> (tensor<7x8xf32>, tensor<3xf32>) {
          %p = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0]
            : (tensor<7x3xf32>, tensor<3x8xf32>) -> tensor<7x8xf32>
          %sine = stablehlo.sine %p : tensor<7x8xf32>
          %two = stablehlo.constant dense<2.0> : tensor<3x20xf32>
          %zeta = chlo.zeta %two, %q : tensor<3x20xf32>, tensor<3x20xf32> -> tensor<3x20xf32>
          %zero = stablehlo.constant dense<0.0> : tensor<f32>
          %sum = stablehlo.reduce(%zeta init: %zero) applies stablehlo.add across dimensions = [1]
            : (tensor<3x20xf32>, tensor<f32>) -> tensor<3xf32>
          func.return %sine, %sum : tensor<7x8xf32>, tensor<3xf32>
        }"""
    a, b = np.arange(21, dtype=np.float32).reshape(7, 3), np.ones((3, 8), np.float32)
    a[4] *= 2**40
    assert_agrees(module, a, b, np.arange(-5.5, 54, dtype=np.float32).reshape(3, 20))


@pytest.mark.parametrize("target", ["sse2", "neon"])
def test_no_function_calls_a_library(target):
    """The loader would find one in the process, so running the code does not show this."""
    for name, arity in [("tan", 1), ("power", 2), ("lgamma", 1), ("polygamma", 2)]:
        module = ulp.module_of(FUNCTIONS[name].op, arity, "f32", 2)
        run_passes(cpu.pipeline(target, threaded=False), module)
        assert not undefined_symbols(cpu.emit(module, targets.named(target)).object_code)
