"""--auto-mixed-precision."""

import itertools
import random

import ml_dtypes
import numpy as np
import pytest
from effects import module_of, read, variable
from graphs import fed, model, noise, op
from support import after, assert_agrees, module_from, op_names, random_inputs

import tfopt
from tfopt.dialects import graph
from tfopt.dialects.base import type_name
from tfopt.dialects.module import signature
from tfopt.dialects.types import dtype_of
from tfopt.formats import export
from tfopt.transforms.graph.precision.cut import side_of
from tfopt.transforms.graph.precision.lists import DENY, lists_for

KEYS = {"f16": "auto_mixed_precision", "bf16": "auto_mixed_precision_onednn_bfloat16"}
DTYPES = {"f16": np.dtype("float16"), "bf16": np.dtype(ml_dtypes.bfloat16)}
X, W = noise(4, 8), noise(8, 8) / 3

RECURRENT = """
!t = tensor<4x4xf32>
!i = tensor<i32>
!l = tensor<!graph.type<"variant">>
func.func @main(%x: !t, %w: !t) -> (tensor<3x4x4xf32>, !t) {
  %zero = graph.Const {value = dense<0> : !i} : () -> !i
  %one = graph.Const {value = dense<1> : !i} : () -> !i
  %three = graph.Const {value = dense<3> : !i} : () -> !i
  %shape = graph.Const {value = dense<4> : tensor<2xi32>} : () -> tensor<2xi32>
  %empty = graph.TensorListReserve %shape, %three {element_dtype = f32} : (tensor<2xi32>, !i) -> !l
  %n, %last, %list = graph.While %zero, %x, %empty : (!i, !t, !l) -> (!i, !t, !l) {
  ^bb0(%k: !i, %h: !t, %l: !l):
    %more = graph.Less %k, %three : (!i, !i) -> tensor<i1>
    graph.yield %more : tensor<i1>
  } {
  ^bb0(%k: !i, %h: !t, %l: !l):
    %product = graph.MatMul %h, %w : (!t, !t) -> !t
    %new = graph.If %k : (!i) -> !t {
      %squashed = graph.Tanh %product : (!t) -> !t
      graph.yield %squashed : !t
    } {
      graph.yield %h : !t
    }
    %longer = graph.TensorListSetItem %l, %k, %new : (!l, !i, !t) -> !l
    %next = graph.AddV2 %k, %one : (!i, !i) -> !i
    graph.yield %next, %new, %longer : !i, !t, !l
  }
  %all = graph.TensorListStack %list, %shape {num_elements = 3} : (!l, tensor<2xi32>) -> tensor<3x4x4xf32>
  func.return %all, %last : tensor<3x4x4xf32>, !t
}"""  # noqa: E501


def assert_near(actual, expected, dtype="f16"):
    for got, wanted in zip(actual, expected, strict=True):
        assert got.dtype == wanted.dtype
        bound = 8 * float(ml_dtypes.finfo(DTYPES[dtype]).eps) * np.abs(wanted).max()
        np.testing.assert_allclose(got, wanted, 0, bound)


def mixed(module, inputs, options="", dtype="f16"):
    """The module after the pass, which must keep its signature and settle at once."""
    module, step = module_from(module), f"auto-mixed-precision{{dtype={dtype}{options}}}"
    result = after(step, module)
    assert signature(result) == signature(module)
    assert after(step, result).is_structurally_equivalent(result)
    assert_near(tfopt.interpret(result)(*inputs), tfopt.interpret(module)(*inputs), dtype)
    return result


def narrow(module):
    """The kinds of op that give 16 bits."""
    nodes = (x for x in module.walk() if isinstance(x, graph.GraphOp))
    found = {type_name(x) for x in nodes if "f16" in str(x.results[0].type)}
    return found - {"Cast", "Const"}


def casts(root):
    return op_names(root).count("graph.Cast")


def perceptron():
    hidden = op.Relu(op.BiasAdd(op.MatMul(fed(X), W), noise(8)))
    return model(op.Mean(op.Exp(op.Tanh(op.MatMul(hidden, W))), 1))


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_network_has_a_cast_at_each_end_and_compiles(dtype):
    module, inputs = perceptron()
    result = mixed(module, inputs, dtype=dtype)
    assert (narrow(result), casts(result)) == ({"MatMul", "BiasAdd", "Relu", "Tanh"}, 2)
    compiled = tfopt.compile(module, options={KEYS[dtype]: True})(*inputs)
    assert_near(compiled, tfopt.interpret(result)(*inputs), dtype)
    assert not np.array_equal(compiled, tfopt.interpret(module)(*inputs))


def test_fused_ops_are_taken_apart_first():
    module, inputs = perceptron()
    assert "graph._FusedMatMul" in op_names(fused := after("remap", module))
    assert narrow(mixed(fused, inputs)) == {"MatMul", "BiasAdd", "Relu", "Tanh"}


def test_a_value_is_cast_once_for_all_its_users():
    x = fed(X)
    y = op.MatMul(x, W)
    assert casts(mixed(*model(op.Exp(y), op.Sin(y), op.MatMul(op.Add(x, y), W)))) == 3


def test_clear_ops_take_the_side_with_fewer_casts():
    gathered = op.ConcatV2(*(fed(X) for _ in range(3)), 0)
    parts = op.Split(0, op.MatMul(gathered, W), num_split=3)
    result = mixed(*model(*(parts[n] for n in range(3))))
    assert (narrow(result), casts(result)) == ({"MatMul"}, 2)
    joined = op.ConcatV2(*(op.MatMul(fed(X), W) for _ in range(3)), 0)
    assert narrow(mixed(*model(joined))) == {"MatMul", "ConcatV2"}


