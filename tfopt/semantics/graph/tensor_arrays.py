"""TensorArray and Stack of TensorFlow 1: a `List` in the state of a call, behind a handle."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.graph import GraphOp, ShapeAttr, ops
from tfopt.errors import Error, require
from tfopt.runtime.signature import Shape
from tfopt.semantics import lax
from tfopt.semantics.builders import Tensor
from tfopt.semantics.graph import lists
from tfopt.semantics.graph.table import meaning
from tfopt.semantics.joins import are_rows
from tfopt.semantics.lists import List, Pattern, add, integer
from tfopt.semantics.run import Run
from tfopt.semantics.values import Composite, Handle, Value

_WRITTEN, _READ = 1, 2
_CLEARED = (
    " twice because it was cleared after a previous read "
    "(perhaps try setting clear_after_read = false?)."
)


@dataclass(frozen=True)
class Contents(Composite):
    """An array's entry in the state."""

    generation: Tensor
    elements: List
    marks: List | None  # whether each has been written, and read; a gradient has none


@dataclass(frozen=True)
class Array(Composite):
    """A handle. An op in a loop makes each array in the same entry, and tells them by `generation`.

    The gradient of such a loop is given the handles again, to make a gradient array for each.
    """

    entry: Handle
    generation: Tensor
    size: Tensor  # at first
    can_grow: bool
    clears: bool
    is_uniform: bool
    forward: "Array | None" = None  # what this is the gradient of
    prefix: tuple[int, ...] = ()  # the dimensions that its elements have before those of `forward`

    def contents(self, run: Run) -> Contents:
        found: Any = run.read(self.entry)
        if self.forward is None:
            require(found is not None, "its TensorArray was made in another call")
            return found
        like = self.forward.contents(run).elements
        dims = like.shapes(run)[0] if are_rows(like.items) else like.pattern.dims
        pattern = Pattern(None if dims is None else (*self.prefix, *dims))
        extent, count = replace(like.extent, has_gaps=True), like.count
        if run.IS_EAGER and not self.can_grow:
            extent, count = replace(extent, reserved=int(self.size.value)), self.size
        held = (found.elements.items, found.elements.filled) if found else ()
        elements = List(like.dtype, pattern, extent, count, *held)
        return Contents(self.generation, elements, None)

    def hint(self, run: Run, index: Tensor) -> Shape:
        """The shape of a gradient that may never have been written."""
        if self.forward and isinstance(
            x := self.forward.contents(run).elements.get(run, index), Tensor
        ):
            return (*self.prefix, *x.shape)
        return None

    def read(self, run: Run, index: Tensor) -> Tensor:
        state = self.contents(run)
        x = state.elements
        message = ["Tried to read from index ", index, " but array size is: ", x.length(run)]
        run.check(x.has(run, index), lambda: message)
        if state.marks is None:
            return x.read(run, index, self.hint(run, index))
        mark = state.marks.read(run, index)
        self.check_readable(run, x, mark, index)
        run.write(self.entry, replace(state, marks=state.marks.set(run, index, mark | _READ)))
        return x.read(run, index)

    def check_readable(self, run: Run, x: List, marks: Tensor, indices: Tensor) -> None:
        if self.clears:
            _refuse(run, marks >= _READ, indices, "Could not read index ", _CLEARED)
        if not (x.pattern.is_full or self.is_uniform):
            cause = f".  Furthermore, the element shape is not fully defined: {x.pattern}."
            words = "Could not read from TensorArray index ", cause
            _refuse(run, (marks & _WRITTEN).eq(0), indices, *words)

    def write(self, run: Run, index: Tensor, value: Tensor) -> None:
        state = self.contents(run)
        x, marks = state.elements, state.marks
        if marks and self.can_grow:
            x, marks = x.reaching(run, index, value), marks.reaching(run, index, value)
        self.require_fit(run, x, value.dtype, value.shape)
        cause = " but array is not resizeable and size is: "
        run.check(
            x.has(run, index), lambda: ["Tried to write to index ", index, cause, x.length(run)]
        )
        if marks is None:
            self.require_addable(run, index, value)
            value = x.plus(run, index, value)
        else:
            _check_writable(run, mark := marks.read(run, index), index)
            marks = marks.set(run, index, mark | _WRITTEN)
        if self.is_uniform and run.IS_EAGER:
            x = replace(x, pattern=Pattern(value.shape))
        run.write(self.entry, replace(state, elements=x.set(run, index, value), marks=marks))

    def require_fit(self, run: Run, x: List, dtype: np.dtype, shape: Shape) -> None:
        require(
            dtype == x.dtype, f"TensorArray dtype is {x.dtype} but Op is trying to write {dtype}."
        )
        pattern = Pattern(x.shapes(run)[0]) if self.is_uniform and are_rows(x.items) else x.pattern
        require(
            pattern.admits(shape),
            f"Could not write to TensorArray because the value shape is {Pattern(shape)} which is "
            f"incompatible with the TensorArray's inferred element shape: {pattern} "
            "(consider setting infer_shape=False).",
        )

    def require_addable(self, run: Run, index: Tensor, value: object) -> None:
        """A gradient has its element's shape. In staged code the pattern sees to that."""
        if (
            run.IS_EAGER
            and isinstance(value, Tensor)
            and (shape := self.hint(run, index)) is not None
        ):
            require(
                shape == value.shape,
                f"Could not aggregate to TensorArray index {index.value} because the existing "
                f"shape is {Pattern(shape)} but the new input shape is {Pattern(value.shape)}.",
            )

    def read_first(self, run: Run, count: int) -> List:
        """The elements, once the first `count` have been checked and marked."""
        state = self.contents(run)
        x, last = state.elements, lax.minimum(state.elements.length(run), count - 1)
        message = ["Tried to read from index ", last, " but array size is: ", x.length(run)]
        run.check(last < x.length(run), lambda: message)
        if state.marks is not None and (size := x.extent.most):
            marks = state.marks.stack(run, size)
            places = lax.iota(run.builder, [size], 0)
            self.check_readable(run, x, marks[:count], places[:count])
            marks = List.of_rows(run, lax.select(places < count, marks | _READ, marks), Pattern(()))
            run.write(self.entry, replace(state, marks=replace(state.marks, items=marks.items)))
        return x

    def write_all(self, run: Run, new: List) -> None:
        state, size = self.contents(run), new.extent.most
        for shape in set(new.shapes(run)):
            self.require_fit(run, state.elements, new.dtype, shape)
        for index in (integer(run, n) for n in range(size) if self.forward and run.IS_EAGER):
            self.require_addable(run, index, new.get(run, index))
        new, marks = replace(new, pattern=state.elements.pattern), None
        if state.marks is not None:
            old = state.marks.resized(run, size).stack(run, size)
            _check_writable(run, old, lax.iota(run.builder, [size], 0))
            marks = List.of_rows(run, old | _WRITTEN, Pattern(()))
        elif state.elements.items is not None:
            new = add(run, state.elements, new)
        run.write(self.entry, Contents(state.generation, new, marks))

    def is_filled_by(self, run: Run, count: int) -> bool:
        extent = self.contents(run).elements.extent
        grows = self.can_grow and self.forward is None and extent.most < count
        return grows or (extent.is_exact and extent.most == count)


