"""Ops that users define, and BLAS. The C functions are libc's, so no compiler is needed."""

import ctypes
from pathlib import Path

import numpy as np
import pytest
from support import assert_agrees, assert_close, module_from, op_names, random_inputs

import tfopt
from tfopt import lax, passes
from tfopt.graph import Graph, define_op

pytestmark = pytest.mark.usefixtures("own_ops")

LIBC = ctypes.CDLL(None)
X = np.float32([[1, -2, 3], [4, 5, -6]])
BLAS = next(Path(np.__file__).parents[1].glob("numpy.libs/*openblas*"), None)
needs_blas = pytest.mark.skipif(not BLAS, reason="NumPy brings no OpenBLAS here")


def model(op, shape=(None, 3), **attributes):
    g = Graph()
    results = g.op(op, g.placeholder("x", np.float32, shape) * 2, name="mine", **attributes)
    results = results if isinstance(results, tuple) else [results]
    return g.module({f"y{n}": y + 1 for n, y in enumerate(results)})


def scaled(function):
    return define_op("Scaled", "x: T -> y: T", lambda x: x, attributes={"by": 2.0}, **function)


def head():
    """The first `n` bytes, by memcpy."""
    return define_op(
        "Head",
        "x: float32 -> y: float32",
        lambda x, n: (n,),
        attributes={"n": int},
        c_function=LIBC.memcpy,
        c_arguments=lambda x, y: [y, x, 4 * y.size],
    )


def test_a_lowering_fuses_folds_and_survives_files(tmp_path):
    module = model(scaled({"lowering": lambda x, by: lax.maximum(x * by, 0)}), (2, 3), by=3)
    for name in ("model.mlir", "model.pb"):
        tfopt.save(module, tmp_path / name)
        program = tfopt.compile(tmp_path / name)
        assert (program(X)[0] == np.maximum(6 * X, 0) + 1).all() and not program.host_ops
    assert op_names(passes.run(module, *passes.pipeline("hlo"))).count("hlo.fusion") == 1
    g = Graph()
    folded = tfopt.optimize(g.module({"y": g.op("Scaled", X)}))
    assert "graph.Scaled" not in op_names(folded)
    assert (tfopt.interpret(folded)()[0] == np.maximum(2 * X, 0)).all()


def test_a_kernel_runs_on_the_host_and_may_decide_a_size():
    def split(x):
        return x[x > 0], np.int32((x <= 0).sum())

    op = define_op("Positive", "x: T -> y: T, others: int32", lambda x: [(None,), ()], kernel=split)
    program = tfopt.compile(model(op))
    assert [y.tolist() for y in program(X)] == [[3, 7, 9, 11], 3]
    assert list(program.host_ops) == ["Positive"]


def test_a_c_function_is_called_from_compiled_code_at_every_stage():
    module = model(head(), (2, 3), n=4)
    for stage in ("graph", "hlo", "loop", "llvm"):
        text = str(passes.run(module, *passes.pipeline(stage)))
        program = tfopt.compile(module_from(text))
        assert program(X)[0].tolist() == [3, -3, 7, 9] and not program.host_ops
    assert_agrees(module, X)


def test_a_c_function_in_a_loop_on_constants_and_views():
    g, op = Graph(), head()
    x = g.placeholder("x", np.float32, (2, 3))

    def step(i, total):
        turned = g.op(op, g.op("Transpose", x + total, [1, 0]), n=3)
        return i + 1, turned + g.op(op, np.ones(5, np.float32), n=3) + g.op(op, total, n=3)

    _, total = g.while_loop(lambda i, _: i < 3, step, [0, np.zeros(3, np.float32)])
    module = g.module({"total": total, "none": g.op(op, x, n=0)})
    assert_agrees(module, X)
    assert_agrees(module, X, options={"constant_folding": False})


CALL = """
func.func @main(%x: tensor<6xf32>) -> tensor<{size}xf32> {{
  %y = stablehlo.custom_call @{name}(%x) {{backend_config = {{{config}}}}}
    : (tensor<6xf32>) -> tensor<{size}xf32>
  return %y : tensor<{size}xf32>
}}"""


