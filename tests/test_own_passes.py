"""Rules and passes that users write, and the ways in which they are loaded.

Rules are made inside tests, since test_rules.py takes any that it finds for tfopt's.
"""

import contextlib
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from support import module_from, op_names
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import RewritePattern

import tfopt
from tfopt.graph import Graph
from tfopt.passes import (
    DEFAULT,
    EXACT,
    FAST,
    Op,
    Pass,
    Rule,
    RulePass,
    Splat,
    after,
    before,
    hlo,
    ops,
    pipeline,
    repeat,
    run,
)
from tfopt.testing import check_rewrite
from tfopt.tools import compile as tfopt_compile
from tfopt.tools import opt, view
from tfopt.tools import run as tfopt_run
from tfopt.transforms import remarks
from tfopt.transforms.passes import watched_by

EXAMPLES = Path(__file__).parents[1] / "examples"
X = np.float32([1, -2, 3])
PUBLIC = {
    "passes": """Rule rule Op Constant Splat EXACT DEFAULT FAST ops hlo Pass RulePass constant_value
        fired declined run repeat pipeline before after blas""",
    "graph": "Graph Value Variable define_op ops",
    "lax": """Tensor exp log logistic tanh sqrt rsqrt maximum minimum select convert reshape
        transpose reverse concatenate pad dynamic_slice dynamic_update_slice dot reduce_sum
        reduce_max reduce_min""",
    "testing": "check_rewrite Report",
}


@pytest.mark.parametrize("name", PUBLIC)
def test_the_public_names_are_those_promised_and_documented(name):
    module, page = getattr(tfopt, name), (EXAMPLES.parent / "docs/extending.md").read_text()
    assert sorted(module.__all__) == sorted(PUBLIC[name].split())
    assert [x for x in module.__all__ if not hasattr(module, x) or f"`{x}" not in page] == []


def model(function=lambda x: -x, shape=(3,)):
    g = Graph()
    return g.module({"y": function(g.placeholder("x", np.float32, shape))})


def wrong(level=EXACT):
    """Results show whether it ran."""
    return Rule("wrong", Op(ops.Neg, "x"), Op(ops.Abs, "x"), level)


def using(*steps):
    return {"custom_optimizers": steps}


def passes_in(action):
    names = []
    with watched_by(lambda step, _: contextlib.nullcontext(names.append(step.name))):
        action()
    return names


@dataclass(frozen=True)
class Idle(ModulePass):
    name = "idle"

    def apply(self, ctx, op):
        assert ctx.get_optional_op("stablehlo.add")


def test_a_rule_joins_the_optimizer_and_the_compiler_at_its_level():
    assert "graph.Abs" in op_names(tfopt.optimize(model(), using(wrong())))
    assert tfopt.compile(model(), options=using(wrong()))(X)[0].tolist() == [1, 2, 3]
    assert "graph.Neg" in op_names(tfopt.optimize(model(), using(wrong(DEFAULT)), "exact"))
    assert "graph.Abs" in op_names(tfopt.optimize(model(), using(wrong(FAST)), "fast"))
    assert "graph.Neg" in op_names(tfopt.optimize(model()))
    on_hlo = Rule("wrong", Op(hlo.Negate, "x"), lambda x: x * x, EXACT)
    assert tfopt.compile(model(), options=using(on_hlo))(X)[0].tolist() == [1, 4, 9]


def test_a_pass_runs_beside_the_one_that_it_names():
    names = passes_in(lambda: tfopt.optimize(model(), using(before("remap", Idle))))
    assert names.count("idle") == 1 and names[names.index("idle") + 1] == "remap"
    options = using(after("tile-loops", Idle()), before("infer-shapes", Idle))
    names = passes_in(lambda: tfopt.compile(model(), options=options))
    assert names.count("idle") == 2
    assert names[names.index("tile-loops") + 1] == names[names.index("infer-shapes") - 1] == "idle"


