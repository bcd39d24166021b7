"""Tensors that lie inside others, and the packing of the arena."""

import itertools

import numpy as np
import pytest
from support import assert_agrees, assert_identical, op_names, random_array, traced

from tfopt.backends import cpu
from tfopt.dialects import hlo
from tfopt.dialects.hlo.winograd import FEATURES_LAST
from tfopt.semantics import lax
from tfopt.transforms.hlo.arena import Buffer, pack, peak
from tfopt.transforms.passes import run_passes


def mm(x, y):
    return lax.dot(x, y, 1, 0)


def kernels(module):
    run_passes(cpu.pipeline("cpu", until="hlo"), module := module.clone())
    return [op for op in module.walk() if isinstance(op, hlo.Fusion)]


def part_with_another_reader(x):
    return [lax.concatenate([a := mm(x, x), mm(a, x)], 0)]


def reshaped_parts(x):
    b = mm(a := mm(x, x), x)
    whole = lax.concatenate([lax.reshape(y, [36]) for y in (a, b, mm(b, a))], 0)
    return [mm(lax.reshape(whole, [18, 6]), x)]


def nested(x):
    inner = lax.concatenate([a := mm(x, x), mm(a, x)], 0)
    return [lax.concatenate([mm(inner, x), inner], 0)]


def slices(x):
    flat = lax.reshape(mm(x, x), [36])
    return [mm(lax.reshape(flat[1:13], [3, 4]), lax.reshape(flat[16:], [4, 5]))]


def slice_that_outlives_its_source(x):
    view = lax.reshape(lax.reshape(a := mm(x, x), [36])[6:30], [4, 6])
    return [mm(view, mm(mm(b := a * a, b), b))]


def in_a_loop(x):
    def step(_, y):
        return [lax.dot(whole := lax.concatenate([a := mm(y, x), mm(a, x)], 0), whole, 0, 0)]

    return lax.fori_loop(x.builder, 3, step, [x])


def same_part_twice(x):
    return [lax.concatenate([a := mm(x, x), a], 0)]


def part_is_an_output(x):
    return [a := mm(x, x), lax.concatenate([a, mm(a, x)], 0)]


def whole_is_overwritten(x):
    whole = lax.concatenate([a := mm(x, x), mm(a, x)], 0)
    return [mm(lax.dynamic_update_slice(whole, x, [1, 0]), a)]


def source_is_overwritten(x):
    view = lax.reshape(lax.reshape(a := mm(x, x), [36])[6:30], [4, 6])
    return [mm(view, lax.dynamic_update_slice(a, x[:2], [1, 0]))]


SHARING = [
    *(part_with_another_reader, reshaped_parts, nested),
    *(slices, slice_that_outlives_its_source, in_a_loop),
]
COPYING = [same_part_twice, part_is_an_output, whole_is_overwritten, source_is_overwritten]


@pytest.mark.parametrize("function", SHARING + COPYING)
def test_views_are_made_only_where_they_are_safe(function):
    module = traced(function, x := random_array((6, 6), "int32"))
    assert_agrees(module, x, compare=assert_identical)
    names = {name for kernel in kernels(module) for name in op_names(kernel)}
    if function in SHARING:
        assert not names & {"stablehlo.concatenate", "stablehlo.slice"}


def test_convolutions_write_their_features_side_by_side():
    def block(x):
        def branch(features):
            weights = x.builder.constant(random_array((1, 1, 8, features), seed=features))
            return abs(lax.convolution(x, weights, FEATURES_LAST, (1, 1), [(0, 0)] * 2, (1, 1)))

        return [lax.concatenate([branch(16), branch(5), branch(24)], 3)]

    module = traced(block, x := random_array((1, 7, 7, 8)))
    assert len(kernels(module)) == 1
    assert_agrees(module, x)


def test_a_product_and_what_follows_it_are_results_of_one_kernel():
    def step(x, w):
        hidden = (before := mm(x, w)).apply(hlo.Maximum, x * 0)
        return [(before > 0).apply(hlo.Select, mm(hidden, w), x)]

    module = traced(step, *(inputs := [random_array((19, 19), "int32", n) for n in (0, 1)]))
    products = [k for k in kernels(module) if "stablehlo.maximum" in op_names(k)]
    assert [("stablehlo.dot_general" in op_names(k), len(k.results)) for k in products] == [
        (True, 2)
    ]
    assert_agrees(module, *inputs)


@pytest.mark.parametrize("seed", range(12))
def test_random_lifetimes_are_packed_apart_and_near_their_peak(seed):
    random = np.random.default_rng(seed)
    buffers = [
        Buffer(int(2 ** random.uniform(6, 20)), step, step + int(random.geometric(0.15)))
        for step in range(100)
    ]
    size = pack(buffers)
    assert peak(buffers) <= size == max(b.offset + b.room for b in buffers) <= 1.05 * peak(buffers)
    for a, b in itertools.combinations(sorted(buffers, key=lambda b: b.offset), 2):
        assert a.last < b.first or b.last < a.first or a.offset + a.size <= b.offset
