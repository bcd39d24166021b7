"""Graphs that Python builds."""

import numpy as np
import pytest
from support import assert_agrees, op_names

import tfopt
from tfopt.graph import Graph, ops


def every_form(module, tmp_path):
    """The module run in each way, and after each way of saving it."""
    yield tfopt.interpret(module)
    yield tfopt.compile(module, threads=1)
    tfopt.save(tfopt.optimize(module), tmp_path / "model.mlir")
    yield tfopt.interpret(tfopt.load(tmp_path / "model.mlir"))


def test_operators_take_numbers_and_arrays_on_either_side(tmp_path):
    def formula(x, w):
        return [abs(1 - x @ w) ** 2 / 3, 7 // (x + 9) % 2]

    g, w = Graph(), np.arange(6.0).reshape(3, 2)
    x, data = g.placeholder("x", "float32", (None, 3)), np.float32([[1, -2, 3], [0, 5, -6]])
    a, b = formula(x, w)
    module = g.module({"a": a, "b": b, "c": (np.ones(3) < x) | ~(x >= -2)})
    assert (a.dtype, a.shape) == (np.float32, (None, 2))
    tfopt.save(module, tmp_path / "model.pb")
    exported = tfopt.load(tmp_path / "model.pb", outputs=["a", "b", "c"])
    for program in (*every_form(module, tmp_path), tfopt.interpret(exported)):
        for found, expected in zip(
            program(x=data), [*formula(data, w), (data > 1) | (data < -2)], strict=True
        ):
            np.testing.assert_allclose(found, expected, rtol=1e-6)


def test_any_op_by_name_or_class_with_its_attributes():
    g = Graph()
    x = g.placeholder("x", np.float32, (2, 3))
    values, indices = g.op("TopKV2", g.op(ops.LeakyRelu, x, alpha=2), 2)
    joined = g.op("ConcatV2", values, g.op("Cast", indices, DstT=np.float32), 1, name="y")
    (y,) = tfopt.interpret(g.module({"y": joined}))([[1, -2, 3], [-1, -3, -2]])
    assert y.tolist() == [[3, 1, 2, 0], [-2, -4, 0, 2]]


def test_state_is_used_in_the_order_written(tmp_path):
    g = Graph()
    x, v = g.placeholder("x", np.int32, ()), g.variable("v", 1)
    old = v.read()
    v.assign(v * 10)
    g.cond(x > 0, lambda: v.assign_add(x), lambda: None)
    g.while_loop(lambda i: i < 3, lambda i: [i + 1, v.assign_add(1)], [0])
    new = v.read()
    v.assign_add(100)
    for program in every_form(g.module({"old": old, "new": new}), tmp_path):
        assert [program(2), program(0)] == [(1, 15), (115, 1153)]
        assert program.variables["v"] == 1253


def test_an_exported_graph_keeps_its_updates(tmp_path):
    g = Graph()
    v = g.variable("v", 0.0)
    y = v + 1
    v.assign(y)
    tfopt.save(g.module({"y": y}), tmp_path / "model.pbtxt")
    text = (tmp_path / "model.pbtxt").read_text()
    assert text.count("AssignVariableOp") >= 2 and 'name: "y"' in text


def test_a_control_dependency_makes_a_check_run(tmp_path):
    g = Graph()
    x, y = (g.placeholder(name, np.float32, ()) for name in "xy")
    checked = g.op("CheckNumerics", y, message="y is bad")
    assert tfopt.interpret(g.module({"z": -x}))(1, np.inf) == (-1,)
    with g.control_dependencies(checked):
        z = -x
    for program in every_form(g.module({"z": z}), tmp_path):
        assert program(1, 2) == (-1,)
        with pytest.raises(tfopt.Error, match="y is bad"):
            program(1, np.inf)


def test_loops_and_branches_nest():
    g = Graph()

    def step(n, count):
        return g.cond(g.op("Equal", n % 2, 0), lambda: n // 2, lambda: 3 * n + 1), count + 1

    _, count = g.while_loop(lambda n, _: n > 1, step, [g.placeholder("n", np.int64, ()), 0])
    module = g.module({"count": count})
    assert tfopt.compile(module)(27) == (111,)
    assert_agrees(module, np.int64(6))


def test_a_loop_may_change_a_shape():
    g = Graph()
    _, x = g.while_loop(
        lambda i, _: i < 3,
        lambda i, x: (i + 1, g.op("ConcatV2", x, x, 0, name="twice")),
        [0, [1.0]],
    )
    module = g.module({"x": x})
    assert x.shape == (None,) and op_names(module).count("graph.ConcatV2") == 1
    assert tfopt.interpret(module)()[0].tolist() == [1] * 8


def leak(g, x):
    kept = []
    g.cond(True, lambda: kept.append(x + 1), lambda: None)
    return kept[0] + 1


@pytest.mark.parametrize(
    "mistake, message",
    [
        (lambda g, x: g.op("Rellu", x), "unknown op 'Rellu'; did you mean 'Relu'"),
        (lambda g, x: g.op("Abs", x, x), r"Abs: takes \(x\), but has 2"),
        (lambda g, x: g.op("Abs", x, axis=1), "Abs: unknown attribute 'axis'"),
        (lambda g, x: g.op("Sum", x, 0, keep_dims={}), "Sum: no attribute can hold"),
        (lambda g, x: x + np.ones(3, int), "AddV2: .*broadcast"),
        (lambda g, x: x + 0.5, "a constant of float64 cannot be int32"),
        (lambda g, x: x + 2**40, "overflows int32"),
        (lambda g, x: x + None, "cannot make a constant of None"),
        (lambda g, x: x / 2, "use //"),
        (lambda g, x: x == 0, "use the op Equal"),
        (lambda g, x: x != x, "use the op Equal or NotEqual"),
        (lambda g, x: g.op("Pack", [x, x]), "give each as an input"),
        (lambda g, x: g.op("Abs", x, device="cpu"), "unknown attribute 'device'"),
        (lambda g, x: g.cond(x > 0, lambda: x, lambda: x), "must be one boolean scalar"),
        (lambda g, x: g.while_loop(lambda i: i, lambda i: i - 1, [3]), "one boolean scalar"),
        (lambda g, x: g.placeholder("y", "datetime64[s]", ()), "no tensor can hold"),
        (lambda g, x: bool(x), "use cond or while_loop"),
        (lambda g, x: Graph().op("Abs", x), "another graph"),
        (lambda g, x: g.placeholder("x", "int32", ()), "already a node 'x'"),
        (lambda g, x: g.placeholder("y", "real", ()), "'real' is not a dtype"),
        (lambda g, x: g.placeholder("y", "int32", (-1,)), "must list sizes or None"),
        (lambda g, x: g.variable("v", 0).assign(x), r"variable of int32\[\] cannot take"),
        (lambda g, x: g.cond(True, lambda: x, lambda: (x, x)), "cond: the second function"),
        (lambda g, x: g.while_loop(lambda x: True, lambda x: x < 1, [x]), "its body must give"),
        (lambda g, x: g.module([x]), "must be a dictionary"),
        (lambda g, x: g.module({"x": x + 1}), "already a node 'x'"),
        (leak, "is used outside"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    g = Graph()
    with pytest.raises(tfopt.Error, match=message):
        mistake(g, g.placeholder("x", np.int32, (2,)))
