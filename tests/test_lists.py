"""TensorList, Optional, TensorArray and Stack: their values, their errors, and their loops."""

# ruff: noqa: E501 (a case is one line, and MLIR has long lines)

import functools
import re

import numpy as np
import pytest
from graphs import Shape, fed, model, noise, op
from support import assert_identical, module_from

import tfopt
from tfopt.backends import cpu
from tfopt.formats import mlir
from tfopt.transforms.passes import run_passes

F32, I32, VARIANT = np.dtype("float32"), np.dtype("int32"), np.dtype([("variant", "V1")])
FLOATS = {"element_dtype": F32}
X, ZERO = noise(4, 3), np.zeros(3, F32)
WORDS = np.array([b"a", b"bc"], object)
x, two, nine = fed(X), fed(np.int32(2)), fed(np.int32(9))
rows = op.TensorListFromTensor(x, [-1])
first = op.TensorListGetItem(rows, 0, -1, **FLOATS)


def int64(*numbers):
    return np.array(numbers, np.int64)


def stack(items, **attributes):
    return op.TensorListStack(items, -1, **FLOATS, **attributes)


def empty(most=-1):
    return op.EmptyTensorList(-1, most, **FLOATS)


def reserved(size, shape=(3,)):
    return op.TensorListReserve(shape, size, **FLOATS)


def pop(items):
    return op.TensorListPopBack(items, -1, **FLOATS)


def value_of(optional):
    return op.OptionalGetValue(optional, output_types=[F32], output_shapes=[Shape((4, 3))])


def array(size, *writes, **attributes):
    """The handle and the flow of an array after each write, an op and its operands."""
    made = op.TensorArrayV3(size, dtype=F32, **attributes)
    return written(made[0], made[1], *writes)


def written(handle, flow, *writes):
    for write, *operands in writes:
        flow = write(handle, *operands, flow)
    return handle, flow


def read(array, index):
    return op.TensorArrayReadV3(array[0], index, array[1], dtype=F32)


def gather(array, indices):
    return op.TensorArrayGatherV3(array[0], indices, array[1], dtype=F32)


def gradient(array, *writes):
    made = op.TensorArrayGradV3(*array, source="loss")
    return written(made[0], made[1], *writes)


def later(value, after):
    return op.IdentityN(value, after)[0]


def popped(*elements, most=-1, pops=1):
    handle = op.StackV2(most, elem_type=F32)
    for element in elements:
        handle = later(handle, op.StackPushV2(handle, element))
    for _ in range(pops):
        handle = later(handle, top := op.StackPopV2(handle, elem_type=F32))
    return top


def read_again(array):
    return read((array[0], later(array[1], read(array, 2))), two)


WRITE, UNSTACK = op.TensorArrayWriteV3, (op.TensorArrayScatterV3, [0, 1, 2, 3], x)
wide = op.TensorArrayGradWithShape(*array(4, UNSTACK), [2], source="jacobian")
nested = op.TensorListPushBack(op.EmptyTensorList([], -1, element_dtype=VARIANT), rows)
halves = op.TensorListSplit(x, [-1, 3], int64(2, 2))
ragged = op.TensorListSplit(x, [-1, 3], int64(1, 0, 3))
some = op.OptionalFromValue(x)

