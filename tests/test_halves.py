"""float16 and bfloat16: every conversion is correctly rounded, and sums are rounded once."""

import ml_dtypes
import numpy as np
import pytest
from support import assert_agrees, assert_identical, assert_keeps_results
from tables import FLOATS, HALVES, conversions

from tfopt.dialects.types import BOOL, bfloat16, element_type

each_half = pytest.mark.parametrize("half", HALVES, ids=str)


def every(half):
    return np.arange(2**16, dtype=np.uint16).view(half)


def convert(x, dtype):
    return assert_agrees(conversions(x, [dtype]), x, compare=assert_identical)


@each_half
def test_every_value_is_widened_exactly(half):
    x = every(half)
    module = conversions(x, [*FLOATS, *HALVES, BOOL, np.dtype("i4"), np.dtype("u1")])
    with np.errstate(invalid="ignore"):
        assert_agrees(module, x, compare=assert_identical)


@each_half
@pytest.mark.parametrize("wide", FLOATS, ids=str)
def test_rounding_at_and_beside_every_tie(half, wide):
    count = int(np.array(np.inf, half).view(np.uint16))
    below, above = every(half)[:count], every(half)[1 : count + 1]
    gaps = np.minimum(above.astype(float), 2.0 ** ml_dtypes.finfo(half).maxexp) - below
    ties = (below + gaps / 2).astype(wide)
    x = np.concatenate(
        [below.astype(wide), np.nextafter(ties, 0), ties, np.nextafter(ties, np.inf)]
    )
    expected = np.concatenate([below, below, np.where(np.arange(count) % 2, above, below), above])
    assert_identical(convert(np.append(x, -x), half), [np.append(expected, -expected)])


@pytest.mark.parametrize("dtype", ["i4", "u4", "i8", "u8"])
def test_integers_are_rounded_once(dtype):
    info = np.iinfo(dtype)
    powers = [2**n for n in range(9, info.max.bit_length())]
    cases = [
        (p + p // 256 + nudge, p + (nudge > 0) * p // 128) for p in powers for nudge in (-1, 0, 1)
    ]
    cases += [(-n, -rounded) for n, rounded in cases if info.min]
    x, expected = np.array(cases, dtype).T
    assert_identical(convert(x, bfloat16()), [expected.astype(float).astype(bfloat16())])


SUMS = """
func.func @main(%x: tensor<4096xT>) -> (tensor<T>, tensor<T>, tensor<1xT>, tensor<T>) {
  %zero = stablehlo.constant dense<0.0> : tensor<T>
  %sum = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0]
    : (tensor<4096xT>, tensor<T>) -> tensor<T>
  %dot = stablehlo.dot_general %x, %x, contracting_dims = [0] x [0]
    : (tensor<4096xT>, tensor<4096xT>) -> tensor<T>
  %pool = "stablehlo.reduce_window"(%x, %zero) <{window_dimensions = array<i64: 4096>}> ({
  ^bb0(%a: tensor<T>, %b: tensor<T>):
    %c = stablehlo.add %a, %b : tensor<T>
    stablehlo.return %c : tensor<T>
  }) : (tensor<4096xT>, tensor<T>) -> tensor<1xT>
  %one = stablehlo.constant dense<1.0> : tensor<T>
  %more = stablehlo.add %sum, %one : tensor<T>
  %lost = stablehlo.subtract %more, %dot : tensor<T>
  return %sum, %dot, %pool, %lost : tensor<T>, tensor<T>, tensor<1xT>, tensor<T>
}"""


@each_half
def test_sums_are_rounded_once_and_other_ops_each_time(half):
    module, x = SUMS.replace("T", str(element_type(half))), np.ones(4096, half)
    results = assert_agrees(module, x, compare=assert_identical)
    assert [float(y.item()) for y in results] == [4096, 4096, 4096, 0]
    assert_keeps_results("widen-floats", module, numerics="exact")