def test_a_pass_above_the_level_is_left_out():
    bold = type("Bold", (Idle,), {"LEVEL": FAST})
    assert "idle" not in passes_in(lambda: tfopt.optimize(model(), using(bold)))
    assert "idle" in passes_in(lambda: tfopt.optimize(model(), using(bold), "fast"))


class DropOneNeg(Pass):
    name = "drop-one-neg"

    def run(self, module):
        for op in [op for op in module.walk() if isinstance(op, ops.Neg) and op.outs[0].uses][:1]:
            op.results[0].replace_all_uses_with(op.operands[0])


def test_pipelines_are_built_reordered_and_repeated():
    module = model(lambda x: -abs(-abs(-x)))
    assert op_names(run(module, DropOneNeg, "prune")).count("graph.Neg") == 2
    assert op_names(run(module, repeat(Idle, DropOneNeg, "prune,cse"))).count("graph.Neg") == 0
    assert op_names(module).count("graph.Neg") == 3
    backwards = pipeline("graph", {"remapping": False})[::-1]
    assert passes_in(lambda: run(module, *backwards)) == [step.name for step in backwards]
    assert "graph.Neg" in op_names(run(model(), repeat(wrong(FAST))))
    assert "graph.Abs" in op_names(run(model(), repeat(wrong(FAST)), numerics="fast"))


def test_the_check_passes_a_true_rule_and_catches_others():
    def double(level):
        return Rule("double", Op(ops.AddV2, "x", "x"), Op(ops.Mul, "x", 2), level)

    assert check_rewrite(double(EXACT), model(lambda x: x + x, (None,))).fired == {"double": EXACT}
    zero = Rule("zero", Op(ops.Sub, "x", "x"), 0, DEFAULT)
    with pytest.raises(AssertionError, match=r"zero at default: output 'y:0' .* was nan"):
        check_rewrite(zero, model(lambda x: x - x))
    with pytest.raises(AssertionError, match="drop-one-neg at exact"):
        check_rewrite(DropOneNeg, model())
    with pytest.raises(AssertionError, match="zero was not checked: it changes nothing"):
        check_rewrite(zero, model())


def test_a_number_in_a_replacement_suits_its_op_and_not_the_result():
    g = Graph()
    module = g.module({"y": g.op("Sum", g.placeholder("x", np.float32, (3, 1)) * 2, 1) > 1})
    old = Op(ops.Greater, Op(ops.Sum, Op(ops.Mul, "x", Splat("c")), 1), 1)
    new = Op(ops.Less, 1, Op(ops.Sum, Op(ops.Mul, "c", "x"), 1))
    assert check_rewrite(Rule("mirror", old, new, EXACT), module).compared


@pytest.mark.parametrize(
    "op, attributes", [(ops.LeakyRelu, {"alpha": 0.1}), (ops.Squeeze, {"squeeze_dims": [0]})]
)
def test_attributes_match_as_they_were_written(op, attributes):
    g = Graph()
    module = g.module({"y": g.op(op, g.placeholder("x", np.float32, None), **attributes)})
    drop = Rule("drop", Op(op, "x", **attributes), "x", EXACT)
    assert op.name not in op_names(run(module, drop))


def test_a_plain_pattern_is_a_step():
    class DropAbs(RewritePattern):
        LEVEL = DEFAULT

        def match_and_rewrite(self, op, rewriter):
            if isinstance(op, ops.Abs) and isinstance(op.operands[0].owner, ops.Abs):
                rewriter.replace(op, [], op.operands)

    module = model(lambda x: abs(abs(x)))
    assert op_names(run(module, DropAbs())).count("graph.Abs") == 1
    assert check_rewrite(DropAbs, module).fired == {"DropAbs": DEFAULT}


class Breaks(Pass):
    name = "breaks"

    def run(self, module):
        op = next(op for op in module.walk() if isinstance(op, ops.Neg))
        op.operands = [op.results[0]]


def neg(new, level=EXACT, **keywords):
    return Rule("mine", Op(ops.Neg, "x"), new, level, **keywords)


def a_pass(**methods):
    return type("Mine", (Pass,), {"name": "mine", "__module__": __name__, **methods})


