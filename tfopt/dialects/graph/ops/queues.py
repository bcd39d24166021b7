"""Queues and mutexes, by which calls on different threads wait for one another."""

from typing import Any

from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.base import HOST, STATEFUL, define
from tfopt.dialects.graph.ops.variables import NAMED

_KINDS: dict[str, dict[str, Any]] = {
    "FIFOQueue": {},
    "PaddingFIFOQueue": {},
    "RandomShuffleQueue": dict(min_after_dequeue=0, seed=0, seed2=0),
}
_PUT: dict[str, Any] = dict(timeout_ms=-1)
_GET: dict[str, Any] = dict(timeout_ms=-1, component_types=tuple)
_TAKEN = "-> components: *component_types"
_USES = {
    "Enqueue": (", components: *Tcomponents ->", shapes.no_results, _PUT),
    "EnqueueMany": (", components: *Tcomponents ->", shapes.no_results, _PUT),
    "Dequeue": (_TAKEN, shapes.unknown, _GET),
    "DequeueMany": (f", n: int32 {_TAKEN}", shapes.unknown, _GET),
    "DequeueUpTo": (f", n: int32 {_TAKEN}", shapes.unknown, _GET),
    "Size": ("-> size: int32", shapes.scalar, {}),
    "Close": ("->", shapes.no_results, dict(cancel_pending_enqueues=False)),
    "IsClosed": ("-> is_closed: bool", shapes.scalar, {}),
}

for version, handle in (("", "handle: ref string"), ("V2", "handle: resource")):
    for name, own in _KINDS.items():
        define(
            f"{name}{version}", f"-> {handle}", shapes.unknown, STATEFUL,
            component_types=tuple, shapes=(), capacity=-1, **own, **NAMED,
        )  # fmt: skip
    for name, (rest, rule, own) in _USES.items():
        define(f"Queue{name}{version}", f"{handle}{rest}", rule, STATEFUL, HOST, **own)

define("MutexV2", "-> resource: resource", shapes.scalar, STATEFUL, **NAMED)
define("MutexLock", "mutex: resource -> mutex_lock: variant", shapes.scalar, STATEFUL, HOST)
define("ConsumeMutexLock", "mutex_lock: variant ->", shapes.no_results, STATEFUL, HOST)
