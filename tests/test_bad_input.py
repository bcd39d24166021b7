"""Bad files, names and options give a `tfopt.Error` that says where the fault is."""

import contextlib
import os

import numpy as np
import pytest
from graphs import fed, model, noise, op, pbtxt
from support import after, module_from

import tfopt
from tfopt import targets
from tfopt.backends import cpu
from tfopt.formats import graphdef, mlir
from tfopt.transforms.passes import run_passes

X = fed(noise(2, 3), name="pixels")
DENSE = op.Relu(op.MatMul(X, noise(3, 4), name="product"), name="logits")
TEXT = pbtxt(DENSE)
BINARY = graphdef.from_text(TEXT).SerializeToString()
MLIR = mlir.show(model(DENSE)[0])


def node(name, type, *inputs):
    return f"node {{ name: {name!r} op: {type!r} input: {list(inputs)} }}"


PADDED = """node { name: "c" op: "Const" attr { key: "value" value { tensor {
  dtype: DT_DOUBLE tensor_shape { dim { size: 2000000000 } } double_val: [1, 2] } } } }"""
BAD_FILES = [
    ("missing.pb", None, "cannot read it: No such file"),
    ("empty.pb", b"", "the file is empty"),
    ("blank.mlir", " \n", "the file is empty"),
    ("model.onnx", b"\0\1", "expected a .pb, .pbtxt, .meta or .mlir file"),
    ("truncated.pb", BINARY[:100], "truncated"),
    ("truncated.pbtxt", TEXT[:100], "truncated"),
    ("truncated.mlir", MLIR[:200], r"line \d+"),
    ("text.pb", b"Dear reader", "not a binary GraphDef"),
    ("binary.pbtxt", b"\0\xff", "the file is binary"),
    ("no_nodes.pbtxt", "versions { producer: 1 }", "no nodes"),
    ("twins.pbtxt", TEXT + node("logits", "Neg", "pixels"), "two nodes are named 'logits'"),
    ("dangling.pbtxt", TEXT + node("y", "Neg", "logit"), "node 'y'.* did you mean 'logits'"),
    ("no_output.pbtxt", TEXT + node("y", "Neg", "logits:1"), "node 'y'.* no tensor 'logits:1'"),
    ("arity.pbtxt", TEXT + node("y", "Mul", "logits"), r"node 'y' \(Mul\).* has 1 input"),
    ("cycle.pbtxt", node("a", "Neg", "a") + node("b", "Neg", "a"), "node 'a'.* cycle"),
    ("all_cycle.pbtxt", node("a", "Neg", "b") + node("b", "Neg", "a"), "node 'b'.* cycle"),
    ("v.index", b"\0" * 40 + bytes.fromhex("57fb808b247547db"), "checkpoint's index.* no graph"),
    ("shapes.pbtxt", pbtxt(op.MatMul(X, X, name="y")), r"node 'y' \(MatMul\).* 3 and 2"),
    ("dtypes.pbtxt", pbtxt(op.Mul(X, 2, name="y")), "node 'y'.* must be f32, not i32"),
    ("attribute.pbtxt", pbtxt(op.LeakyRelu(X, alpa=0.1)), "did you mean 'alpha'"),
    ("dtype.pbtxt", pbtxt(op.Cast(X, DstT=1)), "attribute 'DstT' must be a data type"),
    ("padded.pbtxt", PADDED, "too large to spell out"),
    ("items.pbtxt", pbtxt(op.Squeeze(X, squeeze_dims=["a"])), "'squeeze_dims' cannot be"),
    ("format.pbtxt", pbtxt(op.Conv2D(X, X, strides=[1], padding="SAME", data_format="")), "format"),
    ("lacking.pbtxt", pbtxt(op.DepthToSpace(X)), "lacks attribute 'block_size'"),
    ("content.pbtxt", TEXT.replace("size: 4", "size: 5"), r"48 bytes .* shape \[3, 5\]"),
    ("ops.mlir", "%a = foo.one : i32\n%b = bar.two %a : i32", "not supported: bar.two, foo.one"),
]


