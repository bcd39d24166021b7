"""Convolutions by Winograd's method agree with direct ones, also where a value is not finite."""

import numpy as np
import pytest
from support import after, assert_close, assert_identical, op_names, random_array, traced

import tfopt
from tfopt.backends import cpu
from tfopt.dialects import hlo
from tfopt.dialects.hlo.winograd import FEATURES_LAST
from tfopt.formats import mlir
from tfopt.semantics import lax
from tfopt.transforms.passes import run_passes

CASES = {  # the image, the output features, the padding, and whether the filters are constant
    "whole tiles": ((1, 16, 12, 64), 64, [(1, 1), (1, 1)], True),
    "ragged": ((2, 13, 10, 50), 45, [(0, 2), (-1, 1)], True),
    "small tiles": ((1, 6, 6, 160), 192, [(1, 1), (1, 1)], True),
    "variable filters": ((6, 14, 14, 48), 64, [(0, 0), (0, 0)], False),
    "5x5": ((1, 13, 14, 64), 64, [(2, 2), (2, 2)], True),
    "a row": ((1, 17, 17, 96), 96, [(0, 0), (3, 3)], True),
    "a column": ((2, 17, 17, 96), 96, [(3, 3), (1, 0)], False),
    "a signal": ((1, 4, 200, 64), 64, [(0, 0), (2, 0)], True),
}
TAPS = {"5x5": (5, 5), "a row": (1, 7), "a column": (7, 1), "a signal": (1, 3)}  # or else 3x3


def layer(case, dtype="float32"):
    shape, features, padding, is_constant = CASES[case]
    x = random_array(shape, dtype)
    w = random_array((*TAPS.get(case, (3, 3)), shape[-1], features), dtype, seed=1)

    def function(image, filters):
        filters = image.builder.constant(w) if is_constant else filters
        y = lax.convolution(image, filters, FEATURES_LAST, (1, 1), padding, (1, 1))
        return [lax.maximum(y + 1, -9)]

    return traced(function, x, w), x, w


@pytest.mark.parametrize("case, dtype", [*((c, "float32") for c in CASES), ("ragged", "float64")])
def test_it_agrees_with_the_direct_method(case, dtype):
    module, x, w = layer(case, dtype)
    rewritten = after("winograd", module)
    assert "hlo.mend_convolution" in op_names(rewritten)
    direct, programs = tfopt.interpret(module), (tfopt.interpret(rewritten), tfopt.compile(module))
    spoilt = x.copy()
    spoilt[0, 0, 1, 0], spoilt[0, 3, 3, 1], spoilt[-1, -1, -2, -1] = -np.inf, np.inf, np.nan
    for program in programs:
        assert_close(program(x, w), direct(x, w))
        assert_close(program(spoilt, w), direct(spoilt, w))


def test_an_overflow_inside_it_does_not_show():
    module, x, w = layer("whole tiles")
    x[..., 0] = 3e37
    assert np.isfinite(tfopt.interpret(module)(x, w)[0]).all()
    assert_close(tfopt.compile(module)(x, w), tfopt.interpret(module)(x, w))


def test_threads_change_no_bit():
    module, x, w = layer("small tiles")
    assert_identical(*(tfopt.compile(module, threads=n)(x, w) for n in (1, 2)))


@pytest.mark.parametrize("last", ["winograd", "assign-buffers"])
def test_a_saved_module_resumes(last):
    module, x, w = layer("whole tiles")
    expected, passes = tfopt.interpret(module)(x, w), cpu.pipeline("cpu")
    run_passes(passes[: [step.name for step in passes].index(last) + 1], module)
    assert "hlo.mend_convolution" in op_names(module)
    assert_close(tfopt.compile(mlir.parse(mlir.show(module)))(x, w), expected)


@pytest.mark.parametrize(
    "apply",
    [
        lambda x: x.apply(hlo.MendConvolution, x, x),
        lambda x: x.apply(hlo.BlockTransform, dimension=0, stride=1, matrix=np.eye(1, 1, 0, "f2")),
    ],
)
def test_its_ops_refuse_narrow_floats(apply):
    with pytest.raises(tfopt.Error, match="takes float32 or float64, not float16"):
        traced(lambda x: [apply(x)], random_array((1, 1, 1, 1), "float16"))
