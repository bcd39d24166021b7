"""What the cases of the rules do not show: trees, chains, variables and private ops."""

import pytest
from support import (
    assert_agrees,
    assert_keeps_results,
    module_from,
    op_names,
)
from test_rules import check, files_of, functions_in, rule_of

import tfopt
from tfopt.dialects.graph.ops.fused import COMPOSABLE
from tfopt.transforms.graph.arithmetic import SimplifyArithmetic
from tfopt.transforms.graph.arithmetic.composition import ComposeUnaryOps

ALGORITHMS = {
    "regroup-sum": SimplifyArithmetic,
    "regroup-product": SimplifyArithmetic,
    "unary-before-split": SimplifyArithmetic,
    "compose-unary-ops": ComposeUnaryOps,
}


@pytest.mark.parametrize("name", ALGORITHMS)
def test_an_algorithm_keeps_results(name):
    step = ALGORITHMS[name]
    cases = {case: text for file in files_of(step) for case, text in functions_in(file).items()}
    firing = [case for case in cases if rule_of(case) == name and not case.startswith("no_")]
    assert firing
    for case in firing:
        levels, ran = check(step, cases[case], case)
        assert name in levels and ran


def chain_of(steps, type="tensor<8xf32>"):
    """Each step is an op, and what follows its first operand."""
    lines = [
        f"%v{n + 1} = graph.{op} %v{n}{rest} : ({type}{f', {type}' * rest.count('%')}) -> {type}"
        for n, (op, rest) in enumerate(steps)
    ]
    body = "\n".join([*lines, f"func.return %v{len(steps)} : {type}"])
    return module_from(f"func.func @main(%v0: {type}, %y: {type}) -> {type} {{\n{body}\n}}")


def test_a_sum_deeper_than_the_stack_becomes_one_op():
    module = chain_of([("AddV2", ", %y")] * 1200, "tensor<8xi32>")
    changed = assert_keeps_results("simplify-arithmetic", module, numerics="exact")
    assert [name for name in op_names(changed) if "graph" in name] == ["graph.AddN"]


@pytest.mark.parametrize("name", COMPOSABLE)
def test_a_composition_means_its_steps(name):
    module = chain_of([("Sigmoid", ""), (name, "")])
    changed = assert_keeps_results("compose-unary-ops", module, numerics="exact")
    assert "graph._UnaryOpsComposition" in op_names(changed)


def test_a_composition_compiles_and_needs_remapping():
    module = chain_of([("Abs", ""), ("Sqrt", ""), ("Tanh", "")])
    composed = tfopt.optimize(module)
    assert "graph._UnaryOpsComposition" in op_names(composed)
    assert_agrees(composed)
    for source in (module, composed):
        assert op_names(tfopt.optimize(source, {"remapping": False})) == op_names(module)


@pytest.mark.parametrize("names, cause", [("[]", "at least one"), ('["Erf"]', "unary op 'Erf'")])
def test_a_composition_of_what_it_cannot_hold_is_refused(names, cause):
    with pytest.raises(tfopt.Error, match=cause):
        chain_of([("_UnaryOpsComposition", f" {{op_names = {names}}}")])