def test_a_custom_call_reaches_only_what_is_registered():
    def run(name, size, config):
        module = module_from(CALL.format(name=name, size=size, config=config))
        return tfopt.compile(module)(X.ravel())[0].tolist()

    with pytest.raises(tfopt.Error, match=r"not supported: stablehlo.custom_call @Head"):
        run("Head", 2, "n = 2")
    head()
    scaled({"lowering": lambda x, by: x * by})
    assert run("Head", 2, "n = 2") == [1, -2]
    assert run("Scaled", 6, "") == (2 * X).ravel().tolist()
    for name, size, config, message in [
        ("memcpy", 2, "n = 2", "not supported"),
        ("Head", 2, "n = 4", "it gives"),
        ("Head", 2, "n = 2.0", "'n' must be a int"),
        ("Head", 2, "", "'n' must be a int"),
    ]:
        with pytest.raises(tfopt.Error, match=message):
            run(name, size, config)
    lowered = str(passes.run(model("Head", (2, 3), n=4), *passes.pipeline("hlo")))
    with pytest.raises(tfopt.Error, match="no C function is registered as 'memcpy'"):
        module_from(lowered.replace('"Head"', '"memcpy"'))
    lowered = str(passes.run(module_from(lowered), *passes.pipeline("loop")))
    with pytest.raises(tfopt.Error, match="no C function is registered as 'memmove'"):
        module_from(lowered.replace('"memcpy"', '"memmove"'))


