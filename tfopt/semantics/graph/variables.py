"""Variables. A handle and a reference are both a `Variable`."""

from tfopt.dialects.graph import ops
from tfopt.errors import Error, require
from tfopt.runtime.signature import show
from tfopt.semantics.builders import Tensor
from tfopt.semantics.graph.table import meaning
from tfopt.semantics.run import Run
from tfopt.semantics.values import Variable


@meaning(ops.VarHandleOp, ops.VariableV2)
def variable(*, shared_name: str) -> Variable:
    return Variable(shared_name)


@meaning(ops.ReadVariableOp, ops.deref)
def read(handle: Variable, *, run: Run) -> Tensor:
    if (value := run.read(handle)) is None:
        raise Error(f"Attempting to use uninitialized value {handle.name}")
    return value


@meaning(ops.AssignVariableOp, ops.Assign)
def assign(handle: Variable, value: Tensor, *, validate_shape: bool, run: Run) -> Variable:
    if validate_shape and (old := run.read(handle)) is not None:
        _require_same_shape(old, value)
    run.write(handle, value)
    return handle


@meaning(ops.AssignAddVariableOp)
def assign_add(handle: Variable, value: Tensor, *, run: Run) -> None:
    _require_same_shape(old := read(handle, run=run), value)
    run.write(handle, old + value)


def _require_same_shape(old: Tensor, new: Tensor) -> None:
    require(
        old.shape == new.shape, f"the variable has shape {show(old.shape)}, not {show(new.shape)}"
    )
