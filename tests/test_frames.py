"""The Switch, Merge, Enter, Exit and NextIteration of TensorFlow 1."""

import importlib
from importlib.util import find_spec

import numpy as np
import pytest
from support import assert_close, assert_identical, module_from

import tfopt

X = np.float32([1, 2, 3])
RUNNERS = [tfopt.interpret, tfopt.compile]


def program(body, results):
    return module_from(f"""
    !t = tensor<3xf32>
    !ref = tensor<3x!graph.ref<f32>>
    !int = tensor<i32>
    !bool = tensor<i1>
    graph.variable "v" = dense<0.0> : !t
    func.func @main(%x: !t, %p: !bool, %q: !bool) -> ({results.split(" : ")[1]}) {{
      {body}
      func.return {results}
    }}""")


@pytest.mark.parametrize("runner", RUNNERS)
def test_a_merge_of_three_says_which_input_lived(runner):
    body = """
      %f, %t = graph.Switch %x, %p : (!t, !bool) -> (!t, !t)
      %tf, %tt = graph.Switch %t, %q : (!t, !bool) -> (!t, !t)
      %neg = graph.Neg %tf : (!t) -> !t
      %square = graph.Square %tt : (!t) -> !t
      %y, %index = graph.Merge %square, %f, %neg : (!t, !t, !t) -> (!t, !int)"""
    run = runner(program(body, "%y, %index : !t, !int"))
    for p, q, y, index in [(1, 1, X * X, 0), (0, 1, X, 1), (0, 0, X, 1), (1, 0, -X, 2)]:
        assert_identical(run(X, bool(p), bool(q)), [y, np.int32(index)])


@pytest.mark.parametrize("runner", RUNNERS)
def test_a_control_trigger_waits_for_an_assignment_that_may_be_dead(runner):
    body = """
      %v = graph.VariableV2 {shape = #graph.shape<3>, shared_name = "v"} : () -> !ref
      %f, %t = graph.RefSwitch %v, %p : (!ref, !bool) -> (!ref, !ref)
      %set = graph.Assign %t, %x : (!ref, !t) -> !ref
      %done = graph.done %set : !ref
      %then = graph.ControlTrigger after(%done) : () -> !graph.control
      %y = graph.deref %v after(%then) : (!ref) -> !t"""
    run = runner(program(body, "%y : !t"))
    for x, p, y in [(X, False, X * 0), (X, True, X), (-X, False, X)]:
        assert_identical(run(x, p, p), [y])


@pytest.mark.parametrize("runner", RUNNERS)
def test_a_reference_goes_round_a_loop(runner):
    body = """
      %v = graph.VariableV2 {shape = #graph.shape<3>, shared_name = "v"} : () -> !ref
      %in = graph.RefEnter %v {frame_name = "w"} : (!ref) -> !ref
      %step = graph.Enter %x {frame_name = "w", is_constant = true} : (!t) -> !t
      %now, %i = graph.RefMerge %in, %again : (!ref, !ref) -> (!ref, !int)
      %value = graph.deref %now : (!ref) -> !t
      %a, %b, %c = graph.Unpack %value {num = 3} : (!t) -> (tensor<f32>, tensor<f32>, tensor<f32>)
      %here = graph.done %now : !ref
      %ten = graph.Const after(%here) {value = dense<10.0> : tensor<f32>} : () -> tensor<f32>
      %less = graph.Less %c, %ten : (tensor<f32>, tensor<f32>) -> !bool
      %more = graph.LoopCond %less : (!bool) -> !bool
      %over, %on = graph.RefSwitch %now, %more : (!ref, !bool) -> (!ref, !ref)
      %added = graph.AssignAdd %on, %step : (!ref, !t) -> !ref
      %again = graph.RefNextIteration %added : (!ref) -> !ref
      %out = graph.RefExit %over : (!ref) -> !ref
      %y = graph.deref %out : (!ref) -> !t"""
    assert_identical(runner(program(body, "%y : !t"))(X, True, True), [X * 4])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("%y, %t = graph.Switch %x, %p : (!t, !bool) -> (!t, !t)", "may have no value"),
        ('%y = graph.Enter %x {frame_name = "w"} : (!t) -> !t', "lies inside a loop"),
        ("%y = graph.Exit %x : (!t) -> !t", "Exit"),
        (
            """%a, %b = graph.Switch %x, %p : (!t, !bool) -> (!t, !t)
            %c, %d = graph.Switch %x, %q : (!t, !bool) -> (!t, !t)
            %y, %i = graph.Merge %a, %d : (!t, !t) -> (!t, !int)""",
            "not the two sides of one condition",
        ),
    ],
)
def test_control_flow_without_structure_is_refused(body, cause):
    with pytest.raises(tfopt.Error, match=cause):
        tfopt.compile(program(body, "%y : !t"))


def nested_conditions(tf, x, n):
    inner = lambda: tf.cond(x[0] > 0, lambda: tf.exp(x) * x, lambda: tf.tanh(x))  # noqa: E731
    return tf.square(tf.cond(n > 2, inner, lambda: tf.reduce_sum(x * x) * x))


def condition_in_a_loop(tf, x, n):
    step = lambda i, y: (i + 1, tf.cond(i % 2 > 0, lambda: tf.sin(y) * x, lambda: y + x))  # noqa: E731
    return tf.while_loop(lambda i, _: i < n, step, [0, x])[1]


def loop_in_a_loop_in_a_condition(tf, x, n):
    def outer(i, y):
        return i + 1, tf.while_loop(
            lambda j, _: j < i, lambda j, z: (j + 1, tf.tanh(z) * x), [0, y]
        )[1]

    return tf.cond(n > 1, lambda: tf.while_loop(lambda i, _: i < n, outer, [0, x])[1], lambda: -x)


def cases(tf, x, n):
    chosen = tf.case([(n < 1, lambda: x * 2), (n < 4, lambda: x * x)], lambda: tf.cos(x))
    return tf.switch_case(n, [lambda: chosen, lambda: chosen * x, lambda: -chosen])


@pytest.mark.skipif(not find_spec("tensorflow"), reason="needs TensorFlow")
@pytest.mark.parametrize(
    "build", [nested_conditions, condition_in_a_loop, loop_in_a_loop_in_a_condition, cases]
)
def test_control_flow_and_its_gradient_agree_with_tensorflow(build, tmp_path):
    tf = importlib.import_module("tensorflow.compat.v1")
    tf.disable_control_flow_v2()
    try:
        with tf.Graph().as_default() as graph:
            x, n = tf.placeholder(tf.float32, [3], "x"), tf.placeholder(tf.int32, [], "n")
            outputs = [y := build(tf, x, n), *tf.gradients(y, x)]
    finally:
        tf.enable_control_flow_v2()
    (path := tmp_path / "model.pb").write_bytes(graph.as_graph_def().SerializeToString())
    module = tfopt.load(path, ["x", "n"], [output.name for output in outputs])
    for run in (runner(module) for runner in RUNNERS):
        for inputs in [(X / 4, 0), (X / 4, 3), (-X / 4, 5)]:
            expected = tf.Session(graph=graph).run(outputs, dict(zip((x, n), inputs, strict=True)))
            assert_close(run(*inputs), expected)
