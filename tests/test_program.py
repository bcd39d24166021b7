"""Calling a program: its arguments, its specialisations, and what it shares with the process."""

import gc
import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from graphs import fed, model, noise, op
from support import RUNNABLE_TARGETS, assert_close, assert_identical

import tfopt
from tfopt.backends import cpu

X, Y = noise(4, 6), noise(6)
LARGE = noise(300, 1000)  # enough work for two threads


@pytest.fixture(scope="module", params=[tfopt.compile, tfopt.interpret])
def subtract(request):
    return request.param(model(op.Sub(fed(X, name="x"), fed(Y, name="y"), name="z"))[0])


@pytest.fixture(scope="module")
def threaded():
    """It has an intermediate result, and so an arena."""
    x = fed(LARGE)
    module, _ = model(op.Softmax(op.MatMul(x, x, transpose_b=True)))
    return tfopt.compile(module, threads=2)


@pytest.fixture
def compilations(monkeypatch):
    """A list that grows with each piece of object code."""
    emit, images = cpu.emit, []
    monkeypatch.setattr(cpu, "emit", lambda *given: images.append(emit(*given)) or images[-1])
    return images


def test_a_program_describes_itself(subtract):
    ports = [(port.name, port.dtype, port.shape) for port in (*subtract.inputs, *subtract.outputs)]
    assert ports == [
        ("x:0", "float32", (4, 6)),
        ("y:0", "float32", (6,)),
        ("z:0", "float32", (4, 6)),
    ]
    assert not subtract.host_ops


def test_inputs_go_by_position_or_by_name(subtract):
    for results in (subtract(X, Y), subtract(y=Y, x=X), subtract(X, **{"y:0": Y})):
        assert type(results) is tuple
        assert_identical(results, [X - Y])


def unaligned(x):
    return np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape)


@pytest.mark.parametrize(
    "disguise",
    [
        np.asfortranarray,
        lambda x: np.repeat(x, 2, axis=1)[:, ::2],
        lambda x: x[::-1].copy()[::-1],
        lambda x: x.astype(">f4"),
        lambda x: np.frombuffer(x.tobytes(), x.dtype).reshape(x.shape),
        unaligned,
        np.ndarray.tolist,
    ],
    ids=["by columns", "strided", "reversed", "big-endian", "read-only", "unaligned", "list"],
)
def test_inputs_may_have_any_layout(subtract, disguise):
    subtract(X, Y)  # so that the short cut for repeated calls is open
    assert_identical(subtract(disguise(X), Y), [X - Y])


@pytest.mark.parametrize(
    "arrays, named, message",
    [
        ((X,), {}, r"expected 2 input\(s\) \(x:0, y:0\), got 1"),
        ((X, Y, Y), {}, "got 3"),
        ((X, Y), {"x": X}, "input 'x' was given twice"),
        ((X,), {"yy": Y}, "unknown input 'yy'; did you mean 'y'"),
        ((X.T, Y), {}, r"input 'x:0' must have shape \[4, 6\], not \[6, 4\]"),
        ((X, Y[None]), {}, r"input 'y:0' must have shape \[6\], not \[1, 6\]"),
        ((X.astype("float64"), Y), {}, "input 'x:0' must be float32, not float64"),
        ((X, None), {}, "input 'y:0' must be float32"),
        ((X, [[1], [2, 3]]), {}, "input 'y:0' is not an array of float32"),
    ],
)
def test_bad_arguments(subtract, arrays, named, message):
    subtract(X, Y)
    with pytest.raises(tfopt.Error, match=f"model.pbtxt: .*{message}"):
        subtract(*arrays, **named)


@pytest.mark.parametrize("runner", [tfopt.compile, tfopt.interpret])
def test_results_are_new_arrays(runner):
    x, constant = fed(X), op.Exp(Y)
    program, argument = runner(model(x, x, constant)[0]), X.copy()
    first, second, third = program(argument)
    first += 1
    third += 1
    assert_close([argument, second, *program(argument)], [X, X, X, X, np.exp(Y)])


def test_each_shape_is_compiled_once(compilations):
    program = tfopt.compile(model(op.Sum(op.Square(fed(X, "any")), -1))[0])
    for x in (X, Y, X + 1, noise(0, 6), Y * 2):
        assert_close(program(x), [(x * x).sum(-1)])
    assert len(compilations) == 3


def test_an_input_that_decides_a_shape_is_compiled_per_value(compilations):
    program = tfopt.compile(model(op.Reshape(fed(X), fed(np.int32([0, 0]))))[0])
    for shape in ([2, 12], [8, -1], [2, 12]):
        assert_identical(program(X, np.int32(shape)), [X.reshape(shape)])
    assert len(compilations) == 2


@pytest.mark.parametrize("runner", [tfopt.compile, tfopt.interpret])
def test_shapes_that_clash_name_the_node_and_spoil_nothing(runner):
    program = runner(model(op.MatMul(fed(X, "any"), X.T, name="dense"))[0])
    with pytest.raises(tfopt.Error, match=r"model.pbtxt: node 'dense' \(MatMul\): .* 4 and 6"):
        program(X.T)
    assert_close(program(X), [X @ X.T])


def test_concurrent_calls_do_not_disturb_each_other(threaded):
    arguments = [LARGE / n for n in range(20, 24)]
    expected = [threaded(x) for x in arguments]
    with ThreadPoolExecutor(4) as callers:
        results = list(callers.map(threaded, arguments * 4))
    for actual, wanted in zip(results, expected * 4, strict=True):
        assert_identical(actual, wanted)


def test_concurrent_first_calls_compile_each_shape_once(compilations):
    program = tfopt.compile(model(op.Neg(fed(Y, [None])))[0])
    arguments = [noise(size) for size in (3, 9)] * 3
    with ThreadPoolExecutor(6) as callers:
        assert_identical([y for (y,) in callers.map(program, arguments)], [-x for x in arguments])
    assert len(compilations) == 2


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_use_threads(threaded):
    expected = threaded(LARGE)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: assert_identical(threaded(LARGE), expected)
    )
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0
    assert_identical(threaded(LARGE), expected)


def test_dropping_a_program_leaves_its_results_and_the_pool(threaded):
    expected = threaded(LARGE)
    results = tfopt.compile(model(op.Neg(fed(LARGE)))[0], threads=2)(LARGE)
    gc.collect()
    assert_identical([*results, *threaded(LARGE)], [-LARGE, *expected])


@pytest.mark.parametrize("target", RUNNABLE_TARGETS)
def test_subnormals_are_flushed_on_every_thread_and_only_during_a_call(target):
    small, subnormal = (np.full(LARGE.shape, value, "float32") for value in (1e-30, 1e-40))
    module, inputs = model(op.Mul(fed(small), 1e-10), op.Mul(fed(subnormal), 1e30))
    program = tfopt.compile(module, threads=2, target=target)
    for _ in range(10):  # a worker that was asleep can miss the first calls
        assert not any(result.view("int32").any() for result in program(*inputs))
    assert (small * np.float32(1e-10)).view("int32").all()


def test_importing_tfopt_loads_neither_xdsl_nor_llvm():
    script = "import sys, tfopt; tfopt.Error; print({'xdsl', 'llvmlite'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
