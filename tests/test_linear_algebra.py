"""Factors and solves: the reference against their definitions, and the expansion against it."""

import itertools

import numpy as np
import pytest
from support import after, assert_agrees, assert_close, module_from, op_names, random_array

import tfopt
from tfopt.backends import cpu
from tfopt.dialects import hlo
from tfopt.dialects.types import Spec, bfloat16
from tfopt.semantics.algorithms.stacks import BLOCK
from tfopt.transforms.passes import run_passes

LARGE = BLOCK + 3  # two blocks, and a row to spare


def module_of(op, *arrays, **params):
    """A module of one op, in the generic syntax."""

    def show(value):
        is_flag = isinstance(value, bool)
        return str(value).lower() if is_flag else f"#stablehlo<transpose {value}>"

    specs = [Spec(x.dtype, x.shape) for x in arrays]
    results = op.infer(specs, params)
    taken, given = (", ".join(str(s.type) for s in side) for side in (specs, results))
    arguments = ", ".join(f"%x{n}: {spec.type}" for n, spec in enumerate(specs))
    operands = ", ".join(f"%x{n}" for n in range(len(specs)))
    values = ", ".join(f"%y{n}" for n in range(len(results)))
    properties = ", ".join(f"{name} = {show(value)}" for name, value in params.items())
    return module_from(f"""func.func @main({arguments}) -> ({given}) {{
      {values} = "{op.name}"({operands}) <{{{properties}}}> : ({taken}) -> ({given})
      return {values} : {given}
    }}""")


def checked(op, *arrays, **params):
    """The reference's results, which the expansion is seen to give too."""
    module = module_of(op, *arrays, **params)
    expanded, results = after("expand-linear-algebra", module), tfopt.interpret(module)(*arrays)
    assert op.name not in op_names(expanded)
    assert_close(tfopt.interpret(expanded)(*arrays), results)
    return results


def adjoint(x):
    return x.conj().swapaxes(-1, -2)


def dominant(shape, dtype="float32"):
    """Matrices that are far from singular."""
    noise = random_array(shape, dtype) / (4 * max(*shape[-2:], 1) ** 0.5)
    return (noise + np.eye(*shape[-2:])).astype(dtype)


def definite(shape, dtype="float32"):
    x = dominant(shape, dtype)
    return (x @ adjoint(x)).astype(dtype)


def shuffled(shape, dtype="float32"):
    """Matrices that need pivoting, and leave no doubt about the pivots."""
    x, generator = dominant(shape, dtype), np.random.default_rng(0)
    for index in np.ndindex(shape[:-2]):
        generator.shuffle(x[index])
    return x


def triangle(x, lower, diagonal=True):
    """`x` with NaN in all but one triangle."""
    mask = np.tri(x.shape[-1], k=diagonal - 1, dtype=bool)
    return np.where(mask if lower else mask.T, x, np.array(np.nan, x.dtype))


def solving(shape, dtype, left_side=True, lower=True, unit=False, transpose="NO_TRANSPOSE"):
    """The operands and parameters of a solve whose `b`, if to the right of `a`, has `shape`."""
    a, b = dominant((*shape[:-1], shape[-2]), dtype), random_array(shape, dtype, seed=1)
    operands = triangle(a, lower, not unit), b if left_side else adjoint(b)
    params = {"left_side": left_side, "lower": lower, "unit_diagonal": unit}
    return operands, params | {"transpose_a": transpose}


@pytest.mark.parametrize(
    "settings", list(itertools.product(*[[False, True]] * 3, hlo.Transposition)), ids=str
)
def test_every_kind_of_solve(settings):
    left_side, _, unit, transpose = settings
    (a, b), params = solving((2, 4, 3), "complex64", *settings)
    (x,) = checked(hlo.TriangularSolve, a, b, **params)
    a = np.nan_to_num(a) + unit * np.eye(4, dtype=a.dtype)
    a = {"NO_TRANSPOSE": a, "TRANSPOSE": a.swapaxes(1, 2), "ADJOINT": adjoint(a)}[transpose]
    assert_close([a @ x if left_side else x @ a], [b])


