"""Elementwise ops on the edge values of every real type, compiled against the reference."""

import ml_dtypes
import numpy as np
import pytest
from support import RUNNABLE_TARGETS, assert_agrees, assert_identical, undefined_symbols
from tables import FLOATS, HALVES, REALS, batch, conversions, edge_values, pairs_of

import tfopt
from tfopt import targets
from tfopt.backends import cpu
from tfopt.dialects.types import BOOL, Spec, bfloat16, bit_width, kind
from tfopt.transforms.passes import run_passes

# The text of an op, and the kinds that it takes.
OPS = [
    *((f"stablehlo.{name} %x, %y", "biuf") for name in ("add", "multiply", "maximum", "minimum")),
    *((f"stablehlo.{name} %x, %y", "iuf") for name in ("subtract", "divide", "remainder")),
    *((f"stablehlo.{name} %x, %y", "biu") for name in ("and", "or", "xor")),
    *((f"stablehlo.shift_{way} %x, %y", "iu") for way in ("left", "right_logical")),
    ("stablehlo.shift_right_arithmetic %x, %y", "iu"),
    ("stablehlo.power %x, %y", "iu"),
    ("chlo.mulhi %x, %y", "iu"),
    ("stablehlo.not %x", "biu"),
    *((f"stablehlo.{name} %x", "iu") for name in ("popcnt", "count_leading_zeros")),
    *((f"{name} %x", "iuf") for name in ("stablehlo.negate", "chlo.square")),
    *((f"stablehlo.{name} %x", "if") for name in ("abs", "sign")),
    *((f"stablehlo.{name} %x", "f") for name in ("floor", "ceil", "real", "imag", "is_finite")),
    *((f"stablehlo.round_nearest_{tie} %x", "f") for tie in ("even", "afz")),
    *((f"chlo.{name} %x", "f") for name in ("conj", "is_inf", "is_pos_inf", "is_neg_inf")),
    ("chlo.next_after %x, %y", "f"),
    ("stablehlo.clamp %x, %y, %z", "biuf"),
    *((f"stablehlo.compare {way}, %x, %y", "biuf") for way in ("EQ", "NE", "LT", "GE")),
    *((f"stablehlo.compare {way}, %x, %y, TOTALORDER", "f") for way in ("EQ", "LT")),
    *(
        (f"stablehlo.reduce_precision %x, format = {format}", "f")
        for format in ("e5m10", "e8m7", "e4m3", "e2m0", "e1m1", "e11m52")
    ),
]


def table(dtype):
    """Every op that takes `dtype`, and all pairs of edge values."""
    x, y = pairs_of(edge_values(dtype))
    inputs = x, y, np.roll(x, 3)
    ops = [
        (text, Spec(BOOL if "compare" in text or ".is_" in text else dtype, x.shape))
        for text, kinds in OPS
        if kind(dtype) in kinds
    ]
    return batch(inputs, ops), inputs


def assert_identical_if_flushed(actual, expected):
    """Compiled arithmetic flushes subnormal results."""

    def flushed(x):
        if kind(x.dtype) != "f" or x.dtype == np.float16:
            return x
        with np.errstate(invalid="ignore"):
            is_tiny = np.abs(x) <= ml_dtypes.finfo(x.dtype).smallest_normal
        return np.where(is_tiny, np.copysign(np.zeros_like(x), x), x)

    assert_identical(list(map(flushed, actual)), list(map(flushed, expected)))


@pytest.mark.parametrize(
    ("dtype", "target"),
    [
        *((np.dtype(code), "cpu") for code in ("bool", "i1", "u2", "i4", "i8", "u8", "f4", "f8")),
        *((half, "cpu") for half in HALVES),
        (np.dtype("f4"), RUNNABLE_TARGETS[-1]),
    ],
    ids=str,
)
def test_ops_on_edge_values(dtype, target):
    module, inputs = table(dtype)
    assert_agrees(
        module, *inputs, compare=assert_identical_if_flushed, numerics="exact", target=target
    )


def apply(text, *inputs):
    """One op, interpreted."""
    module = batch(inputs, [(text, Spec(inputs[0].dtype, inputs[0].shape))])
    return tfopt.interpret(module)(*inputs)


