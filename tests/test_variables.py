"""Reference and resource variables, and the optimizers' steps on them."""

import re

import numpy as np
import pytest
from effects import module_of, read, then, variable
from graphs import Shape, fed, noise, op
from support import assert_close, assert_identical, op_names

import tfopt
from tfopt.backends import cpu
from tfopt.dialects.dataflow import needs
from tfopt.dialects.graph import ops
from tfopt.dialects.graph.ops.training import STEPS
from tfopt.dialects.module import entry
from tfopt.formats import mlir
from tfopt.transforms.passes import run_passes

F32, I32 = np.dtype("float32"), np.dtype("int32")
X, ROWS, NEW = noise(4, 3), [2, 0, 2], noise(3, 3)


def merged(ufunc):
    result = X.copy()
    for row, new in zip(ROWS, NEW, strict=True):
        result[row] = ufunc(result[row], new)
    return result


def assigned():
    result = X.copy()
    result[::-2] = NEW[0]
    return result


FLAT, DEEP, EVERY_OTHER = (ROWS, NEW), ([[row] for row in ROWS], NEW), ([3], [-9], [-2], NEW[0])
# The op for a reference, that for a resource, their inputs, and what X becomes.
UPDATES = [
    (op.AssignAdd, op.AssignAddVariableOp, [X * 3], X + X * 3),
    (op.AssignSub, op.AssignSubVariableOp, [X * 3], X - X * 3),
    (op.ScatterUpdate, op.ResourceScatterUpdate, FLAT, merged(lambda _, new: new)),
    (op.ScatterAdd, op.ResourceScatterAdd, FLAT, merged(np.add)),
    (op.ScatterSub, op.ResourceScatterSub, ([0, 1, 2, 3], 2.0), X - 2),
    (op.ScatterMul, op.ResourceScatterMul, FLAT, merged(np.multiply)),
    (op.ScatterDiv, op.ResourceScatterDiv, FLAT, merged(np.divide)),
    (op.ScatterMin, op.ResourceScatterMin, FLAT, merged(np.minimum)),
    (op.ScatterMax, op.ResourceScatterMax, FLAT, merged(np.maximum)),
    (op.ScatterNdUpdate, op.ResourceScatterNdUpdate, DEEP, merged(lambda _, new: new)),
    (op.ScatterNdAdd, op.ResourceScatterNdAdd, DEEP, merged(np.add)),
    (op.ScatterNdSub, op.ResourceScatterNdSub, DEEP, merged(np.subtract)),
    (op.ScatterNdMin, op.ResourceScatterNdMin, DEEP, merged(np.minimum)),
    (op.ScatterNdMax, op.ResourceScatterNdMax, DEEP, merged(np.maximum)),
    (op.StridedSliceAssign, op.ResourceStridedSliceAssign, EVERY_OTHER, assigned()),
]


@pytest.mark.parametrize(
    ("way", "kind"), [(tfopt.interpret, "Variable"), (tfopt.compile, "VarHandleOp")]
)
def test_updates(way, kind):
    handles, init = zip(*(variable(X, kind) for _ in UPDATES), strict=True)
    outputs = [
        read(handle, makers[kind == "VarHandleOp"](handle, *inputs))
        for handle, (*makers, inputs, _) in zip(handles, UPDATES, strict=True)
    ]
    run = way(module_of(outputs, init))
    assert_close(run(), [expected for *_, expected in UPDATES])
    assert not run.host_ops


@pytest.mark.parametrize("way", [tfopt.interpret, tfopt.compile])
def test_a_scatter_of_extremes_keeps_an_old_nan_and_ignores_a_new_one(way):
    old, new = np.float32([1, np.nan]), np.float32([np.nan, 1])
    steps = [
        (kind, getattr(op, f"{prefix}Scatter{form}{word}"), indices)
        for kind, prefix in (("Variable", ""), ("VarHandleOp", "Resource"))
        for form, indices in (("", [0, 1]), ("Nd", [[0], [1]]))
        for word in ("Min", "Max")
    ]
    handles, init = zip(*(variable(old, kind) for kind, _, _ in steps), strict=True)
    outputs = [
        read(x, scatter(x, at, new)) for x, (_, scatter, at) in zip(handles, steps, strict=True)
    ]
    assert_identical(way(module_of(outputs, init))(), [old] * len(steps))