@pytest.mark.parametrize(
    ("shape", "dtype", "lower"),
    [
        ((LARGE, 2), "float64", True),
        ((2, LARGE, 1), "float32", False),
        ((2, 1, 1, 3), "float32", True),
        ((5, 2), "float16", False),
        ((5, 2), bfloat16(), True),
        ((0, 3, 3), "float32", True),
        ((0, 3), "float32", True),
    ],
)
def test_solves_of_each_size(shape, dtype, lower):
    operands, params = solving(shape, dtype, lower=lower)
    checked(hlo.TriangularSolve, *operands, **params)


def test_a_zero_on_the_diagonal_spoils_only_the_rows_that_follow():
    (a, b), params = solving((LARGE, 1), "float32")
    a[-2, -2] = 0
    (x,) = checked(hlo.TriangularSolve, a, b, **params)
    assert np.isfinite(x[:, 0]).tolist() == [True] * (LARGE - 2) + [False] * 2


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize(
    ("shape", "dtype"),
    [
        ((1, 1), "float32"),
        ((2, 3, 5, 5), "float64"),
        ((2, LARGE, LARGE), "complex64"),
        ((0, 0), "float32"),
    ],
)
def test_cholesky(shape, dtype, lower):
    a = definite(shape, dtype)
    (factor,) = checked(hlo.Cholesky, triangle(a, lower), lower=lower)
    assert_close([factor if lower else adjoint(factor)], [np.linalg.cholesky(a)])


@pytest.mark.parametrize(("size", "dtype"), [(4, "complex128"), (LARGE, "float32")])
def test_matrices_that_are_not_definite_give_nan_and_the_first_bad_pivot(size, dtype):
    a = definite((3, size, size), dtype)
    a[0, 2, 2] = a[0, 3, 3] = -1
    a[2, -1] = 0
    factor, info = checked(hlo.TryCholesky, a, lower=True)
    assert info.tolist() == [3, 0, size]
    assert np.isnan(factor[::2]).all() and np.isfinite(factor[1]).all()


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [
        ((1, 1), "float32"),
        ((2, 3, 5, 5), "float64"),
        ((2, 3, 7), "complex64"),
        ((7, 3), "complex128"),
        ((2, LARGE, LARGE), "float32"),
        ((LARGE + 9, LARGE), "float64"),
        ((LARGE, LARGE + 9), "complex64"),
        ((2, 0, 3), "float32"),
    ],
)
def test_lu(shape, dtype):
    a = shuffled(shape, dtype)
    factors, pivots, info = checked(hlo.Lu, a)
    for *index, row in np.ndindex(pivots.shape):
        pair = [row, pivots[*index, row]]
        a[*index, pair] = a[*index, pair[::-1]]
    steps = pivots.shape[-1]
    lower = np.tril(factors, -1) + np.eye(*shape[-2:], dtype=dtype)
    assert_close([lower[..., :steps] @ np.triu(factors)[..., :steps, :]], [a])
    assert not info.any()


@pytest.mark.parametrize(
    ("a", "pivots", "info"),
    [
        ([[1, 2], [2, 4]], [1, 1], 2),
        ([[0, 1, 2], [0, 2, 1], [0, 4, 4]], [0, 2, 2], 1),
        ([[1, 0], [-2, 1], [2, 3]], [1, 2], 0),  # the first of equals
        ([[4, 0], [3 + 2j, 1]], [1, 1], 0),  # by the sum of the parts, and not by the modulus
        ([[1, 2], [np.nan, 1], [3, 1]], [2, 1], 0),
    ],
)
def test_pivots_are_lapacks(a, pivots, info):
    results = checked(hlo.Lu, np.array(a) * 1.0)
    assert (results[1].tolist(), results[2]) == (pivots, info)


