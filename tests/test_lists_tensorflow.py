"""Programs with lists, arrays and their gradients, against TensorFlow."""

# ruff: noqa: E501 (a case is one line)

import re

import numpy as np
import pytest

import tfopt

tf = pytest.importorskip("tensorflow")
v1 = tf.compat.v1
X = np.linspace(-1, 1, 12, dtype=np.float32).reshape(4, 3)


def with_gradient(function):
    def both(x, n):
        y = function(x, n)
        return [y, *tf.gradients(tf.reduce_sum(y * y), x)]

    return both


def repeat(count, step, x, **options):
    return tf.while_loop(
        lambda i, _: i < count, lambda i, x: [i + 1, step(i, x)], [0, x], **options
    )[1]


def array(x, **options):
    return tf.TensorArray(x.dtype, x.shape[0], **options).unstack(x)


def scan(x):
    return tf.scan(lambda a, b: tf.tanh(a * b + 0.5), x)


def shapeless(x):
    return v1.placeholder_with_default(x, None)


def growing(x, count):
    return repeat(
        count,
        lambda i, a: a.write(2 * i, x[i]).write(2 * i + 1, -x[i]),
        tf.TensorArray(x.dtype, 0, dynamic_size=True),
    ).stack()


def ragged(x, _):
    parts = tf.TensorArray(x.dtype, 3, infer_shape=False).split(x, tf.constant([1, 0, 3], tf.int64))
    return parts.concat()


COMPILED = {
    "scan": with_gradient(lambda x, _: scan(x)),
    "reverse scan": with_gradient(lambda x, _: tf.scan(lambda a, b: a * b, x, reverse=True)),
    "nested maps": with_gradient(lambda x, _: tf.map_fn(scan, x)),
    "nested loops": with_gradient(lambda x, _: repeat(3, lambda _, y: repeat(2, lambda _, z: tf.sin(z * x), y), x)),
    "triangle": with_gradient(lambda x, _: repeat(3, lambda i, y: repeat(tf.minimum(i, 3), lambda _, z: tf.sin(z * x), y), x)),
    "bounded by a minimum": with_gradient(lambda x, n: repeat(tf.minimum(n, 5), lambda _, y: tf.sin(y * x), x)),
    "bounded by an option": with_gradient(lambda x, n: repeat(n, lambda _, y: tf.sin(y * x), x, maximum_iterations=9)),
    "branch in a loop": with_gradient(lambda x, n: repeat(4, lambda i, y: tf.cond(i < n, lambda: tf.sin(y) * x, lambda: y * y), x)),
    "loop in a branch": with_gradient(lambda x, n: tf.cond(n > 2, lambda: scan(x), lambda: x * x)),
    "unknown shapes": with_gradient(lambda x, n: repeat(3, lambda _, y: tf.sin(y * shapeless(x[0])), shapeless(x))),
    "unknown shapes in a branch": with_gradient(lambda x, n: tf.cond(n > 2, lambda: tf.exp(shapeless(x) * x[0]), lambda: x * x)),
    "gather": with_gradient(lambda x, n: array(x, clear_after_read=False).gather([3, 0, 3])),
    "gather by input": lambda x, n: [array(x, clear_after_read=False).gather([n, 0, n])],
    "scatter": with_gradient(lambda x, _: tf.TensorArray(x.dtype, 5, element_shape=[3]).scatter([4, 0, 2, 1], x).stack()),
    "split": with_gradient(lambda x, _: tf.TensorArray(x.dtype, 2).split(x, tf.constant([2, 2], tf.int64)).concat()),
    "read twice": with_gradient(lambda x, n: (a := array(x, clear_after_read=False)).read(n) * a.read(1)),
    "no trips": lambda x, _: [tf.map_fn(tf.sin, x[:0])],
    "dynamic size": lambda x, _: [repeat(4, lambda i, a: a.write(i, x[i]), tf.TensorArray(x.dtype, 0, dynamic_size=True)).read(3)],
    "other types": lambda x, _: [tf.map_fn(tf.identity, tf.cast(x, t)) for t in (tf.bool, tf.complex64, tf.half, tf.int64)],
}  # fmt: skip
HOSTED = {
    "unbounded": with_gradient(lambda x, n: repeat(n, lambda _, y: tf.sin(y * x), x)),
    "unbounded and nested": with_gradient(lambda x, n: repeat(n, lambda _, y: tf.map_fn(tf.sin, y * x), x)),
    "ragged": with_gradient(ragged),
    "growing": with_gradient(growing),
    "strings": lambda *_: [tf.map_fn(tf.identity, tf.constant(["a", "bc"]))],
    "second derivative": with_gradient(lambda x, n: tf.gradients(repeat(3, lambda _, y: tf.sin(y * x), x), x)[0]),
}  # fmt: skip
FAILING = {
    "read": (lambda x, n: [array(x).read(n + 1)], "element 4 in a list with 4|from index 4 but array size is: 4"),
    "write": (lambda x, n: [tf.TensorArray(x.dtype, 3).write(n, x).stack()], "modify element 3|to index 3"),
}  # fmt: skip


def built(function, version):
    """A GraphDef, its fetches, and a session that runs it as it stands."""
    was_on = v1.control_flow_v2_enabled()
    (v1.enable_control_flow_v2 if version == 2 else v1.disable_control_flow_v2)()
    try:
        with tf.Graph().as_default() as graph:
            x, n = v1.placeholder(tf.float32, X.shape, "x"), v1.placeholder(tf.int32, (), "n")
            fetches = [tf.identity(y).name for y in function(x, n)]
    finally:
        (v1.enable_control_flow_v2 if was_on else v1.disable_control_flow_v2)()
    config = v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    return graph.as_graph_def(), fetches, v1.Session(graph=graph, config=config)


def programs(graph_def, fetches, folder):
    (path := folder / "model.pb").write_bytes(graph_def.SerializeToString())
    module = tfopt.load(path, inputs=["x", "n"], outputs=fetches)
    return tfopt.interpret(module), tfopt.compile(module)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("name", [*COMPILED, *HOSTED])
def test_a_program_agrees(name, version, tmp_path):
    if (name, version) == ("second derivative", 1):
        pytest.skip("TensorFlow 1 has no second derivative of a loop")
    graph_def, fetches, session = built((COMPILED | HOSTED)[name], version)
    for run in programs(graph_def, fetches, tmp_path):
        for n in (3, 1):
            for got, expected in zip(
                run(X, n), session.run(fetches, {"x:0": X, "n:0": n}), strict=True
            ):
                assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
                if got.dtype.kind == "f":
                    np.testing.assert_allclose(got, expected, rtol=1e-4, atol=1e-6)
                else:
                    np.testing.assert_array_equal(got, expected)
    assert name in HOSTED or not run.host_ops


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("name", FAILING)
def test_a_bad_index_gives_the_same_message(name, version, tmp_path):
    function, pattern = FAILING[name]
    graph_def, fetches, session = built(function, version)
    with pytest.raises(tf.errors.OpError, match=pattern) as expected:
        session.run(fetches, {"x:0": X, "n:0": 3})
    for run in programs(graph_def, fetches, tmp_path):
        with pytest.raises(tfopt.Error, match=re.search(pattern, str(expected.value))[0]):
            run(X, 3)
