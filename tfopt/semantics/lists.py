"""A list of values: what TensorFlow's lists, arrays, stacks and optionals are made of.

Compiled code keeps the elements in buffers, which it updates in place. A write on the host moves
them into a `Loose`, where they can have any shapes.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from tfopt.dialects.graph.shapes import covering_shape
from tfopt.dialects.types import STRING, VARIANT, Spec, kind
from tfopt.errors import Error, require
from tfopt.runtime.signature import Shape, compatible
from tfopt.semantics import lax
from tfopt.semantics.builders import Tensor
from tfopt.semantics.joins import Common, Extent, Fact, Rows, Unlike, are_rows, join, widen
from tfopt.semantics.run import Run
from tfopt.semantics.values import Composite, Hole, Hosted, Value, flatten, parts, transform

_CHUNK = 128  # a write on the host copies one chunk, and the table of chunks
_SHAPE_LIKE = 16  # the most integers in an element whose value is worth remembering
_MOST_GROWN_BYTES = 2**28  # a list that might grow past this is kept on the host


@dataclass(frozen=True)
class Pattern(Fact):
    """The shapes that elements may have."""

    dims: Shape = None

    @property
    def is_full(self) -> bool:
        return self.dims is not None and None not in self.dims

    def admits(self, shape: Shape) -> bool:
        return compatible(self.dims, shape)

    def meet(self, shape: Shape) -> "Pattern":
        require(
            self.admits(shape), f"Incompatible shapes during merge: {self} vs. {Pattern(shape)}"
        )
        if self.dims is None or shape is None:
            return Pattern(shape) if self.dims is None else self
        return Pattern(tuple(b if a is None else a for a, b in zip(self.dims, shape, strict=True)))

    def join(self, other: Self) -> Self:
        return replace(self, dims=covering_shape(self.dims, other.dims))

    def __str__(self) -> str:
        sizes = ",".join("?" if size is None else str(size) for size in self.dims or ())
        return "<unknown>" if self.dims is None else f"[{sizes}]"


class Loose(Hosted):
    """Elements by position. It never changes."""

    def __init__(self, chunks: dict[int, dict[int, Value]]) -> None:
        self._chunks = chunks

    @staticmethod
    def of(elements: Sequence[Value]) -> "Loose":
        starts = range(0, len(elements), _CHUNK)
        return Loose({n // _CHUNK: dict(enumerate(elements[n : n + _CHUNK], n)) for n in starts})

    def __getitem__(self, at: int) -> Value:
        return self._chunks.get(at // _CHUNK, {}).get(at)

    def with_item(self, at: int, element: Value) -> "Loose":
        chunk = {**self._chunks.get(at // _CHUNK, {}), at: element}
        return Loose({**self._chunks, at // _CHUNK: chunk})

    def merged(self, other: "Loose", merge: Callable[[Value, Value], Value]) -> "Loose":
        """It costs as much as `other` holds, which in the gradient of a read is one element."""
        chunks = dict(self._chunks)
        for number, chunk in other._chunks.items():
            changed = {at: merge(self[at], x) for at, x in chunk.items()}
            chunks[number] = chunks.get(number, {}) | changed
        return Loose(chunks)


@dataclass(frozen=True)
class List(Composite):
    """Its methods check no index: each kind of list has its own rules and messages."""

    shape: ClassVar[tuple[int, ...]] = ()  # to TensorFlow, a list is a scalar

    dtype: np.dtype
    pattern: Pattern
    extent: Extent
    count: Tensor
    items: Value = None  # `Loose`, or an element with `Rows` for its tensors; None if none is set
    filled: Value = None  # `Rows` that say which were set, if `_tells_gaps`; None if none was

    @staticmethod
    def unset(run: Run, dtype: np.dtype, pattern: Pattern, size: int = 0) -> "List":
        return List(dtype, pattern, Extent(size, has_gaps=size > 0), integer(run, size))

    @staticmethod
    def of_rows(run: Run, x: Tensor, pattern: Pattern) -> "List":
        unset = List.unset(run, x.dtype, pattern, x.shape[0])
        if x.dtype != STRING:
            if unset._tells_gaps(run):
                unset = replace(unset, filled=Rows(lax.full(run.builder, x.shape[:1], True, bool)))
            return replace(unset, items=Rows(x))
        run.require_host()
        return replace(unset, items=Loose.of([x[n] for n in range(x.shape[0])]))

    def _tells_gaps(self, run: Run) -> bool:
        """A row that was never set holds +0, but adding it to a -0 must leave that as it is."""
        return run.store.keeps_signs_of_zeros and kind(self.dtype) in "fc"

    def _flags(self) -> "List":
        """Whether each element was set, as a list."""
        return List(np.dtype(bool), Pattern(()), self.extent, self.count, self.filled)

    def length(self, run: Run) -> Tensor:
        return integer(run, self.extent.most) if self.extent.is_exact else self.count

    def size(self, run: Run) -> int:
        """The length, for an op that can be compiled only if that is known."""
        run.require_host([length := self.length(run)])
        return int(run.builder.known(length))

    def has(self, run: Run, index: Tensor) -> Tensor:
        return (index >= 0) & (index < self.length(run))

    def get(self, run: Run, index: Tensor) -> Value:
        """An element. One that was never set is zeros, or None."""
        if isinstance(self.items, Loose):
            return self.items[int(index.value)]

        def row(rows: Any) -> Any:
            if not are_rows(rows):
                return rows
            x, shape = rows.buffer, rows.buffer.shape[1:]
            if rows.common.data is not None and not self.extent.has_gaps:
                return run.builder.constant(np.frombuffer(rows.common.data, x.dtype).reshape(shape))
            x = rows.padded(max(1, self.extent.most)).buffer
            return lax.reshape(lax.dynamic_slice(x, [index, *[0] * len(shape)], (1, *shape)), shape)

        return transform(row, self.items, is_leaf=are_rows)

    def read(self, run: Run, index: Tensor, hint: Shape = None) -> Value:
        """An element. One that was never set is zeros."""
        element = self.get(run, index)
        return self.zeros(run, (), hint) if element is None else element

    def zeros(self, run: Run, batch: tuple[int, ...], hint: Shape) -> Value:
        """What stands for elements that were never set."""
        if self.dtype == VARIANT and not batch:
            return None
        if not (pattern := self.pattern.meet(hint)).is_full:
            pattern = functools.reduce(Pattern.meet, self.shapes(run), pattern)
        if not pattern.is_full:
            run.require_host()  # where an earlier check may fail first
            cause = "Trying to read an uninitialized tensor but element_shape is not fully defined"
            raise Error(f"{cause}: {pattern} and no list element is set.")
        shape: Any = pattern.dims
        return lax.zeros(run.builder, (*batch, *shape), self.dtype)

    def shapes(self, run: Run) -> list[tuple[int, ...]]:
        """Those of the tensors that are set."""
        if isinstance(self.items, Loose):
            return [x.shape for x in self.elements(run) if isinstance(x, Tensor)]
        return [self.items.buffer.shape[1:]] if are_rows(self.items) else []

    def elements(self, run: Run) -> list[Value]:
        if isinstance(self.items, Loose):
            return [self.items[n] for n in range(self.size(run))]
        return [self.get(run, integer(run, n)) for n in range(self.size(run))]

    def loose(self, run: Run) -> Loose:
        if isinstance(self.items, Loose):
            return self.items
        elements = [] if self.items is None else self.elements(run)
        if self.filled and self._tells_gaps(run):
            pairs = zip(elements, self._flags().elements(run), strict=True)
            elements = [x if is_set.value else None for x, is_set in pairs]
        return Loose.of(elements)

    def holding(self, elements: Sequence[Value]) -> "List":
        return replace(self, items=Loose.of(elements))

    def set(self, run: Run, index: Tensor, element: Value) -> "List":
        if run.IS_EAGER:
            return replace(self, items=self.loose(run).with_item(int(index.value), element))
        new = transform(functools.partial(_as_rows, run), element, is_leaf=are_rows)
        try:
            skeleton = join(flatten(self.items)[1], flatten(new)[1])
        except Unlike:
            run.require_host()
            raise

        def put(old: Any, row: Any) -> Any:
            if not are_rows(old):
                return old
            x = old.padded(self.extent.most).buffer
            starts = [index, *[0] * (x.rank - 1)]
            return replace(old, buffer=lax.dynamic_update_slice(x, row.buffer, starts))

        one_row = transform(_as_one_row, skeleton, is_leaf=are_rows)
        old, new = widen(run.builder, self.items, skeleton), widen(run.builder, new, one_row)
        filled = None
        if self._tells_gaps(run):
            filled = self._flags().set(run, index, lax.full(run.builder, (), True, bool)).items
        return replace(self, items=transform(put, old, new, is_leaf=are_rows), filled=filled)

    def plus(self, run: Run, index: Tensor, value: Tensor) -> Tensor:
        """An element and `value` together."""
        total = add(run, self.get(run, index), value)
        if are_rows(self.items) and self._tells_gaps(run):
            return lax.select(self._flags().read(run, index), total, value)
        return total

    def push(self, run: Run, element: Value) -> "List":
        if self.extent.is_sealed:
            run.require_host()
        extent = replace(self.extent, pushed=self.extent.pushed + 1, is_exact=False)
        length = self.length(run)
        _require_room(run, extent, element)
        if run.IS_EAGER:
            return replace(self.set(run, length, element), extent=extent, count=length + 1)
        return replace(self, extent=extent, count=length + 1).set(run, length, element)

    def without_last(self, run: Run) -> "List":
        rest = replace(
            self, extent=replace(self.extent, is_exact=False), count=self.length(run) - 1
        )
        if isinstance(self.items, Loose):
            return rest.set(run, rest.count, None)
        return replace(rest, extent=replace(rest.extent, has_leftovers=True))

    def resized(self, run: Run, size: int) -> "List":
        kept = min(size, self.size(run))
        extent = Extent(size, 0, self.extent.ceiling, has_gaps=self.extent.has_gaps or size > kept)

        def fit(x: Any) -> Any:
            if isinstance(x, Loose):
                return Loose.of(self.elements(run)[:kept])
            return replace(x, buffer=x.buffer[:kept]).padded(size) if are_rows(x) else x

        items, filled = transform(fit, (self.items, self.filled), is_leaf=are_rows)
        return replace(self, extent=extent, count=integer(run, size), items=items, filled=filled)

    def reaching(self, run: Run, index: Tensor, element: Value) -> "List":
        """The list, made longer if that is needed to put `element` at `index`."""
        length, needed = self.length(run), run.greatest(index) + 1
        if self.extent.is_exact and needed <= self.extent.most and run.known(index) is not None:
            return self
        if self.extent.has_leftovers:
            return self.resized(run, self.size(run)).reaching(run, index, element)
        reserved = max(self.extent.reserved, needed)
        extent = replace(self.extent, reserved=reserved, is_exact=False, has_gaps=True)
        _require_room(run, extent, element)
        items = self.loose(run) if run.IS_EAGER else self.items
        return replace(self, extent=extent, count=lax.maximum(length, index + 1), items=items)

    def stack(self, run: Run, size: int, hint: Shape = None) -> Tensor:
        """The first elements as one tensor."""
        require(self.dtype != VARIANT, "a list of lists cannot be made a tensor")
        if are_rows(self.items):
            self.pattern.meet(hint).meet(self.items.buffer.shape[1:])
            return self.items.padded(size).buffer[:size]
        if self.items is None or not size:
            return self.zeros(run, (size,), hint)
        shape = functools.reduce(Pattern.meet, self.shapes(run), Pattern(hint)).dims
        elements = [self.read(run, integer(run, n), shape) for n in range(size)]
        return run.builder.constant(np.stack([x.value for x in elements]))


def integer(run: Run, number: int) -> Tensor:
    return lax.full(run.builder, (), number, np.int32)


def _as_rows(run: Run, x: Any) -> Any:
    """Gradients keep shapes in lists, and need to know them when they come out again."""
    if are_rows(x):
        return replace(x, buffer=Rows(x.buffer[None], depth=x.depth + 1))
    if not isinstance(x, Tensor):
        return x
    if x.dtype == STRING:
        run.require_host()
    value = run.known(x) if x.dtype.kind in "biu" and x.spec.size <= _SHAPE_LIKE else None
    return Rows(x[None], Common(None if value is None else value.tobytes()))


def _as_one_row(part: Any) -> Any:
    if not are_rows(part):
        return part
    dtype, shape = part.buffer.spec
    return replace(part, buffer=Hole(Spec(dtype, (1, *shape[1:]))))


def _require_room(run: Run, extent: Extent, element: Value) -> None:
    if not run.IS_EAGER:
        each = sum(x.spec.nbytes for x in parts(element) if isinstance(x, Tensor))
        if extent.most * max(each, 1) > _MOST_GROWN_BYTES:
            run.require_host()


def zeros_like(run: Run, value: Value) -> Value:
    """For a list, one as long whose elements are zeros."""
    if isinstance(value, Tensor):
        return lax.zeros(run.builder, value.shape, value.dtype)
    if isinstance(value, tuple):
        return tuple(zeros_like(run, x) for x in value)
    if isinstance(value, Rows):
        return Rows(zeros_like(run, value.buffer), depth=value.depth)
    if not isinstance(value, List):
        return value
    if isinstance(value.items, Loose):
        return value.holding([zeros_like(run, x) for x in value.elements(run)])
    return replace(value, items=zeros_like(run, value.items))


def add(run: Run, a: Value, b: Value) -> Value:
    """The sum of two elements, or of two lists. None is zeros."""
    if a is None or b is None:
        return b if a is None else a
    if isinstance(a, tuple) and isinstance(b, tuple) and len(a) == len(b):
        return tuple(add(run, x, y) for x, y in zip(a, b, strict=True))
    if isinstance(a, Tensor) and isinstance(b, Tensor):
        shapes = f"{Pattern(a.shape)} vs. {Pattern(b.shape)}"
        require(a.spec == b.spec, f"Trying to add two tensors with incompatible shapes: {shapes}")
        return a + b
    if isinstance(a, Rows) and isinstance(b, Rows):
        if are_rows(a) and are_rows(b):
            a, b = a.padded(*b.buffer.shape[: b.depth]), b.padded(*a.buffer.shape[: a.depth])
        return Rows(add(run, a.buffer, b.buffer), depth=a.depth)
    if not (isinstance(a, List) and isinstance(b, List)) or a.dtype != b.dtype:
        raise Error("Trying to add two lists of tensors of different dtypes")
    if isinstance(a.count, Tensor):  # or else they are the rows of a list of lists
        run.check(
            a.length(run).eq(b.length(run)),
            lambda: [
                "Trying to add two lists of tensors with different lengths. One is ",
                *(a.length(run), " and the other is ", b.length(run)),
            ],
        )
    total = replace(a, pattern=a.pattern.meet(b.pattern.dims))
    if run.IS_EAGER:
        return replace(total, items=a.loose(run).merged(b.loose(run), functools.partial(add, run)))
    extent = replace(a.extent.join(b.extent), is_exact=False)
    extent = next((x.extent for x in (a, b) if x.extent.is_exact), extent)
    has_gaps = a.extent.has_gaps or b.extent.has_gaps
    has_leftovers = a.extent.has_leftovers or b.extent.has_leftovers
    try:
        items = add(run, a.items, b.items)
    except Error:
        run.require_host()  # where elements may have different shapes
        raise
    extent = replace(extent, has_gaps=has_gaps, has_leftovers=has_leftovers)
    if a.filled and b.filled and run.store.keeps_signs_of_zeros:
        items = _skipping_gaps(items, a, b)
    return replace(total, extent=extent, items=items, filled=add(run, a.filled, b.filled))


def _skipping_gaps(total: Rows, a: List, b: List) -> Rows:
    """The sum of two lists, with the row of one where the other has none."""
    if not are_rows(total):
        inner = (replace(x, items=x.items.buffer, filled=x.filled.buffer) for x in (a, b))
        return replace(total, buffer=_skipping_gaps(total.buffer, *inner))
    counts, result = total.buffer.shape[: total.depth], total.buffer
    for x, other in ((a, b), (b, a)):
        is_set = x.filled.padded(*counts).buffer
        is_set = lax.reshape(is_set, (*counts, *[1] * (result.rank - total.depth)))
        result = lax.select(is_set, result, other.items.padded(*counts).buffer)
    return replace(total, buffer=result)
