"""State, checks and control flow in graphs, and what happens around ops that cannot be compiled."""

# ruff: noqa: E501 (MLIR has long lines)

import re

import numpy as np
import pytest
from support import after, assert_identical, module_from

import tfopt
from tfopt.backends import cpu
from tfopt.execution.clusters import MOST_SPECIALIZATIONS
from tfopt.formats import mlir
from tfopt.transforms.passes import run_passes

TYPES = """
!int = tensor<i32>
!bool = tensor<i1>
!row = tensor<3xf32>
!any = tensor<*xf32>
!handle = tensor<!graph.type<"resource">>
"""
ONE = "%one = graph.Const {value = dense<1> : !int} : () -> !int"
HANDLE = """%v = graph.VarHandleOp {dtype = f32, shape = #graph.shape<3>, shared_name = "v"} : () -> !handle"""


def loop(body, state="!row", initial="%x", controls=""):
    """`body` makes %next from %now, %n times."""
    return f"""
    {ONE}
    %zero = graph.Const {{value = dense<0> : !int}} : () -> !int
    %count, %final = graph.While %zero, {initial} : (!int, !row) -> (!int, {state}) {{
    ^bb0(%i: !int, %unused: {state}):
      %more = graph.Less %i, %n : (!int, !int) -> !bool
      graph.yield %more : !bool
    }} {{
    ^bb0(%j: !int, %now: {state}):
      %k = graph.AddV2 %j, %one : (!int, !int) -> !int
      {body}
      graph.yield %k, %next{controls and f", {controls}"} : !int, {state}{controls and ", !graph.control"}
    }}"""


def program(body, result="%final : !row", top=""):
    type = result.split(" : ")[1]
    return module_from(f"""{TYPES} {top}
    func.func @main(%x: !row, %n: !int) -> {type} {{
      {body}
      func.return {result}
    }}""")


def lowered(module):
    run_passes(cpu.pipeline("cpu"), module := module.clone())
    return tfopt.compile(module_from(mlir.show(module)))


WAYS = {
    "compile": tfopt.compile,
    "interpret": tfopt.interpret,
    "text": lambda module: tfopt.compile(module_from(mlir.show(tfopt.optimize(module)))),
    "hlo": lambda module: tfopt.interpret(after("lower-graph-to-hlo", module)),
    "llvm": lowered,
}
X = np.array([1, 2, 3], np.float32)

ACCUMULATE = program(
    HANDLE
    + loop(
        """%next = graph.Mul %now, %now : (!row, !row) -> !row
        %fine = graph.CheckNumerics %next {message = "square"} : (!row) -> !row loc("guard")
        %added = graph.AssignAddVariableOp %v, %fine : (!handle, !row) -> !graph.control""",
        controls="%added",
    ),
    top='graph.variable "v" = dense<0.0> : !row',
)


@pytest.mark.parametrize("way", WAYS)
def test_a_variable_lasts_between_calls_and_a_failed_check_stops_its_updates(way):
    run = WAYS[way](ACCUMULATE)
    assert_identical(run(X, 2), [X**4])
    assert_identical([run.variables["v"]], [X**2 + X**4])
    run.variables["v"] = [0, 0, 1]
    with pytest.raises(tfopt.Error, match=r"'guard'.*square : Tensor had Inf values"):
        run(np.float32([1e10, 1, 1]), 2_000_000_000)
    assert_identical([run.variables["v"]], [np.float32([1e10, 1, 1]) ** 2 + np.float32([0, 0, 1])])
    assert not run.host_ops


def test_a_variable_keeps_its_type():
    run = tfopt.compile(ACCUMULATE)
    assert list(run.variables) == ["v"] and "w" not in run.variables
    with pytest.raises(tfopt.Error, match=r"must have shape \[3\]"):
        run.variables["v"] = [1.0]


@pytest.mark.parametrize("way", WAYS)
def test_an_assertion_quotes_its_data(way):
    module = program(
        f"""{ONE}
        %holds = graph.Less %n, %one : (!int, !int) -> !bool
        %text = graph.Const {{value = #graph.strings<[], ["{{x}} is"]>}} : () -> tensor<!graph.type<"string">>
        %done = graph.Assert %holds, %text, %x, %n {{summarize = 2}} : (!bool, tensor<!graph.type<"string">>, !row, !int) -> !graph.control
        %final = graph.Neg %x after(%done) : (!row) -> !row"""
    )
    run = WAYS[way](module)
    assert_identical(run(X, 0), [-X])
    with pytest.raises(tfopt.Error, match=re.escape("assertion failed: [{x} is] [0.5 1...] [7]")):
        run(X / 2, 7)


def test_a_loop_whose_shape_grows_runs_on_the_host_and_stops_compiling(monkeypatch):
    monkeypatch.setattr("tfopt.execution.clusters.MOST_SPECIALIZATIONS", 3)
    grow = "%next = graph.ConcatV2 %now, %x, %zero : (!any, !row, !int) -> !any"
    run = tfopt.compile(program(loop(grow, "!any"), "%final : !any"))
    assert_identical(run(X, 2), [np.tile(X, 3)])
    assert run.host_ops == ("While",)
    assert_identical(run(X, MOST_SPECIALIZATIONS), [np.tile(X, MOST_SPECIALIZATIONS + 1)])
    assert "ConcatV2" in run.host_ops


def test_only_the_op_with_a_shape_from_data_runs_on_the_host():
    run = tfopt.compile(
        program(
            """%r = graph.Relu %x : (!row) -> !row
            %places = graph.Where %r : (!row) -> tensor<?x1xi64>
            %final = graph.Neg %places : (tensor<?x1xi64>) -> tensor<?x1xi64>""",
            "%final : tensor<?x1xi64>",
        )
    )
    assert run([-1.0, 1, 1], 0)[0].tolist() == [[-1], [-2]]
    assert run([1.0, 0, 0], 0)[0].tolist() == [[0]]
    assert run.host_ops == ("Where",)


def test_a_branch_that_would_fail_is_no_error_until_it_is_taken():
    run = tfopt.compile(
        program(
            f"""{HANDLE}
            %final = graph.If %n : (!int) -> !any {{
              %read = graph.ReadVariableOp %v : (!handle) -> !any
              graph.yield %read : !any
            }} {{
              graph.yield %x : !row
            }}""",
            "%final : !any",
        )
    )
    assert_identical(run(X, 0), [X])
    with pytest.raises(tfopt.Error, match="Could not find variable v"):
        run(X, 1)


def test_a_variable_is_updated_without_a_copy():
    module = program(
        f"""{HANDLE}
        %added = graph.AssignAddVariableOp %v, %x : (!handle, !row) -> !graph.control""",
        "%added : !graph.control",
        'graph.variable "v" = dense<0.0> : !row',
    )
    run_passes(cpu.pipeline("cpu", until="hlo"), module)
    assert mlir.show(module).count("hlo.fusion") == 1
    assert "tfopt.arena_bytes = 0" in mlir.show(module)


def test_a_fed_string_is_not_compiled_in():
    run = tfopt.compile(
        module_from("""
        !text = tensor<!graph.type<"string">>
        func.func @main(%s: !text) -> tensor<f32> {
          %fits = graph.StaticRegexFullMatch %s {pattern = "a+"} : (!text) -> tensor<i1>
          %y = graph.Cast %fits : (tensor<i1>) -> tensor<f32>
          func.return %y : tensor<f32>
        }""")
    )
    lengths = range(2 * MOST_SPECIALIZATIONS)
    assert [run("a" * n)[0] for n in lengths] == [n > 0 for n in lengths]
    assert run.host_ops == ("StaticRegexFullMatch",)