@pytest.mark.parametrize("way", [tfopt.interpret, tfopt.compile])
def test_looking_at_variables(way):
    (v, first), (r, second) = variable(X), variable(X, "VariableV2")
    scratch = op.TemporaryVariable(dtype=F32, shape=Shape(X.shape))
    total = op.AssignAdd(op.Assign(scratch, X), op.RefIdentity(r))
    cases = {
        op.VarIsInitializedOp(v): True,
        op.IsVariableInitialized(variable(X, "VariableV2")[0]): False,
        then(op.VariableShape(v), op.DisableCopyOnRead(v)): np.int32([4, 3]),
        op.ResourceGather(v, ROWS, dtype=F32): X[ROWS],
        op.ResourceGather(v, [0, 1, 2, 0], dtype=F32, batch_dims=1): X[range(4), [0, 1, 2, 0]],
        op.ResourceGatherNd(v, [[3, 1]], dtype=F32): X[3, 1:2],
        op.DestroyTemporaryVariable(total, var_name=scratch.name): X + X,
    }
    assert_identical(way(module_of(list(cases), [first, second]))(), cases.values())


@pytest.mark.parametrize(
    ("count", "kind"), [(op.CountUpTo, "VariableV2"), (op.ResourceCountUpTo, "VarHandleOp")]
)
def test_counting_stops_at_the_limit(count, kind):
    handle, init = variable(np.int32(3), kind, "n")
    run = tfopt.compile(module_of([count(handle, limit=5, T=I32)], [init]))
    assert [run()[0], run()[0]] == [3, 4]
    with pytest.raises(tfopt.Error, match="Reached limit of 5"):
        run()
    assert run.variables["n"] == 5


def ops_behind(op):
    producers = (x.owner for x in needs(op) if hasattr(x.owner, "operands"))
    return {earlier for x in producers for earlier in (x, *ops_behind(x))}


# In TensorFlow, all but the last step of each may share the variable's memory.
READS = {
    "negation": op.Neg,
    "copy": lambda v: op.AddV2(v, 0.0),
    "scaled view": lambda v: op.Mul(op.Reshape(v, [3, 4]), 1.0),
    "slice": lambda v: op.Neg(op.Slice(v, [0, 0], [1, 3])),
    "idle transpose": lambda v: op.Neg(op.ConjugateTranspose(v, [0, 1])),
}


@pytest.mark.parametrize("name", READS)
def test_a_reference_is_still_read_before_it_is_written(name):
    v, init = variable(X, "VariableV2")
    old = READS[name](v)
    new = op.Max(then(op.AssignAdd(v, X), old), [0, 1])
    module = tfopt.optimize(module_of([op.Sub(new, op.Neg(old))], [init]), numerics="fast")
    (write,) = [x for x in entry(module).walk() if isinstance(x, ops.AssignAdd)]
    assert f"graph.{old.type}" in {x.name for x in ops_behind(write)}


@pytest.mark.parametrize("is_written", [False, True])
def test_only_a_reference_that_is_written_hinders_rewrites(is_written):
    v, init = variable(X, "VariableV2")
    outputs = [op.Neg(op.Neg(read(v))), *[op.AssignAdd(v, X)] * is_written]
    left = op_names(tfopt.optimize(module_of(outputs, [init]), {"remapping": False}))
    assert ("graph.Neg" in left) == is_written


def test_a_bad_index_leaves_the_variable_as_it_was():
    v, init = variable(X, name="v")
    run = tfopt.compile(module_of([op.ResourceScatterAdd(v, fed(np.int32(ROWS)), NEW)], [init]))
    with pytest.raises(tfopt.Error, match=re.escape("indices[1] = 4 is not in [0, 4)")):
        run([0, 4, 1])
    assert_identical([run.variables["v"]], [X])


