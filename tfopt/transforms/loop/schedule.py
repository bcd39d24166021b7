"""Splitting, reordering and marking the axes of a nest."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from xdsl.ir import BlockArgument
from xdsl.rewriter import InsertPoint, Rewriter

from tfopt.dialects import loop
from tfopt.dialects.loop import Axis, Mode
from tfopt.transforms.tiles import even_pieces, pieces, registers_for


class Cut(NamedTuple):
    """A tile along one axis. A vector wider than `lanes` may be unrolled into narrower ones."""

    size: int
    mode: Mode
    lanes: int = 0
    is_even: bool = False  # the tiles may shrink, so that no remainder is thin


class _Part(NamedTuple):
    """A new axis, which moves the old variable `step` at a time."""

    variable: BlockArgument
    step: int
    axis: Axis


def tile(
    nest: loop.Nest, cuts: Mapping[BlockArgument, Cut], order: Sequence[BlockArgument] = ()
) -> list[loop.Nest]:
    """Cut axes into tiles, which go innermost. The loops over the tiles run in `order`.

    Where a tile does not divide its axis, a copy of the nest takes the remainder. Returns the
    nests that take the place of this one.
    """
    axes = nest.axes
    spans = {v: _spans(axes[v].extent, cuts[v]) for v in order or axes if v in cuts}
    plans = list(itertools.product(*spans.values()))
    nests = [nest, *(nest.clone() for _ in plans[1:])]
    for previous, following in itertools.pairwise(nests):
        Rewriter.insert_op(following, InsertPoint.after(previous))
        for result, final in zip(previous.results, following.results, strict=True):
            result.replace_all_uses_with(final)
        following.operands = previous.results  # a reduction goes on where the last one stopped
    for copy, plan in zip(nests, plans, strict=True):
        chosen = dict(zip(spans, plan, strict=True))
        outer = [
            _Part(v, chosen[v].size, Axis(chosen[v].tiles)) if v in cuts else _Part(v, 1, axes[v])
            for v in order or axes
        ]
        inner = [part for v, cut in cuts.items() for part in _inside(v, cut, chosen[v].size)]
        parts = [part for part in (*outer, *inner) if part.axis.extent > 1]
        meaning = {
            own: (chosen[v].start if v in cuts else 0, [p.step * (p.variable is v) for p in parts])
            for v, own in zip(axes, copy.axes, strict=True)
        }
        copy.reindex([part.axis for part in parts], meaning)
    return nests


class _Span(NamedTuple):
    start: int
    tiles: int
    size: int


def _spans(extent: int, cut: Cut) -> list[_Span]:
    spans, start = list[_Span](), 0
    for size, count in (even_pieces if cut.is_even else pieces)(extent, cut.size):
        spans += [_Span(start, count, size)] * bool(count)
        start += count * size
    return spans


def _inside(variable: BlockArgument, cut: Cut, size: int) -> list[_Part]:
    # LLVM keeps a vector in registers across a loop only if its width is a power of two.
    count = registers_for(size, cut.lanes) if cut.lanes else 1
    copies = count // (count & -count)
    width = size // copies
    return [
        _Part(variable, width, Axis(copies, Mode.UNROLL)),
        _Part(variable, 1, Axis(width, cut.mode)),
    ]


def set_modes(nest: loop.Nest, modes: Mapping[BlockArgument, Mode]) -> None:
    axes = (
        Axis(axis.extent, modes.get(variable, axis.mode)) for variable, axis in nest.axes.items()
    )
    nest.properties["loops"] = loop.Axes(tuple(axes))


def drop_axes(nest: loop.Nest, variables: Sequence[BlockArgument]) -> None:
    """Remove axes whose variables are no longer used."""
    nest.properties["loops"] = loop.Axes(
        tuple(a for v, a in nest.axes.items() if v not in variables)
    )
    for variable in variables:
        nest.block.erase_arg(variable)


def share_outer_axes(nests: Sequence[loop.Nest], fewest: int) -> None:
    """Run neighbouring parallel nests that begin alike in one loop, of `fewest` trips or more.

    The remainder of a tiling then finds its operands still in the cache.
    """
    for _, (first, *others) in itertools.groupby(nests, lambda nest: nest.loops.data[:1]):
        columns = zip(*(nest.loops.data for nest in (first, *others)), strict=False)
        alike = itertools.takewhile(
            lambda c: len(set(c)) == 1 and c[0].mode == Mode.SERIAL, columns
        )
        axes = [column[0] for column in alike]
        if not others or math.prod(axis.extent for axis in axes) < max(fewest, 2):
            continue
        Rewriter.insert_op(outer := loop.Parallel.make(axes), InsertPoint.before(first))
        outer.properties["tiled"] = first.properties["tiled"]
        for nest in (first, *others):
            nest.detach()
            outer.block.add_op(nest)
            for own, shared in zip(
                variables := nest.block.args[: len(axes)], outer.axes, strict=True
            ):
                own.replace_all_uses_with(shared)
            drop_axes(nest, variables)
        share_outer_axes([first, *others], 1)
