"""Queues and mutexes. Nothing here waits while it holds the store's lock, or waits for ever."""

import contextlib
import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tfopt.dialects.base import type_name
from tfopt.dialects.graph import GraphOp, ops
from tfopt.dialects.graph.attributes import ShapeAttr
from tfopt.errors import Error, require
from tfopt.runtime.signature import Shape, compatible, show
from tfopt.semantics import lax
from tfopt.semantics.builders import Tensor
from tfopt.semantics.graph.table import meaning
from tfopt.semantics.queues import Queue, timed_out
from tfopt.semantics.run import Run
from tfopt.semantics.values import Handle

Element = Sequence[np.ndarray]


@dataclass(frozen=True)
class QueueHandle(Handle):
    """Its entry is a `Queue`, which is made when it is first used."""

    LASTS: ClassVar[bool] = True
    dtypes: tuple[np.dtype, ...]
    shapes: tuple[Shape, ...]  # none, if any will do
    capacity: float
    reserve: int
    seeds: tuple[int, int] | None  # if it shuffles

    def new_queue(self) -> Queue[Element]:
        entropy = [seed % 2**64 for seed in self.seeds or ()]
        shuffler = np.random.default_rng(entropy if any(entropy) else None) if entropy else None
        return Queue(str(self.name), self.capacity, self.reserve, shuffler)


@dataclass(frozen=True)
class Mutex(Handle):
    LASTS: ClassVar[bool] = True


@dataclass(frozen=True)
class HeldMutex(Handle):
    """Its entry releases the mutex."""


@meaning(ops.FIFOQueue, ops.PaddingFIFOQueue, ops.RandomShuffleQueue)
@meaning(ops.FIFOQueueV2, ops.PaddingFIFOQueueV2, ops.RandomShuffleQueueV2)
def queue(
    *,
    shared_name: str,
    component_types: tuple[np.dtype, ...],
    shapes: Sequence[ShapeAttr],
    capacity: int,
    min_after_dequeue: int = 0,
    seed: int | None = None,
    seed2: int = 0,
    op: GraphOp,
) -> QueueHandle:
    is_listed = all(isinstance(shape, ShapeAttr) for shape in shapes)
    require(is_listed and len(shapes) in (0, len(component_types)), "needs a shape for each type")
    limit = math.inf if capacity < 0 else capacity
    require(
        seed is None or 0 <= min_after_dequeue < limit,
        f"min_after_dequeue {min_after_dequeue} must be at least 0 and less than the capacity",
    )
    return QueueHandle(
        f"{type_name(op).removesuffix('V2')} {shared_name!r}",
        component_types,
        tuple(shape.data for shape in shapes),
        limit,
        min_after_dequeue,
        None if seed is None else (seed, seed2),
    )


def _opened(run: Run, handle: Handle, dtypes: Sequence[np.dtype] | None = None) -> Queue[Element]:
    if not isinstance(handle, QueueHandle):
        raise Error("this resource is not a queue")
    if dtypes is not None and tuple(dtypes) != handle.dtypes:
        held, given = (", ".join(map(str, types)) for types in (handle.dtypes, dtypes))
        raise Error(f"{handle.name} holds ({held}), not ({given})")
    return run.read(handle, handle.new_queue)


def _patience(run: Run, op: GraphOp) -> float:
    milliseconds = op.params["timeout_ms"]
    return (
        run.store.timeout if milliseconds < 0 else min(milliseconds / 1000, threading.TIMEOUT_MAX)
    )


@meaning(ops.QueueEnqueue, ops.QueueEnqueueV2)
def enqueue(handle: QueueHandle, components: Sequence[Tensor], *, op: GraphOp, run: Run) -> None:
    enqueue_many(handle, [x[None] for x in components], op=op, run=run)


