"""Placing every intermediate tensor in one arena."""

from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, SSAValue

from tfopt.dialects import hlo
from tfopt.dialects.attributes import to_attribute
from tfopt.dialects.module import ARENA_BYTES, entry, is_on_tensors, terminator
from tfopt.dialects.types import Spec
from tfopt.errors import require
from tfopt.targets import CACHE_LINE
from tfopt.transforms.passes import Pass


@dataclass
class _Buffer:
    writer: hlo.Fusion
    size: int
    first: int  # the steps at which it is written and last read
    last: int
    offset: int = 0


@dataclass(frozen=True)
class AssignBuffers(Pass):
    """Give each kernel's result a place in the arena, reusing dead ones (XLA: BufferAssignment)."""

    name = "assign-buffers"

    def run(self, module: ModuleOp) -> None:
        if not is_on_tensors(module):
            return
        placed: list[_Buffer] = []
        # Largest first, each in the lowest gap among those that are live at the same time.
        for buffer in sorted(_buffers(entry(module).body.block), key=lambda b: -b.size):
            rivals = (b for b in placed if b.first <= buffer.last and buffer.first <= b.last)
            for rival in sorted(rivals, key=lambda b: b.offset):
                if buffer.offset + buffer.size <= rival.offset:
                    break
                buffer.offset = max(buffer.offset, rival.offset + rival.size)
            require(buffer.offset + buffer.size < 2**62, "the tensors are too large to address")
            buffer.writer.properties["offset"] = to_attribute(buffer.offset)
            placed.append(buffer)
        module.attributes[ARENA_BYTES] = to_attribute(
            max((b.offset + b.size for b in placed), default=0)
        )


def _buffers(block: Block) -> list[_Buffer]:
    """The results of kernels, except those that go straight to the caller's buffers."""
    results = set(terminator(block).operands)
    buffers: list[_Buffer] = []
    storage: dict[SSAValue, _Buffer] = {}
    for step, op in enumerate(block.ops):
        for operand in storage.keys() & op.operands:
            storage[operand].last = step
        if isinstance(op, hlo.Reshape) and op.operands[0] in storage:
            storage[op.result] = storage[op.operands[0]]
        elif isinstance(op, hlo.Fusion) and op.result not in results:
            lines = -(-Spec.of(op.result).nbytes // CACHE_LINE)
            storage[op.result] = _Buffer(op, lines * CACHE_LINE, step, step)
            buffers.append(storage[op.result])
    return buffers
