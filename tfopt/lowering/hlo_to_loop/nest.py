"""One scalar loop nest that computes a fused value, element by element, into a buffer."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from xdsl.dialects.builtin import i64
from xdsl.ir import Block, BlockArgument, Operation, SSAValue

from tfopt.dialects import hlo, loop
from tfopt.dialects.base import call_with
from tfopt.dialects.loop import Index, Number
from tfopt.dialects.types import Spec, element_of
from tfopt.errors import require
from tfopt.lowering.hlo_to_loop import scalars
from tfopt.lowering.hlo_to_loop.indexing import Dimension, walk_of
from tfopt.lowering.hlo_to_loop.space import NeedsSplit, Space, coalesce


@dataclass(frozen=True)
class Box:
    """A strided part of a tensor, whose elements are visited in row-major order."""

    shape: Sequence[int]
    strides: Sequence[int]
    start: int = 0


@dataclass(frozen=True)
class Assignment:
    """`target[destination] = value[source]`, for two boxes of one shape."""

    value: SSAValue
    source: Box
    destination: Box


def build_nests(
    assignment: Assignment, buffers: Mapping[SSAValue, SSAValue], target: SSAValue
) -> Iterator[loop.Parallel]:
    """The nest for an assignment, or two if a loop had to be split unevenly."""
    size = math.prod(assignment.source.shape)
    pending: list[dict[Hashable, Space]] = [{None: Space.of(size)}] if size else []
    may_peel = True
    while pending:
        spaces = pending.pop(0)
        builder = _Builder(spaces, buffers, may_peel)
        try:
            yield builder.build(assignment, target)
        except NeedsSplit as split:
            builder.discard()
            may_peel &= len(split.spaces) == 1
            pending[:0] = [spaces | {split.owner: space} for space in split.spaces]


class _Builder:
    """Emits each element that is asked for once, in the outermost loop that its position allows."""

    def __init__(
        self, spaces: Mapping[Hashable, Space], buffers: Mapping[SSAValue, SSAValue], may_peel: bool
    ) -> None:
        self._spaces, self._buffers, self._may_peel = dict(spaces), buffers, may_peel
        self._nest = loop.Parallel.make(spaces[None].axes)
        self._depths: dict[Block, int] = {}
        self._owners: dict[Block, Hashable] = {}
        self._extents: dict[SSAValue, int] = {}
        self._elements: dict[tuple[SSAValue, Index], SSAValue] = {}

    def build(self, assignment: Assignment, target: SSAValue) -> loop.Parallel:
        position = self._enter(self._nest, None, depth=0)
        source = self._locate(position, assignment.source)
        # The op that dominates the time goes first, and so has the loops split to suit it.
        if anchor := _anchor(assignment.value):
            self._element(anchor, source)
        value = self._element(assignment.value, source)
        self._nest.block.add_op(
            loop.Store.make([target, value], self._locate(position, assignment.destination))
        )
        return self._nest

    def discard(self) -> None:
        for block in self._depths:
            block.drop_all_references()

    def _enter(self, nest: loop.Nest, owner: Hashable, depth: int) -> Index:
        self._depths[nest.block], self._owners[nest.block] = depth, owner
        self._extents.update((variable, axis.extent) for variable, axis in nest.axes.items())
        return self._spaces[owner].position(nest.block.args)

    def _block_for(self, position: Index) -> Block:
        blocks = [
            v.block if isinstance(v, BlockArgument) else v.owner.parent_block()
            for v in position.strides
        ]
        return max(
            (block for block in blocks if block),
            key=self._depths.__getitem__,
            default=self._nest.block,
        )

    def _element(self, value: SSAValue, position: Index) -> SSAValue:
        if (value, position) not in self._elements:
            self._elements[value, position] = self._compute(value, position)
        return self._elements[value, position]

    def _compute(self, value: SSAValue, position: Index) -> SSAValue:
        op, block = value.owner, self._block_for(position)
        match op:
            case Block():
                return _append(
                    block,
                    loop.Load.make([self._buffers[value]], position, [element_of(value.type)]),
                )
            case hlo.Constant():
                require(op.value.is_splat, "a constant inside a fusion must be a splat")
                return _append(
                    self._nest.block, loop.Constant.make(op.value.array.flat[0], op.spec.dtype)
                )
            case hlo.Reshape():
                return self._element(op.operands[0], position)
            case hlo.View():
                walk = walk_of(op)
                return self._element(
                    op.operands[0], self._follow(position, walk.kept, 0) + walk.start
                )
            case hlo.Elementwise():
                elements = [
                    self._element(x, position if Spec.of(x).rank else Index()) for x in op.operands
                ]
                operands = [Number(element, block.add_op) for element in elements]
                return call_with(scalars.FORMULAS[type(op)], operands, op.params).value
        require(isinstance(op, hlo.Contraction | hlo.Reduction), f"{op.name} can only end a fusion")
        assert isinstance(op, hlo.HloOp)
        return self._reduce(op, position, block)

    def _reduce(self, op: hlo.HloOp, position: Index, block: Block) -> SSAValue:
        walk, dtype = walk_of(op), op.spec.dtype
        if isinstance(op, hlo.Reduction):
            inputs, combiner = op.operands[:1], (op.combiners or [])[0]
            initial = self._element(op.operands[1], Index())
        else:
            inputs, combiner = op.operands, hlo.Add
            initial = _append(block, loop.Constant.make(0, dtype))
        if not (steps := math.prod(dimension.extent for dimension in walk.reduced)):
            return initial
        starts = [self._follow(position, walk.kept, which) for which in range(len(inputs))]
        space = self._spaces.setdefault(op, Space.of(steps))
        nest = loop.Reduce.make(scalars.combiner_name(combiner, dtype), space.axes, [initial])
        step = self._enter(nest, op, self._depths[block] + 1)
        places = [
            start + self._follow(step, walk.reduced, which) for which, start in enumerate(starts)
        ]
        elements = map(self._element, inputs, places)
        terms = [
            Number(element, nest.block.add_op).cast(loop.Convert, dtype) for element in elements
        ]
        terms.append(Number(nest.carried[0], nest.block.add_op))
        total = (scalars.FORMULAS[combiner] if len(inputs) == 1 else scalars.multiply_add)(*terms)
        nest.block.add_op(loop.Yield.create(operands=[total.value]))
        return _append(block, nest)

    def _follow(self, position: Index, dimensions: Sequence[Dimension], operand: int) -> Index:
        return self._locate(
            position, Box([d.extent for d in dimensions], [d.strides[operand] for d in dimensions])
        )

    def _locate(self, position: Index, box: Box) -> Index:
        """Where the element of `box` at a row-major position lies."""
        place, runs = Index(offset=box.start), coalesce(box.shape, box.strides)
        for extent, step in runs[:-1]:
            position, coordinate = self._divide(position, extent)
            place += coordinate * step
        return place + position * runs[-1].step if runs else place

    def _divide(self, index: Index, divisor: int) -> tuple[Index, Index]:
        """The quotient and the remainder."""
        terms = index.strides.items()
        quotient = Index(
            [(v, s // divisor) for v, s in terms if s % divisor == 0], index.offset // divisor
        )
        rest = Index([(v, s) for v, s in terms if s % divisor], index.offset % divisor)
        largest = rest.offset + sum(s * (self._extents[v] - 1) for v, s in rest.strides.items())
        if largest < divisor:
            return quotient, rest
        self._try_to_split(rest, divisor)
        block = self._block_for(rest)  # no split makes it affine, so divide at run time
        whole = Number(_append(block, loop.Offset.make([], rest, [i64])), block.add_op)
        carry = whole / divisor
        remainder = whole - carry * divisor
        self._extents |= {carry.value: largest // divisor + 1, remainder.value: divisor}
        return quotient + Index.of(carry.value), Index.of(remainder.value)

    def _try_to_split(self, rest: Index, divisor: int) -> None:
        for variable, stride in rest.strides.items():
            factor, extent = divisor // stride, self._extents[variable]
            if isinstance(variable, BlockArgument) and divisor % stride == 0 and extent > factor:
                owner = self._owners[variable.block]
                can_peel = self._may_peel and owner is None and rest == Index.of(variable)
                if extent % factor == 0 or can_peel:
                    raise NeedsSplit(owner, self._spaces[owner].split(variable.index, factor))


def _append(block: Block, op: Operation) -> SSAValue:
    block.add_op(op)
    return op.results[0]


def _anchor(value: SSAValue) -> SSAValue | None:
    """The contraction or pool that `value` is an elementwise function of."""
    pending, seen = [value], {value}
    while pending:
        op = (value := pending.pop()).owner
        if isinstance(op, hlo.Contraction | hlo.ReduceWindow):
            return value
        if isinstance(op, hlo.Elementwise | hlo.Reshape):
            new = [x for x in op.operands if x not in seen and Spec.of(x).size == op.spec.size]
            pending += new
            seen.update(new)
    return None
