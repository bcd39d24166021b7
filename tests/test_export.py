"""Writing GraphDefs, binding inputs, the summary, and the table of ops."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from support import assert_identical, module_from, op_names, traced

import tfopt
from tfopt.formats import export, graphdef
from tfopt.tools import opt

X = np.float32([1, 2, 3])
TYPES = "!t = tensor<3xf32>\n!ref = tensor<3x!graph.ref<f32>>\n!b = tensor<i1>\n!i = tensor<i32>\n"
LOOP = """
  %zero = graph.Const {value = dense<0> : !i} : () -> !i
  %two = graph.Const {value = dense<2> : !i} : () -> !i
  %n, %y = graph.While %zero, %x : (!i, !t) -> (!i, !t) {
  ^bb0(%k: !i, %s: !t):
    %more = graph.LessEqual %k, %two : (!i, !i) -> !b
    graph.yield %more : !b
  } {
  ^bb0(%k: !i, %s: !t):
    %next = graph.AddV2 %k, %two : (!i, !i) -> !i
    %z = graph.If %p : (!b) -> !t { STEP
      graph.yield %new : !t
    } {
      graph.yield %x : !t
    }
    graph.yield %next, %z : !i, !t
  }"""
PURE = LOOP.replace("STEP", "%new = graph.Mul %s, %x : (!t, !t) -> !t")
WRITING = (
    '%v = graph.VariableV2 {shape = #graph.shape<3>, shared_name = "v"} : () -> !ref'
    + LOOP.replace(
        "STEP",
        "%w = graph.AssignAdd %v, %s : (!ref, !t) -> !ref  %new = graph.deref %w : (!ref) -> !t",
    )
)


def program(body, inputs='"x", "p"', outputs='"y"', results=("%y",)):
    types = ", ".join(["!t"] * len(results))
    return module_from(f"""{TYPES}
    builtin.module attributes {{tfopt.inputs = [{inputs}], tfopt.outputs = [{outputs}]}} {{
      graph.variable "v" = dense<1.0> : !t
      func.func @main(%x: !t, %p: !b) -> ({types}) {{
        {body}
        func.return {", ".join(results)} : {types}
      }}
    }}""")


@pytest.mark.parametrize("extension", [".pb", ".pbtxt"])
@pytest.mark.parametrize(
    ("body", "init", "form"),
    [(PURE, None, b"StatelessWhile"), (WRITING, "init_variables", b"RefEnter")],
    ids=["functions", "frames"],
)
def test_regions_come_back(tmp_path, extension, body, init, form):
    module, path, again = program(body), tmp_path / f"a{extension}", tmp_path / f"b{extension}"
    tfopt.save(module, path)
    tfopt.save(module.clone(), again)
    assert form in path.read_bytes() and path.read_bytes() == again.read_bytes()
    ours, theirs = map(tfopt.interpret, (module, tfopt.load(path, ["x", "p"], "y", init=init)))
    for p in (True, False, True):
        assert_identical(theirs(X, p), ours(X, p))


def test_a_function_gets_add_n_since_tensorflow_cannot_accumulate_there(tmp_path):
    step = "%new = graph.AccumulateNV2 %s, %x {shape = #graph.shape<3>} : (!t, !t) -> !t"
    tfopt.save(program(LOOP.replace("STEP", step)), path := tmp_path / "a.pbtxt")
    assert 'op: "AddN"' in path.read_text() and 'op: "AccumulateNV2"' not in path.read_text()
    assert_identical(tfopt.interpret(tfopt.load(path, ["x", "p"], "y"))(X, True), [3 * X])


def test_ends_keep_their_names(tmp_path):
    body = "%y = graph.Neg %x : (!t) -> !t"
    outputs = ["top:1", "twin", "split:1", "split:0"]
    listed = ", ".join(f'"{name}"' for name in outputs)
    tfopt.save(program(body, '"split:1", "p"', listed, ("%y", "%y", "%x", "%y")), tmp_path / "a.pb")
    loaded = tfopt.load(tmp_path / "a.pb", ["split:1"], outputs[:3])
    assert_identical(tfopt.interpret(loaded)(X), [-X, -X, X])


def test_a_variable_that_is_only_read_is_frozen_and_a_splat_stays_small(tmp_path):
    body = """%v = graph.VariableV2 {shape = #graph.shape<3>, shared_name = "v"} : () -> !ref
      %y = graph.deref %v : (!ref) -> !t"""
    tfopt.save(program(body), tmp_path / "a.pbtxt")
    assert (tmp_path / "a.pbtxt").read_text().count("float_val") == 1
    assert_identical(tfopt.interpret(tfopt.load(tmp_path / "a.pbtxt", [], "y"))(), [X * 0 + 1])


def test_hlo_is_refused_and_leaves_no_file(tmp_path):
    with pytest.raises(tfopt.Error, match="only the graph dialect"):
        tfopt.save(traced(lambda x: [x + x], X), tmp_path / "a.pb")
    assert not list(tmp_path.iterdir())


BRANCH = """%y = graph.If %p : (!b) -> !t { %n = graph.Neg %x : (!t) -> !t  graph.yield %n : !t }
  { graph.yield %x : !t }"""


@pytest.mark.parametrize("inputs", [None, ["x"]])
@pytest.mark.parametrize(("value", "expected"), [(True, -X), (False, X)])
def test_binding_leaves_one_branch(tmp_path, inputs, value, expected):
    tfopt.save(program(BRANCH), tmp_path / "a.pb")
    module = tfopt.optimize(tfopt.load(tmp_path / "a.pb", inputs, bind={"p": value}))
    assert "graph.If" not in op_names(module)
    assert_identical(tfopt.interpret(module)(X), [expected])


def test_the_command_binds(tmp_path, capsys):
    tfopt.save(program(BRANCH), path := str(tmp_path / "a.pb"))
    assert opt.main([path, "--bind", "p=false", "-O", "-o", str(tmp_path / "b.pbtxt")]) == 0
    assert "Neg" not in (tmp_path / "b.pbtxt").read_text()
    assert opt.main([path, "--bind", "p=0.5"]) == 1
    assert "must be bool" in capsys.readouterr().err


def test_a_graph_that_cannot_be_loaded_has_a_summary(tmp_path, capsys):
    (tmp_path / "a.pbtxt").write_text("""
      node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
      node { name: "w" op: "Where" input: "x" }
      node { name: "y" op: "Mystery" input: "w" input: "gone" } versions { producer: 27 }""")
    assert opt.main([str(tmp_path / "a.pbtxt"), "--summary"]) == 0
    lines = set(capsys.readouterr().out.splitlines())
    assert lines >= {"producer: 27", "input x:0: float32[...]", "output y: from Mystery"}
    assert lines >= {"unsupported: 1 Mystery", "on the host: 1 Where"}


def test_the_table_of_ops_is_current():
    script = runpy.run_path(str(Path(__file__).parent.parent / "scripts" / "list_ops.py"))
    assert script["PAGE"].read_text() == script["page"](), "run scripts/list_ops.py"


@pytest.mark.parametrize("body", [PURE, WRITING], ids=["functions", "frames"])
def test_tensorflow_runs_the_text(tmp_path, body):
    tf = pytest.importorskip("tensorflow").compat.v1
    text_format = pytest.importorskip("google.protobuf.text_format")
    module = program(body, '"split:1", "p"', '"top:1"')
    tfopt.save(module, tmp_path / "a.pbtxt")
    with tf.Graph().as_default(), tf.Session() as session:
        proto = text_format.Parse((tmp_path / "a.pbtxt").read_text(), tf.GraphDef())
        tf.import_graph_def(proto, name="")
        session.run([node.name for node in proto.node if node.name == "init_variables"])
        reference = tfopt.interpret(module)
        for p in (True, False, True):
            results = session.run(["top:1"], {"split:1": X, "p:0": p})
            assert_identical(results, reference(X, p))


def test_an_unknown_op_keeps_its_device_attributes_and_function(tmp_path):
    (tmp_path / "a.pbtxt").write_text("""
      node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
      node { name: "y" op: "Mystery" input: "x" device: "/cpu:0"
        attr { key: "_mark" value { list {} } } attr { key: "f" value { func { name: "g" } } } }
      library { function { signature { name: "g" } } } versions { producer: 8 }""")
    tfopt.save(tfopt.optimize(tfopt.load(tmp_path / "a.pbtxt")), tmp_path / "b.pb")
    old = graphdef.from_text((tmp_path / "a.pbtxt").read_text())
    new = graphdef.from_binary((tmp_path / "b.pb").read_bytes())
    assert (new.node[1], new.library, new.versions) == (old.node[1], old.library, old.versions)


def test_a_graph_that_is_too_large_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "_MOST_BYTES", 100)
    with pytest.raises(tfopt.Error, match="larger than 2 GiB"):
        tfopt.save(program(PURE), tmp_path / "a.pb")
    assert not list(tmp_path.iterdir())
