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
_L2_CACHES_OF_ROWS = 8  # more would come from memory again for every panel of weights
_ROW_MULTIPLE = 120  # of a block of rows: tiles of any height divide it, and it repays its weights


class ProductNest:
    """The weights are the vectors that stay the same from one row of a tile to the next."""

    def __init__(
        self,
        nest: loop.Nest,
        column: BlockArgument,
        reduction: loop.Nest,
        itemsize: int,
        target: targets.Target,
    ) -> None:
        self._nest, self._column, self._reduction = nest, column, reduction
        self._itemsize, self._target, self._axes = itemsize, target, nest.axes
        loads = [op.index for op, _ in executions(reduction.block) if isinstance(op, loop.Load)]
        choices = [
            (row, weights, next(index for index in loads if index[row]))
            for row in reversed(self._axes)
            for weights in loads
            if weights[column] and not weights[row] and any(index[row] for index in loads)
        ]
        self._row, self._weights, self._inputs = max(
            choices, key=lambda c: self._axes[c[0]].extent, default=(None, Index(), Index())
        )
        self._room = target.l2_bytes / (reduction.trips * itemsize)  # in rows, or in columns
        self._most_rows = max(self._room * _L2_CACHES_OF_ROWS, 2 * _ROW_MULTIPLE)

    def in_blocks(self) -> Sequence[loop.Nest]:
        """Cut rows that are too many for any cache into blocks. Gives the new nests, if any."""
        row = self._row
        if row is None or self._axes[row].extent <= self._most_rows or not self._goes_by_panels():
            return []
        count = int(self._most_rows / 2 / _ROW_MULTIPLE) * _ROW_MULTIPLE
        if self._inputs[self._column] or self._axes[row].extent > count**2:
            return []
        return tile(self._nest, {row: Cut(count, Mode.SERIAL)})

    def in_tiles(self) -> Sequence[loop.Nest]:
        """Keep a tile of accumulators in registers, so that each load feeds several of them."""
        row, column, target, depth = self._row, self._column, self._target, self._reduction.trips
        columns, lanes = self._axes[column].extent, target.lanes(self._itemsize)
        if row is None:
            size = Product(1, columns, depth, self._itemsize).best_tile(target)
            return tile(self._nest, {column: Cut(size.columns, Mode.VECTOR, lanes)})
        taps = self._unroll_window() if self._inputs[column] else 0
        rows, stride = self._axes[row].extent, self._inputs[row]
        size = Product(rows, columns, depth, self._itemsize, stride, taps).best_tile(target)
        cuts = {
            row: Cut(size.rows, Mode.UNROLL, is_even=True),
            column: Cut(size.columns, Mode.VECTOR, lanes),
        }
        # A wide window's weights and pixels stay in the L1 cache only for a few channels at a time.
        is_wide = taps == 1 and depth * targets.CACHE_LINE <= target.l1_bytes // 2
        if not (is_wide or self._goes_by_panels()):
            return tile(self._nest, cuts)
        swept = self._swept_rows()
        return tile(self._nest, cuts, sorted(self._axes, key=lambda v: v in swept))

    def _with_role(self, in_weights: bool, in_inputs: bool) -> dict[BlockArgument, int]:
        return {
            v: axis.extent
            for v, axis in self._axes.items()
            if (bool(self._weights[v]), bool(self._inputs[v])) == (in_weights, in_inputs)
        }

    def _goes_by_panels(self) -> bool:
        """Whether to sweep the rows once per panel of weights, and not the weights once per row.

        What is swept should stay in the cache, and what is read just once can be prefetched.
        """
        roles = (True, True), (True, False), (False, True)
        batch, columns, rows = (math.prod(self._with_role(*role).values()) for role in roles)
        return columns > self._room / 2 or (batch * columns > self._room / 2 and rows <= columns)

    def _swept_rows(self) -> set[BlockArgument | None]:
        """The axes that run inside the loop over panels: the nearest rows, as many as fit."""
        extents, swept, count = self._with_role(False, True), {self._row}, 1
        for variable in sorted(extents, key=lambda v: abs(self._inputs[v])):
            if (count := count * extents[variable]) <= self._most_rows:
                swept.add(variable)
        return swept

    def _unroll_window(self) -> int:
        """Unroll a short last axis, so that the windows of neighbouring rows share their loads."""
        for variable, axis in list(self._reduction.axes.items())[-1:]:
            if axis.extent <= _LONGEST_UNROLLED_WINDOW:
                set_modes(self._reduction, {variable: Mode.UNROLL})
                return axis.extent
        return 1