@pytest.mark.parametrize("name, content, cause", BAD_FILES, ids=[case[0] for case in BAD_FILES])
def test_bad_files(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    with pytest.raises(tfopt.Error, match=f"{name}: .*{cause}"):
        tfopt.load(tmp_path / name)


@pytest.mark.parametrize("extension", [".pb", ".pbtxt", ".mlir"])
def test_a_damaged_file_is_read_or_refused(tmp_path, extension):
    whole = {".pb": BINARY, ".pbtxt": TEXT.encode(), ".mlir": MLIR.encode()}[extension]
    path, accepted = tmp_path / f"model{extension}", 0
    places = range(0, len(whole), len(whole) // 60)
    for at in places:
        for content in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            path.write_bytes(content)
            with contextlib.suppress(tfopt.Error):
                tfopt.interpret(tfopt.optimize(tfopt.load(path)))(X.feed)
                accepted += 1
    assert 0 < accepted < len(places)


@pytest.mark.parametrize(
    "keywords, cause",
    [
        ({"outputs": ["logit"]}, "unknown tensor 'logit'; did you mean 'logits'"),
        ({"inputs": ["pixel:0"]}, "unknown tensor 'pixel:0'; did you mean 'pixels'"),
        ({"outputs": ["logits:1"]}, "there is no tensor 'logits:1'"),
        ({"outputs": []}, "there are no outputs"),
        ({"inputs": []}, r"the outputs need \['pixels'\]"),
        ({"inputs": ["pixels", "pixels:0"]}, "an input is named twice"),
        ({"inputs": [0]}, "inputs must be names"),
        ({"outputs": 1}, "outputs must be names"),
        ({"signature": "serving_default"}, "only a SavedModel has signatures"),
    ],
    ids=str,
)
def test_bad_names(tmp_path, keywords, cause):
    (tmp_path / "model.pb").write_bytes(BINARY)
    with pytest.raises(tfopt.Error, match=f"model.pb: {cause}"):
        tfopt.load(tmp_path / "model.pb", **keywords)


@pytest.mark.parametrize("runner", [tfopt.compile, tfopt.interpret])
def test_unsupported_ops_are_listed_at_once(runner):
    y = op.Frobnicate(op.Frobnicate(op.Blur(X, name="soft"), name="first"))
    listed = r"Blur \(node 'soft'\), Frobnicate \(node 'first' and 1 more\)"
    with pytest.raises(tfopt.Error, match=f"model.pbtxt: these ops are not supported: {listed}"):
        runner(model(y)[0])


@pytest.mark.parametrize(
    "keywords, cause",
    [
        ({"threads": 0}, "threads must be a positive integer"),
        ({"threads": "2"}, "threads must be a positive integer"),
        ({"target": "avx"}, "unknown target 'avx'; did you mean 'avx2'"),
        ({"target": "GPU"}, "unknown target 'GPU'; did you mean 'cuda'"),
        ({"target": ["cpu"]}, "unknown target"),
        ({"numerics": "exakt"}, "did you mean 'exact'"),
        ({"options": {"constant_foldng": False}}, "did you mean 'constant_folding'"),
        ({"options": ["remapping"]}, "options must be a dictionary"),
        ({"outputs": ["logits"]}, "outputs: such keywords go with a path"),
    ],
    ids=str,
)
def test_bad_options(keywords, cause):
    with pytest.raises(tfopt.Error, match=cause):
        tfopt.compile(module_from(MLIR), **keywords)


@pytest.mark.parametrize("function", [tfopt.load, tfopt.optimize, tfopt.compile, tfopt.interpret])
def test_neither_a_module_nor_a_path(function):
    with pytest.raises(tfopt.Error, match=r"expected a .*, not bytes"):
        function(BINARY)


FOREIGN = next(
    n for n, t in targets.TARGETS.items() if t.architecture != targets.host().architecture
)


def test_a_target_that_this_machine_cannot_run():
    with pytest.raises(tfopt.Error, match=f"this machine cannot run {FOREIGN} code"):
        tfopt.compile(module_from(MLIR), target=FOREIGN)


def lowered(target):
    module = module_from(MLIR)
    run_passes(cpu.pipeline(target), module)
    return mlir.show(module)


def test_a_module_lowered_for_another_architecture():
    theirs, ours = targets.named(FOREIGN).architecture, targets.host().architecture
    with pytest.raises(tfopt.Error, match=f"lowered for {theirs}, not {ours}"):
        tfopt.compile(module_from(lowered(FOREIGN)))


def test_a_lowered_module_without_its_entry_point():
    with pytest.raises(tfopt.Error, match="tfopt_main"):
        tfopt.compile(module_from(lowered("cpu").replace("tfopt_main", "start")))


def test_a_result_too_large_for_memory(monkeypatch):
    monkeypatch.setenv("TFOPT_MAX_BYTES", "1e18")
    module, inputs = model(op.Fill([2**25, 2**25], fed(np.float32(1))))
    for runner in (tfopt.compile, tfopt.interpret):
        with pytest.raises(tfopt.Error, match=r"allocate|memory"):
            runner(module)(*inputs)


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        ("1x" * 33, "rank 33 exceeds the limit of 32 dimensions"),
        ("1000000x" * 4, "too large to address"),
        ("0x" + "1000000x" * 4, "too large to address"),
    ],
    ids=["deep", "huge", "empty"],
)
def test_a_tensor_that_no_array_can_hold(shape, cause):
    with pytest.raises(tfopt.Error, match=f"line 2.*{cause}"):
        module_from(f"""func.func @main() -> tensor<{shape}f32> {{
          %x = stablehlo.iota dim = 0 : tensor<{shape}f32>
          return %x : tensor<{shape}f32>
        }}""")


