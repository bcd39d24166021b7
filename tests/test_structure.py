"""XLA's structural passes keep results. The programs are those of their FileCheck tests."""

import functools
from pathlib import Path

import pytest
from support import (
    after,
    assert_agrees,
    assert_close,
    assert_identical,
    module_from,
    op_names,
    random_inputs,
)
from xdsl.dialects.builtin import ModuleOp

import tfopt
from tfopt.formats import mlir

FOLDER = Path(__file__).parent.parent / "filecheck/transforms/hlo"

# A pass that reorders a contraction's dimensions lets NumPy sum in another order.
COMPARISONS = {
    "cse": assert_identical,
    "simplify-while": assert_identical,
    "simplify-conditionals": assert_identical,
    "hoist-invariants": assert_identical,
    "move-reshapes": assert_identical,
    "fold-transposes": assert_identical,
    "fold-pads": assert_identical,
    "merge-reductions": assert_identical,
    "assign-layouts": assert_close,
}


@functools.cache
def programs(name):
    """Each function of a pass's FileCheck test, as a module."""
    functions = module_from((FOLDER / f"{name}.mlir").read_text()).ops
    return {function.sym_name.data: ModuleOp([function.clone()]) for function in functions}


def assert_same_results(changed, module, compare=assert_identical):
    before, now = tfopt.interpret(module), tfopt.interpret(changed)
    has_branches = {"stablehlo.if", "stablehlo.case"} & set(op_names(module))
    for seed in range(24 if has_branches else 3):
        inputs = random_inputs(module, seed)
        compare(now(*inputs), before(*inputs))


@pytest.mark.parametrize("name", COMPARISONS)
def test_a_pass_keeps_results_and_needs_one_run(name):
    for module in programs(name).values():
        changed = after(name, module, "exact")
        assert_same_results(changed, module, COMPARISONS[name])
        assert op_names(after(name, changed, "exact")) == op_names(changed)


@pytest.mark.parametrize("name", ["simplify-while", "simplify-conditionals", "move-reshapes"])
def test_optimizing_needs_one_run(name):
    for module in programs(name).values():
        optimized = tfopt.optimize(module, numerics="exact")
        assert_same_results(optimized, module)
        assert op_names(tfopt.optimize(optimized, numerics="exact")) == op_names(optimized)


@pytest.mark.parametrize(
    ("option", "name", "program", "op"),
    [
        ("loop_optimization", "simplify-while", "one_trip", "while"),
        ("layout_optimizer", "fold-transposes", "transpose_into_convolution", "transpose"),
        ("remapping", "fold-pads", "pad_into_convolution", "pad"),
    ],
)
def test_an_option_turns_its_passes_off(option, name, program, op):
    for is_on in (True, False):
        optimized = tfopt.optimize(programs(name)[program], {option: is_on})
        assert (f"stablehlo.{op}" in op_names(optimized)) != is_on


@pytest.mark.parametrize(
    "program", ["iotas_and_broadcasts_are_constant_inputs", "a_region_may_capture_only_constants"]
)
def test_folding_keeps_results(program):
    module = programs("constant-fold")[program]
    assert_same_results(after("constant-fold,prune", module), module)


@pytest.mark.parametrize("name", ["inline-calls", "simplify-tuples", *COMPARISONS])
def test_a_pass_copes_with_tuples_tokens_and_calls(name):
    module = module_from((FOLDER / "simplify-tuples.mlir").read_text())
    assert_same_results(after(name, module), module)


def test_a_program_without_tuples_keeps_its_calls():
    module = module_from((FOLDER / "inline-calls.mlir").read_text())
    assert mlir.show(after("simplify-tuples", module)) == mlir.show(module)


@pytest.mark.parametrize("name", COMPARISONS)
def test_a_pass_leaves_kernels_alone(name):
    for module in programs(name).values():
        fused = after("fuse", module)
        assert _kernels(after(name, fused)) <= _kernels(fused)


def _kernels(module):
    return {tuple(op_names(op)) for op in module.walk() if op.name == "hlo.fusion"}


@pytest.mark.parametrize(
    ("name", "program"),
    [
        ("assign-layouts", "one_transpose_at_each_end"),
        ("assign-layouts", "a_weight_gradient"),
        ("merge-reductions", "three_in_one_pass"),
        ("hoist-invariants", "invariants_leave"),
        ("simplify-while", "state"),
    ],
)
def test_the_result_compiles(name, program):
    assert_agrees(programs(name)[program])