def test_what_a_denied_op_gives_is_not_rounded():
    x = fed(X)
    large, products = op.Exp(op.Add(x, np.float32(20))), [op.MatMul(x, W * n) for n in (1, 2, 3)]
    result = mixed(*model(op.ConcatV2(large, *products, 0), op.Mul(large, products[0])))
    assert narrow(result) == {"MatMul"}


@pytest.mark.parametrize(
    "constant, dtype, is_narrow",
    [(-1e9, "f16", False), (1e-12, "f16", False), (-1e9, "bf16", True), (0, "f16", True)],
)
def test_a_constant_that_would_be_lost_keeps_its_op_wide(constant, dtype, is_narrow):
    module, inputs = model(op.Add(op.MatMul(fed(X), W), np.float32(constant)))
    assert ("Add" in narrow(mixed(module, inputs, dtype=dtype))) == is_narrow


def test_casts_that_are_there_are_used():
    x = op.Cast(fed(X.astype("float16")), DstT=np.dtype("float32"))
    assert casts(mixed(*model(op.Cast(op.MatMul(x, W), DstT=np.dtype("float64"))))) == 1


def test_variables_stay_wide():
    handle, init = variable(W)
    result = mixed(module_of([op.MatMul(fed(X), read(handle))], [init]), [X])
    assert (narrow(result), casts(result)) == ({"MatMul"}, 3)


def test_a_loop_has_no_casts_inside():
    result = mixed(RECURRENT, random_inputs(RECURRENT))
    (loop,) = (x for x in result.walk() if isinstance(x, graph.While))
    assert (casts(loop), casts(result)) == (0, 4)
    assert dtype_of(loop.results[1].type) == np.float16
    assert "element_dtype = f16" in str(result)
    assert_agrees(result)


def test_a_list_that_another_op_takes_stays_wide():
    doubled = (
        "%twice = graph.AddN %list, %list : (!l, !l) -> !l\n%all = graph.TensorListStack %twice"
    )
    text = RECURRENT.replace("%all = graph.TensorListStack %list", doubled)
    assert "element_dtype = f32" in str(mixed(text, random_inputs(text)))


def test_the_lists_can_be_edited():
    module, inputs = perceptron()
    edited = mixed(module, inputs, ' allow="Exp" deny="BiasAdd","Mean"')
    assert narrow(edited) == {"MatMul", "Tanh", "Exp"}
    assert not narrow(mixed(module, inputs, " unlisted=MatMul"))
    options = {KEYS["f16"]: True, "mixed_precision_allow": ["Exp"], "remapping": False}
    assert "Exp" in narrow(tfopt.optimize(module, options))


@pytest.mark.parametrize(
    "options, numerics, message",
    [
        ({}, "exact", "cannot be 'exact'"),
        ({"auto_mixed_precision_mkl": True}, "fast", "both f16 and bf16"),
        ({"mixed_precision_deny": ["Matmul"]}, "fast", "'MatMul'"),
        ({"mixed_precision_deny": 3}, "fast", "must list names"),
        ({"mixed_precision_deny": "Exp", "mixed_precision_allow": "Exp"}, "fast", "cannot be both"),
        ({"mixed_precision_allow": ["ReadVariableOp"]}, "fast", "cannot change"),
        ({"mixed_precision_allow": ["Exp"], KEYS["f16"]: False}, "fast", "need auto_mixed"),
    ],
)
def test_bad_options_are_refused(options, numerics, message):
    with pytest.raises(tfopt.Error, match=message):
        tfopt.optimize(perceptron()[0], {KEYS["f16"]: True} | options, numerics)


@pytest.mark.parametrize("seed", range(20))
def test_no_division_is_cheaper_than_the_cut(seed):
    draw, things = random.Random(seed), [*"abcdef"]
    bonds = [
        ({*draw.sample([*things, "s", "t"], draw.randint(2, 3))}, draw.randint(1, 4))
        for _ in range(12)
    ]

    def cost(side):
        return sum(price for members, price in bonds if members & side and members - side)

    sides = ({"s", *some} for n in range(7) for some in itertools.combinations(things, n))
    assert cost(side_of("s", "t", bonds)) == min(map(cost, sides))


@pytest.mark.parametrize("dtype", DTYPES)
def test_tensorflow_has_a_kernel_for_each_listed_op(dtype):
    tf = pytest.importorskip("tensorflow")
    kernels = pytest.importorskip("tensorflow.python.framework.kernels")
    code = tf.as_dtype(DTYPES[dtype]).as_datatype_enum

    def is_supported(name):
        return any(
            all(code in c.allowed_values.list.type for c in kernel.constraint if c.name == "T")
            for kernel in kernels.get_registered_kernels_for_op(name).kernel
            if kernel.device_type == "CPU" and not kernel.label
        )

    names = [name for name, title in lists_for(dtype, {}).items() if title != DENY]
    assert [name for name in names if not is_supported(name)] == []


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    "make", [perceptron, lambda: (module_from(RECURRENT), random_inputs(RECURRENT))]
)
def test_tensorflow_runs_the_result(make, dtype):
    tf = pytest.importorskip("tensorflow").compat.v1
    module, inputs = make()
    ends = signature(module)
    proto = tf.GraphDef.FromString(export.to_binary(tfopt.optimize(module, {KEYS[dtype]: True})))
    feeds, fetches = (
        [f"{p.name.removesuffix(':0')}:0" for p in x] for x in (ends.inputs, ends.outputs)
    )
    with tf.Graph().as_default(), tf.Session() as session:
        tf.import_graph_def(proto, name="")
        results = session.run(fetches, dict(zip(feeds, inputs, strict=True)))
    assert_near(results, tfopt.interpret(module)(*inputs), dtype)