MISUSES = {
    "wrong dtype. Expected float32 got int32": lambda v: op.ReadVariableOp(v, dtype=I32),
    "assign variable with wrong dtype": lambda v: op.AssignVariableOp(v, 1),
    "shapes must be equal": lambda v: op.AssignAddVariableOp(v, 1.0),
    "Must have updates.shape": lambda v: op.ResourceScatterAdd(v, [0], [1.0]),
    "Could not find variable v": lambda v: read(v, op.DestroyResourceOp(v)),
    "use uninitialized value r": lambda _: read(variable(X, "VariableV2", "r")[0]),
    "not a variable": lambda _: op.ReadVariableOp(op.MutexV2(), dtype=F32),
    "lr is not a scalar": lambda v: op.ResourceApplyGradientDescent(v, X, X),
    "var and grad do not have": lambda v: op.ResourceApplyGradientDescent(v, 1.0, NEW),
}


@pytest.mark.parametrize("message", MISUSES)
def test_misuse(message):
    v, init = variable(X, name="v")
    with pytest.raises(tfopt.Error, match=re.escape(message)):
        tfopt.compile(module_of([MISUSES[message](v)], [init]))()


# One step from var = 1, other variables of 4, a gradient of 3 and these settings, worked by hand.
SETTINGS = dict(
    lr=0.5, momentum=0.25, epsilon=1.0, rho=0.8, l1=0.2, l2=2.0, l2_shrinkage=0.25, lr_power=-0.5,
    beta1=0.75, beta2=0.8, beta1_power=0.5, beta2_power=0.36,
)  # fmt: skip
FTRL = 4 + 3 - (13**0.5 - 2) / 0.5
AFTER_A_STEP = {
    "ApplyGradientDescent ResourceApplyGradientDescent": [-0.5],
    """ApplyProximalGradientDescent ResourceApplyProximalGradientDescent
    SparseApplyProximalGradientDescent ResourceSparseApplyProximalGradientDescent""": [-0.2],
    "ApplyMomentum ResourceApplyMomentum SparseApplyMomentum ResourceSparseApplyMomentum": [-1, 4],
    "ResourceApplyKerasMomentum ResourceSparseApplyKerasMomentum": [0.5, -0.5],
    "ApplyAdam ResourceApplyAdam": [1 - 3 / (5**0.5 + 1), 3.75, 5],
    "ResourceApplyAdamWithAmsgrad": [1 - 3 / (5**0.5 + 1), 3.75, 5, 5],
    "ApplyAdaMax ResourceApplyAdaMax": [1 - 3.75 / 4.2, 3.75, 3.2],
    """ApplyAdagrad ResourceApplyAdagrad
    SparseApplyAdagrad ResourceSparseApplyAdagrad""": [1 - 1.5 / 13**0.5, 13],
    """ApplyAdagradV2 ResourceApplyAdagradV2
    SparseApplyAdagradV2 ResourceSparseApplyAdagradV2""": [1 - 1.5 / (13**0.5 + 1), 13],
    """ApplyProximalAdagrad ResourceApplyProximalAdagrad SparseApplyProximalAdagrad
    ResourceSparseApplyProximalAdagrad""": [(13**0.5 - 1.6) / (13**0.5 + 1), 13],
    """ApplyAdadelta ResourceApplyAdadelta
    SparseApplyAdadelta ResourceSparseApplyAdadelta""": [1 - 0.5 * 7.5**0.5, 5, 4.7],
    """ApplyRMSProp ResourceApplyRMSProp
    SparseApplyRMSProp ResourceSparseApplyRMSProp""": [-1.5 / 6**0.5, 5, 1 + 1.5 / 6**0.5],
    """ApplyCenteredRMSProp ResourceApplyCenteredRMSProp SparseApplyCenteredRMSProp
    ResourceSparseApplyCenteredRMSProp""": [-1.5 / 5.64**0.5, 0.6, 5, 1 + 1.5 / 5.64**0.5],
    """ApplyFtrl ResourceApplyFtrl
    SparseApplyFtrl ResourceSparseApplyFtrl""": [(0.2 - FTRL) / (52**0.5 + 4), 13, FTRL],
    """ApplyFtrlV2 ResourceApplyFtrlV2 SparseApplyFtrlV2
    ResourceSparseApplyFtrlV2""": [(-0.3 - FTRL) / (52**0.5 + 4), 13, FTRL + 0.5],
}
EXPECTED = {name: values for names, values in AFTER_A_STEP.items() for name in names.split()}
OPTIMIZERS = {step.name.removeprefix("graph."): step for steps in STEPS.values() for step in steps}


