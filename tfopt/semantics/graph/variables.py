"""Variables. A handle and a reference are both a `Variable`, or a `Handle` if temporary."""

import functools

import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.graph import OPS, GraphOp, ops
from tfopt.dialects.graph.attributes import ShapeAttr
from tfopt.dialects.graph.ops import indexing as rules
from tfopt.dialects.graph.row import Operand
from tfopt.dialects.graph.subscripts import Masks, strided_slice
from tfopt.dialects.types import dtype_of
from tfopt.errors import Error, require
from tfopt.runtime.signature import show
from tfopt.semantics import lax
from tfopt.semantics.builders import Tensor
from tfopt.semantics.graph import indexing, sizes
from tfopt.semantics.graph.indexing import Combiner
from tfopt.semantics.graph.slices import Box
from tfopt.semantics.graph.table import MEANINGS, meaning
from tfopt.semantics.run import Run
from tfopt.semantics.values import Handle, Variable


def value_of(run: Run, handle: Handle, dtype: np.dtype | None = None) -> Tensor:
    """What a variable holds, which must be of `dtype` if that is given."""
    if (value := _entry(run, handle)) is None:
        if isinstance(handle, Variable) and handle.is_resource:
            raise Error(f"Could not find variable {handle.name}. It is uninitialized, or deleted")
        raise Error(f"Attempting to use uninitialized value {handle.name}")
    if dtype is not None and value.dtype != dtype:
        raise Error(f"Trying to read variable with wrong dtype. Expected {value.dtype} got {dtype}")
    return value


def _entry(run: Run, handle: Handle) -> Tensor | None:
    require(type(handle) in (Variable, Handle), "this resource is not a variable")
    return run.read(handle)


@meaning(ops.VarHandleOp, ops.Variable, ops.VariableV2)
def variable(*, shared_name: str, op: GraphOp) -> Variable:
    return Variable(shared_name, is_resource=isinstance(op, ops.VarHandleOp))


@meaning(ops.TemporaryVariable)
def temporary(*, shape: ShapeAttr, dtype: np.dtype, op: GraphOp, run: Run) -> Handle:
    dims = [size or 0 for size in shape.data or ()]
    run.write(handle := Handle(op), lax.zeros(run.builder, dims, dtype))
    return handle


@meaning(ops.RefIdentity, ops.DisableCopyOnRead)
def same_variable(handle: Handle) -> Handle:
    return handle


@meaning(ops.DestroyResourceOp)
def destroy(handle: Handle, *, ignore_lookup_error: bool, run: Run) -> None:
    with run.store.lock:
        was_there = run.store.pop(handle, None) is not None
    require(was_there or ignore_lookup_error, f"Resource {handle.name} does not exist")


@meaning(ops.IsVariableInitialized, ops.VarIsInitializedOp)
def is_initialized(handle: Handle, *, run: Run) -> Tensor:
    return lax.full(run.builder, (), _entry(run, handle) is not None, bool)


@meaning(ops.VariableShape)
def variable_shape(handle: Handle, *, out_type: np.dtype, run: Run) -> Tensor:
    return sizes.as_tensor(run.builder, value_of(run, handle).shape, out_type)


@meaning(ops.ReadVariableOp, ops.deref, ops.DestroyTemporaryVariable)
def read(handle: Handle, *, op: GraphOp, run: Run) -> Tensor:
    return value_of(run, handle, dtype_of(op.results[0].type))


@meaning(ops.AssignVariableOp, ops.Assign)
def assign(handle: Handle, value: Tensor, *, validate_shape: bool, run: Run) -> Handle:
    if (old := _entry(run, handle)) is not None:
        require(
            old.dtype == value.dtype,
            f"Trying to assign variable with wrong dtype. Expected {old.dtype} got {value.dtype}",
        )
        require(
            old.shape == value.shape or not validate_shape,
            "Assign requires shapes of both tensors to match. "
            f"lhs shape= {show(old.shape)} rhs shape= {show(value.shape)}",
        )
    run.write(handle, value)
    return handle


def _accumulate(combiner: type[hlo.HloOp], handle: Handle, value: Tensor, *, run: Run) -> Handle:
    with run.store.lock:
        old = value_of(run, handle, value.dtype)
        require(
            old.shape == value.shape,
            f"Cannot update variable with shape {show(old.shape)} using a Tensor with shape "
            f"{show(value.shape)}, shapes must be equal.",
        )
        run.write(handle, old.apply(combiner, value))
    return handle


