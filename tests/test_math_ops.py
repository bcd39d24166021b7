"""TensorFlow's arithmetic, reductions, products and linear algebra, against NumPy."""

import math
import statistics

import numpy as np
import pytest
from graphs import Shape, fed, model, noise, op
from support import assert_close, assert_identical

import tfopt
from tfopt.dialects import graph
from tfopt.dialects.types import bfloat16, dtype_of

X, Y = noise(3, 4), noise(4, 3).T.copy()
Z = noise(3, 4, dtype="complex64")
POSITIVE, FRACTION = abs(X) + 1, np.tanh(X) * np.float32(0.9)
WHOLE, DIVISOR = np.int32([7, -7, 7, -7, 6, 0]), np.int32([2, 2, -2, -2, -3, 5])
NAN, INF = np.nan, np.inf
EDGES = np.float32([NAN, INF, -INF, 0, -2.5, 0.5, 1.5])
F32, I32, U8 = np.dtype("float32"), np.dtype("int32"), np.dtype("uint8")


def each(function, x):
    return np.vectorize(function)(x.astype(float)).astype(x.dtype)


def functions():
    for name, formula, x in [
        *[("Abs", abs, X), ("Sign", np.sign, X), ("Floor", np.floor, X), ("Ceil", np.ceil, X)],
        *[("Inv", np.reciprocal, X), ("Reciprocal", np.reciprocal, X), ("Expm1", np.expm1, X)],
        *[("Log", np.log, POSITIVE), ("Log1p", np.log1p, POSITIVE), ("Tan", np.tan, FRACTION)],
        *[("Sin", np.sin, X), ("Cos", np.cos, X), ("Sinh", np.sinh, X), ("Cosh", np.cosh, X)],
        *[("Asin", np.asin, FRACTION), ("Acos", np.acos, FRACTION), ("Atan", np.atan, X)],
        *[("Asinh", np.asinh, X), ("Acosh", np.acosh, POSITIVE), ("Atanh", np.atanh, FRACTION)],
        *[("Erf", math.erf, X), ("Erfc", math.erfc, X), ("Lgamma", math.lgamma, POSITIVE)],
        ("Ndtri", statistics.NormalDist().inv_cdf, np.float32([1e-30, 1e-9, 0.05, 0.4, 0.9999])),
    ]:
        yield getattr(op, name)(fed(x)), each(formula, x)
    yield op.Erfinv(fed(each(math.erf, FRACTION))), FRACTION
    yield op.Ndtri(fed(np.float32([0, 1, 2]))), np.float32([-INF, INF, NAN])
    yield op.Digamma(fed(np.float32([1, 0]))), np.float32([-np.euler_gamma, -INF])
    yield op.Polygamma(1.0, fed(np.float32(1))), np.float32(np.pi**2 / 6)
    yield op.Zeta(4.0, fed(np.float32(1))), np.float32(np.pi**4 / 90)
    x, y = fed(X), fed(Y)
    yield op.Atan2(x, y), np.atan2(X, Y)
    yield op.Pow(fed(POSITIVE), y), POSITIVE**Y
    yield op.SquaredDifference(x, y), (X - Y) ** 2
    yield op.SquaredDifference(fed(Z), Z[0]), (abs(Z - Z[0]) ** 2).astype(Z.dtype)
    yield op.AddN(x, y, x), X + Y + X
    yield op.AccumulateNV2(x, y, shape=Shape(X.shape)), X + Y
    yield op.Cross(fed(X.T.copy()), Y.T), np.cross(X.T, Y.T)
    yield op.InvGrad(x, y), -Y * X**2
    yield op.ReciprocalGrad(fed(Z), Z), -Z * Z.conj() ** 2
    yield op.SqrtGrad(x, y), Y / X / 2
    yield op.RsqrtGrad(x, y), -Y * X**3 / 2
    yield op.SigmoidGrad(x, y), Y * X * (1 - X)
    yield op.TanhGrad(x, y), Y * (1 - X**2)


