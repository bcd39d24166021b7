"""Slices whose starts are known only at run time, such as a loop's counter."""

# ruff: noqa: E501 (MLIR has long lines)

import numpy as np
import pytest
from graphs import fed, model, noise, op
from support import after, assert_identical, module_from

import tfopt

X = noise(4, 5, 3)


def test_indices_and_their_gradients_need_no_value_to_compile():
    x, t = fed(X), fed(np.int32(0))
    bounds = op.Pack(1, t), op.Pack(3, op.AddV2(t, 1)), [1, 1]
    column = op.StridedSlice(x, *bounds, shrink_axis_mask=2)
    begin = op.Pack(0, op.Abs(t), 0)
    box = op.Slice(x, begin, [-1, 2, 3])
    rest = op.Sub(op.Sub(op.Shape(x), op.Shape(box)), begin)
    module, _ = model(
        column,
        op.StridedSliceGrad(X.shape, *bounds, column, shrink_axis_mask=2),
        op.TensorStridedSliceUpdate(x, *bounds, 7.0, shrink_axis_mask=2),
        box,
        op.Pad(box, op.Pack(begin, rest, axis=1)),
    )
    run = tfopt.compile(after("lower-graph-to-hlo", module))
    for step in (0, 3, -2):
        in_column, in_box = np.zeros((2, *X.shape), bool)
        in_column[1:3, step] = in_box[:, abs(step) : abs(step) + 2] = True
        of_column = X[1:3, step], np.where(in_column, X, 0), np.where(in_column, 7, X)
        of_box = X[:, abs(step) : abs(step) + 2], np.where(in_box, X, 0)
        assert_identical(run(X, step), [*of_column, *of_box])
    with pytest.raises(tfopt.Error, match="slice index 5 of dimension 1 out of bounds"):
        run(X, 5)
    with pytest.raises(tfopt.Error, match=r"Expected size\[1\] in \[0, 1\], but got 2"):
        run(X, 4)


def test_a_gradient_takes_the_length_of_its_range_from_what_it_is_given():
    bounds = fed(np.int32([0, 0])), fed(np.int32([0, 0])), [1, 2]
    module, _ = model(op.StridedSliceGrad([1, 5], *bounds, [1, 2], shrink_axis_mask=1))
    run = tfopt.compile(after("lower-graph-to-hlo", module))
    assert run([0, -9], [1, 3])[0].tolist() == [[1, 0, 2, 0, 0]]
    assert run([0, -3], [1, 9])[0].tolist() == [[0, 0, 1, 0, 2]]
    with pytest.raises(tfopt.Error, match="shape of dy has a size of 2 instead of 3"):
        run([0, 0], [1, 5])


def test_a_range_outside_a_loop_is_cut_short_at_the_edge():
    i = fed(np.int32(0))
    module, _ = model(op.StridedSlice(fed(X), op.Pack(i), op.Pack(op.AddV2(i, 2)), [1]))
    run = tfopt.compile(module)
    for start in (1, 3, -1):
        assert_identical(run(X, start), [X[start : start + 2]])


def loop(name, first, step, test, limit, total, body):
    """`body` makes %name_next from the counter %name and from %name_sum."""
    numbers = {"first": first, "step": step, "limit": limit}
    constants = "\n".join(
        f"%{name}_{key} = graph.Const {{value = dense<{n}> : !int}} : () -> !int"
        for key, n in numbers.items()
    )
    return f"""{constants}
    %{name}_end, %{name}_total = graph.While %{name}_first, {total} : (!int, !real) -> (!int, !real) {{
    ^bb0(%{name}_now: !int, %{name}_unused: !real):
      %{name}_more = graph.{test} %{name}_now, %{name}_limit : (!int, !int) -> tensor<i1>
      graph.yield %{name}_more : tensor<i1>
    }} {{
    ^bb0(%{name}: !int, %{name}_sum: !real):
      {body}
      %{name}_then = graph.AddV2 %{name}, %{name}_step : (!int, !int) -> !int
      graph.yield %{name}_then, %{name}_next : !int, !real
    }}"""


def window(name, start):
    """Add up x[start : start + 2]."""
    return f"""%stop = graph.AddV2 {start}, %two : (!int, !int) -> !int
    %begin = graph.Pack {start} : (!int) -> !one
    %end = graph.Pack %stop : (!int) -> !one
    %part = graph.StridedSlice %x, %begin, %end, %unit : (!row, !one, !one, !one) -> tensor<?xf32>
    %more = graph.Sum %part, %axis : (tensor<?xf32>, !int) -> !real
    %{name}_next = graph.AddV2 %{name}_sum, %more : (!real, !real) -> !real"""


def compiled(body):
    text = f"""!int = tensor<i32> !one = tensor<1xi32> !real = tensor<f32> !row = tensor<8xf32>
    func.func @main(%x: !row) -> !real {{
      %two = graph.Const {{value = dense<2> : !int}} : () -> !int
      %axis = graph.Const {{value = dense<0> : !int}} : () -> !int
      %unit = graph.Const {{value = dense<1> : !one}} : () -> !one
      %zero = graph.Const {{value = dense<0.0> : !real}} : () -> !real
      {body}
      func.return %i_total : !real
    }}"""
    return tfopt.compile(module_from(text))


ROW = np.float32(10) ** np.arange(8, dtype=np.float32) % 97


@pytest.mark.parametrize(
    ("test", "limit", "starts", "is_inside"),
    [
        ("Less", 7, range(0, 7, 3), True),
        ("GreaterEqual", 0, range(6, -1, -2), True),
        ("LessEqual", 7, range(4, 8, 3), False),
        ("Greater", -2, range(1, -2, -2), False),
    ],
)
def test_a_loop_compiles_only_if_its_range_stays_inside(test, limit, starts, is_inside):
    run = compiled(loop("i", starts.start, starts.step, test, limit, "%zero", window("i", "%i")))
    assert run(ROW)[0] == sum(ROW[i : i + 2].sum() for i in starts)
    assert ("While" not in run.host_ops) == is_inside


@pytest.mark.parametrize(("rows", "is_inside"), [(3, True), (4, False)])
def test_a_start_may_come_from_two_loops(rows, is_inside):
    start = """%twice = graph.Mul %i, %two : (!int, !int) -> !int
    %start = graph.AddV2 %twice, %j : (!int, !int) -> !int"""
    inner = loop("j", 0, 1, "Less", 2, "%i_sum", f"{start}\n{window('j', '%start')}")
    inner += "\n%i_next = graph.Identity %j_total : (!real) -> !real"
    run = compiled(loop("i", 0, 1, "Less", rows, "%zero", inner))
    assert run(ROW)[0] == sum(ROW[n : n + 2].sum() for n in range(2 * rows))
    assert ("While" not in run.host_ops) == is_inside
