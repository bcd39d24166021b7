"""A fusion as a function of loop nests."""

import math
from collections.abc import Hashable, Iterator, Sequence

from xdsl.dialects import func
from xdsl.ir import Block, Operation, Region, SSAValue

from tfopt.dialects import hlo, loop
from tfopt.dialects.types import Spec
from tfopt.lowering.hlo_to_loop.nest import Assignment, Box, build_nests
from tfopt.lowering.hlo_to_loop.space import row_major


def build_kernel(name: str, fusion: hlo.Fusion) -> func.FuncOp:
    """A function that takes a buffer for each operand, and then one for the result."""
    for op in fusion.walk():
        for value in (*op.operands, *op.results):
            loop.require_native(value.type)
    block = Block(
        arg_types=[loop.buffer_type(Spec.of(v)) for v in (*fusion.operands, fusion.result)]
    )
    buffers: dict[SSAValue, SSAValue] = dict(zip(fusion.body.block.args, block.args, strict=False))
    for assignment in _assignments(fusion.root):
        block.add_ops(build_nests(assignment, buffers, block.args[-1]))
    block.add_op(func.ReturnOp())
    return func.FuncOp(name, (block.arg_types, []), Region(block), "private")


def fingerprint(fusion: hlo.Fusion) -> Hashable:
    """Equal for fusions that can share a kernel."""
    numbers: dict[SSAValue, int] = {}

    def number(value: SSAValue) -> Hashable:
        return numbers.setdefault(value, len(numbers)), value.type

    def summary(op: Operation) -> Hashable:
        arguments = (argument for region in op.regions for argument in region.block.args)
        values = tuple(map(number, (*op.operands, *op.results, *arguments)))
        return op.name, frozenset(op.properties.items()), values

    return tuple(map(number, fusion.body.block.args)), tuple(map(summary, fusion.body.walk()))


def _whole(shape: Sequence[int]) -> Box:
    return Box(shape, row_major(shape))


def _assignments(root: SSAValue) -> Iterator[Assignment]:
    """A pad or a concatenate only says where its operands go, so it needs no test per element."""
    shape = Spec.of(root).shape
    match op := root.owner:
        case hlo.Concatenate():
            start, strides, axis = 0, row_major(shape), op.params["dimension"]
            for part in op.operands:
                extents = Spec.of(part).shape
                yield Assignment(part, _whole(extents), Box(extents, strides, start))
                start += extents[axis] * strides[axis]
        case hlo.Pad():
            yield from _padding(op)
        case _:
            yield Assignment(root, _whole(shape), _whole(shape))


def _padding(op: hlo.Pad) -> Iterator[Assignment]:
    x, fill = op.operands
    shape, source, params = op.spec.shape, Spec.of(x).shape, op.params
    steps = [gap + 1 for gap in params["interior_padding"]]
    # Along each dimension: which elements of x land inside the result, and where the first does.
    kept, firsts = list[range](), list[int]()
    for size, length, low, step in zip(
        shape, source, params["edge_padding_low"], steps, strict=True
    ):
        kept.append(range(max(0, -(low // step)), min(length, -((low - size) // step))))
        firsts.append(low + kept[-1].start * step)
    extents, strides = list(map(len, kept)), row_major(shape)

    def offset(coordinates: Sequence[int], strides: Sequence[int]) -> int:
        return sum(c * stride for c, stride in zip(coordinates, strides, strict=False))

    def filled(extents: Sequence[int], corner: Sequence[int]) -> Assignment:
        return Assignment(
            fill, Box(extents, [0] * len(shape)), Box(extents, strides, offset(corner, strides))
        )

    if max(steps, default=1) > 1 or not math.prod(extents):
        yield filled(shape, ())
    else:
        for d, (first, extent) in enumerate(zip(firsts, extents, strict=True)):
            for begin, end in ((0, first), (first + extent, shape[d])):
                yield filled([*extents[:d], end - begin, *shape[d + 1 :]], [*firsts[:d], begin])
    spread = [stride * step for stride, step in zip(strides, steps, strict=True)]
    yield Assignment(
        x,
        Box(extents, row_major(source), offset([r.start for r in kept], row_major(source))),
        Box(extents, spread, offset(firsts, strides)),
    )