COMPILED = {
    "get": (op.TensorListGetItem(rows, two, -1, **FLOATS), X[2]),
    "get what was never set": (op.TensorListGetItem(reserved(3, -1), two, [3], **FLOATS), ZERO),
    "set": (stack(op.TensorListSetItem(reserved(3, -1), two, first)), [ZERO, ZERO, X[0]]),
    "set past the end": (stack(op.TensorListSetItem(rows, 5, first, resize_if_index_out_of_bounds=True)), [*X, ZERO, X[0]]),
    "push": (stack(op.TensorListPushBack(rows, first)), [*X, X[0]]),
    "pop": (pop(pop(rows))[1], X[2]),
    "grow over what was popped": (stack(op.TensorListResize(pop(rows), 5)), [*X[:3], ZERO, ZERO]),
    "stack nothing": (stack(reserved(0)), X[:0]),
    "length": (op.TensorListLength(pop(rows)), np.int32(3)),
    "a list is a scalar": (op.Rank(rows), np.int32(0)),
    "element shape": (op.TensorListElementShape(rows, shape_type=I32), np.int32([-1])),
    "gather": (op.TensorListGather(rows, fed(np.int32([3, 0, 3])), -1, **FLOATS), X[[3, 0, 3]]),
    "gather the first": (op.TensorListGather(rows, [0, 1], -1, **FLOATS), X[:2]),
    "scatter": (stack(op.TensorListScatter(x, [4, 0, 0, 1], -1)), [X[2], X[3], ZERO, ZERO, X[0]]),
    "scatter by input": (stack(op.TensorListScatterV2(x, fed(np.int32([3, 2, 1, 0])), -1, 4)), X[::-1]),
    "scatter into": (stack(op.TensorListScatterIntoExistingList(rows, x, [2, 3, 4, 5])), [*X[:2], *X]),
    "split and concatenate": (op.TensorListConcat(halves, **FLOATS), X),
    "concatenate zeros": (op.TensorListConcatV2(reserved(2, [-1]), -1, int64(1, 2), **FLOATS), ZERO),
    "add": (stack(op.AddN(rows, op.ZerosLike(rows), reserved(4), rows)), 2 * X),
    "a list of lists": (stack(op.TensorListGetItem(op.AddN(nested, nested), 0, [], element_dtype=VARIANT)), 2 * X),
    "optional": (value_of(op.AddN(some, some, op.ZerosLike(some))), 2 * X),
    "no optional": (op.OptionalHasValue(op.OptionalNone()), np.False_),
    "fake": (op.FakeParam(dtype=F32, shape=Shape((3,))), ZERO),
    "array": (read(array(4, UNSTACK), two), X[2]),
    "array in any order": (gather(array(4, (op.TensorArrayScatterV3, [3, 2, 1, 0], x)), [0, 3]), X[[3, 0]]),
    "array with gaps": (gather(array(3, (WRITE, two, first), element_shape=Shape((3,))), [0, 1, 2]), [ZERO, ZERO, X[0]]),
    "array that grows": (op.TensorArraySizeV3(*array(1, (WRITE, 6, x), dynamic_size=True)), np.int32(7)),
    "array that keeps": (read_again(array(4, UNSTACK, clear_after_read=False)), X[2]),
    "array in halves": (op.TensorArrayConcatV3(*array(2, (op.TensorArraySplitV3, x, int64(2, 2))), dtype=F32), X),
    "gradient": (gather(gradient(array(4, UNSTACK), UNSTACK, (WRITE, two, first), UNSTACK), [2, 3]), [X[2] + X[0] + X[2], 2 * X[3]]),
    "gradient with a shape": (read((wide[0], wide[1]), 1), [ZERO, ZERO]),
    "stack": (popped(first, op.Neg(first), pops=2), X[0]),
}  # fmt: skip
HOSTED = {
    "ragged": (op.TensorListGetItem(ragged, two, -1, **FLOATS), X[1:]),
    "ragged lengths": (op.TensorListConcat(op.AddN(ragged, op.ZerosLike(ragged)), **FLOATS)[1], int64(1, 0, 3)),
    "a list does not change": (stack(later(rows, op.TensorListSetItem(rows, 0, op.Squeeze(first)))), X),
    "strings": (op.TensorListStack(op.TensorListResize(op.TensorListFromTensor(WORDS, -1), 3), -1, element_dtype=WORDS.dtype), np.array([*WORDS, b""], object)),
    "ragged array": (op.TensorArrayConcatV3(*array(2, (WRITE, 1, x), (WRITE, 0, X[:1])), dtype=F32), [X[0], *X]),
    "ragged stack": (popped(x, first, pops=2), X),
}  # fmt: skip
FAILING = {
    "Trying to access element 9 in a list with 4 elements.": op.TensorListGetItem(rows, nine, -1, **FLOATS),
    "Trying to modify element -9 in": stack(op.TensorListSetItem(rows, op.Neg(nine), first)),
    "Index 9 out of range; list only has 4 elements.": op.TensorListGather(rows, fed(np.int32([0, 9])), -1, **FLOATS),
    "Trying to pop from an empty list.": pop(empty())[1],
    "Tried to push item into a full list": stack(op.TensorListPushBack(empty(0), x)),
    "expected a list with 5 elements but got a list with 4": stack(rows, num_elements=5),
    "Tried to set a tensor with incompatible shape": stack(op.TensorListSetItem(rows, 0, x)),
    "element_shape is not fully defined": stack(reserved(2, [-1])),
    "Incompatible shapes during merge": stack(ragged),
    "Invalid data types": op.TensorListGetItem(rows, 0, -1, element_dtype=I32),
    "takes only tensors, not a list": stack(op.Reshape(rows, [1])),
    "different lengths": stack(op.AddN(rows, pop(rows))),
    "optional does not have a value": value_of(op.OptionalNone()),
    "Tried to read from index 9 but array size is: 4": read(array(4, UNSTACK), nine),
    "Tried to write to index 9 but array is not resizeable and size is: 4": array(4, (WRITE, nine, x))[1],
    "Could not read index 2 twice": read_again(array(4, UNSTACK)),
    "index 2 because it has already been written to.": array(4, UNSTACK, (WRITE, two, first))[1],
    "Could not read from TensorArray index 1.": gather(array(2, (WRITE, 0, x)), [0, 1]),
    "inferred element shape: [4,3]": array(2, (WRITE, 0, x), (WRITE, 1, first), identical_element_shapes=True)[1],
    "Stack overflowed its max_size (1)": popped(x, x, most=1),
    "Stack is empty when calling Pop().": popped(x, pops=2),
}  # fmt: skip


