"""What makes loops fast changes no result: moved products, paired trips and local state."""

import numpy as np
import pytest
from support import after, assert_agrees, assert_keeps_results, op_names, random_array, traced

from tfopt.backends import cpu
from tfopt.dialects import hlo
from tfopt.semantics import lax
from tfopt.transforms.passes import run_passes

STEPS = 12


def case(function, *shapes, dtype="float32"):
    arrays = [random_array(shape, dtype, seed) / 4 for seed, shape in enumerate(shapes)]
    return traced(function, *arrays), arrays


def lowered(module, until):
    run_passes(cpu.pipeline("cpu", until=until), module := module.clone())
    return module


def in_loops(module, kind):
    loops = [op for op in module.walk() if isinstance(op, hlo.While)]
    return [op for loop in loops for op in loop.walk() if isinstance(op, kind)]


def step_of(xs, index, axis=0):
    starts = [index if d == axis else 0 for d in range(xs.rank)]
    step = lax.dynamic_slice(xs, starts, [1 if d == axis else n for d, n in enumerate(xs.shape)])
    return lax.reshape(step, [n for d, n in enumerate(xs.shape) if d != axis])


@pytest.mark.parametrize(
    "shape, axis, index, weights_first, products",
    [
        ((STEPS, 64), 0, lambda i: i, False, 0),
        ((STEPS, 64), 0, lambda i: STEPS - 1 - i, True, 0),
        ((STEPS, 64), 0, lambda i: 3 * i - 5, False, 0),
        ((1, STEPS, 64), 1, lambda i: i, True, 0),
        ((STEPS, 32, 64), 0, lambda i: i, False, 1),
        ((50 * STEPS, 64), 0, lambda i: i, True, 1),
    ],
    ids=["forwards", "backwards", "clamped", "batch_first", "large_batch", "few_steps_read"],
)
def test_hoisted_products(shape, axis, index, weights_first, products):
    def network(xs, w):
        def product(i):
            x = step_of(xs, index(i), axis)
            return lax.dot(w, x, 0, x.rank - 1) if weights_first else lax.dot(x, w, x.rank - 1, 0)

        first = product(lax.zeros(xs.builder, (), np.int32))
        return lax.fori_loop(xs.builder, STEPS, lambda i, h: [lax.tanh(h + product(i))], [first])

    module, arrays = case(network, shape, (64, 48))
    changed = assert_keeps_results("hoist-products", module, *arrays)
    assert len(in_loops(changed, hlo.DotGeneral)) == products
    assert_agrees(module, *arrays)


@pytest.mark.parametrize("trips", [0, 5, STEPS])
def test_sunk_products_leave_out_the_trips_that_are_not_made(trips):
    def gradient(xs, h, total, end):
        def trip(i, h, total):
            return [i + 1, lax.tanh(h), total + lax.dot(step_of(xs, i), h, 0, 0)]

        state = [lax.zeros(xs.builder, (), np.int32), h, total]
        return xs.builder.while_loop(lambda i, *_: [(i < STEPS) & (i < end)], trip, state)[1:]

    xs = random_array((STEPS, 2, 24))
    xs[trips:], xs[0, 0, 0] = np.nan, np.inf
    arrays = xs, random_array((2, 20)), random_array((24, 20)), np.array(trips, np.int32)
    module = traced(gradient, *arrays)
    assert not in_loops(assert_keeps_results("sink-products", module, *arrays), hlo.DotGeneral)
    assert_agrees(module, *arrays)


@pytest.mark.parametrize("size, threads", [(192, 1), (200, 1), (300, 2)])
def test_weights_beyond_the_cache(size, threads):
    def network(h, w):
        def layer(h):
            return lax.tanh(lax.dot(h, w, 0, 0) / 4)

        return lax.fori_loop(h.builder, 3, lambda _, h: [layer(h)], [layer(h)])

    module, arrays = case(network, (size,), (size, size))
    assert_agrees(module, *arrays, threads=threads)


def wave(_, old, new):
    edged = lax.pad(new, new.scalar(0), [(1, 1), (0, 0)])
    return [new, new - old + (edged[2:] + edged[:-2]) * 0.25]


@pytest.mark.parametrize("trips", [3, 4, 7])
def test_paired_trips_copy_nothing(trips):
    module, arrays = case(lambda *u: lax.fori_loop(u[0].builder, trips, wave, u), *[(40, 40)] * 2)
    assert_keeps_results("pair-trips", module, *arrays, numerics="exact")
    kernels = in_loops(lowered(module, "hlo"), hlo.Fusion)
    assert kernels and all(len(kernel.body.ops) > 1 for kernel in kernels)
    assert_agrees(module, *arrays)


def test_trips_that_may_end_early_are_not_paired():
    def settle(*state):
        def more(i, old, _):
            return [(i < 9) & (old[0, 0] < 0)]

        start = [lax.zeros(state[0].builder, (), np.int32), *state]
        return state[0].builder.while_loop(more, lambda i, *u: [i + 1, *wave(i, *u)], start)

    module, _ = case(settle, (40, 40), (40, 40))
    assert op_names(after("pair-trips", module)) == op_names(module)


@pytest.mark.parametrize("size, dtype", [(3, "float64"), (7, "float32"), (5, "float16")])
def test_small_state_is_local(size, dtype):
    def trip(_, x, signs, matrix):
        turned = lax.concatenate([x[1:], x[:1].apply(hlo.Sine)], 0)
        return [lax.select(signs, turned, lax.dot(matrix, x, 1, 0)), ~signs, matrix * 0.5]

    def system(x, matrix):
        return lax.fori_loop(x.builder, 3, trip, [x, x > 0, matrix])

    module, (x, matrix) = case(system, (size,), (size, size), dtype=dtype)
    assert "loop.local" in op_names(lowered(module, "loop"))
    assert_agrees(module, x, matrix)
    if dtype != "float16":  # an angle that takes the rare path
        x[0], matrix[:] = 1e20, 0
        assert_agrees(module, x, matrix)
