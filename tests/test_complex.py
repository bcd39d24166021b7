"""Complex arithmetic, as `--expand-complex` restates it, against NumPy's."""

import numpy as np
import pytest
from support import after, assert_agrees, assert_identical, assert_keeps_results, traced
from tables import COMPLEXES, REALS, batch, conversions, pairs_of

import tfopt
from tfopt.dialects.types import BOOL, Spec, part_dtype
from tfopt.semantics import lax

FUNCTIONS = [
    *(f"stablehlo.{name} %x" for name in ("abs", "sign", "negate", "sqrt", "rsqrt", "cbrt")),
    *(f"stablehlo.{name} %x" for name in ("exponential", "exponential_minus_one", "logistic")),
    *(f"stablehlo.{name} %x" for name in ("log", "log_plus_one", "sine", "cosine", "tan", "tanh")),
    *(f"chlo.{name} %x" for name in ("sinh", "cosh", "asin", "acos", "atan", "conj")),
    *(f"chlo.{name} %x" for name in ("asinh", "acosh", "atanh")),
]
ARITHMETIC = [
    *(f"stablehlo.{name} %x, %y" for name in ("add", "subtract", "multiply", "divide")),
    *(f"stablehlo.{name} %x, %y" for name in ("power", "atan2")),
    "chlo.square %x",
]
ORDER = [
    *(f"stablehlo.compare {way}, %x, %y" for way in ("EQ", "NE", "LT", "GE")),
    *(f"stablehlo.{name} %x, %y" for name in ("maximum", "minimum")),
    "stablehlo.clamp %x, %y, %x",
]
each_dtype = pytest.mark.parametrize("dtype", COMPLEXES, ids=str)


def grid(sizes, dtype):
    """Every number whose parts have these sizes, with either sign."""
    parts = np.array([*sizes, *(-float(size) for size in sizes)], part_dtype(dtype))
    return np.stack(pairs_of(parts), axis=-1).view(dtype)[:, 0]


def module_of(texts, *inputs):
    dtype, shape = inputs[0].dtype, inputs[0].shape
    special = {"stablehlo.abs": part_dtype(dtype), "stablehlo.compare": BOOL}
    return batch(inputs, [(t, Spec(special.get(t.split()[0], dtype), shape)) for t in texts])


def run_expanded(module, *inputs):
    """Both widths share their formulas, and these are slow to compile, so only one is compiled."""
    if inputs[0].dtype == np.complex64:
        return tfopt.compile(module, numerics="exact")(*inputs)
    return tfopt.interpret(after("expand-complex", module))(*inputs)


def assert_accurate(texts, inputs, actual, expected, epsilons=8):
    """Relative to each result's own modulus, where both its parts are finite."""
    for text, got, wanted in zip(texts, actual, expected, strict=True):
        info, finite = np.finfo(wanted.dtype), np.isfinite(wanted)
        with np.errstate(all="ignore"):
            allowed = epsilons * np.abs(wanted * info.eps) + 4 * info.smallest_normal
            wrong = np.where(finite, ~(np.abs(got - wanted) <= allowed), np.isfinite(got))
        cases = [x[wrong][:4] for x in (*inputs, got, wanted)]
        assert not wrong.any(), f"{text}: inputs, results and expected results are {cases}"


@each_dtype
def test_functions_over_the_whole_range_and_on_both_sides_of_each_cut(dtype):
    info = np.finfo(dtype)
    overflows, root = float(np.log(info.max)), float(np.sqrt(info.max))
    sizes = [0, 1e-3 / root, 1e-9, 1e-3, 0.4, 0.6, 0.999, 1, 1.001, 2, 11, 21, overflows + 0.2]
    x = grid([*sizes, 1e3 * root, float(info.max) / 3], dtype)
    module = module_of(FUNCTIONS, x)
    results = run_expanded(module, x)
    assert_accurate(FUNCTIONS, [x], results, tfopt.interpret(module)(x))


@each_dtype
def test_arithmetic(dtype):
    inputs = pairs_of(grid([0.3, 1.25, 2], dtype))
    inputs[1] = inputs[1] * dtype.type(1.1 + 0.3j)  # off the poles and cuts of atan2
    module = module_of(ARITHMETIC, *inputs)
    results = run_expanded(module, *inputs)
    assert_accurate(ARITHMETIC, inputs, results, tfopt.interpret(module)(*inputs), epsilons=32)


@each_dtype
def test_the_sign_of_a_zero_picks_the_side_of_atan2s_cut(dtype):
    z = np.array([complex(0.0, 1), complex(-0.0, 1)], dtype)
    module = module_of(["stablehlo.atan2 %x, %y"], z, z)
    for (angles,) in (run_expanded(module, z, z), tfopt.interpret(module)(z, z)):
        np.testing.assert_allclose(angles, [np.pi / 4, -3 * np.pi / 4], atol=1e-6)


