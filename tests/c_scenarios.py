"""Whole models, each with a series of calls, that C programs run on every target."""

from pathlib import Path

import numpy as np
from c_programs import called_from_c
from effects import module_of, read, then, variable
from graphs import fed, noise, op
from support import assert_close, random_inputs

import tfopt
from tfopt.dialects.module import specialize

SHAPES = Path(__file__).parents[1] / "examples" / "shapes.pb"


def cnn():
    specialize(module := tfopt.load(SHAPES), {0: (1, 24, 24, 1)})
    return module, [[np.load(SHAPES.with_name("triangle.npy"))]]


def streaming_lstm():
    (h, set_h), (c, set_c) = (variable(np.zeros((1, 9), "f4"), name=name) for name in "hc")
    joined = op.ConcatV2(fed(noise(1, 5)), read(h), 1)
    gates = op.Split(1, op.BiasAdd(op.MatMul(joined, noise(14, 36)), noise(36)), num_split=4)
    let_in, keep, let_out = (op.Sigmoid(gates[n]) for n in range(3))
    cell = op.AddV2(op.Mul(keep, read(c)), op.Mul(let_in, op.Tanh(gates[3])))
    hidden = op.Mul(let_out, op.Tanh(cell))
    writes = op.AssignVariableOp(h, hidden), op.AssignVariableOp(c, cell)
    module = module_of([then(op.Identity(hidden), *writes)], [set_h, set_c])
    return module, [random_inputs(module, seed) for seed in range(4)]


def training_step():
    """With an Assert that fails in the second call, which must leave the weights alone."""
    weights, init = variable(noise(11, 3), name="dense/kernel")
    x, y = fed(noise(8, 11), name="x"), fed(noise(8, 3), name="y")
    error = op.Sub(op.MatMul(x, read(weights)), y)
    loss = op.Mean(op.Square(error), [0, 1])
    check = op.Assert(op.Less(loss, 1e4), np.array(b'"diverged" */', object), loss, name="sane")
    gradient = op.MatMul(x, error, transpose_a=True)
    step = then(op.ResourceApplyGradientDescent(weights, 0.02, gradient), check)
    module = module_of([then(op.Identity(loss), step)], [init])
    return module, [[x.feed * scale, y.feed] for scale in (1, 1000, 1, 1)]


def jax_function():
    module = tfopt.load(Path(__file__).parent / "models" / "lstm.mlir")
    return module, [random_inputs(module)]


SCENARIOS = {make.__name__: make for make in (cnn, streaming_lstm, training_step, jax_function)}


def assert_runs_from_c(scenario, folder, toolchain):
    module, calls = scenario()
    reference = tfopt.interpret(module)
    results = called_from_c(folder, module, *calls, toolchain=toolchain)
    for inputs, result in zip(calls, results, strict=True):
        try:
            expected = reference(*inputs)
        except tfopt.Error as error:
            start, _ = result.split("...")  # in place of the value
            assert "'sane' (Assert)" in start and start in str(error)
        else:
            assert_close(result, expected)
