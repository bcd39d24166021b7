"""Kernels without contractions: rows, transpositions, long sums, pairwise sums and stencils."""

import numpy as np
import pytest
from support import (
    RUNNABLE_TARGETS,
    after,
    assert_agrees,
    assert_identical,
    assert_keeps_results,
    op_names,
    random_array,
    traced,
)

import tfopt
from tfopt.backends import cpu
from tfopt.dialects import hlo
from tfopt.dialects.module import arena_bytes
from tfopt.semantics import lax
from tfopt.transforms.passes import run_passes


def over_rows(combiner, x):
    return lax.reduce(combiner, x, [1]).broadcast_to(x.shape, [0])


def softmax(x):
    exponentials = (x - over_rows(hlo.Maximum, x)).apply(hlo.Exponential)
    return exponentials / over_rows(hlo.Add, exponentials)


@pytest.mark.parametrize("shape", [(8192, 10), (1030, 77), (160, 1030)])
def test_rows_side_by_side_keep_their_own_nans(shape):
    x = random_array(shape)
    x[1, -1], x[2, 0], x[5, 3], x[6] = np.nan, np.inf, -np.inf, -np.inf
    assert_agrees(traced(lambda x: [softmax(x)], x), x)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_the_extremes_of_a_row_are_exact(dtype):
    x = random_array((6, 37), dtype)
    x[0], x[1], x[2, 35], x[3, 4], x[4] = 0.0, -0.0, -np.nan, np.nan, -abs(x[4])
    x[0, 33], x[1, 2] = -0.0, 0.0
    module = traced(lambda x: [lax.reduce(op, x, [1]) for op in (hlo.Maximum, hlo.Minimum)], x)
    assert_agrees(module, x, compare=assert_identical, numerics="exact")


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_reciprocal_serves_for_any_sum(dtype):
    info, x = np.finfo(dtype), np.zeros((7, 70), dtype)
    x[:, 0] = info.max / 2, -info.max / 3, info.tiny, 0, np.inf, np.nan, 3
    x[:, 1] = info.max / 4, -info.max / 2, info.tiny, 0, 1, 1, -3
    assert_agrees(traced(lambda x: [x / over_rows(hlo.Add, x)], x), x)


@pytest.mark.parametrize("target", RUNNABLE_TARGETS)
@pytest.mark.parametrize("dtype", ["float32", "int64"])
def test_strided_loads_move_every_element(dtype, target):
    def moves(x, y):
        return [*(lax.transpose(z, [1, 0]) for z in (x, y)), x[:, 1::2], lax.reverse(x, [1])]

    shapes = (37, 54), (350, 3)
    inputs = [np.arange(np.prod(shape), dtype=dtype).reshape(shape) for shape in shapes]
    assert_agrees(traced(moves, *inputs), *inputs, compare=assert_identical, target=target)


def test_a_split_sum_is_the_same_on_any_number_of_threads():
    x = random_array((2100, 40))
    module = traced(lambda x: [lax.reduce(hlo.Add, x, axes) for axes in ([0], [0, 1])], x)
    assert op_names(after("split-reductions", module)).count("stablehlo.reduce") == 4
    assert_identical(assert_agrees(module, x, threads=1), tfopt.compile(module, threads=2)(x))


@pytest.mark.parametrize("dtype", ["bool", "int32"])
@pytest.mark.parametrize(
    "combiner", [hlo.Add, hlo.Multiply, hlo.Maximum, hlo.Minimum, hlo.And, hlo.Or, hlo.Xor]
)
def test_a_split_reduction_takes_its_initial_value_once(combiner, dtype):
    def total(x):
        region = lax.applying(combiner)
        return [x.apply(hlo.Reduce, x.scalar(3), dimensions=[1, 2], regions=[region])]

    x = (random_array((3, 7, 4000), "int32") | 1).astype(dtype)
    x[1], x[2, 3, 5] = 0, 0
    changed = assert_keeps_results("split-reductions", traced(total, x), x)
    assert op_names(changed).count("stablehlo.reduce") == 2


def forces(points):
    shape = (points.shape[0], *points.shape)
    apart = points.broadcast_to(shape, [1, 2]) - points.broadcast_to(shape, [0, 2])
    squares = lax.reduce(hlo.Add, apart * apart, [2]) + 0.5
    pulls = apart * (squares.apply(hlo.Rsqrt) / squares).broadcast_to(shape, [0, 1])
    return [lax.reduce(hlo.Add, pulls, [1])]


@pytest.mark.parametrize("dtype, components", [("float32", 3), ("float64", 2)])
def test_pairs_of_points_are_never_in_memory(dtype, components):
    module = traced(forces, points := random_array((67, components), dtype))
    assert_agrees(module, points)
    run_passes(cpu.pipeline("cpu", until="hlo"), module)
    assert arena_bytes(module) < 2 * points.nbytes


def test_components_follow_a_broadcast_that_transposes():
    def total(weights, points):
        shape = (40, 40, 3)
        product = weights.broadcast_to(shape, [1, 0]) * points.broadcast_to(shape, [2, 0])
        return [lax.reduce(hlo.Add, product, axes) for axes in ([1], [0, 2])]

    inputs = random_array((40, 40), "int32"), random_array((3, 40), "int32")
    changed = assert_keeps_results("unroll-components", traced(total, *inputs), *inputs)
    assert op_names(changed).count("stablehlo.reduce") == 4


def roll(x, shift, axis):
    lead = [slice(None)] * axis
    return lax.concatenate([x[*lead, -shift:], x[*lead, :-shift]], axis)


def test_rolls_share_one_copy():
    def stencil(x):
        up = roll(x, 1, 0)
        return [up - roll(x, -2, 0) * roll(x, 2, 1) + roll(up, -1, 1) * x]

    module = traced(stencil, x := random_array((17, 21), "int32"))
    assert_agrees(module, x)
    run_passes(cpu.pipeline("cpu", until="hlo"), module)
    assert arena_bytes(module) < 1.5 * x.nbytes
