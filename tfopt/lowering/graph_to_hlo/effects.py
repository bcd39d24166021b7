"""State and checks as ordinary values, which the compiled function takes and gives."""

import contextlib
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from xdsl.ir import Block

from tfopt.dialects.types import INT64, STRING, Spec, kind
from tfopt.lowering.graph_to_hlo.counters import Counters
from tfopt.lowering.graph_to_hlo.stager import NotStatic, Stager
from tfopt.runtime.checks import STATUS_SIZE
from tfopt.semantics import lax
from tfopt.semantics.builders import Tensor
from tfopt.semantics.run import Message, Run, quoted
from tfopt.semantics.values import (
    Handle,
    Hole,
    Skeleton,
    Value,
    Variable,
    flatten,
    is_hosted,
    unflatten,
)

STATUS = Handle("the first check to fail")


class Effects(Run):
    """An entry of the state becomes an argument of the function when it is first read."""

    IS_EAGER = False

    def __init__(self, block: Block, real: Run) -> None:
        """`real` shows what the state will be like when the function is called."""
        self.stager = Stager(block)
        super().__init__(self.stager)
        self.store.keeps_signs_of_zeros = real.store.keeps_signs_of_zeros
        self.counters = Counters(self.stager.forms)
        self._block, self._real = block, real
        self.skeletons: dict[Handle, Skeleton] = {}  # of each entry that was read; None if absent
        self.loaded: dict[Handle, Value] = {}
        self.variables: list[Handle] = []  # the last of the arguments
        self.written: dict[Handle, Value] = {}
        self.messages: dict[str, int] = {}

    def argument(self, spec: Spec) -> Tensor:
        position = len(self._block.args) - len(self.variables)
        return self.stager.wrap(self._block.insert_arg(spec.type, position))

    def read(self, handle: Handle, initial: Callable[[], Value] | None = None) -> Value:
        if handle in self.written:
            return self.written[handle]
        if self.loaded.get(handle) is None:
            entries = self._real.entries(handle)
            if initial and handle not in entries:
                self._real.write(handle, initial())
            self.skeletons[handle] = skeleton = flatten(entries.get(handle))[1]
            if is_hosted(skeleton):
                self.require_host()
            if isinstance(handle, Variable) and isinstance(skeleton, Hole):
                self.variables.append(handle)
                last = self._block.insert_arg(skeleton.spec.type, len(self._block.args))
                self.loaded[handle] = self.stager.wrap(last)
            else:
                self.loaded[handle] = unflatten(skeleton, self.argument)
        return self.loaded[handle]

    def write(self, handle: Handle, value: Value) -> None:
        if isinstance(handle, Variable):
            old = self.read(handle)
            if (is_clean := self.is_clean()) is not None:
                if old is None or old.spec != value.spec or value.dtype == STRING:
                    raise NotStatic("a variable gets a new shape after a check")
                value = lax.select(is_clean, value, old)
        self.written[handle] = value

    def update(self, handle: Handle, change: Callable[[Value], Value]) -> None:
        old, is_clean = self.read(handle), self.is_clean()
        if is_clean is None or not handle.LASTS:
            self.written[handle] = change(old)
        else:
            (self.written[handle],) = self.choose(is_clean, [lambda: [change(old)], lambda: [old]])

    def is_clean(self) -> Tensor | None:
        """Whether no check has failed, if there has been one."""
        return self.written[STATUS][0].eq(0) if STATUS in self.written else None

    @contextlib.contextmanager
    def apart(self, block: Block) -> Iterator[dict[Handle, Value]]:
        """Build in another block. What is written goes to the dictionary given, and no further."""
        outside, changed = self.written, dict[Handle, Value]()
        self.written = dict(outside)
        try:
            with self.stager.inside(block):
                yield changed
            changed.update((h, x) for h, x in self.written.items() if x is not outside.get(h))
        finally:
            self.written = outside

    def known(self, tensor: Tensor) -> np.ndarray | None:
        return self.stager.known(tensor) if self.stager.is_known(tensor) else None

    def is_confined(self, x: Tensor, limits: range) -> bool:
        return self.counters.claim(x.value, limits)

    def require_host(self, operands: Sequence[Value] | None = None) -> None:
        if operands is None or not all(map(self.stager.is_known, flatten(tuple(operands))[0])):
            raise NotStatic("only the graph executor can run this")

    def check(self, holds: Tensor, message: Message) -> None:
        if self.known(holds):
            return
        is_clean = self.is_clean()
        if (status := self.written.get(STATUS)) is None:
            status = lax.full(self.stager, [STATUS_SIZE], 0, INT64)
        is_first = ~holds if is_clean is None else ~holds & is_clean
        branches = [lambda: [self._report(message)], lambda: [status]]
        (self.written[STATUS],) = self.stager.branch(is_first, branches)

    def _report(self, message: Message) -> Tensor:
        template, quotes, room = _escaped(f"{self.place}: "), list[Tensor](), STATUS_SIZE - 1
        for part in [message] if isinstance(message, str) else message():
            if isinstance(part, str):
                template += _escaped(part)
            elif (value := self.known(part)) is not None:
                template += _escaped(quoted(value))
            elif count := min(part.spec.size, room):
                flat, is_float = (
                    lax.reshape(part, [part.spec.size])[:count],
                    kind(part.dtype) in "fc",
                )
                quotes.append(lax.bitcast(lax.convert(flat, "f8" if is_float else "i8"), INT64))
                letter = "i" if not is_float else "d" if part.dtype == np.float64 else "f"
                template += f"{{{letter}{count}}}"
                room -= count
        number = self.messages.setdefault(template, len(self.messages) + 1)
        head = lax.full(self.stager, [1], number, INT64)
        return lax.concatenate([head, *quotes, lax.full(self.stager, [room], 0, INT64)], 0)


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