def test_lowering_needs_static_shapes():
    module, _ = model(op.Neg(fed(X.feed, [None, 3], name="x")))
    with pytest.raises(tfopt.Error, match=r"input 'x:0' has shape \[\?, 3\]; fix it with --shape"):
        after("lower-graph-to-hlo", module)


def test_a_failed_save_leaves_nothing_behind(tmp_path):
    (tmp_path / "folder.mlir").mkdir()
    os.mkfifo(tmp_path / "pipe.mlir")
    for name in ("folder.mlir", "pipe.mlir", "missing/out.mlir", "out.txt", "nul\0.mlir"):
        with pytest.raises(tfopt.Error, match=name[:3]):
            tfopt.save(module_from(MLIR), tmp_path / name)
    with pytest.raises(tfopt.Error, match="expected a path, not NoneType"):
        tfopt.save(module_from(MLIR), None)
    assert sorted(os.listdir(tmp_path)) == ["folder.mlir", "pipe.mlir"]
    assert (tmp_path / "pipe.mlir").is_fifo()


def in_function(body, result="tensor<f32>", attributes=""):
    return f"""module attributes {{{attributes}}} {{
      func.func @main(%x: tensor<f32>) -> ({result}) {{ {body} }}
    }}"""


# What the fuzzer of damaged files has found.
DAMAGED_MLIR = {
    "parent without a type": (
        '"func.func"() <{sym_name = "main"}> ({ "func.return"() : () -> () }) : () -> ()',
        "line 1: .*'function_type' expected",
    ),
    "value from a region": (
        in_function("""%y = hlo.fusion(%z) : (tensor<f32>) -> tensor<f32> {
          ^bb0(%a: tensor<f32>):
            %z = stablehlo.negate %a : tensor<f32>
            stablehlo.return %z : tensor<f32>
          }
          return %y : tensor<f32>"""),
        "uses a value before its definition",
    ),
    "back edge without a name": (
        in_function("""%y = graph.opaque %z {op_type = "Merge"} : (tensor<f32>) -> tensor<f32>
          %z = graph.opaque %y {op_type = true} : (tensor<f32>) -> tensor<f32>
          return %y : tensor<f32>"""),
        "uses a value before its definition",
    ),
    "unknown reducer": (
        in_function(
            "%y = stablehlo.reduce(%x init: %x) applies add across dimensions = [] "
            ": (tensor<f32>, tensor<f32>) -> tensor<f32>"
        ),
        "line 2: .* not registered",
    ),
    "visibility": (
        '"func.func"() <{sym_name = "f", function_type = () -> (), '
        'sym_visibility = "a b"}> ({ "func.return"() : () -> () }) : () -> ()',
        "unknown visibility 'a b'",
    ),
    "two blocks": (
        "func.func private @f() { return\n^other: return }",
        "a function must be a single block",
    ),
    "init with an argument": (
        in_function("return %x : tensor<f32>", attributes='tfopt.init = ["a"]').replace(
            "main", "init"
        ),
        "@init must take no arguments",
    ),
    "padding": (
        in_function(
            "stablehlo.convolution(%x, %x) dim_numbers = [b, f]x[i, o]->[b, f], "
            "window = {pad = [1]}"
        ),
        "pad must list pairs",
    ),
    "results of arithmetic": (in_function("loop.add : () -> ()"), "gives one result"),
    "vector without lanes": (
        in_function("%y = loop.load %x[0] lanes(%x) : tensor<f32>, vector<f32>"),
        "a vector of one dimension",
    ),
    "lane past 32 bits": (
        in_function("%y = llvm.shufflevector %x, %x [4294967296] : vector<1xf32>"),
        "line 2: .*2147483647",
    ),
    "device": (
        in_function("%y = graph.Neg %x {device = true} : (tensor<f32>) -> tensor<f32>"),
        "attribute 'device' cannot be true",
    ),
    "alias": ("!t = 1\nfunc.func private @f(!t)", "!t must be a type"),
    "f80": ("module attributes {a = 1.5 : f80} {}", "numbers of type f80 are not supported"),
    "f128": ("%x = llvm.mlir.constant(3 : f128) : f128", "numbers of type f128 are not supported"),
    "message of a check": (
        in_function(
            "%y = stablehlo.constant dense<1> : tensor<32xi64>\nreturn %y : tensor<32xi64>",
            "tensor<32xi64>",
            'tfopt.checks = ["{"]',
        ),
        "check 1 failed",
    ),
}


