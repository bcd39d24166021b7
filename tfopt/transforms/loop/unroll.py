"""Unrolling, with the copies of inner loops jammed into one."""

import itertools
import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import Rewriter
from xdsl.traits import Pure

from tfopt.dialects import loop
from tfopt.dialects.loop import Index, Mode
from tfopt.errors import require
from tfopt.transforms.loop.analysis import innermost_first, nests_in
from tfopt.transforms.loop.schedule import drop_axes
from tfopt.transforms.passes import Pass

_MOST_COPIES = 1024

Copy = dict[SSAValue, Any]
"""What each value of the original body is in one copy: a value, or an `Index` for a variable."""


@dataclass(frozen=True)
class UnrollLoops(Pass):
    """Replace the axes marked `unroll` by copies of the body, which share what they have in common.

    The copies of a parallel body run their inner loops together. That makes a register tile.
    """

    name = "unroll-loops"

    def run(self, module: ModuleOp) -> None:
        for nest in innermost_first(module):
            if any(axis.mode == Mode.UNROLL for axis in nest.loops.data):
                _unroll(nest)


def _unroll(nest: loop.Nest) -> None:
    unrolled = {v: range(axis.extent) for v, axis in nest.axes.items() if axis.mode == Mode.UNROLL}
    require(math.prod(map(len, unrolled.values())) <= _MOST_COPIES, "too many copies to unroll")
    points = itertools.product(*unrolled.values())
    copies: list[Copy] = [
        {v: Index(offset=n) for v, n in zip(unrolled, p, strict=True)} for p in points
    ]
    original = list(nest.block.ops)
    written = {op.buffer for op in nest.walk() if isinstance(op, loop.Store)}
    copier = _Copier(nest.block, written, interleaves=len(nests_in(nest.block)) > 1)
    if isinstance(nest, loop.Sequential):  # each copy carries on from the one before
        state, yielded = nest.carried, nest.yielded
        for copy in copies:
            copy.update(zip(nest.carried, state, strict=True))
            copier.jam(original[:-1], [copy])
            state = _translate(yielded, [copy])
        nest.block.add_op(loop.Yield.create(operands=state))
    else:
        copier.jam(original, copies)
    for op in reversed(original):
        Rewriter.erase_op(op)
    drop_axes(nest, list(unrolled))


def _translate(values: Sequence[SSAValue], copies: Iterable[Copy]) -> list[SSAValue]:
    return [copy.get(value, value) for copy in copies for value in values]


class _Copier:
    """Appends copies of ops to a block, leaving out those that would repeat an earlier one."""

    def __init__(self, block: Block, written: set[SSAValue], interleaves: bool) -> None:
        self._block, self._written, self._interleaves = block, written, interleaves
        self._emitted: dict[Hashable, Operation] = {}

    def jam(self, ops: Sequence[Operation], copies: Sequence[Copy]) -> None:
        # In a register tile, one copy after another keeps few values live at a time. Rows with
        # several passes have long chains instead, whose waits overlap if the copies take turns.
        for is_loop, run in itertools.groupby(ops, lambda op: isinstance(op, loop.Nest)):
            run = list(run)
            if is_loop:
                for nest in run:
                    assert isinstance(nest, loop.Nest)
                    self._jam_nest(nest, copies)
            else:
                turns = [(copy, op) for op in run for copy in copies]
                for copy, op in turns if self._interleaves else itertools.product(copies, run):
                    copy.update(zip(op.results, self._copy(op, copy).results, strict=True))

    def _jam_nest(self, nest: loop.Nest, copies: Sequence[Copy]) -> None:
        initial = _translate(nest.operands, copies)
        block = Block(arg_types=[value.type for value in (*nest.axes, *initial)])
        jammed = type(nest).create(
            operands=initial,
            result_types=[value.type for value in initial],
            properties=nest.properties,
            regions=[Region(block)],
        )
        carried, results = iter(jammed.carried), iter(jammed.results)
        for copy in copies:
            copy.update(zip(nest.axes, jammed.axes, strict=True))
            copy.update(zip(nest.carried, carried, strict=False))
            copy.update(zip(nest.results, results, strict=False))
        _Copier(block, self._written, self._interleaves).jam(
            [op for op in nest.block.ops if not isinstance(op, loop.Yield)], copies
        )
        if isinstance(nest, loop.Sequential):
            block.add_op(loop.Yield.create(operands=_translate(nest.yielded, copies)))
        self._block.add_op(jammed)

    def _copy(self, op: Operation, copy: Copy) -> Operation:
        index = op.index.substitute(copy) if isinstance(op, loop.Indexed) else None
        operands = _translate(op.leading if isinstance(op, loop.Indexed) else op.operands, [copy])
        if isinstance(op, loop.Load | loop.Prefetch) and op.operands[0] not in self._written:
            key = op.name, op.result_types, index, *operands  # also shared with other loads
        else:
            key = (op, index, *operands) if op.has_trait(Pure) else object()
        if key not in self._emitted:
            if isinstance(op, loop.Indexed) and index is not None:
                new = op.make(operands, index, op.result_types)
            else:
                new = op.create(
                    operands=operands, result_types=op.result_types, properties=op.properties
                )
            self._block.add_op(new)
            self._emitted[key] = new
        return self._emitted[key]