@each_dtype
def test_special_values(dtype):
    huge, inf, nan = 2.0 ** (np.finfo(dtype).maxexp - 1), np.inf, np.nan
    cases = {
        "stablehlo.divide %x, %y": [
            (complex(huge, huge), complex(huge, huge), 1),
            (1e-30j, 1e-30, 1j),
            (1 - 1j, 0, complex(inf, -inf)),
            (1, complex(inf, inf), 0),
        ],
        "stablehlo.power %x, %y": [(0, 0, 1), (0, 2, 0), (complex(nan, 1), 0, 1), (1, 5j, 1)],
        "stablehlo.sqrt %x": [
            (complex(-4, -0.0), 0, -2j),
            (complex(nan, inf), 0, complex(inf, inf)),
            (-inf, 0, complex(0, inf)),
            (inf, 0, inf),
        ],
        "stablehlo.exponential %x": [(inf, 0, inf), (-inf, 0, 0), (1e4, 0, inf), (0, 0, 1)],
    }
    for text, rows in cases.items():
        x, y, expected = np.array(rows, dtype).T
        module = module_of([text], x, y)
        for program in (tfopt.interpret(module), tfopt.interpret(after("expand-complex", module))):
            np.testing.assert_array_equal(program(x, y)[0], expected, text)


def test_the_order_is_by_the_real_part_first():
    inputs = pairs_of(grid([0, 1, np.inf, np.nan], COMPLEXES[0]))
    assert_agrees(module_of(ORDER, *inputs), *inputs, compare=assert_identical)
    x, y = np.array([[1 + 5j, 2 + 1j], [2 + 0j, 2 + 3j]])
    assert_identical(tfopt.interpret(module_of(["stablehlo.maximum %x, %y"], x, y))(x, y), [y])


def test_the_reference_keeps_the_expm1_of_a_subnormal():
    z = np.array([complex(-(2.0**-1022), 2.0**-1074)])
    assert_identical(
        tfopt.interpret(module_of(["stablehlo.exponential_minus_one %x"], z, z))(z, z), [z]
    )


def test_only_the_real_part_becomes_a_boolean():
    z = np.complex64([1j, 1, 0])
    (found,) = assert_agrees(conversions(z, [BOOL]), z, compare=assert_identical)
    assert found.tolist() == [False, True, False]


def test_conversions():
    z, n = grid([0, 2.5, 300], COMPLEXES[1]), np.arange(5)
    assert_agrees(conversions(z, REALS + COMPLEXES), z, compare=assert_identical)
    assert_agrees(conversions(n, COMPLEXES), n, compare=assert_identical)


SUMS = """
!z = tensor<complex<f32>>
!row = tensor<5xcomplex<f32>>
!matrix = tensor<5x5xcomplex<f32>>
!image = tensor<1x5x5xcomplex<f32>>
func.func @main(%m: !matrix, %start: !z, %r: tensor<5xf32>) -> (!matrix, !z, !image, !row, !row) {
  %iota = stablehlo.iota dim = 1 : !matrix
  %n = stablehlo.multiply %m, %iota : !matrix
  %t = stablehlo.transpose %n, dims = [1, 0] : (!matrix) -> !matrix
  %dot = stablehlo.dot_general %m, %t, contracting_dims = [1] x [0] : (!matrix, !matrix) -> !matrix
  %mixed = stablehlo.dot_general %r, %r, contracting_dims = [0] x [0]
    : (tensor<5xf32>, tensor<5xf32>) -> !z
  %image = stablehlo.reshape %m : (!matrix) -> !image
  %filtered = stablehlo.convolution(%image, %image) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f],
    window = {} : (!image, !image) -> !image
  %sum = stablehlo.reduce(%m init: %start) applies stablehlo.add across dimensions = [0]
    : (!matrix, !z) -> !row
  %product = stablehlo.reduce(%m init: %start) applies stablehlo.multiply across dimensions = [1]
    : (!matrix, !z) -> !row
  return %dot, %mixed, %filtered, %sum, %product : !matrix, !z, !image, !row, !row
}"""


def test_contractions_and_reductions():
    assert_keeps_results("expand-complex", SUMS)
    assert_agrees(SUMS)


def test_an_infinite_part_of_a_product_is_kept():
    def product(x, y):
        return [lax.dot(x, y, 1, 0)]

    x, y = np.ones((3, 2), np.complex64), np.full((2, 3), 1 + 1j, np.complex64)
    x[0, 0] = np.inf
    (z,) = assert_agrees(traced(product, x, y), x, y, compare=assert_identical)
    assert z[0, 0] == complex(np.inf, np.inf)