def stepping(name, grad, indices=(0,), shape=(1,)):
    """The step, its variables, and their initializers."""
    given, pairs = {**SETTINGS, "grad": grad, "indices": indices}, []
    for slot in (slots := OPTIMIZERS[name].ROW.slots):
        if slot.name not in given:
            value = np.full(shape, {"var": 1, "mg": 0}.get(slot.name, 4), F32)
            pairs.append(variable(value, "VariableV2" if slot.role else "VarHandleOp"))
            given[slot.name] = pairs[-1][0]
    return getattr(op, name)(*(given[slot.name] for slot in slots)), *zip(*pairs, strict=True)


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_a_step(name):
    step, handles, init = stepping(name, [3.0])
    results = tfopt.interpret(module_of([read(x, step) for x in handles], init))()
    assert_close(results, [np.float32([value]) for value in EXPECTED[name]])


@pytest.mark.parametrize(("name", "var"), [("ApplyFtrl", 0), ("SparseApplyFtrl", np.nan)])
def test_only_the_sparse_ftrl_hands_on_a_nan(name, var):
    step, handles, init = stepping(name, [np.nan])
    assert_identical(
        tfopt.interpret(module_of([read(handles[0], step)], init))(), [np.float32([var])]
    )


def test_a_row_that_is_named_twice_takes_two_steps():
    grad, indices = fed(np.float32([3, 3, 3]), name="a"), fed(np.int32(ROWS), name="b")
    step, handles, init = stepping("ResourceSparseApplyMomentum", grad, indices, (3,))
    run = tfopt.compile(module_of([read(x, step) for x in handles], init))
    assert_identical(run([3, 3, 7], ROWS), np.float32([[-1, 1, -5], [4, 4, 8]]))


def arena_bytes(step, init):
    run_passes(cpu.pipeline("cpu", until="hlo"), module := module_of([step], init))
    return int(re.search(r"arena_bytes = (\d+)", mlir.show(module))[1])


def test_steps_work_in_place():
    shape, rows = (256, 16), fed(np.int32(ROWS))
    for name, grad in (
        ("ResourceApplyAdam", noise(*shape)),
        ("ApplyMomentum", noise(*shape)),
        ("ResourceSparseApplyAdagrad", noise(3, 16)),
    ):
        step, _, init = stepping(name, fed(grad), rows, shape)
        assert arena_bytes(then(op.NoOp(), step), init) < 256 * 16 * 4, name
    v, init = variable(noise(*shape))
    assert arena_bytes(op.ResourceScatterAdd(v, rows, fed(noise(3, 16))), [init]) < 256 * 16 * 4


def test_updates_after_a_check_work_in_place_too():
    shape, rows = (256, 16), fed(np.int32(ROWS))
    (table, init), size = variable(noise(*shape)), 256 * 16 * 4
    scatter = op.ResourceScatterSub(table, rows, op.ResourceGather(table, rows, dtype=F32))
    step, _, others = stepping("ResourceApplyAdam", fed(noise(*shape)), shape=shape)
    assert arena_bytes(then(step, scatter), [init, *others]) < size