@pytest.mark.parametrize("way", [tfopt.interpret, tfopt.compile])
@pytest.mark.parametrize("cases", [COMPILED, HOSTED], ids=["compiled", "hosted"])
def test_values(cases, way):
    module, feeds = model(*(output for output, _ in cases.values()))
    run = way(module)
    for (name, (_, expected)), got in zip(cases.items(), run(*feeds), strict=True):
        np.testing.assert_array_equal(got, np.asarray(expected), name, strict=True)
    assert cases is HOSTED or way is tfopt.interpret or not run.host_ops


@pytest.mark.parametrize(
    "way", [tfopt.interpret, functools.partial(tfopt.compile, numerics="exact")]
)
def test_what_was_never_set_adds_nothing_even_to_a_negative_zero(way):
    minus, one = fed(-ZERO), fed(np.int32(1))
    whole = op.TensorListFromTensor(fed(np.full((4, 3), -0.0, F32)), [3])
    at_one, at_two = (op.TensorListSetItem(reserved(4), n, minus) for n in (one, two))
    lists = [
        op.TensorListSetItem(op.TensorListReserve([], 3, element_dtype=VARIANT), n, whole)
        for n in (one, two)
    ]
    cases = {
        (0, 1, 1, 0): stack(op.AddN(at_one, at_two)),
        (1, 1, 1, 1): stack(op.AddN(at_one, at_two, whole)),
        (1, 0, 1, 1): stack(op.AddN(op.ZerosLike(at_one), whole)),
        (1, 1, 1, 1, 0): stack(op.AddN(op.TensorListResize(op.TensorListResize(whole, 2), 5), op.TensorListResize(whole, 5))),
        (1, 1): op.TensorListGather(op.TensorListGetItem(op.AddN(*lists), two, [], element_dtype=VARIANT), [0, 3], -1, **FLOATS),
        (0, 1, 1): gather(gradient(array(4, UNSTACK), (WRITE, one, minus), (WRITE, two, minus)), [0, 1, 2]),
        (0,): gather(gradient(array(4, UNSTACK), (WRITE, one, ZERO), (WRITE, one, minus)), [1]),
    }  # fmt: skip
    module, feeds = model(*cases.values())
    run = way(module)
    assert_identical(
        run(*feeds), [np.float32([-ZERO if s else ZERO for s in signs]) for signs in cases]
    )
    assert way is tfopt.interpret or not run.host_ops


@pytest.mark.parametrize("message", FAILING)
def test_errors(message):
    module, feeds = model(FAILING[message])
    for way in (tfopt.interpret, tfopt.compile):
        with pytest.raises(tfopt.Error, match=re.escape(message)):
            way(module)(*feeds)


