"""Queues and mutexes, within one call and between threads."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from effects import module_of, read, then, variable
from graphs import Shape, fed, op
from support import module_from

import tfopt
from tfopt.semantics.queues import Queue

INTS = (np.dtype("int32"),)
TAKES = dict(component_types=INTS)
SCALARS = dict(shapes=(Shape(()),), **TAKES)
WAYS = pytest.mark.parametrize("way", [tfopt.interpret, tfopt.compile])


def in_turn(*nodes):
    """The nodes, each waiting for the one before."""
    ordered = [nodes[0]]
    for node in nodes[1:]:
        ordered.append(then(node, ordered[-1]))
    return ordered


def results(*nodes, way=tfopt.interpret):
    return [x.tolist() for x in way(module_of(in_turn(*nodes)))()]


@WAYS
def test_first_in_first_out(way):
    queue = op.FIFOQueueV2(**SCALARS)
    assert results(
        op.QueueEnqueueV2(queue, 1),
        op.QueueEnqueueManyV2(queue, [2, 3, 4]),
        op.QueueDequeueV2(queue, **TAKES),
        op.QueueDequeueManyV2(queue, 2, **TAKES),
        op.QueueSizeV2(queue),
        op.QueueCloseV2(queue),
        op.QueueIsClosedV2(queue),
        op.QueueDequeueUpToV2(queue, 5, **TAKES),
        way=way,
    ) == [1, [2, 3], 1, True, [4]]


def test_a_queue_behind_a_reference():
    queue = op.FIFOQueue(**SCALARS)
    assert results(
        op.QueueEnqueue(queue, 1),
        op.QueueEnqueueMany(queue, [2, 3]),
        op.QueueIsClosed(queue),
        op.QueueDequeue(queue, **TAKES),
        op.QueueDequeueMany(queue, 0, **TAKES),
        op.QueueClose(queue),
        op.QueueDequeueUpTo(queue, 5, **TAKES),
        op.QueueSize(queue),
    ) == [False, 1, [], [2, 3], 0]


@pytest.mark.parametrize(("kind", "v"), [(op.PaddingFIFOQueue, ""), (op.PaddingFIFOQueueV2, "V2")])
def test_padding(kind, v):
    queue = kind(shapes=(Shape([None]),), **TAKES)
    put, take = getattr(op, f"QueueEnqueue{v}"), getattr(op, f"QueueDequeueMany{v}")
    assert results(put(queue, [1]), put(queue, [2, 3]), take(queue, 2, **TAKES)) == [
        [[1, 0], [2, 3]]
    ]


@pytest.mark.parametrize(
    ("kind", "v"), [(op.RandomShuffleQueue, ""), (op.RandomShuffleQueueV2, "V2")]
)
def test_shuffling_keeps_a_reserve_until_closed(kind, v):
    queue, items = kind(min_after_dequeue=5, seed=1, **SCALARS), list(range(20))
    put = getattr(op, f"QueueEnqueueMany{v}")(queue, items)
    take = getattr(op, f"QueueDequeueMany{v}")(queue, 20, timeout_ms=0, **TAKES)
    with pytest.raises(tfopt.Error, match="Timed out"):
        results(put, take)
    first, second = (results(put, getattr(op, f"QueueClose{v}")(queue), take)[0] for _ in range(2))
    assert first == second != items == sorted(first)


QUEUE = op.FIFOQueueV2(capacity=1, name="q", **SCALARS)
PUT, TAKE = op.QueueEnqueueV2(QUEUE, 1), op.QueueDequeueV2(QUEUE, **TAKES)
MISUSES = {
    "Timed out after 0.01 s of waiting for elements from FIFOQueue 'q'": [TAKE],
    "waiting for room in": [op.QueueEnqueueManyV2(QUEUE, [1, 2])],
    "FIFOQueue 'q' is closed.": [op.QueueCloseV2(QUEUE), PUT],
    r"insufficient elements \(requested 1, current size 0\)": [op.QueueCloseV2(QUEUE), TAKE],
    "Shape mismatch in tuple component 0": [op.QueueEnqueueV2(QUEUE, [1])],
    r"holds \(int32\), not \(float32\)": [op.QueueEnqueueV2(QUEUE, 1.0)],
    "specified shapes": [op.QueueDequeueManyV2(op.FIFOQueueV2(**TAKES), 1, **TAKES)],
    "not a queue": [op.QueueSizeV2(op.MutexV2())],
    "not a mutex": [op.ConsumeMutexLock(op.MutexLock(QUEUE))],
}


@pytest.mark.parametrize("message", MISUSES)
def test_misuse(message):
    with pytest.raises(tfopt.Error, match=message):
        tfopt.interpret(module_of(in_turn(*MISUSES[message])), timeout=0.01)()


def test_a_take_that_fails_loses_nothing():
    (queue := Queue("q", 9, 0, None)).put([1, 2], 0)
    with pytest.raises(tfopt.Error, match="Timed out"):
        queue.take(3, 3, 0)
    assert queue.take(2, 2, 0) == [1, 2]


PUT_OR_TAKE = """
!row = tensor<?xi32>
!handle = tensor<!graph.type<"resource">>
func.func @main(%puts: tensor<i1>, %x: !row) -> !row {
  %q = graph.FIFOQueueV2 {capacity = 2, component_types = [i32], shapes = [#graph.shape<>]}
    : () -> !handle
  %y = graph.If %puts : (tensor<i1>) -> !row {
    %put = graph.QueueEnqueueManyV2 %q, %x : (!handle, !row) -> !graph.control
    graph.yield %x, %put : !row, !graph.control
  } {
    %n = graph.Size %x : (!row) -> tensor<i32>
    %taken = graph.QueueDequeueManyV2 %q, %n {component_types = [i32]}
      : (!handle, tensor<i32>) -> !row
    graph.yield %taken : !row
  }
  func.return %y : !row
}"""


@WAYS
def test_more_than_fits_passes_between_threads(way):
    run, items = way(module_from(PUT_OR_TAKE)), np.arange(50, dtype="int32")
    with ThreadPoolExecutor(1) as pool:
        taken = pool.submit(run, False, items * 0)
        run(True, items)
    assert taken.result()[0].tolist() == items.tolist()


@WAYS
def test_a_mutex_excludes_other_threads_and_a_failed_call_releases_it(way):
    (count, init), lock = variable(np.int32(0), name="count"), op.MutexLock(op.MutexV2())
    old = read(count, then(op.Assert(fed(True), 0), lock))
    pause = then(op.QueueSizeV2(QUEUE), old)  # parts the read from the write
    write = then(op.AssignVariableOp(count, op.AddV2(old, 1)), pause)
    run = way(module_of([then(op.ConsumeMutexLock(lock), write)], [init]))
    with pytest.raises(tfopt.Error, match="assertion failed"):
        run(False)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, [True] * 100))
    assert run.variables["count"] == 100


def test_a_mutex_that_is_held_times_out():
    mutex = op.MutexV2(name="m")
    _, second = in_turn(op.MutexLock(mutex), op.MutexLock(mutex))
    with pytest.raises(tfopt.Error, match="waiting for mutex 'm'"):
        tfopt.interpret(module_of([op.ConsumeMutexLock(second)]), timeout=0)()
