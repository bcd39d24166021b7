"""One call of a graph, as its ops see it: state, checks and control flow."""

import contextlib
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.types import STRING, is_half
from tfopt.errors import Error
from tfopt.runtime import TIMEOUT
from tfopt.runtime.checks import quote
from tfopt.semantics.builders import Builder, Evaluator, Tensor
from tfopt.semantics.values import Handle, Value, Variable

Body = Callable[..., Sequence[Value]]
Message = str | Callable[[], Sequence[str | Tensor]]
"""A function gives texts and small tensors to quote. It is evaluated only on failure."""

_ESCAPES = str.maketrans(
    {"\n": r"\n", "\r": r"\r", "\t": r"\t", '"': r"\"", "'": r"\'", "\\": r"\\"}
)


class Checkpoints(Protocol):
    """The files that a graph may use. A tensor goes by a name, and which part of it is meant."""

    def save(self, prefix: str, tensors: Iterable[tuple[str, str, np.ndarray]]) -> None: ...

    def restore(self, prefix: str, parts: Iterable[tuple[str, str]]) -> list[np.ndarray]: ...

    def merge(
        self, prefixes: Sequence[str], destination: str, tidy: bool, allow_missing: bool
    ) -> None: ...


class Store(dict[Handle, Value]):
    """The state that lasts from one call to the next. Hold `lock` while changing an entry."""

    def __init__(self) -> None:
        self.lock: contextlib.AbstractContextManager[object] = threading.RLock()
        self.timeout = TIMEOUT
        self.checkpoints: Checkpoints | None = None
        self.keeps_signs_of_zeros = True  # in sums of lists, where that takes more work


class Run:
    """This class does everything at once. `lowering.staging` has the one that emits HLO."""

    IS_EAGER = True  # if not, most tensors are not known, and a body may be traced several times

    def __init__(self, builder: Builder | None = None, store: Store | None = None) -> None:
        self.builder = builder or Evaluator()
        self.store = Store() if store is None else store
        self.place = ""  # how a message refers to the op that is running
        self.at_end = contextlib.ExitStack()  # releases what the call still holds
        self._passing: dict[Handle, Value] = {}

    def entries(self, handle: Handle) -> dict[Handle, Value]:
        """Where the entry for `handle` is kept."""
        return self.store if handle.LASTS else self._passing

    def read(self, handle: Handle, initial: Callable[[], Value] | None = None) -> Value:
        """An entry. If there is none it becomes `initial()`, made of eager tensors, or is None."""
        with self.store.lock:
            if handle not in self.entries(handle) and initial:
                self.write(handle, initial())
            return _detached(handle, self.entries(handle).get(handle))

    def write(self, handle: Handle, value: Value) -> None:
        with self.store.lock:
            self.entries(handle)[handle] = _detached(handle, value)

    def update(self, handle: Handle, change: Callable[[Value], Value]) -> None:
        """Write `change` of an entry. Unlike a read and a write, this can touch just a part."""
        with self.store.lock:
            self.write(handle, change(self.read(handle)))

    def known(self, tensor: Tensor) -> np.ndarray | None:
        """The value of a tensor, if it is known now."""
        return tensor.value

    def is_confined(self, x: Tensor, limits: range) -> bool:
        """Whether an integer is sure to be within `limits`, as a loop's counter can be."""
        return x.value.item() in limits

    def greatest(self, index: Tensor) -> int:
        """A number that an integer scalar does not exceed."""
        return int(index.value)

    def require_host(self, operands: Sequence[Value] | None = None) -> None:
        """Say that what follows cannot be compiled, unless `operands` are given and all known."""

    def check(self, holds: Tensor, message: Message) -> None:
        """Fail unless a scalar is true. Compiled code goes on, but changes no more variables."""
        if not holds.value:
            raise Error(message if isinstance(message, str) else spelled(message()))

    def loop(self, condition: Body, body: Body, state: Sequence[Value]) -> Sequence[Value]:
        while condition(*state)[0].value:
            state = body(*state)
        return state

    def choose(self, selector: Tensor, branches: Sequence[Body]) -> Sequence[Value]:
        """Run a branch: the first of two for true, or the one at an index, or else the last."""
        return branches[hlo.Branch.chosen(selector.value, len(branches))]()


def spelled(parts: Iterable[str | Tensor]) -> str:
    return "".join(part if isinstance(part, str) else quoted(part.value) for part in parts)


def quoted(array: np.ndarray) -> str:
    if array.dtype == STRING:
        return " ".join(item.decode(errors="replace").translate(_ESCAPES) for item in array.flat)
    return quote((array.astype(np.float32) if is_half(array.dtype) else array).flat)


def _detached(handle: Handle, value: Value) -> Value:
    """A variable shares its memory with nothing, since compiled code overwrites it."""
    if isinstance(handle, Variable) and isinstance(value, Tensor):
        return Evaluator().constant(np.array(value.value, order="C"))
    return value