@pytest.mark.parametrize(
    ("text", "dtype", "inputs", "expected"),
    [
        ("stablehlo.shift_left %x, %y", "i1", [[1, 1, 1], [7, 8, -1]], [-128, 0, 0]),
        ("stablehlo.shift_right_logical %x, %y", "i1", [[-1, -1], [1, 8]], [127, 0]),
        ("stablehlo.shift_right_arithmetic %x, %y", "u1", [[128, 128], [1, 200]], [192, 255]),
        ("stablehlo.remainder %x, %y", "i1", [[-7, 5, -128], [2, 0, -1]], [-1, 5, 0]),
        ("stablehlo.power %x, %y", "i1", [[3, 2, -1, 0], [5, -1, -3, 0]], [-13, 0, -1, 1]),
        ("chlo.mulhi %x, %y", "i1", [[-128, -1], [127, 1]], [-64, -1]),
        ("stablehlo.count_leading_zeros %x", "i2", [[0, 1, -1]], [16, 15, 0]),
        ("stablehlo.popcnt %x", "i2", [[-1, 5]], [16, 2]),
        ("stablehlo.round_nearest_afz %x", "f4", [[-2.5, 0.49999997, -0.1]], [-3, 0, -0.0]),
        ("stablehlo.sign %x", "f4", [[-0.0, np.nan, -3]], [-0.0, np.nan, -1]),
        (
            "stablehlo.reduce_precision %x, format = e5m10",
            "f4",
            [[65519, 65520, -1e-5]],
            [65504, np.inf, -0.0],
        ),
    ],
)
def test_the_reference_at_the_edges(text, dtype, inputs, expected):
    assert_identical(apply(text, *np.array(inputs, dtype)), [np.array(expected, dtype)])


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_remainder_and_reduced_precision_over_the_whole_range(dtype):
    info, generator = np.finfo(dtype), np.random.default_rng(0)
    exponents = generator.integers(info.minexp + info.nmant, info.maxexp - 1, (2, 5001))
    inputs = np.ldexp(generator.uniform(1, 2, exponents.shape), exponents).astype(dtype)
    texts = [text for text, _ in OPS if "remainder" in text or "reduce_precision" in text]
    module = batch(inputs, [(text, Spec(dtype, inputs[0].shape)) for text in texts])
    assert_agrees(module, *inputs, compare=assert_identical)


def test_scalars_and_scalar_bounds():
    module = """
    !h = tensor<f16>
    !row = tensor<9xf16>
    func.func @main(%x: !row, %a: !h, %n: tensor<i8>) -> (!row, !h, tensor<i8>) {
      %high = stablehlo.constant dense<0.75> : !h
      %y = stablehlo.clamp %a, %x, %high : (!h, !row, !h) -> !row
      %r = stablehlo.remainder %high, %a : !h
      %p = stablehlo.power %n, %n : tensor<i8>
      return %y, %r, %p : !row, !h, tensor<i8>
    }"""
    assert_agrees(module, compare=assert_identical)


@pytest.mark.parametrize("dtype", ["bool", "i1", "u4", "i8", "f4", "f8"])
def test_conversions(dtype):
    x = edge_values(np.dtype(dtype))
    assert_agrees(conversions(x, REALS), x, compare=assert_identical_if_flushed)


@pytest.mark.parametrize("dtype", ["bool", "i1", "f2", "f4", "u8", "c8", "c16"])
def test_bitcasts_put_the_low_bits_first(dtype):
    dtype, generator = np.dtype(dtype), np.random.default_rng(0)
    for other in map(np.dtype, ["c8", "c16"] if dtype.kind == "c" else ["bool", "i2", "f8"]):
        old, new = bit_width(dtype), bit_width(other)
        x = generator.integers(0, 2 if dtype == BOOL else 100, (3, max(new // old, 1)))
        x = (x * (1 + 2j if dtype.kind == "c" else 1)).astype(dtype)
        shape = (3,) if old < new else x.shape if old == new else (*x.shape, old // new)
        module = batch([x], [("stablehlo.bitcast_convert %x", Spec(other, shape))])
        (y,) = assert_agrees(module, x, compare=assert_identical)
        packed = [np.packbits(v, bitorder="little") if v.dtype == BOOL else v for v in (x, y)]
        assert packed[0].tobytes() == packed[1].tobytes()


@pytest.mark.parametrize("target", ["sse2", "neon"])
def test_no_op_needs_a_library(target):
    x = edge_values(bfloat16())
    for module in (table(np.dtype("f8"))[0], conversions(x, REALS)):
        run_passes(cpu.pipeline(target, "exact", threaded=False), module)
        image = cpu.emit(module, targets.named(target))
        assert undefined_symbols(image.object_code) <= {*image.constants, "memcpy", "memset"}