def special_values():
    x, zeros = fed(EDGES), np.zeros_like(EDGES)
    yield op.IsNan(x), np.isnan(EDGES)
    yield op.IsInf(x), np.isinf(EDGES)
    yield op.IsFinite(x), np.isfinite(EDGES)
    yield op.Round(x), np.float32([NAN, INF, -INF, 0, -2, 0, 2])
    yield op.Rint(x), np.rint(EDGES)
    yield op.Maximum(1.0, x), np.maximum(1, EDGES)
    yield op.ClipByValue(x, -1.0, 1.0), EDGES.clip(-1, 1)
    yield op.ClipByValue(x, NAN, NAN), EDGES
    yield op.Bucketize(x, boundaries=[0.0, 0.5, 0.5]), np.int32([3, 3, 0, 1, 0, 3, 3])
    for hiding in (op.DivNoNan, op.MulNoNan, op.SqrtGrad, op.RsqrtGrad, op.InvGrad):
        yield hiding(x, fed(zeros)), zeros
    for hiding in (op.Xdivy, op.Xlogy, op.Xlog1py):
        yield hiding(fed(zeros), x), zeros
    yield op.Xlog1py(fed(X), POSITIVE), X * np.log1p(POSITIVE)
    for name, formula in {
        "Equal": np.equal,
        "NotEqual": np.not_equal,
        "LessEqual": np.less_equal,
        "Greater": np.greater,
        "GreaterEqual": np.greater_equal,
    }.items():
        yield getattr(op, name)(x, EDGES[:, None]), formula(EDGES, EDGES[:, None])
    yield op.Equal(x, X, incompatible_shape_error=False), np.False_
    yield op.NotEqual(x, X, incompatible_shape_error=False), np.True_
    yield op.ApproximateEqual(fed(X), Y, tolerance=0.5), abs(X - Y) <= 0.5
    yield op.Select(fed(X[:, 0] > 0), X, Y), np.where(X[:, :1] > 0, X, Y)
    yield op.SelectV2(fed(X[0] > 0), X, 0.0), np.where(X[0] > 0, X, 0)
    yield op.ArgMax(fed(np.float32([[NAN, 1, 1], [NAN, -INF, NAN]])), 1), np.int64([1, 0])
    yield op.ArgMin(x, -1, output_type=I32), np.int32(2)


def integers():
    for dtype in (I32, F32):
        a, b = WHOLE.astype(dtype), DIVISOR.astype(dtype)
        x, y = fed(a), fed(b)
        yield op.FloorDiv(x, y), a // b
        yield op.FloorMod(x, y), a % b
        yield op.TruncateDiv(x, y), np.trunc(a / b).astype(dtype)
        yield op.TruncateMod(x, y), np.fmod(a, b)
        yield op.Mod(x, y), np.fmod(a, b)
        yield op.Div(x, y), (a / b).astype(dtype)
    x, places = fed(WHOLE), np.int32([-1, 0, 1, 2, 31, 40])
    yield op.Pow(x, fed(abs(DIVISOR))), WHOLE ** abs(DIVISOR)
    yield op.BitwiseAnd(x, DIVISOR), WHOLE & DIVISOR
    yield op.BitwiseOr(x, DIVISOR), WHOLE | DIVISOR
    yield op.BitwiseXor(x, DIVISOR), WHOLE ^ DIVISOR
    yield op.Invert(x), ~WHOLE
    yield op.LeftShift(1, fed(places)), np.int32(1) << places.clip(0, 31)
    yield op.RightShift(-9, fed(places)), np.int32(-9) >> places.clip(0, 31)
    yield op.PopulationCount(x), np.uint8([3, 30, 3, 30, 2, 0])
    yield op.LogicalAnd(fed(X > 0), Y > 0), (X > 0) & (Y > 0)
    yield op.LogicalOr(op.LogicalNot(fed(X > 0)), Y > 0), (X <= 0) | (Y > 0)


