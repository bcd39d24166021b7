"""Elementwise ops on the edge values of every real type, compiled against the reference."""

import itertools

import ml_dtypes
import numpy as np
import pytest
from support import RUNNABLE_TARGETS, assert_agrees, assert_identical, module_from

from tfopt.dialects.types import BFLOAT16, BOOL, Spec, bit_width, kind

INTEGERS = [np.dtype(f"{family}{size}") for family in "iu" for size in (1, 2, 4, 8)]
HALVES = [np.dtype("f2"), BFLOAT16]
FLOATS = [np.dtype("f4"), np.dtype("f8")]
REALS = [BOOL, *INTEGERS, *FLOATS]

# The text of an op, the kinds that it takes, and whether it gives booleans.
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


def edge_values(dtype):
    if dtype == BOOL:
        return np.array([False, True])
    if kind(dtype) in "iu":
        info, width = np.iinfo(dtype), bit_width(dtype)
        numbers = [0, 1, 2, 3, 7, width - 1, width, width + 1, 100, info.max // 3, info.max]
        numbers += [-1, -2, -3, -100, info.min + 1, info.min] if info.min else [info.max - 1]
        return np.array(numbers, dtype)
    info = ml_dtypes.finfo(dtype)
    whole, below_half = 2.0**info.nmant, 0.5 - float(info.eps) / 4
    sizes = [0, 0.1, below_half, 0.5, 1, 1.5, 2.5, 3, 6, 255.5, whole - 0.5, whole + 1, 60000]
    sizes += [float(info.smallest_normal), float(info.max), np.inf, np.nan]
    return np.array([*sizes, *(-float(size) for size in sizes)]).astype(dtype)


def batch(inputs, ops):
    """One module for many ops, each given as its text and the spec of its result."""
    types = [Spec(x.dtype, x.shape).type for x in inputs]
    arguments = ", ".join(f"%{name}: {type}" for name, type in zip("xyz", types, strict=False))
    lines = [
        f"%r{n} = {text} : ({', '.join([str(types[0])] * text.count('%'))}) -> {result.type}"
        for n, (text, result) in enumerate(ops)
    ]
    results = ", ".join(str(result.type) for _, result in ops)
    return module_from(f"""func.func @main({arguments}) -> ({results}) {{
        {chr(10).join(lines)}
        return {", ".join(f"%r{n}" for n in range(len(ops)))} : {results}
    }}""")


def table(dtype):
    """Every op that takes `dtype`, and all pairs of edge values. The last vector is ragged."""
    x, y = (np.append(v, v[0, :1]) for v in np.meshgrid(*[edge_values(dtype)] * 2))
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
        *itertools.product(REALS + HALVES, ["cpu"]),
        *itertools.product(FLOATS, RUNNABLE_TARGETS[-1:]),
    ],
    ids=str,
)
def test_ops_on_edge_values(dtype, target):
    module, inputs = table(dtype)
    assert_agrees(
        module, *inputs, compare=assert_identical_if_flushed, numerics="exact", target=target
    )