@meaning(ops.CountUpTo, ops.ResourceCountUpTo)
def count_up_to(handle: Handle, *, limit: int, op: GraphOp, run: Run) -> Tensor:
    with run.store.lock:
        count = read(handle, op=op, run=run)
        require(not count.rank, f"input is not a scalar: {show(count.shape)}")
        run.check(lax.convert(count, np.int64) < limit, f"Reached limit of {limit}")
        run.write(handle, count + 1)
    return count


@meaning(ops.ResourceGather)
def gather(handle: Handle, at: Tensor, *, batch_dims: int, dtype: np.dtype, run: Run) -> Tensor:
    x = value_of(run, handle, dtype)
    rules.gathered(x.shape, at.shape, 0, batch_dims)
    return indexing.gather(x, at, batch_dims=batch_dims, run=run)


@meaning(ops.ResourceGatherNd)
def gather_nd(handle: Handle, at: Tensor, *, dtype: np.dtype, run: Run) -> Tensor:
    x = value_of(run, handle, dtype)
    rules.gather_nd(Operand(x.shape), Operand(at.shape))
    return indexing.gather_nd(x, at, run=run)


def _scatter(combiner: Combiner, handle: Handle, at: Tensor, new: Tensor, *, run: Run) -> Handle:
    shape = value_of(run, handle, new.dtype).shape
    require(shape, "params must be at least 1-D")
    require(
        new.shape in ((), at.shape + shape[1:]),
        "Must have updates.shape = indices.shape + params.shape[1:] or updates.shape = [], got "
        f"updates.shape {show(new.shape)}, indices.shape {show(at.shape)}, "
        f"params.shape {show(shape)}",
    )
    if combiner is hlo.Divide and new.dtype.kind in "iu":
        run.check(lax.all(new.ne(0)), "updates must not contain 0")
    indexing.check_indices(run, at, shape[0])
    run.update(handle, lambda x: indexing.put(x, at, new, combiner))
    return handle


def _scatter_nd(
    combiner: Combiner,
    handle: Handle,
    at: Tensor,
    new: Tensor,
    *,
    bad_indices_policy: str,
    run: Run,
) -> Handle:
    shape = value_of(run, handle, new.dtype).shape
    wanted = rules.gather_nd(Operand(shape), Operand(at.shape))
    require(new.shape == wanted, f"updates must have shape {show(wanted)}, not {show(new.shape)}")
    if indexing.is_strict(bad_indices_policy):
        indexing.check_vectors(run, at, shape)
    run.update(handle, lambda x: indexing.put_nd(x, at, new, combiner))
    return handle


_COMBINERS = {
    "Update": None,
    "Add": hlo.Add,
    "Sub": hlo.Subtract,
    "Mul": hlo.Multiply,
    "Div": hlo.Divide,
    "Min": indexing.smaller,
    "Max": indexing.larger,
}
for _function, _patterns in (
    (_accumulate, ("Assign{}", "Assign{}VariableOp")),
    (_scatter, ("Scatter{}", "ResourceScatter{}")),
    (_scatter_nd, ("ScatterNd{}", "ResourceScatterNd{}")),
):
    MEANINGS.update(
        (OPS[name], functools.partial(_function, combiner))
        for word, combiner in _COMBINERS.items()
        for pattern in _patterns
        if (name := pattern.format(word)) in OPS
    )


@meaning(ops.StridedSliceAssign, ops.ResourceStridedSliceAssign)
def assign_slice(
    handle: Handle,
    begin: Tensor,
    end: Tensor,
    strides: np.ndarray,
    value: Tensor,
    *,
    masks: Masks,
    run: Run,
) -> Handle:
    shape = value_of(run, handle, value.dtype).shape
    bounds = Operand(begin.shape), Operand(end.shape), Operand(strides.shape, strides)
    strided_slice(Operand(shape), *bounds, masks=masks)  # the shape rule, for its checks
    box = Box.of(run, shape, (begin, end, strides), masks)
    run.update(handle, lambda x: box.write(x, value))
    return handle