@pytest.mark.parametrize(
    "step, message",
    [
        (lambda: neg("y"), "rule mine on Neg: unknown name 'y'"),
        (lambda: neg("x", when=lambda z: z), "rule mine on Neg: unknown name 'z'"),
        (lambda: neg(lambda x: {}), "rule mine on Neg: its replacement must be a term"),
        (lambda: neg(Op(ops.Mul, "x")), r"rule mine on Neg: takes \(x, y\)"),
        (lambda: neg(Op(ops.Neg, "x")), "rule mine applies endlessly"),
        (lambda: neg("x", "exact"), "rule mine: its level must be"),
        (lambda: neg("x", {"real": EXACT}), "rule mine: 'real' must be letters"),
        (lambda: Rule("mine", "x", "x", EXACT), "rule mine: it must match an Op"),
        (lambda: Rule("mine", Op(ops.Neg, "x", k=1), "x", EXACT), "mine.*unknown attribute"),
        (lambda: Rule("mine", Op(ops.Sum, "x"), "x", EXACT), "mine: graph.Sum: takes .* has 1"),
        (lambda: Rule("mine", Op(hlo.Abs, Op(hlo.Add, "x")), "x", EXACT), "add: cannot take 1"),
        (lambda: neg(lambda x: [x, x]), "rule mine on Neg: it must give 1 result"),
        (lambda: Rule("mine", Op(ops.Sum, "x", [0]), "x", EXACT), r"mine: \[0\] is not a term"),
        (lambda: neg(Op(ops.Sum, "x", 0.5)), "rule mine on Neg: 0.5 cannot be int32"),
        (lambda: a_pass(), "Mine: a Pass needs a method run"),
        (lambda: a_pass(run=lambda _, module: module.clone()), "pass mine: .*in place"),
        (lambda: a_pass(run=print, __init__=lambda _, k: None), "Mine: .*'k'; give an instance"),
        (lambda: Op("Neg", "x"), "Op takes an op's class"),
        (lambda: type("Mine", (Pass,), {}), "Mine: a pass needs a name"),
        (lambda: type("Mine", (RulePass,), {"name": "mine"}), "Mine: its RULES must be"),
        (lambda: Breaks, "pass breaks: .*invalid.*before its definition"),
        (lambda: before("fuze", Idle), "unknown pass 'fuze'; did you mean 'fuse'"),
        (lambda: print, "expected a pass, a Rule or a RewritePattern"),
    ],
)
def test_a_mistake_is_named(step, message):
    with pytest.raises(tfopt.Error, match=message):
        tfopt.optimize(model(), using(step()))


def test_a_users_exception_keeps_its_traceback():
    def faulty(x):
        return {}["oops"]

    class Pattern(RewritePattern):
        def match_and_rewrite(self, op, rewriter):
            faulty(op)

    rule_notes = ["in rule mine on Neg", "in pass mine"]
    for step, notes in [(neg(faulty), rule_notes), (Pattern, ["in pass Pattern"])]:
        with pytest.raises(KeyError) as caught:
            run(model(), step)
        assert (caught.traceback[-1].name, caught.value.__notes__) == ("faulty", notes)