def in_a_loop(start, step, end, limit="%four"):
    """`start` makes %list, `step` makes %next of %now and %row on each trip, `end` uses %last."""
    return module_from(f"""
    !int = tensor<i32>
    !list = tensor<!graph.type<"variant">>
    !handle = tensor<2x!graph.type<"resource">>
    !any = tensor<*xf32>
    func.func @main(%x: tensor<4x3xf32>, %n: !int) -> !any {{
      {" ".join(f"%{name} = graph.Const {{value = dense<{n}> : !int}} : () -> !int" for name, n in dict(open=-1, zero=0, one=1, four=4).items())}
      %fewer = graph.Minimum %n, %four : (!int, !int) -> !int
      %rows = graph.TensorListFromTensor %x, %open : (tensor<4x3xf32>, !int) -> !list
      {start}
      %count, %last = graph.While %zero, %list : (!int, !list) -> (!int, !list) {{
      ^bb0(%j: !int, %unused: !list):
        %more = graph.Less %j, {limit} : (!int, !int) -> tensor<i1>
        graph.yield %more : tensor<i1>
      }} {{
      ^bb0(%i: !int, %now: !list):
        %k = graph.AddV2 %i, %one : (!int, !int) -> !int
        %at = graph.FloorMod %i, %four : (!int, !int) -> !int
        %row = graph.TensorListGetItem %rows, {"%at" if limit == "%n" else "%i"}, %open : (!list, !int, !int) -> !any
        {step}
        graph.yield %k, %next : !int, !list
      }}
      {end}
      func.return %y : !any
    }}""")


def emptied(most):
    return f"%list = graph.EmptyTensorList %open, {most} {{element_dtype = f32}} : (!int, !int) -> !list"


PUSH = "%next = graph.TensorListPushBack %now, %row : (!list, !any) -> !list"
PUSH_TWICE = PUSH.replace("%next", "%once") + PUSH.replace("%now", "%once")
SET = "%next = graph.TensorListSetItem %now, %i, %row {resize_if_index_out_of_bounds = true} : (!list, !int, !any) -> !list"
POP = "%rest, %y = graph.TensorListPopBack %last, %open : (!list, !int) -> (!list, !any)"
STACK = "%y = graph.TensorListStack %last, %open : (!list, !int) -> !any"


@pytest.mark.parametrize(
    ("most", "step", "limit"),
    [("%open", PUSH_TWICE, "%fewer"), ("%four", PUSH, "%n"), ("%open", SET, "%fewer")],
    ids=["by its trips", "by its own limit", "by its indices"],
)
def test_a_list_that_is_bounded_grows_in_compiled_code(most, step, limit):
    run = tfopt.compile(in_a_loop(emptied(most), step, POP, limit))
    for n in (1, 4):
        assert_identical(run(X, n), [X[n - 1]])
    assert not run.host_ops


def test_an_unbounded_list_grows_on_the_host():
    run = tfopt.compile(in_a_loop(emptied("%open"), PUSH, STACK, "%n"))
    assert_identical(run(X, 300), [np.tile(X, (75, 1))])
    assert run.host_ops == ("TensorListPushBack", "TensorListStack", "While")


def test_a_counted_loop_copies_no_list_and_checks_no_index():
    start = (
        "%list = graph.TensorListReserve %open, %four {element_dtype = f32} : (!int, !int) -> !list"
    )
    module = in_a_loop(start, SET.replace("true", "false"), STACK)
    assert_identical(tfopt.compile(module)(X, 0), [X])
    run_passes(cpu.pipeline("cpu", until="hlo"), module)
    loop = mlir.show(module).partition("stablehlo.while")[2]
    assert "xi64>" not in loop.partition("\n")[0] and "stablehlo.if" not in loop
    body = loop.partition("} do {")[2].partition("\n    }")[0]
    assert len(re.findall(r"hlo.fusion.*-> tensor<4x3xf32>", body)) == 1


def test_closing_an_array_or_a_stack_leaves_what_was_read():
    module = in_a_loop(
        emptied("%open"),
        PUSH,
        """%array, %flow = graph.TensorArrayV3 %one {dtype = f32, element_shape = #graph.shape<3>} : (!int) -> (!handle, tensor<f32>)
        %zeros = graph.TensorArrayReadV3 %array, %zero, %flow : (!handle, !int, tensor<f32>) -> !any
        %done = graph.done %zeros : !any
        %closed = graph.TensorArrayCloseV3 %array after(%done) : (!handle) -> !graph.control
        %stack = graph.StackV2 %open {elem_type = f32} : (!int) -> !handle
        %also = graph.StackCloseV2 %stack : (!handle) -> !graph.control
        %y = graph.Identity %zeros after(%closed, %also) : (!any) -> !any""",
    )
    assert_identical(tfopt.interpret(module)(X, 0), [ZERO])
