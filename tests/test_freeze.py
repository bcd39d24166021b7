"""Freezing keeps a model's results and its errors."""

from pathlib import Path

import numpy as np
import pytest
from graphs import Shape, fed, model, noise, op
from support import after, assert_identical, assert_keeps_results, op_names
from xdsl.dialects.builtin import StringAttr

import tfopt
from tfopt.dialects import graph
from tfopt.dialects.attributes import to_attribute
from tfopt.dialects.module import FROZEN, texts

CASES = Path(__file__).parents[1] / "filecheck/transforms/graph/freeze.mlir"
W, FLOAT, INDICES = noise(3, 4, 2), np.dtype("float32"), np.int32([[2, 0], [1, 1], [0, 3]])
HANDLE = op.VarHandleOp(dtype=FLOAT, shape=Shape(W.shape), shared_name="w")


def with_value(*outputs):
    module, inputs = model(*outputs)
    properties = {"shared_name": StringAttr("w"), "value": to_attribute(W)}
    module.body.block.add_op(graph.Variable.create(properties=properties))
    return module, inputs


def test_results_state_and_assertions_are_kept():
    module = tfopt.load(CASES)
    frozen, written = tfopt.interpret(after("freeze", module)), tfopt.interpret(module)
    for x in noise(2, 2):
        assert_identical(frozen(x, True), written(x, True))
    with pytest.raises(tfopt.Error, match="assertion failed"):
        frozen(x, False)


def test_every_way_to_look_at_a_variable():
    module, inputs = with_value(
        op.ResourceGather(HANDLE, fed(INDICES[:2]), dtype=FLOAT),
        op.ResourceGather(HANDLE, fed(INDICES), dtype=FLOAT, batch_dims=1),
        op.ResourceGatherNd(HANDLE, fed(INDICES), dtype=FLOAT),
        op.VariableShape(HANDLE, out_type=np.dtype("int64")),
        op.VarIsInitializedOp(HANDLE),
    )
    frozen = assert_keeps_results("freeze", module, *inputs, numerics="exact")
    assert texts(frozen, FROZEN) == ("w",) and "graph.VarHandleOp" not in op_names(frozen)


@pytest.mark.parametrize(
    "other",
    [
        op.Mystery(HANDLE),
        op.Mystery(shared_name="w"),
        op.ReadVariableOp(HANDLE, dtype=np.dtype("int32")),
    ],
    ids=["an unknown op has the handle", "an unknown op has the name", "a read must fail"],
)
def test_a_variable_in_doubt_stays(other):
    module, _ = with_value(op.ReadVariableOp(HANDLE, dtype=FLOAT), other)
    assert op_names(after("freeze", module)) == op_names(module)


def test_optimize_freezes_only_when_asked():
    module, _ = with_value(op.Neg(op.ReadVariableOp(HANDLE, dtype=FLOAT)))
    assert "graph.variable" in op_names(tfopt.optimize(module))
    assert op_names(tfopt.optimize(module, freeze=True))[2:] == ["graph.Const", "func.return"]
