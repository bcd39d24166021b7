"""Placing every intermediate tensor in one arena."""

from collections.abc import Iterable
from dataclasses import dataclass

from xdsl.dialects.builtin import ArrayAttr, ModuleOp
from xdsl.ir import Block, Operation, SSAValue

from tfopt.dialects import hlo
from tfopt.dialects.attributes import to_attribute
from tfopt.dialects.module import ARENA_BYTES, entry, is_on_tensors, needs, terminator
from tfopt.dialects.types import Spec
from tfopt.errors import require
from tfopt.targets import CACHE_LINE
from tfopt.transforms.hlo.storage import Storage, steps
from tfopt.transforms.passes import Pass


@dataclass(eq=False)
class _Buffer:
    size: int
    first: int  # the steps at which it is first written and last needed
    last: int
    offset: int = 0

    @property
    def end(self) -> int:
        return self.offset + -(-self.size // CACHE_LINE) * CACHE_LINE


@dataclass(frozen=True)
class AssignBuffers(Pass):
    """Give kernels' results a place in the arena, reusing dead ones (XLA: BufferAssignment)."""

    name = "assign-buffers"

    def run(self, module: ModuleOp) -> None:
        if is_on_tensors(module):
            written = _Lifetimes(entry(module).body.block).written()
            size = _pack(dict.fromkeys(b for buffers in written.values() for b in buffers if b))
            require(size < 2**62, "the tensors are too large to address")
            module.attributes[ARENA_BYTES] = to_attribute(size)
            for op, buffers in written.items():
                op.properties.pop("offsets", None)
                if any(buffers):
                    offsets = [to_attribute(b.offset if b else -1) for b in buffers]
                    op.properties["offsets"] = ArrayAttr(offsets)


def _pack(buffers: Iterable[_Buffer]) -> int:
    """Largest first, each in the lowest gap among those that are live at the same time."""
    placed: list[_Buffer] = []
    for buffer in sorted(buffers, key=lambda b: -b.size):
        rivals = (b for b in placed if b.first <= buffer.last and buffer.first <= b.last)
        for rival in sorted(rivals, key=lambda b: b.offset):
            if buffer.end <= rival.offset:
                break
            buffer.offset = max(buffer.offset, rival.end)
        placed.append(buffer)
    return max((buffer.end for buffer in placed), default=0)


class _Lifetimes:
    def __init__(self, block: Block) -> None:
        self._storage, self._buffers = Storage(block), dict[SSAValue, _Buffer]()
        self._steps = {op: step for step, op in enumerate(steps(block))}
        callers = {self._storage[value] for value in terminator(block).operands}
        for op, step in self._steps.items():
            for result in op.results if isinstance(op, hlo.Fusion) else ():
                if (key := self._storage[result]) not in callers:
                    self._buffers.setdefault(key, _Buffer(Spec.of(result).nbytes, step, step))
        for op, step in self._steps.items():
            # A loop needs what it captures until its last step, and then again.
            last = self._steps[terminator(op.body.block)] if isinstance(op, hlo.While) else step
            used = op.operands if isinstance(op, hlo.Branch) else (*needs(op), *op.results)
            for buffer in filter(None, map(self._buffer_of, used)):
                buffer.last = max(buffer.last, last)

    def _buffer_of(self, value: SSAValue) -> _Buffer | None:
        return self._buffers.get(self._storage[value])

    def written(self) -> dict[Operation, list[_Buffer | None]]:
        """For each kernel, the buffers of its results and of its scratch memory."""
        kernels = {op: step for op, step in self._steps.items() if isinstance(op, hlo.Fusion)}
        for op, step in kernels.items():
            for result in op.results:
                self._reuse_an_operand(op, result, step)
        return {
            op: [
                *map(self._buffer_of, op.results),
                *[_Buffer(op.scratch_bytes, step, step)] * bool(op.scratch_bytes),
            ]
            for op, step in kernels.items()
        }

    def _reuse_an_operand(self, op: hlo.Fusion, result: SSAValue, step: int) -> None:
        """Write over an operand that dies here, which is warm in the cache too."""
        new, operands = self._buffer_of(result), list(map(self._buffer_of, op.operands))
        for operand, old in zip(op.operands, operands, strict=True):
            if (
                new
                and old
                and new.first == old.last == step
                and (old.size, Spec.of(operand).dtype) == (new.size, Spec.of(result).dtype)
                and old not in map(self._buffer_of, op.results)
                and all(op.reads_in_step(n) for n, buffer in enumerate(operands) if buffer is old)
            ):
                old.last = new.last
                self._buffers[self._storage[result]] = old
                return