@meaning(ops.QueueEnqueueMany, ops.QueueEnqueueManyV2)
def enqueue_many(handle: QueueHandle, batches: Sequence[Tensor], *, op: GraphOp, run: Run) -> None:
    queue, counts = _opened(run, handle, [x.dtype for x in batches]), {x.shape[:1] for x in batches}
    require(
        len(counts) == 1 and () not in counts,
        "All input tensors must have the same size in the 0th dimension",
    )
    for n, (x, shape) in enumerate(zip(batches, handle.shapes, strict=False)):
        require(
            compatible(shape, x.shape[1:]),
            f"Shape mismatch in tuple component {n}. "
            f"Expected {show(shape)}, got {show(x.shape[1:])}",
        )
    elements = [[x.value[n, ...].copy() for x in batches] for n in range(batches[0].shape[0])]
    queue.put(elements, _patience(run, op))


@meaning(ops.QueueDequeue, ops.QueueDequeueV2)
def dequeue(handle: Handle, *, op: GraphOp, run: Run) -> list[Tensor]:
    (element,) = _opened(run, handle, op.params["component_types"]).take(1, 1, _patience(run, op))
    return list(map(run.builder.constant, element))


@meaning(ops.QueueDequeueMany, ops.QueueDequeueManyV2, ops.QueueDequeueUpTo, ops.QueueDequeueUpToV2)
def dequeue_many(handle: QueueHandle, n: Tensor, *, op: GraphOp, run: Run) -> list[Tensor]:
    queue = _opened(run, handle, op.params["component_types"])
    require(not n.rank and n.value >= 0, f"cannot dequeue {n.value} elements")
    shapes = [shape for shape in handle.shapes if shape is not None]
    require(
        len(shapes) == len(handle.dtypes),
        "DequeueMany and DequeueUpTo require the components to have specified shapes",
    )
    count = int(n.value)
    least = min(count, 1) if "UpTo" in type_name(op) else count
    elements = queue.take(count, least, _patience(run, op))
    return [
        _batch(run, [element[position] for element in elements], shape, dtype)
        for position, (shape, dtype) in enumerate(zip(shapes, handle.dtypes, strict=True))
    ]


def _batch(run: Run, arrays: Element, shape: Sequence[int | None], dtype: np.dtype) -> Tensor:
    """Where `shape` leaves a size open, the arrays are padded to the largest."""
    sizes = np.max([[size or 0 for size in shape], *(x.shape for x in arrays)], 0).tolist()
    batch = lax.zeros(run.builder, [len(arrays), *sizes], dtype).value.copy()
    for n, x in enumerate(arrays):
        batch[n, *map(slice, x.shape), ...] = x
    return run.builder.constant(batch)


@meaning(ops.QueueSize, ops.QueueSizeV2)
def size(handle: Handle, *, run: Run) -> Tensor:
    return lax.full(run.builder, (), len(_opened(run, handle)), np.int32)


@meaning(ops.QueueClose, ops.QueueCloseV2)
def close(handle: Handle, *, cancel_pending_enqueues: bool, run: Run) -> None:
    _opened(run, handle).close(cancel_pending_enqueues)


@meaning(ops.QueueIsClosed, ops.QueueIsClosedV2)
def is_closed(handle: Handle, *, run: Run) -> Tensor:
    return lax.full(run.builder, (), _opened(run, handle).is_closed, bool)


@meaning(ops.MutexV2)
def mutex(*, shared_name: str) -> Mutex:
    return Mutex(shared_name)


@meaning(ops.MutexLock)
def lock(handle: Handle, *, run: Run) -> HeldMutex:
    require(isinstance(handle, Mutex), "this resource is not a mutex")
    mutex, held = run.read(handle, threading.Lock), HeldMutex(handle.name)
    release = run.read(held, lambda: run.at_end.enter_context(contextlib.ExitStack()))
    if not mutex.acquire(timeout=run.store.timeout):
        raise timed_out(run.store.timeout, f"mutex {handle.name!r}")
    release.callback(mutex.release)
    return held


@meaning(ops.ConsumeMutexLock)
def unlock(held: Handle, *, run: Run) -> None:
    require(isinstance(held, HeldMutex), "Expected input to contain a mutex lock")
    run.read(held).close()
