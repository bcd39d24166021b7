"""Tiling a parallel nest around a lean reduction, such as a dot's, for registers and caches."""

import math
from collections.abc import Sequence

from xdsl.ir import BlockArgument

from tfopt import targets
from tfopt.dialects import loop
from tfopt.dialects.loop import Index, Mode
from tfopt.transforms.loop.analysis import executions
from tfopt.transforms.loop.schedule import Cut, set_modes, tile
from tfopt.transforms.tiles import Product

_LONGEST_UNROLLED_WINDOW = 4  # a longer one leaves too few registers for accumulators


def tile_product(
    nest: loop.Nest,
    column: BlockArgument,
    reduction: loop.Nest,
    itemsize: int,
    target: targets.Target,
) -> Sequence[loop.Nest]:
    """Keep a tile of accumulators in registers, so that each load feeds several of them."""
    axes, lanes = nest.axes, target.lanes(itemsize)
    loads = [op.index for op, _ in executions(reduction.block) if isinstance(op, loop.Load)]
    # The weights are the vectors that stay the same from one row of the tile to the next.
    choices = [
        (row, weights)
        for row in reversed(axes)
        for weights in loads
        if weights[column] and not weights[row] and any(index[row] for index in loads)
    ]
    if not choices:
        size = Product(1, axes[column].extent, reduction.trips, itemsize).best_tile(target)
        return tile(nest, {column: Cut(size.columns, Mode.VECTOR, lanes)})
    row, weights = max(choices, key=lambda choice: axes[choice[0]].extent)
    inputs = next(index for index in loads if index[row])
    taps = _unroll_window(reduction) if inputs[column] else 0
    extents = axes[row].extent, axes[column].extent
    size = Product(*extents, reduction.trips, itemsize, inputs[row], taps).best_tile(target)
    cuts = {
        row: Cut(size.rows, Mode.UNROLL, is_even=True),
        column: Cut(size.columns, Mode.VECTOR, lanes),
    }
    # A wide window's weights and pixels stay in the L1 cache only for a few channels at a time.
    is_wide = taps == 1 and reduction.trips * targets.CACHE_LINE <= target.l1_bytes // 2
    room = target.l2_bytes // 2 / (reduction.trips * itemsize)
    if is_wide or _goes_by_panels(nest, weights, inputs, room):
        return tile(nest, cuts, sorted(axes, key=lambda variable: not weights[variable]))
    return tile(nest, cuts)


def _goes_by_panels(nest: loop.Nest, weights: Index, inputs: Index, room: float) -> bool:
    """Whether to sweep the rows once per panel of weights, and not the weights once per row.

    What is swept should stay in the cache, which has `room` for so many columns. What is read just
    once can be prefetched.
    """

    def count(in_weights: bool, in_inputs: bool) -> int:
        return math.prod(
            axis.extent
            for v, axis in nest.axes.items()
            if (bool(weights[v]), bool(inputs[v])) == (in_weights, in_inputs)
        )

    batch, columns, rows = count(True, True), count(True, False), count(False, True)
    return columns > room or (batch * columns > room and rows <= columns)


def _unroll_window(reduction: loop.Nest) -> int:
    """Unroll a short last axis, so that the windows of neighbouring rows share their loads."""
    for variable, axis in list(reduction.axes.items())[-1:]:
        if axis.extent <= _LONGEST_UNROLLED_WINDOW:
            set_modes(reduction, {variable: Mode.UNROLL})
            return axis.extent
    return 1