def _refuse(run: Run, faults: Tensor, indices: Tensor, before: str, after: str) -> None:
    def message() -> list[str | Tensor]:
        candidates = lax.select(faults, indices, np.iinfo(np.int32).max)
        return [before, lax.reduce(hlo.Minimum, candidates, range(indices.rank)), after]

    run.check(~lax.any(faults), message)


def _check_writable(run: Run, marks: Tensor, indices: Tensor) -> None:
    for faults, done in ((marks >= _READ, "read"), (marks.ne(0), "written to")):
        words = "Could not write to TensorArray index ", f" because it has already been {done}."
        _refuse(run, faults, indices, *words)


def _array(run: Run, handle: Value, dtype: np.dtype | None = None) -> Array:
    if not isinstance(handle, Array):
        raise Error("its handle is not that of a TensorArray")
    if dtype is not None and dtype != (own := handle.contents(run).elements.dtype):
        raise Error(f"TensorArray dtype is {own} but Op requested dtype {dtype}.")
    return handle


def _flow(run: Run) -> Tensor:
    return lax.zeros(run.builder, (), np.float32)


@meaning(ops.TensorArrayV3)
def _create(
    size: np.ndarray, *, dtype: np.dtype, element_shape: ShapeAttr, op: GraphOp, run: Run
) -> list[Value]:
    require((count := size.item()) >= 0, "Size should be >= 0.")
    earlier, params = run.read(entry := Handle(op)), op.params
    generation = integer(run, 1) if earlier is None else earlier.generation + 1
    elements = List.unset(run, dtype, Pattern(element_shape.data), count)
    marks = List.unset(run, np.dtype(np.int32), Pattern(()), count)
    run.write(entry, Contents(generation, elements, marks))
    flags = (params[k] for k in ("dynamic_size", "clear_after_read", "identical_element_shapes"))
    return [Array(entry, generation, elements.count, *flags), _flow(run)]


@meaning(ops.TensorArrayGradV3, ops.TensorArrayGradWithShape)
def _gradient(
    handle: Value, flow: Tensor, prefix: np.ndarray | None = None, *, source: str, run: Run
) -> list[Value]:
    forward = _array(run, handle)
    array = replace(
        forward,
        entry=Handle((forward.entry, source)),
        is_uniform=False,
        forward=forward,
        prefix=() if prefix is None else tuple(prefix.ravel().tolist()),
    )
    if (old := run.read(array.entry)) is not None and not _is_first(run, array.generation):
        fresh = Contents(array.generation, replace(old.elements, items=None, filled=None), None)
        is_current = old.generation.eq(array.generation)
        run.write(array.entry, *run.choose(is_current, [lambda: [old], lambda: [fresh]]))
    return [array, flow]


