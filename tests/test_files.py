"""Loading GraphDefs, and saving and loading MLIR text."""

import ml_dtypes
import numpy as np
import pytest
from graphs import Shape, fed, model, noise, op, pbtxt
from support import assert_close, assert_identical, op_names

import tfopt
from tfopt.backends import cpu
from tfopt.formats import graphdef, mlir
from tfopt.transforms.passes import run_passes

X, W = noise(2, 3), noise(3, 4)
DENSE = op.Relu(op.MatMul(op.Neg(fed(X, name="x"), name="negated"), W, name="product"), name="y")


@pytest.fixture
def load(tmp_path):
    def load(text, **keywords):
        (tmp_path / "model.pbtxt").write_text(text)
        return tfopt.load(tmp_path / "model.pbtxt", **keywords)

    return load


def reloaded(module, tmp_path):
    tfopt.save(module, tmp_path / "saved.mlir")
    copy = tfopt.load(tmp_path / "saved.mlir")
    assert mlir.show(copy) == mlir.show(module)
    return copy


def test_a_binary_graph_compiles_from_its_path(tmp_path):
    (tmp_path / "model.pb").write_bytes(graphdef.from_text(pbtxt(DENSE)).SerializeToString())
    program = tfopt.compile(tmp_path / "model.pb", outputs=["product", "y:0"])
    assert_close(program(x=X), [-X @ W, (-X @ W).clip(0)])


def test_inputs_and_outputs_are_inferred_whatever_the_order_of_nodes(load):
    program = tfopt.interpret(load("\n".join(reversed(pbtxt(DENSE).splitlines()))))
    assert [port.name for port in (*program.inputs, *program.outputs)] == ["x:0", "y:0"]


def test_feeding_a_tensor_cuts_off_what_lies_before_it(load):
    unknown = op.Mystery(fed(X), name="mystery")
    text = pbtxt(op.MatMul(unknown, W, T=X.dtype, name="y"))
    assert_close(tfopt.compile(load(text, inputs=["mystery"]))(X), [X @ W])


@pytest.mark.parametrize("producer, shape", [(21, None), (22, ())])
def test_a_scalar_placeholder_of_an_old_file_has_any_shape(load, producer, shape):
    text = pbtxt(op.Neg(op.Placeholder(dtype=X.dtype, shape=Shape())))
    module = load(text.replace("producer: 2000", f"producer: {producer}"))
    assert tfopt.interpret(module).inputs[0].shape == shape


@pytest.mark.parametrize(
    "type, values, expected",
    [
        ("FLOAT", "", np.float32([0, 0, 0])),
        ("FLOAT", "float_val: -0.0", np.float32([-0.0] * 3)),
        ("DOUBLE", "double_val: 1 double_val: -inf", np.float64([1, -np.inf, -np.inf])),
        ("HALF", "half_val: 15360 half_val: 49152", np.float16([1, -2, -2])),
        ("INT8", "int_val: -128", np.int8([-128] * 3)),
        ("UINT64", f"uint64_val: {2**64 - 1}", np.uint64([2**64 - 1] * 3)),
        ("BOOL", "bool_val: true bool_val: false", np.array([True, False, False])),
        ("COMPLEX64", "scomplex_val: 1 scomplex_val: 2", np.complex64([1 + 2j] * 3)),
    ],
)
def test_a_short_list_of_values_goes_on_with_its_last(load, type, values, expected):
    module = load(f"""node {{ name: "c" op: "Const"
        attr {{ key: "dtype" value {{ type: DT_{type} }} }}
        attr {{ key: "value" value {{
            tensor {{ dtype: DT_{type} tensor_shape {{ dim {{ size: 3 }} }} {values} }} }} }} }}""")
    assert_identical(tfopt.interpret(module)(), [expected])


def test_control_edges_devices_and_unknown_ops_survive_saving(load, tmp_path):
    module = load("""
        node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
        node { name: "log" op: "Notify" input: "x" attr { key: "t" value { s: "caf\\303\\251" } } }
        node { name: "größe/y" op: "Neg" input: "x" input: "^log" device: "/cpu:0" }""")
    text = mlir.show(reloaded(tfopt.optimize(module), tmp_path))
    assert all(part in text for part in ("Notify", "after(", "/cpu:0"))
    assert "graph.Neg" in op_names(module)


def test_a_long_chain_needs_no_deep_recursion(load):
    links = (f'node {{ name: "x{n + 1}" op: "Neg" input: "x{n}" }}' for n in range(1201))
    module = load(pbtxt(fed(X, name="x0")) + "".join(links))
    assert_identical(tfopt.compile(module)(X), [-X])


def test_constants_keep_every_bit_when_saved(tmp_path):
    floats = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1 / 3, 1e-7, 16384.0]
    constants = [np.array(floats, t) for t in ("f2", "f4", "f8", "c8", ml_dtypes.bfloat16)]
    constants += [np.array([np.iinfo(t).min, np.iinfo(t).max], t) for t in ("i1", "u1", "i8", "u8")]
    constants += [np.float32([0.0, -0.0]), np.float32([-0.0, -0.0]), np.float32(-np.inf)]
    constants += [np.float32([2**24, 1e-45]), noise(40, 40), noise(2, 0), noise(200, dtype=bool)]
    results = tfopt.interpret(reloaded(model(*constants)[0], tmp_path))()
    assert [(x.dtype, x.shape, x.tobytes()) for x in results] == [
        (x.dtype, x.shape, x.tobytes()) for x in constants
    ]


def test_the_module_after_every_pass_can_be_saved_and_each_stage_run(tmp_path):
    window = dict(strides=[1, 1, 1, 1], padding="SAME")
    image = op.Conv2D(fed(noise(1, 3, 3, 2), name="image"), noise(2, 2, 2, 9), **window)
    module, (x,) = model(op.Softmax(op.MaxPool(image, ksize=[1, 2, 2, 1], **window)))
    expected = tfopt.interpret(module)(x)
    for step in cpu.pipeline("cpu"):
        run_passes([step], module)
        module = reloaded(module, tmp_path)
        if step.name.startswith("lower-"):
            assert_close(tfopt.compile(module)(image=x), expected)