def test_the_cache_never_serves_an_earlier_definition(tmp_path, monkeypatch):
    monkeypatch.setenv("TFOPT_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("TFOPT_CACHE_MB", "10")
    path = tmp_path / "model.mlir"
    ways = [
        ({"lowering": lambda x: x}, 2 * X + 1),
        ({"lowering": lambda x: -x}, 1 - 2 * X),
        ({"c_function": LIBC.memcpy, "c_arguments": lambda x, y: [y, x, 24]}, 2 * X + 1),
        ({"c_function": LIBC.memset, "c_arguments": lambda x, y: [y, 0, 24]}, 0 * X + 1),
    ]
    for way, expected in ways:
        op = define_op("Mine", "x: float32 -> y: float32", lambda x: x, **way)
        tfopt.save(model(op, (2, 3)), path)
        assert (tfopt.compile(path)(X)[0] == expected).all()


@pytest.mark.parametrize(
    "changes, message",
    [
        ({"name": "Relu"}, "op Relu: tfopt already has"),
        ({"name": "While"}, "already has"),
        ({"name": "my op"}, "one word"),
        ({"signature": "x -> y"}, "its signature must be like"),
        ({"signature": "x: T -> y: U"}, "no input has the dtype U"),
        ({"signature": "x: float -> y: float"}, "unknown dtype 'float'"),
        ({"kernel": abs}, "exactly one of"),
        ({"shape": (2, 3)}, "must be functions"),
        ({"dtypes": {"U": "f"}}, "unknown variable"),
        ({"dtypes": {"T": "i"}}, "Mine: .*f32|float32"),
        ({"attributes": {"name": 1}}, "cannot be called 'name'"),
        ({"attributes": {"k": None}}, "attribute 'k' must be"),
        ({"shape": lambda x: 3}, "shape rule of Mine: it must give a tuple of sizes, not 3"),
        ({"lowering": lambda x: x[0]}, r"lowering of Mine: 'y' must be float32\[2, 3\], but"),
        ({"dtypes": "f"}, "dtypes must be a dictionary"),
        ({"lowering": lambda x: None}, "lowering of Mine: it gave a NoneType"),
        ({"lowering": None, "kernel": np.float64}, "node 'mine'.*kernel of Mine: 'y' must be"),
        ({"lowering": None, "c_function": "f", "c_arguments": min}, "needs one real dtype"),
    ],
)
def test_a_mistake_names_the_op(changes, message):
    facts = {"name": "Mine", "signature": "x: T -> y: T", "shape": lambda x: x, "lowering": abs}
    with pytest.raises(tfopt.Error, match=message):
        tfopt.compile(model(define_op(**facts | changes)))(X)


def lowered(function):
    """Of X, as the interpreter computes it."""
    results = []
    g, mine = Graph(), scaled({"lowering": lambda x: results.append(function(x)) or x})
    tfopt.interpret(g.module({"y": g.op(mine, g.placeholder("x", np.float32, X.shape))}))(X)
    return results[-1].value


@pytest.mark.parametrize(
    "function, expected",
    [
        (lambda x: X[0] * x**2, X[0] * X**2),
        (lambda x: lax.maximum(0, x), np.maximum(0, X)),
        (lambda x: lax.select(x > 0, 0.5, x), np.where(X > 0, 0.5, X)),
        (lambda x: lax.pad(x, 7, [(0, 0), (1, 0)]), np.insert(X, 0, 7, axis=1)),
        (lambda x: lax.dot(x, X, -1, -1), X @ X.T),
        (lambda x: lax.transpose(x, [-1, 0]), X.T),
        (lambda x: lax.concatenate([X, lax.reverse(x, [-1])], -2), np.vstack([X, X[:, ::-1]])),
        (lambda x: lax.dynamic_slice(x, [1, 1], [1, 2]), X[1:, 1:]),
        (lambda x: lax.dynamic_update_slice(x, X[:1], [1, 0]), X[[0, 0]]),
        (lambda x: lax.reduce_min(lax.reshape(x, [3, 2]), [0]), X.reshape(3, 2).min(0)),
    ],
)
def test_lax_takes_numbers_arrays_and_negative_axes(function, expected):
    np.testing.assert_array_equal(lowered(function), expected, strict=True)


@pytest.mark.parametrize(
    "function, message",
    [
        (lambda x: lax.reduce_sum(x, [2]), "axis 2 is out of range"),
        (lambda x: lax.reduce_sum(x, None), "expected a list of integers"),
        (lambda x: lax.transpose(x, [0, 0]), "an axis is repeated"),
        (lambda x: lax.transpose(x, [0]), "not an order of 2 axes"),
        (lambda x: lax.pad(x, 0, [(0, 0)]), "edges must be 2 pairs"),
        (lambda x: lax.select(x > 0, 2.0, 3.0), "expected a tensor among"),
        (lambda x: lax.exp(2.0), "expected a tensor"),
        (lambda x: lax.convert(x, "real"), "'real' is not a dtype"),
        (lambda x: lax.convert(x, "int32") * 0.5, "0.5 cannot be int32"),
        (lambda x: lax.convert(x, "int8") + 300, "300 cannot be int8"),
        (lambda x: x + np.ones(5), "do not broadcast"),
        (lambda x: x == 0, "use the methods eq and ne"),
        (lambda x: x[::-1], "a slice must go forwards"),
    ],
)
def test_a_mistake_in_a_lowering_gives_no_answer(function, message):
    with pytest.raises(tfopt.Error, match=f"the lowering of Scaled: .*{message}"):
        lowered(function)


def test_mistakes_with_c_functions():
    def run(function, arguments=lambda x, y: []):
        facts = {"c_function": function, "c_arguments": arguments}
        tfopt.compile(model(define_op("Mine", "x: float32 -> y: float32", tuple, **facts)))(X)

    with pytest.raises(tfopt.Error, match="must be a function of a ctypes"):
        run(ctypes.CFUNCTYPE(None)(print))
    with pytest.raises(tfopt.Error, match="nothing defines tfopt_absent"):
        run("tfopt_absent")
    with pytest.raises(tfopt.Error, match="c_arguments of Mine: C takes a buffer"):
        run(LIBC.memcpy, lambda x, y: [x.shape])


@pytest.mark.parametrize("way", ["lowering", "kernel"])
def test_a_users_exception_keeps_its_traceback(way):
    def faulty(x):
        return {}["oops"]

    with pytest.raises(KeyError) as caught:
        tfopt.compile(model(scaled({way: faulty})))(X)
    assert caught.traceback[-1].name == "faulty"
    assert caught.value.__notes__ == [f"in the {way} of Scaled"]


@needs_blas
@pytest.mark.parametrize(
    "a, b, dims, result",
    [
        ("40x50xf32", "50x30xf32", "[1] x [0]", "40x30xf32"),
        ("50x40xf64", "30x50xf64", "[0] x [1]", "40x30xf64"),
        ("4x5x10x10xf32", "10x30x5xf32", "[3, 1] x [0, 2]", "4x10x30xf32"),
    ],
)
def test_dots_go_to_gemm(a, b, dims, result):
    module = module_from(f"""
    func.func @main(%a: tensor<{a}>, %b: tensor<{b}>) -> tensor<{result}> {{
      %c = stablehlo.dot_general %a, %b, contracting_dims = {dims}
        : (tensor<{a}>, tensor<{b}>) -> tensor<{result}>
      %d = stablehlo.abs %c : tensor<{result}>
      return %d : tensor<{result}>
    }}""")
    options, inputs = {"custom_optimizers": [passes.blas(BLAS)]}, random_inputs(module)
    lowered = passes.run(module, *passes.pipeline("hlo", options))
    assert "hlo.c_call" in op_names(lowered) and "stablehlo.dot_general" not in op_names(lowered)
    expected = tfopt.interpret(module)(*inputs)
    assert_close(tfopt.compile(module, options=options)(*inputs), expected)
    assert_close(tfopt.interpret(lowered)(*inputs), expected)


def test_a_library_without_gemm_is_refused(tmp_path):
    with pytest.raises(tfopt.Error, match="cannot load the BLAS library"):
        passes.blas(tmp_path / "absent.so")
    with pytest.raises(tfopt.Error, match="has no cblas_sgemm"):
        passes.blas(np.random.mtrand.__file__)