def conversions():
    x, z = fed(X), fed(Z)
    yield op.Cast(fed(EDGES), DstT=I32), np.int32([-(2**31)] * 3 + [0, -2, 0, 1])
    yield op.Cast(fed(WHOLE), DstT=U8), WHOLE.astype(U8)
    yield op.Cast(z, DstT=F32), Z.real
    for truncate, expected in ((False, 1 + 2**-7), (True, 1)):
        narrow = op.Cast(fed(np.float32(1.007)), DstT=bfloat16(), Truncate=truncate)
        yield op.Cast(narrow, DstT=F32), np.float32(expected)
    yield op.Bitcast(x, type=U8), X.view(U8).reshape(3, 4, 4)
    yield op.Bitcast(z, type=np.dtype("int64")), Z.view("int64")
    yield op.Bitcast(fed(Z.view("int64")), type=Z.dtype), Z
    yield op.Complex(x, Y[0]), X + 1j * Y[0]
    yield op.Real(z), Z.real
    yield op.Imag(z), Z.imag
    yield op.Conj(z), Z.conj()
    yield op.Angle(z), np.angle(Z)
    yield op.ComplexAbs(z), abs(Z)
    yield op.Range(9, -2, -3), np.int32([9, 6, 3, 0])
    yield op.Range(0.5, 2.0, 0.5), np.float32([0.5, 1, 1.5])
    yield op.LinSpace(fed(np.float32(1)), 2.0, 5), np.linspace(1, 2, 5, dtype=F32)
    yield op.LinSpace(1.0, 2.0, 1), np.float32([1])


def totals():
    x = fed(X)
    yield op.Prod(x, -1, keep_dims=True), X.prod(-1, keepdims=True)
    yield op.Prod(fed(X[:0]), 0), np.ones(4, F32)
    yield op.All(fed(X > -1), 0), (X > -1).all(0)
    yield op.Any(fed(X > 1), [0, 1]), (X > 1).any()
    yield op.EuclideanNorm(x, 1), np.linalg.norm(X, axis=1)
    yield op.L2Loss(x), (X**2).sum() / 2
    yield op.Cumsum(x, 1), X.cumsum(1)
    yield op.Cumsum(x, 0, exclusive=True, reverse=True), X.sum(0) - X.cumsum(0)
    yield op.Cumprod(x, -1, exclusive=True), X.cumprod(-1) / X
    yield op.CumulativeLogsumexp(x, 1), np.logaddexp.accumulate(X, 1)


def products():
    a, b = noise(2, 1, 3, 4), noise(5, 4, 2)
    yield op.BatchMatMulV2(fed(a), fed(b)), a @ b
    yield op.BatchMatMul(fed(Z[None]), Z[None], adj_x=True), (Z.conj().T @ Z)[None]
    yield op.SparseMatMul(fed(X), Y, transpose_b=True), X @ Y.T
    bytes = np.full((2, 2), 200, U8)
    yield op.BatchMatMulV3(fed(bytes), bytes, Tout=I32), np.full((2, 2), 80_000, I32)
    for equation, *shapes in [
        ("ijij->ji", (2, 3, 2, 3)),
        ("ii->", (3, 3)),
        ("a...b,b...->a...", (2, 3, 4), (4, 1)),
        ("ij,kl->li", (2, 3), (4, 5)),
        ("bij,bjk->kbi", (2, 3, 4), (2, 4, 5)),
    ]:
        arrays = [noise(*shape) for shape in shapes]
        yield op.Einsum(*map(fed, arrays), equation=equation), np.einsum(equation, *arrays)
    yield op.Einsum(fed(X[0]), equation="i->ii"), np.diag(X[0])


