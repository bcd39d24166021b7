"""Placing every intermediate tensor in one arena."""

from dataclasses import dataclass

from xdsl.dialects.builtin import ArrayAttr, ModuleOp
from xdsl.ir import Block, Operation, SSAValue

from tfopt.dialects import hlo
from tfopt.dialects.attributes import to_attribute
from tfopt.dialects.module import ARENA_BYTES, entry, is_on_tensors, needs, terminator
from tfopt.dialects.types import Spec
from tfopt.errors import require
from tfopt.transforms.hlo.arena import Buffer, pack
from tfopt.transforms.hlo.storage import steps
from tfopt.transforms.hlo.views import Views
from tfopt.transforms.passes import Pass


@dataclass(frozen=True)
class AssignBuffers(Pass):
    """Give kernels' results a place in the arena, reusing dead ones (XLA: BufferAssignment)."""

    name = "assign-buffers"

    def run(self, module: ModuleOp) -> None:
        if is_on_tensors(module):
            written = Lifetimes(entry(module).body.block).written()
            size = pack([*dict.fromkeys(b for places in written.values() for b, _ in places if b)])
            require(size < 2**62, "the tensors are too large to address")
            module.attributes[ARENA_BYTES] = to_attribute(size)
            for op, places in written.items():
                op.properties.pop("offsets", None)
                if any(buffer for buffer, _ in places):
                    offsets = [to_attribute(b.offset + start if b else -1) for b, start in places]
                    op.properties["offsets"] = ArrayAttr(offsets)


class Lifetimes:
    def __init__(self, block: Block) -> None:
        self._views, self._buffers = Views(block), dict[SSAValue, Buffer]()
        self._steps = {op: step for step, op in enumerate(steps(block))}
        callers = {self._views.storage[value] for value in terminator(block).operands}
        for op, step in self._steps.items():
            for result in op.results if isinstance(op, hlo.Fusion) else ():
                if (key := self._views.locate(result)[0]) not in callers:
                    self._buffers.setdefault(key, Buffer(Spec.of(key).nbytes, step, step))
        for op, step in self._steps.items():
            # A loop needs what it captures until its last step, and then again.
            last = self._steps[terminator(op.body.block)] if isinstance(op, hlo.While) else step
            used = op.operands if isinstance(op, hlo.Branch) else (*needs(op), *op.results)
            for buffer in filter(None, map(self._buffer_of, used)):
                buffer.last = max(buffer.last, last)

    def _buffer_of(self, value: SSAValue) -> Buffer | None:
        return self._buffers.get(self._views.locate(value)[0])

    def written(self) -> dict[Operation, list[tuple[Buffer | None, int]]]:
        """For each kernel, the buffers of its results and its scratch memory, and where in them."""
        kernels = {op: step for op, step in self._steps.items() if isinstance(op, hlo.Fusion)}
        for op, step in kernels.items():
            for result in op.results:
                self._reuse_an_operand(op, result, step)
        return {
            op: [
                *((self._buffer_of(x), self._views.locate(x)[1]) for x in op.results),
                *[(Buffer(op.scratch_bytes, step, step), 0)] * bool(op.scratch_bytes),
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
                and Spec.of(operand).nbytes == old.size == new.size == Spec.of(result).nbytes
                and Spec.of(operand).dtype == Spec.of(result).dtype
                and old not in map(self._buffer_of, op.results)
                and all(op.reads_in_step(n) for n, buffer in enumerate(operands) if buffer is old)
            ):
                old.last = new.last
                self._buffers[self._views.locate(result)[0]] = old
                return
