"""Products cut into blocks give the same results, in an arena that stops growing."""

import pytest
from support import after, assert_agrees, op_names, random_array, traced

from tfopt.backends import cpu
from tfopt.dialects import hlo, loop
from tfopt.dialects.hlo.winograd import FEATURES_LAST
from tfopt.dialects.module import arena_bytes
from tfopt.semantics import lax
from tfopt.transforms.passes import run_passes


def product(x, y, *dims):
    numbers = hlo.DotDimensions(*dims)
    return x.apply(hlo.DotGeneral, y, dot_dimension_numbers=numbers, dtype=x.dtype)


def attention(q, k, v):
    """Each is positions by heads by features."""
    scores = product(q, k, (1,), (1,), (2,), (2,))
    powers = lax.exp(scores - lax.reduce(hlo.Maximum, scores, [2])[..., None])
    weights = powers / lax.reduce(hlo.Add, powers, [2])[..., None]
    return [lax.transpose(product(weights, v, (0,), (1,), (2,), (0,)), (1, 0, 2))]


def network(x, w, v):
    def layer(x, filters):
        return lax.convolution(x, filters, FEATURES_LAST, (1, 1), [(1, 1), (1, 1)], (1, 1))

    wide = lax.maximum(layer(x, w), 0)
    early = lax.reduce(hlo.Add, wide, [1, 2, 3]) * 2  # it needs the loop, and comes before its end
    edges = lax.pad(wide[:, 1:], x.scalar(1), [(0, 0), (0, 1), (0, 0), (0, 0)])
    y = layer(lax.concatenate([wide, edges], 3), v)
    return [early, lax.reduce(hlo.Add, y, [0])]


def across_the_batch(x, w, v):
    wide = lax.dot(x, w, 1, 0)
    return [lax.dot(wide - lax.reduce(hlo.Maximum, wide, [0, 1]), v, 1, 0)]


def case(function, *shapes):
    arrays = [random_array(shape, seed=seed) for seed, shape in enumerate(shapes)]
    return traced(function, *arrays), arrays


@pytest.mark.parametrize(
    "function, shapes, loops",
    [
        (attention, [(900, 2, 4)] * 3, 2),
        (attention, [(100, 2, 4)] * 3, 0),
        (network, [(6, 64, 64, 1), (3, 3, 1, 32), (3, 3, 64, 2)], 1),
        (across_the_batch, [(4096, 2), (2, 256), (256, 2)], 0),
    ],
)
def test_results_stay(function, shapes, loops):
    module, arrays = case(function, *shapes)
    blocked = after("loop-over-blocks", module, target="avx2")
    assert op_names(blocked).count("stablehlo.while") == loops
    assert_agrees(blocked, *arrays, threads=1)
    assert_agrees(module, *arrays, threads=1)


def test_the_arena_of_attention_does_not_grow_with_its_square():
    module, _ = case(attention, *[(4096, 4, 16)] * 3)
    run_passes(cpu.pipeline("avx2", until="hlo", threaded=False), module)
    assert arena_bytes(module) < 8 * 2**20  # the scores alone are 256 MiB


@pytest.mark.parametrize("depth", [5000, 4099])
def test_a_deep_product_is_summed_in_blocks(depth):
    module, arrays = case(
        lambda x, y: [product(x, y, (2,), (0,), (0,), (1,))], (depth, 17, 2), (2, depth, 19)
    )
    assert "stablehlo.reduce" in op_names(after("split-dots", module))
    assert_agrees(module, *arrays)


def test_weights_that_products_share_are_packed_once():
    w = random_array((64, 64))

    def thrice(x):
        weights = x.builder.constant(w)
        return [lax.dot(lax.dot(lax.dot(x, weights, 1, 0), weights, 1, 0), weights, 1, 0)]

    module, arrays = case(thrice, (24, 64))
    packed = after("fuse,pack-weights", module, target="avx2")
    assert op_names(packed).count("stablehlo.constant") == 1
    assert_agrees(packed, *arrays)


def test_very_many_rows_meet_the_weights_a_block_at_a_time():
    module, arrays = case(lambda x, w: [lax.dot(x, w, 1, 0)], (1500, 1000), (1000, 80))
    assert_agrees(module, *arrays)
    run_passes(cpu.pipeline("avx2", until="loop", threaded=False), module)
    outer = [op.loops.data[0].extent for op in module.walk() if isinstance(op, loop.Parallel)]
    assert 1500 // 480 in outer


def test_a_product_is_not_parted_from_its_epilogue():
    """Only what follows the convolution could go by features, and that alone gains nothing."""

    def stem(x, w):
        y = lax.maximum(lax.convolution(x, w, FEATURES_LAST, (1, 1), [(0, 0)] * 2, (1, 1)), 0)
        window = (1, 2, 2, 1)
        return [
            lax.reduce_window(
                lax.applying(hlo.Maximum), y, y.scalar(0), window, window, [(0, 0)] * 4
            )
        ]

    module, _ = case(stem, (1, 112, 112, 3), (1, 1, 3, 64))
    assert "stablehlo.while" not in op_names(after("loop-over-blocks", module, target="avx2"))