def _is_first(run: Run, generation: Tensor) -> bool:
    """Whether compiled code can tell that an array's op ran only once."""
    return not run.IS_EAGER and run.known(generation) == 1


@meaning(ops.TensorArraySizeV3)
def _size(handle: Value, _: Tensor, *, run: Run) -> Tensor:
    return _array(run, handle).contents(run).elements.length(run)


@meaning(ops.TensorArrayCloseV3, ops.StackCloseV2)
def _close(_: Value) -> None:
    """The entry goes when the call ends."""


@meaning(ops.TensorArrayReadV3)
def _read(handle: Value, index: Tensor, _: Tensor, *, dtype: np.dtype, run: Run) -> Tensor:
    return _array(run, handle, dtype).read(run, lax.reshape(index, ()))


@meaning(ops.TensorArrayWriteV3)
def _write(handle: Value, index: Tensor, value: Value, flow: Tensor, *, run: Run) -> Tensor:
    require(isinstance(value, Tensor), "a TensorArray can hold only tensors")
    _array(run, handle).write(run, lax.reshape(index, ()), value)
    return flow


@meaning(ops.TensorArrayGatherV3)
def _gather(
    handle: Value,
    indices: Tensor,
    _: Tensor,
    *,
    dtype: np.dtype,
    element_shape: ShapeAttr,
    run: Run,
) -> Tensor:
    array, count = _array(run, handle, dtype), indices.shape[0]
    x = array.contents(run).elements
    if count and lists.counts_up(run, indices) and are_rows(x.items):
        return array.read_first(run, count).stack(run, count, element_shape.data)
    return lists.gathered(run, x, indices, lambda n: array.read(run, n), element_shape.data)


@meaning(ops.TensorArrayScatterV3)
def _scatter(handle: Value, indices: Tensor, rows: Tensor, flow: Tensor, *, run: Run) -> Tensor:
    array, count = _array(run, handle), indices.shape[0]
    if lists.counts_up(run, indices) and array.is_filled_by(run, count):
        array.write_all(run, List.of_rows(run, rows, Pattern()))
        return flow

    def step(n: Tensor, _: Any) -> None:
        array.write(run, lists.row(run, indices, n), lists.row(run, rows, n))

    lists.for_each(run, count, step, None)
    return flow


@meaning(ops.TensorArrayConcatV3)
def _concat(
    handle: Value, _: Tensor, *, dtype: np.dtype, element_shape_except0: ShapeAttr, run: Run
) -> list[Tensor]:
    array, rest = _array(run, handle, dtype), element_shape_except0.data
    x = array.read_first(run, size := array.contents(run).elements.size(run))
    hints = [array.hint(run, integer(run, n)) for n in range(size if run.IS_EAGER else 0)]
    leading = [hint[0] or 0 for hint in hints if hint]
    return lists.concatenated(run, x, None if rest is None else (None, *rest), leading)


@meaning(ops.TensorArraySplitV3)
def _split(handle: Value, x: Tensor, lengths: np.ndarray, flow: Tensor, *, run: Run) -> Tensor:
    array = _array(run, handle)
    if not array.is_filled_by(run, lengths.size):
        size = array.contents(run).elements.size(run)
        sizes = (
            f"TensorArray's size is not equal to the size of lengths ({size} vs. {lengths.size})"
        )
        require(size == lengths.size, sizes)
    array.write_all(run, lists.split(run, x, lengths, Pattern()))
    return flow


@meaning(ops.StackV2)
def _create_stack(most: np.ndarray, *, elem_type: np.dtype, op: GraphOp, run: Run) -> Handle:
    run.write(Handle(op), lists.empty(run, elem_type, Pattern(), most.item()))
    return Handle(op)


def _stack(run: Run, handle: Value) -> List:
    if type(handle) is not Handle or not isinstance(found := run.read(handle), List):
        raise Error("its handle is not that of a stack")
    return found


@meaning(ops.StackPushV2)
def _push(handle: Value, element: Value, *, run: Run) -> Value:
    x = _stack(run, handle)
    if (most := x.extent.ceiling) is not None:
        run.check(x.length(run) < most, f"Stack overflowed its max_size ({most})")
    run.write(handle, x.push(run, element))
    return element


@meaning(ops.StackPopV2)
def _pop(handle: Value, *, run: Run) -> Value:
    x = _stack(run, handle)
    run.check(x.length(run) > 0, "Stack is empty when calling Pop().")
    run.write(handle, rest := x.without_last(run))
    return x.read(run, rest.count)