def matrices():
    a, b = noise(2, 4, 4) + 4 * np.eye(4, dtype=F32)[[2, 0, 3, 1]], noise(2, 4, 3)
    gram, lower = a @ a.mT, np.tril(a[0] @ a[0].T)
    yield op.Cholesky(fed(gram)), np.linalg.cholesky(gram)
    yield op.Cholesky(fed(np.float32([[1, 2], [2, 1]]))), np.float32([[NAN, 0], [NAN, NAN]])
    yield op.MatrixInverse(fed(a), adjoint=True), np.linalg.inv(a.mT)
    yield op.MatrixSolve(fed(a), b), np.linalg.solve(a, b)
    yield op.MatrixTriangularSolve(fed(gram[0]), b, adjoint=True), np.linalg.solve(lower.T, b)
    yield op.MatrixDeterminant(fed(a)), np.linalg.det(a)
    yield op.MatrixDeterminant(fed(np.ones((2, 2), F32))), np.float32(0)
    yield from zip(op.LogMatrixDeterminant(fed(a)), np.linalg.slogdet(a), strict=False)
    yield from zip(op.Qr(fed(b), full_matrices=True), np.linalg.qr(b, "complete"), strict=False)
    factors = np.float32([[4, 2], [0.25, 2.5]]), np.int32([1, 0])
    yield from zip(op.Lu(fed(np.float32([[1, 3], [4, 2]]))), factors, strict=False)


def transforms():
    z, x = noise(2, 3, 4, dtype="complex64"), noise(2, 3, 5)
    for count, (fft, ifft, rfft, irfft) in {
        1: (op.FFT, op.IFFT, op.RFFT, op.IRFFT),
        2: (op.FFT2D, op.IFFT2D, op.RFFT2D, op.IRFFT2D),
        3: (op.FFT3D, op.IFFT3D, op.RFFT3D, op.IRFFT3D),
    }.items():
        axes, lengths = range(-count, 0), [2, 2, 4][-count:]
        yield fft(fed(z)), np.fft.fftn(z, axes=axes)
        yield ifft(fed(z)), np.fft.ifftn(z, axes=axes)
        yield rfft(fed(x), lengths), np.fft.rfftn(x, lengths, axes)
        yield irfft(fed(z), lengths), np.fft.irfftn(z, lengths, axes)
    yield op.RFFT(fed(x[:0]), [4]), z[:0, :, :3]
    yield op.IRFFT(fed(z), [0]), x[..., :0]


def quantization():
    """Two bits from -0.9 to 2.1 hold -1, 0, 1 and 2."""
    values, slopes = np.float32([[-3, -0.6], [0.4, 1.6], [2.5, 9]]), noise(3, 2)
    x, rounded = fed(values), values.clip(-1, 2).round()
    inside, fixed = slopes * (abs(values - 0.5) < 1.5), {"min": -0.9, "max": 2.1, "num_bits": 2}
    yield op.FakeQuantWithMinMaxArgs(x, **fixed), rounded
    yield op.FakeQuantWithMinMaxArgsGradient(slopes, x, **fixed), inside
    yield op.FakeQuantWithMinMaxVars(x, -0.9, 2.1, num_bits=2), rounded
    gradients = op.FakeQuantWithMinMaxVarsGradient(slopes, x, -0.9, 2.1, num_bits=2)
    yield from zip(gradients, (inside, slopes[0, 0], slopes[2].sum()), strict=False)
    bounds, is_set = ([-0.9, 0], [2.1, 0]), np.array([True, False])
    yield op.FakeQuantWithMinMaxVarsPerChannel(x, *bounds, num_bits=2), rounded * is_set
    gradients = op.FakeQuantWithMinMaxVarsPerChannelGradient(slopes, x, *bounds, num_bits=2)
    expected = np.where(is_set, inside, slopes), slopes[0] * is_set, slopes[2] * is_set
    yield from zip(gradients, expected, strict=False)


COMPILED = [special_values, integers, conversions, totals, products, quantization]
FAMILIES = [*COMPILED, functions, matrices, transforms]