@pytest.mark.parametrize("text, cause", DAMAGED_MLIR.values(), ids=DAMAGED_MLIR)
def test_damaged_mlir(text, cause):
    with pytest.raises(tfopt.Error, match=cause):
        tfopt.interpret(module_from(text))(np.float32(1))


def test_a_graph_with_the_variables_of_a_later_stage():
    body = "%y = graph.Neg %x : (tensor<f32>) -> tensor<f32>\nreturn %y : tensor<f32>"
    with pytest.raises(tfopt.Error, match=r"a graph cannot have tfopt\.variables"):
        tfopt.compile(module_from(in_function(body, attributes='tfopt.variables = ["v"]')))


@pytest.mark.parametrize("runner", [tfopt.compile, tfopt.interpret])
def test_padding_past_what_an_index_can_hold(runner):
    module = module_from(f"""!t = tensor<1x4x1xf32>
    func.func @main(%x: !t, %w: tensor<1x1x1xf32>) -> !t {{
      %y = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f],
        window = {{stride = [{2**62}], pad = [[1, 1]], lhs_dilate = [{2**62}]}}
        {{batch_group_count = 1, feature_group_count = 1}} : (!t, tensor<1x1x1xf32>) -> !t
      return %y : !t
    }}""")
    with pytest.raises(tfopt.Error, match=r"too large|exceeds the limit"):
        runner(module)(noise(1, 4, 1), noise(1, 1, 1))
