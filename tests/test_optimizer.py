"""The optimizer's rounds and options, and what it reports: remarks, statistics, changed answers."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import optimizer as benchmark
import pytest
from graphs import Node, fed, model, noise, op, pbtxt
from support import assert_close, module_from, op_names

import tfopt
from tfopt.dialects import hlo
from tfopt.dialects.attributes import to_attribute
from tfopt.dialects.graph import ops
from tfopt.execution.verification import Verifier
from tfopt.transforms import remarks
from tfopt.transforms.fixed_point import MOST_ROUNDS, Fingerprint, FixedPoint, Rounds
from tfopt.transforms.graph.notation import neg
from tfopt.transforms.numerics import DEFAULT, EXACT, FAST
from tfopt.transforms.passes import Pass, run_passes, watched_by
from tfopt.transforms.rules import Op, Rule, RulePass

X = fed(noise(4), name="x")
FOLDABLE = op.Mul(X, op.Exp(noise(4)))


def ran(*steps):
    """The labels of the passes that a fixed point runs, on a counter that starts at 0."""
    log = []

    @dataclass(frozen=True)
    class Count(Pass):
        name = "count"
        label: str
        change: object

        def run(self, module):
            log.append(self.label)
            counter[0] = self.change(counter[0])
            module.attributes["count"] = to_attribute(counter[0])

    module, counter = model(X)[0], [0]
    module.attributes["count"] = to_attribute(0)
    run_passes([FixedPoint([(Count(*step), rounds) for *step, rounds in steps])], module)
    return "".join(log)


def test_passes_repeat_until_nothing_changes():
    up, idle = (lambda n: min(n + 1, 2)), (lambda n: n)
    steps = [("l", idle, Rounds.LAST), ("f", idle, Rounds.FIRST), ("u", up, Rounds.EACH)]
    assert ran(*steps, ("i", idle, Rounds.EACH)) == "fuiuiul"  # "i" has seen the last state


def test_passes_that_undo_each_other_come_to_an_end():
    assert ran(("a", lambda _: 1, Rounds.EACH), ("b", lambda _: 0, Rounds.EACH)) == "abb"


def test_a_pass_that_never_settles_is_reported():
    with pytest.warns(UserWarning, match="count had not settled"):
        assert len(ran(("a", lambda n: n + 1, Rounds.EACH))) == MOST_ROUNDS


def test_a_fingerprint_tells_operands_and_constants_apart():
    y, fingerprint = fed(noise(4), name="y"), Fingerprint()
    one, two = np.float32(1), np.float32(2)
    terms = [op.Sub(op.Add(X, y), z) for z in (X, y, one, two)]
    modules = [model(term)[0] for term in terms]
    for module in modules:
        module.attributes.clear()
    assert len(set(map(fingerprint, modules))) == len(terms)
    assert fingerprint(modules[0].clone()) == fingerprint(modules[0])


@pytest.mark.parametrize("make", benchmark.GRAPHS.values())
def test_a_second_run_finds_nothing_to_do(make):
    module, x = make(40), noise(4)
    once = tfopt.optimize(module)
    assert op_names(tfopt.optimize(once)) == op_names(once) != op_names(module)
    assert_close(tfopt.interpret(once)(x), tfopt.interpret(module)(x))


@pytest.mark.parametrize("least, is_folded", [(-1, True), (0, True), (3, True), (4, False)])
def test_a_graph_of_too_few_nodes_is_left_alone(least, is_folded):
    optimized = tfopt.optimize(model(FOLDABLE)[0], {"min_graph_nodes": least})
    assert ("graph.Exp" not in op_names(optimized)) == is_folded


@pytest.mark.parametrize(
    "options, message",
    [
        ({"constant_fold": False}, "did you mean 'constant_folding'"),
        ({"min_graph_nodes": 1.5}, "must be an integer"),
        ({"memory_budget": "much"}, "must be an integer"),
    ],
)
def test_a_bad_option(options, message):
    with pytest.raises(tfopt.Error, match=message):
        tfopt.optimize(model(FOLDABLE)[0], options)


@pytest.mark.parametrize("value", [None, 0, 2, "yes"])
def test_a_switch_takes_the_truth_of_any_value(value):
    optimized = tfopt.optimize(model(FOLDABLE)[0], {"constant_folding": value})
    assert ("graph.Exp" not in op_names(optimized)) == bool(value)


@pytest.fixture
def shell(shell, tmp_path, monkeypatch):
    """The usual one, for a command on the graph of some outputs."""
    monkeypatch.chdir(tmp_path)

    def on_graph(line, *outputs, status=0):
        Path("m.pbtxt").write_text(pbtxt(*outputs))
        return shell(f"{line} m.pbtxt", status)

    return on_graph


def test_options_on_the_command_line(shell):
    assert "Exp" not in shell("tfopt -O", FOLDABLE).out
    assert "Exp" in shell("tfopt -O --option constant_folding=false", FOLDABLE).out
    assert "did you mean" in shell("tfopt -O --option remaping=false", FOLDABLE, status=2).err
    assert "true or false" in shell("tfopt -O --option remapping=no", FOLDABLE, status=2).err
    checked = op.CheckNumerics(op.Log(op.Sub(X, X)), message="Bad!")
    shell("tfopt-run --random", checked, status=1)
    assert "-inf" in shell("tfopt-run --random --option debug_stripper=true", checked).out


def test_statistics(shell):
    lines = shell("tfopt --constant-fold --cse --stats", FOLDABLE).err.splitlines()
    assert [" ".join(line.split()) for line in lines] == [
        "3 ops at first",
        "2 ops constant-fold -1 Exp",
        "2 ops cse",
        "2 ops in all -1 Exp",
    ]


def scaled(scale):
    product = op.MatMul(fed(noise(2, 3), name="x"), noise(3, 4))
    return op.Mul(product, np.float32(scale), name="y")


@pytest.mark.parametrize(
    "scale, numerics, words",
    [
        (2, "default", "fired on node 'y' (Mul)"),
        (2, "exact", "declined on node 'y' (Mul): it needs --numerics default"),
        (np.inf, "default", "declined on node 'y' (Mul): "),
    ],
)
def test_a_remark_is_made_once(shell, scale, numerics, words):
    line = f"tfopt -O -O --remarks --numerics {numerics}"
    remarks = shell(line, op.Identity(scaled(scale))).err.splitlines()
    (said,) = [remark for remark in remarks if "scale-into-weights " in remark]
    assert said.startswith(f"fold-batch-norm: scale-into-weights {words}")


def pass_of(*rules):
    return dataclass(type("Mine", (RulePass,), {"name": "mine", "RULES": rules}), frozen=True)


def test_a_guard_explains_itself_only_to_a_listener():
    calls, said = [], []

    def is_scalar(*, x):
        """x is a scalar."""
        calls.append(x)

    step = pass_of(Rule("twice", neg(neg("x")), "x", EXACT, is_scalar))()
    module, _ = model(op.Neg(op.Neg(X), name="y"))
    run_passes([step], module)
    assert len(calls) == 1
    with remarks.heard_by(said.append):
        run_passes([step], module)
    (remark,) = map(str, said)
    assert remark == "twice declined on node 'y' (Neg): its condition fails: x is a scalar."


RIGHT = Rule("right", neg(neg("x")), "x", EXACT)


def verify_each(rule, source, numerics=DEFAULT):
    module, notes = model(source)[0] if isinstance(source, Node) else source, []
    with watched_by(Verifier(module, {}, numerics, notes.append)):
        run_passes([pass_of(RIGHT, rule)(numerics.name.lower())], module)
    return notes


def around(node):
    """With right rewrites before and after it."""
    return op.Neg(op.Neg(op.Abs(node(op.Neg(op.Neg(X))))))


@pytest.mark.parametrize(
    "rule, node, words",
    [
        (
            Rule("wrong", Op(ops.Sub, "x", "x"), 0, EXACT),
            lambda x: op.Sub(x, x, name="it"),
            r"\(Sub\)\) changed the answer for .* special values: output .* was nan, and is 0",
        ),
        (
            Rule("wrong", Op(ops.CheckNumerics, "x"), "x", EXACT),
            lambda x: op.CheckNumerics(x, message="Bad!", name="it"),
            ".* it no longer fails: .*Bad!",
        ),
    ],
)
def test_the_rule_that_changes_an_answer_is_named(rule, node, words):
    with pytest.raises(tfopt.Error, match=rf"--mine \(wrong fired on node 'it' {words}"):
        verify_each(rule, around(node))


def test_rounding_counts_only_at_exact():
    rule = Rule("wrong", Op(ops.Square, Op(ops.Sqrt, Op(ops.Abs, "x"))), Op(ops.Abs, "x"), EXACT)
    output = op.Square(op.Sqrt(op.Abs(X)))
    assert verify_each(rule, output) == verify_each(rule, output, FAST) == []
    with pytest.raises(tfopt.Error, match="wrong fired"):
        verify_each(rule, output, EXACT)


def test_a_change_to_a_variable_alone_is_found():
    module = module_from("""
        !t = tensor<4xf32>
        !handle = tensor<!graph.type<"resource">>
        func.func @main(%x: !t) -> !t {
          %v = graph.VarHandleOp {dtype = f32, shape = #graph.shape<4>, shared_name = "v"}
            : () -> !handle
          %size = graph.Abs %x : (!t) -> !t
          %write = graph.AssignVariableOp %v, %size : (!handle, !t) -> !graph.control
          %y = graph.Identity %x after(%write) : (!t) -> !t
          func.return %y : !t
        }""")
    with pytest.raises(tfopt.Error, match="variable 'v' at"):
        verify_each(Rule("wrong", Op(ops.Abs, "x"), "x", EXACT), module)


def test_random_numbers_without_a_seed_are_no_change(shell):
    draw = op.RandomUniform(np.int32([4]), dtype=np.dtype("float32"))
    np.save("x.npy", noise(4))  # made-up inputs would each be run through hundreds of HLO ops
    line = "tfopt -O --lower-to loop --verify-each --input x=x.npy"
    notes = shell(line, op.Mul(op.Identity(draw), FOLDABLE)).err
    assert "renews the random numbers" in notes and "stops at --lower-hlo-to-loop" in notes


def test_a_pass_that_is_meant_to_change_answers_gets_a_note(shell):
    checked = op.CheckNumerics(X, message="Bad!")
    assert (
        "as it may: it no longer fails" in shell("tfopt --strip-debug --verify-each", checked).err
    )


def test_fast_numerics_on_given_inputs(shell):
    guarded = op.Log(op.AddV2(op.Sub(np.float32(1), X), np.float32(1e-9)))
    np.save("ones.npy", np.ones(4, np.float32))
    np.save("zeros.npy", np.zeros(4, np.float32))
    shell("tfopt -O --verify-each --input x=ones.npy", guarded)
    shell("tfopt -O --verify-each --numerics fast --input x=zeros.npy", guarded)
    error = shell(
        "tfopt -O --verify-each --numerics fast --input x=ones.npy", guarded, status=1
    ).err
    assert "fired on" in error and "for the given inputs" in error and "and is -inf" in error


def test_what_cannot_be_verified_is_refused(shell):
    assert "not supported: Blur" in shell("tfopt -O --verify-each", op.Blur(X), status=1).err
    assert "goes with --verify-each" in shell("tfopt -O --input x=x.npy", X, status=2).err


def test_a_made_up_input_that_keeps_a_loop_going_is_left_out(monkeypatch):
    monkeypatch.setattr("tfopt.execution.verification._MOST_TRIPS", 10)
    module = module_from("""
        func.func @main(%x: tensor<f32>) -> tensor<f32> {
          %y = stablehlo.while(%a = %x) : tensor<f32> cond {
            %go = stablehlo.compare NE, %a, %a : (tensor<f32>, tensor<f32>) -> tensor<i1>
            stablehlo.return %go : tensor<i1>
          } do {
            stablehlo.return %a : tensor<f32>
          }
          %z = stablehlo.negate %y : tensor<f32>
          func.return %z : tensor<f32>
        }""")
    with pytest.raises(tfopt.Error, match=r"output .* was"):
        verify_each(Rule("wrong", Op(hlo.Negate, "x"), "x", EXACT), module)