def check(family, runner):
    outputs, expected = zip(*family(), strict=True)
    module, inputs = model(*outputs)
    program = runner(module)
    assert_close(program(*inputs), expected)
    assert [port.shape for port in program.outputs] == [x.shape for x in expected]


@pytest.mark.parametrize("family", FAMILIES)
def test_ops_follow_their_formulas(family):
    check(family, tfopt.interpret)


@pytest.mark.parametrize("family", [*COMPILED, matrices])
def test_compiled_ops_follow_their_formulas(family):
    check(family, tfopt.compile)


def test_strings_are_compared_chosen_and_joined():
    words, suffix = fed(np.array([b"a", b"b"], object)), np.array(b"b", object)
    module, inputs = model(op.Select(op.Equal(words, suffix), op.Add(words, suffix), words))
    assert tfopt.compile(module)(*inputs)[0].tolist() == [b"a", b"bb"]


def test_only_a_division_of_integers_may_fail():
    module, _ = model(op.Div(fed(WHOLE), 2), op.Div(fed(X), 2.0))
    failing = [node for node in module.walk() if graph.may_fail(node)]
    assert [dtype_of(node.results[0].type) for node in failing] == [I32]


def test_next_after_takes_one_step():
    module, inputs = model(op.NextAfter(fed(X), Y))
    assert_identical(tfopt.interpret(module)(*inputs), [np.nextafter(X, Y)])


@pytest.mark.parametrize("runner", [tfopt.interpret, tfopt.compile])
@pytest.mark.parametrize(
    ("node", "message"),
    [
        (op.FloorMod(1, fed(WHOLE)), "Integer division by zero"),
        (op.Pow(2, fed(WHOLE)), "negative integer powers"),
        (op.MatrixInverse(fed(np.ones((2, 2), F32))), "not invertible"),
    ],
)
def test_bad_values_raise(node, message, runner):
    module, inputs = model(node)
    with pytest.raises(tfopt.Error, match=message):
        runner(module)(*inputs)


@pytest.mark.parametrize(
    ("node", "message"),
    [
        (op.AddN(X, X[0]), "differ"),
        (op.Select(X[0] > 0, X, X), "numbers of rows differ"),
        (op.ClipByValue(X, X[0], 1.0), "differ"),
        (op.Cross(X, X), "no 3-vectors"),
        (op.Bucketize(X, boundaries=[1.0, 0.0]), "sorted boundaries"),
        (op.Bitcast(X, type=np.dtype("int64")), "cannot bitcast"),
        (op.Real(Z, Tout=np.dtype("float64")), "parts of complex64"),
        (op.Range(0, 1, 0), "delta != 0"),
        (op.Range(1, 0, 1), "start <= limit"),
        (op.Range(0.0, INF, 1.0), "too long"),
        (op.LinSpace(0.0, 1.0, 0), "num > 0"),
        (op.ArgMax(X[:0], 0), "is empty"),
        (op.Cumsum(X, 2), "out of range"),
        (op.BatchMatMul(X[None], np.stack([Y.T, Y.T])), "differ"),
        (op.Einsum(X, equation="ij"), "not an equation"),
        (op.Einsum(X, equation="i->i"), "does not fit"),
        (op.Einsum(X, equation="...i->i"), "needs an ellipsis"),
        (op.Einsum(X, equation="ij->k"), "no input has"),
        (op.Einsum(X, X, equation="ij,jk->ik"), "sizes of 'j' differ"),
        (op.Cholesky(X), "sides of a square"),
        (op.RFFT(X, [8]), "too short"),
        (op.FFT3D(Z), "cannot transform"),
        (op.FakeQuantWithMinMaxArgs(X, num_bits=1), "between 2 and 16"),
    ],
)
def test_operands_that_do_not_fit_are_refused(node, message):
    with pytest.raises(tfopt.Error, match=message):
        model(node)
