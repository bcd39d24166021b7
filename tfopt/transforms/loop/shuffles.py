"""Strided loads as plain ones whose lanes are then rearranged in registers."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import Rewriter

from tfopt.dialects import loop
from tfopt.dialects.types import dtype_of, element_of
from tfopt.transforms.loop.analysis import innermost_first
from tfopt.transforms.passes import Pass

_BLOCK_BYTES = 16  # the parts of a vector within which every machine shuffles cheaply
_DENSE_STRIDE = 4  # up to which it pays to load what lies between the lanes too


def square_side(itemsize: int) -> int:
    """How many strided loads of neighbouring elements are transposed together, if any."""
    return _BLOCK_BYTES // itemsize if itemsize in (4, 8) else 0


@dataclass(frozen=True)
class ShuffleLoads(Pass):
    """Replace gathers with a fixed stride by loads and shuffles, as in a transposition."""

    name = "shuffle-loads"

    def run(self, module: ModuleOp) -> None:
        for nest in innermost_first(module):
            for stride, loads in _strided_loads(nest.block):
                first, offsets = loads[0], {load.index.offset for load in loads}
                side = square_side(dtype_of(first.value.type).itemsize)
                found: dict[int, SSAValue] = {}
                for offset in sorted(offsets):
                    if offset in found or not side:
                        continue
                    square = range(offset, offset + side)
                    if offsets.issuperset(square) and _lanes(first) % side == 0:
                        found.update(zip(square, _transposed(first, square, stride), strict=True))
                    elif abs(stride) <= _DENSE_STRIDE:
                        near = sorted(offsets.intersection(range(offset, offset + abs(stride))))
                        found.update(zip(near, _picked(first, near, stride), strict=True))
                for load in loads:
                    if load.index.offset in found:
                        Rewriter.replace_op(load, [], [found[load.index.offset]])


def _strided_loads(block: Block) -> Iterator[tuple[int, list[loop.Load]]]:
    """Groups of loads that differ only by a constant, from buffers that are only read."""
    groups = defaultdict[tuple[int, Hashable], list[loop.Load]](list)
    for op in block.ops:
        if isinstance(op, loop.Load) and op.lane_offsets and (stride := _stride(op.lane_offsets)):
            moving = op.index + -op.index.offset
            groups[stride, (op.buffer, moving, op.value.type)].append(op)
    for (stride, _), loads in groups.items():
        if not any(isinstance(use.operation, loop.Store) for use in loads[0].buffer.uses):
            yield stride, loads


def _stride(offsets: SSAValue) -> int:
    """0 unless the offsets are the lanes' numbers times a constant."""
    if isinstance(product := offsets.owner, loop.Mul):
        lanes, factor = (operand.owner for operand in product.operands)
        if isinstance(lanes, loop.Lanes) and isinstance(factor, loop.Broadcast):
            number = factor.operands[0].owner
            return int(number.value.array) if isinstance(number, loop.Constant) else 0
    return 0


def _lanes(load: loop.Load) -> int:
    return loop.lanes_of(load.value.type) or 1


def _emit(op: Operation, place: Operation) -> SSAValue:
    loop.before(place)(op)
    return op.results[0]


def _run_at(like: loop.Load, offset: int, count: int) -> SSAValue:
    type = loop.vector_of(element_of(like.value.type), count)
    index = like.index + (offset - like.index.offset)
    return _emit(loop.Load.make([like.buffer], index, [type]), like)


def _transposed(like: loop.Load, square: range, stride: int) -> Sequence[SSAValue]:
    """Each lane's neighbours are one load. Rounds of interleaving transpose all the squares."""
    side, lanes = len(square), _lanes(like)
    blocks, half = range(0, lanes, side), side // 2
    runs = [_run_at(like, square.start + lane * stride, side) for lane in range(lanes)]
    vectors = [_emit(loop.Shuffle.make(runs[n::side], range(lanes)), like) for n in range(side)]
    low = [block + n // 2 + n % 2 * lanes for block in blocks for n in range(side)]
    for _ in range(half.bit_length()):
        vectors = [
            _emit(loop.Shuffle.make(vectors[n::half], [lane + start for lane in low]), like)
            for n in range(half)
            for start in (0, half)
        ]
    return vectors


def _picked(like: loop.Load, offsets: Sequence[int], stride: int) -> Sequence[SSAValue]:
    places = [[offset + lane * stride for lane in range(_lanes(like))] for offset in offsets]
    first, last = min(places[0]), max(places[-1])
    span = _run_at(like, first, last + 1 - first)
    return [_emit(loop.Shuffle.make([span], [n - first for n in row]), like) for row in places]
