"""A transposed convolution that is split into phases agrees with one that multiplies the zeros."""

import numpy as np
import pytest
from support import after, assert_close, op_names, random_array, traced

import tfopt
from tfopt.dialects import hlo
from tfopt.dialects.hlo.winograd import FEATURES_LAST
from tfopt.semantics import lax

LINE = hlo.ConvolutionDimensions((0, 2, 1), (2, 1, 0), (0, 2, 1))
CASES = {  # the image, the filters, how far apart the pixels go, and the padding
    "even": ((1, 9, 9, 16), (4, 4, 16, 8), (2, 2), [(2, 2), (2, 2)]),
    "odd": ((2, 7, 8, 16), (3, 3, 16, 8), (2, 2), [(1, 1), (2, 1)]),
    "phases without taps": ((2, 9, 9, 32), (1, 2, 32, 8), (2, 3), [(0, 1), (4, 0)]),
    "cropped": ((1, 14, 12, 16), (5, 3, 16, 8), (3, 1), [(-4, -1), (1, -1)]),
    "depthwise": ((2, 16, 16, 24), (3, 3, 1, 24), (2, 2), [(2, 1), (1, 2)]),
    "one dimension": ((1, 50, 32), (6, 32, 8), (4,), [(3, 5)]),
}


def layer(case, spoilt=(), is_constant=False):
    image, filters, steps, padding = CASES[case]
    x, w = random_array(image, "float32"), random_array(filters, "float32", seed=1)
    x.flat[40 : 40 + len(spoilt)] = w.flat[3 : 3 + len(spoilt)] = spoilt
    dims, ones = FEATURES_LAST if len(steps) == 2 else LINE, [1] * len(steps)

    def function(image, filters):
        filters = image.builder.constant(w) if is_constant else filters
        return [lax.convolution(image, filters, dims, ones, padding, ones, lhs_dilation=steps)]

    return traced(function, x, w), x, w


@pytest.mark.parametrize("spoilt", [(), (np.inf, -np.inf)])
@pytest.mark.parametrize("is_constant", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_the_phases_make_the_same_result(case, is_constant, spoilt):
    module, x, w = layer(case, spoilt, is_constant)
    rewritten = after("split-phases", module)
    assert "stablehlo.concatenate" in op_names(rewritten)
    assert_close(tfopt.interpret(rewritten)(x, w), tfopt.interpret(module)(x, w))


@pytest.mark.parametrize("case", ["odd", "phases without taps", "depthwise"])
def test_compiled_code_agrees(case):
    module, x, w = layer(case, (np.inf, -np.inf))
    assert_close(tfopt.compile(module)(x, w), tfopt.interpret(module)(x, w))
