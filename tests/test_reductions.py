"""Long sums, and the kernels that reduce a row and then use the result."""

import numpy as np
import pytest
from support import assert_agrees, random_array, traced

import tfopt
from tfopt.dialects import hlo
from tfopt.semantics import lax


@pytest.mark.parametrize(
    ("shape", "axes"),
    [((4_000_003,), [0]), ((300_001, 5), [0]), ((700, 3, 900), [0, 2]), ((20, 25, 16), [0, 1])],
)
def test_a_long_sum_loses_little_to_rounding(shape, axes):
    """Equal terms are the worst case: every addition rounds the same way."""
    tenths = np.full(shape, 0.1, np.float32)
    (total,) = tfopt.compile(traced(lambda x: [lax.reduce(hlo.Add, x, axes)], tenths))(tenths)
    np.testing.assert_allclose(total, tenths.sum(tuple(axes), np.float64), rtol=2e-6)


@pytest.mark.parametrize("shape", [(1, 7), (9, 33), (3, 20_001)])
def test_a_value_that_is_staged_in_the_output_gives_the_same_result(shape):
    def shares(x):
        weights = lax.exp(x)
        return [weights / lax.reduce(hlo.Add, weights, [1]).broadcast_to(x.shape, [0])]

    x = random_array(shape)
    assert_agrees(traced(shares, x), x)