PLUGIN = """
from tfopt.passes import *
from xdsl.transforms.common_subexpression_elimination import *  # its "cse" is not the user's

class Wrong(RulePass):
    name = "wrong"
    RULES = [Rule("wrong", Op(ops.Neg, "x"), Op(ops.Abs, "x"), EXACT)]

OPTIMIZERS = [Wrong]
"""


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """A model whose plain code is in the cache."""
    monkeypatch.setenv("TFOPT_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("TFOPT_CACHE_MB", "10")
    tfopt.save(model(), path := tmp_path / "model.mlir")
    assert tfopt.compile(path)(X)[0][0] == -1
    return path


def test_the_cache_is_kept_out_of_it(saved):
    on_hlo = Rule("wrong", Op(hlo.Negate, "x"), "x", EXACT)
    assert tfopt.compile(saved, options=using(on_hlo))(X)[0][0] == 1
    assert tfopt.compile(saved)(X)[0][0] == -1


def test_an_installed_package_registers_by_an_entry_point(saved, tmp_path, monkeypatch, capsys):
    (info := tmp_path / "site/wrong-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: wrong\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[tfopt.plugins]\nwrong = wrong_plugin\n")
    (info.parent / "wrong_plugin.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(info.parent)
    try:
        assert tfopt.compile(saved)(X)[0][0] == 1
        assert tfopt.compile(saved, options={"use_plugin_optimizers": False})(X)[0][0] == -1
        assert opt.main(["--wrong", str(saved)]) == 0
        assert "graph.Abs" in capsys.readouterr().out
    finally:
        sys.modules.pop("wrong_plugin", None)


def test_load_serves_one_command(saved, tmp_path, capsys):
    (plugin := tmp_path / "mine.py").write_text(PLUGIN)
    np.save(tmp_path / "x.npy", X)
    for flags, expected in [([f"--load={plugin}"], "[1. 2. 3.]"), ([], "[-1.  2. -3.]")]:
        assert tfopt_run.main([str(saved), f"--input=x={tmp_path}/x.npy", *flags]) == 0
        assert expected in capsys.readouterr().out
    assert opt.main(["--wrong", "--verify-each", str(saved), "--load", str(plugin)]) == 1
    assert "--wrong (wrong fired on" in capsys.readouterr().err
    assert opt.main(["--list-passes", "--load", str(plugin)]) == 0
    assert "--wrong[=numerics=default]" in capsys.readouterr().out


@pytest.mark.parametrize(
    "source, message",
    [
        (None, "cannot read it"),
        ("def f(:", "it is not valid Python"),
        (PLUGIN.replace('name = "wrong"', 'name = "a b"'), "'a b' cannot be the name of a pass"),
        ("OPTIMIZERS = 1", "OPTIMIZERS must be a list"),
        (PLUGIN.replace('name = "wrong"', 'name = "cse"'), "there is already a pass cse"),
    ],
)
def test_a_bad_file_is_named(source, message, tmp_path, capsys):
    if source:
        (tmp_path / "mine.py").write_text(source)
    assert opt.main(["--load", f"{tmp_path}/mine.py", "--prune", str(EXAMPLES / "swish.mlir")]) == 1
    assert f"mine.py: {message}" in capsys.readouterr().err


def test_a_file_imports_its_neighbours_and_takes_no_flag(tmp_path, capsys):
    (tmp_path / "neighbour.py").write_text(PLUGIN.replace('name = "wrong"', 'name = "remarks"'))
    (tmp_path / "mine.py").write_text("from neighbour import *")
    assert opt.main(["--load", f"{tmp_path}/mine.py", str(EXAMPLES / "swish.mlir")]) == 1
    assert "--remarks is a flag already" in capsys.readouterr().err


def test_the_example_works_through_every_command(own_ops, tmp_path, capsys):
    assert len((EXAMPLES / "swish.py").read_text().splitlines()) < 40
    words = ["--load", str(EXAMPLES / "swish.py"), str(EXAMPLES / "swish.mlir")]
    for flag in ("--fuse-swish", "-O"):
        assert opt.main([*words, flag, "--verify-each"]) == 0
        fused = module_from(capsys.readouterr().out)
        assert [name for name in op_names(fused) if "graph" in name] == ["graph.Swish"]
    for tool, flag in [
        (tfopt_run, "--random"),
        (tfopt_compile, f"-o{tmp_path}/swish"),
        (view, f"-o{tmp_path}/swish.html"),
    ]:
        with remarks.heard_by((said := []).append):
            assert tool.main([*words, flag]) == 0
        assert "swish" in [remark.rewrite for remark in said if remark.verdict == "fired"]
    x = np.float32([1, -2, 3, 0])
    np.testing.assert_allclose(tfopt.compile(fused)(x)[0], x / (1 + np.exp(-x)), rtol=1e-6)