@pytest.mark.parametrize(
    "a",
    [
        random_array((2, 6, 4), "float64"),
        random_array((3, 5), "complex64"),
        random_array((3, 3)) * np.float32(1e30),  # its squares overflow
        np.array([[-0.0, 1, 0], [2, 0, 0], [0, 0, 0]]),
        np.eye(2, dtype="complex128") * 1j,
        np.zeros((2, 3, 0)),
    ],
)
def test_qr(a):
    stored, scales = checked(hlo.Qr, a)
    steps = scales.shape[-1]
    (q,) = checked(hlo.HouseholderProduct, stored[..., :steps], scales)
    assert_close([q, np.triu(stored)[..., :steps, :]], np.linalg.qr(a))


@pytest.mark.parametrize(
    ("op", "operands", "params"),
    [
        (hlo.TriangularSolve, *solving((2, 5, 3), "complex64", False, True, True, "ADJOINT")),
        (hlo.TriangularSolve, *solving((LARGE, 9), "float32", lower=False)),
        (
            hlo.TryCholesky,
            [triangle(definite((2, LARGE, LARGE), "float64"), True)],
            {"lower": True},
        ),
        (hlo.Lu, [shuffled((2, 3, 4), "complex128")], {}),
        (hlo.Lu, [shuffled((2, LARGE, LARGE))], {}),
        (hlo.Qr, [random_array((2, 9, 4))], {}),
    ],
)
def test_compiled(op, operands, params):
    assert_agrees(module_of(op, *operands, **params), *operands)


@pytest.mark.parametrize("size", [5, LARGE])
def test_loops_update_their_results_in_place(size):
    operands, params = solving((size, 3), "float32")
    solve = module_of(hlo.TriangularSolve, *operands, **params)
    for module in (solve, module_of(hlo.Cholesky, operands[0], lower=True)):
        run_passes(cpu.pipeline("avx2", until="hlo"), module)
        loops = [op for op in module.walk() if isinstance(op, hlo.While)]
        kernels = [op for loop in loops for op in loop.body.ops if isinstance(op, hlo.Fusion)]
        copies = [op for op in kernels if op.operands and len(op.body.ops) == 1]
        assert kernels and not [op for op in copies if Spec.of(op.results[0]).rank]


@pytest.mark.parametrize(
    ("a", "b", "left_side", "cause"),
    [
        ("3x3xi32", "3x2xi32", "true", "takes float or complex values"),
        ("3xf32", "3x2xf32", "true", "takes matrices"),
        ("3x3xf32", "3xf32", "true", "takes matrices"),
        ("3x2xf32", "3x2xf32", "true", "takes square matrices"),
        ("3x3xf32", "3x2xf64", "true", "must have one dtype"),
        ("3x3xf32", "3x2xf32", "false", "cannot stand to the right of"),
        ("2x3x3xf32", "3x2xf32", "true", "cannot stand to the left of"),
    ],
)
def test_verifier_of_solve(a, b, left_side, cause):
    with pytest.raises(tfopt.Error, match=f"line 2 .*{cause}"):
        module_from(f"""func.func @main(%a: tensor<{a}>, %b: tensor<{b}>) {{
          %x = "stablehlo.triangular_solve"(%a, %b) <{{left_side = {left_side}, lower = true,
            transpose_a = #stablehlo<transpose ADJOINT>, unit_diagonal = false}}>
            : (tensor<{a}>, tensor<{b}>) -> tensor<{b}>
          return
        }}""")


@pytest.mark.parametrize(
    ("op", "cause"),
    [
        ("stablehlo.cholesky %wide : !wide", "takes square matrices"),
        ("hlo.householder_product %wide, %v : (!wide, !v) -> !wide", "more columns than rows"),
        ("hlo.householder_product %tall, %v : (!tall, !v) -> !tall", "cannot scale"),
    ],
)
def test_verifiers_of_factors(op, cause):
    with pytest.raises(tfopt.Error, match=f"line 3 .*{cause}"):
        module_from(f"""!wide = tensor<2x3xf32> !tall = tensor<3x2xf32> !v = tensor<3xf32>
        func.func @main(%wide: !wide, %tall: !tall, %v: !v) {{
          %x = {op}
          return
        }}""")
