"""In TensorFlow 1, an op reads a variable when it runs, so no rewrite may move that moment."""

import contextlib
from collections.abc import Iterator

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation
from xdsl.rewriter import InsertPoint, Rewriter

from tfopt.dialects.graph import GraphOp, ops
from tfopt.transforms.graph.arithmetic.notation import RESHAPES, family

_VIEWS = RESHAPES + family("Identity StopGradient")  # these share the memory of their input


@contextlib.contextmanager
def readers_pinned(function: FuncOp) -> Iterator[None]:
    """For a while, each op that reads a variable has a control input, and so is left as it is."""
    if not (readers := _readers(function)):
        yield
        return
    Rewriter.insert_op(pin := ops.NoOp.make(), InsertPoint.at_start(function.body.block))
    for op in readers:
        op.operands = [*op.operands, *pin.results]
    try:
        yield
    finally:
        for op in [use.operation for use in pin.results[0].uses]:
            op.operands = op.operands[:-1]
        if pin.parent:
            Rewriter.erase_op(pin)


def _readers(function: FuncOp) -> set[Operation]:
    readers = set[Operation]()
    views: list[Operation] = [op for op in function.walk() if _may_change(op)]
    while views:
        users = {use.operation for use in views.pop().results[0].uses}
        views += [op for op in users - readers if isinstance(op, _VIEWS)]
        readers.update(op for op in users if isinstance(op, GraphOp))
    return readers


def _may_change(op: Operation) -> bool:
    if not isinstance(op, ops.deref):
        return False
    ref = op.operands[0]
    is_only_read = all(isinstance(use.operation, ops.deref) for use in ref.uses)
    return not (is_only_read and isinstance(ref.owner, ops.VariableV2))
