"""The cost model that sizes the register tile of a contraction.

A tile is `rows` by `columns` of accumulators, with the columns in vector registers. Each step of
the sum loads one row of weights, and one input per row of the tile.
"""

from dataclasses import dataclass
from typing import NamedTuple

from tfopt.targets import CACHE_LINE, Target

# Typical of recent cores.
_FMAS_PER_CYCLE = 2
_LOADS_PER_CYCLE = 2
_FMA_LATENCY = 4
_SLACK = 1.05  # with just enough accumulators to cover the latency, every late load costs
_L2_BYTES_PER_CYCLE = 32
MEMORY_BYTES_PER_CYCLE = 6

ROWS_THAT_REPAY_A_COPY = 16  # of weights into panels, at run time

_WIDEST = 8  # vectors
_ROW_REMAINDER_PENALTY = 1.005  # it is another loop nest to compile
_COLUMN_REMAINDER_PENALTY = 1.03  # and this is also another trip through the input
_SPILLED_PANEL_PENALTY = 1.2


class Tile(NamedTuple):
    rows: int
    columns: int


def registers_for(columns: int, lanes: int) -> int:
    """How many vectors a row of a tile takes. One with a ragged end is padded to a power of two."""
    count, ragged = divmod(columns, lanes)
    return 1 << count.bit_length() if ragged else count


@dataclass(frozen=True)
class Product:
    """A matrix product, or something that loops like one."""

    rows: int
    columns: int
    depth: int  # steps of the sum
    itemsize: int
    row_stride: int = 1  # in elements, between the inputs of neighbouring rows
    taps: int = 0  # for a depthwise window: steps unrolled, each with its own weights in registers

    def best_tile(self, target: Target) -> Tile:
        lanes = target.lanes(self.itemsize)
        widths = {min(self.columns, count * lanes) for count in range(1, _WIDEST + 1)}
        # With a load for every FMA, half a cache line is too little to take at a time.
        least = min(self.columns, CACHE_LINE // self.itemsize) if self.taps == 1 else 0
        tiles = [
            Tile(rows, columns)
            for columns in sorted(widths, reverse=True)
            if columns >= least
            for rows in range(1, 1 + min(self.rows, self._most_rows(columns, target)))
        ]
        return min(tiles, key=lambda tile: self._cycles(tile, target))

    def cycles(self, target: Target) -> float:
        return self.depth * self._cycles(self.best_tile(target), target)

    def _most_rows(self, columns: int, target: Target) -> int:
        vectors = registers_for(columns, target.lanes(self.itemsize))
        # A lone tap's inputs are used once, and so go from memory straight into the FMA.
        operands = {0: vectors + 1, 1: vectors}.get(self.taps, 2 * self.taps * vectors)
        by_registers = (target.vector_registers - operands) // vectors
        # Rows that lie a multiple of a cache way apart compete for a few lines, also with weights.
        way, stride = target.l1_bytes // target.l1_ways, self.row_stride * self.itemsize
        sets = way // max(stride & -stride, CACHE_LINE) or 1
        return max(1, min(by_registers, sets * (target.l1_ways // 2)))

    def _cycles(self, tile: Tile, target: Target) -> float:
        heights, widths = even_pieces(self.rows, tile.rows), pieces(self.columns, tile.columns)
        cycles = sum(
            down * across * self._step_cycles(Tile(rows, columns), target)
            for rows, down in heights
            for columns, across in widths
        )
        cycles *= _ROW_REMAINDER_PENALTY ** (len(heights) - 1)
        cycles *= _COLUMN_REMAINDER_PENALTY ** (len(widths) - 1)
        panel = self.depth * tile.columns * self.itemsize
        is_reread = self.rows > tile.rows
        return cycles * (
            _SPILLED_PANEL_PENALTY if is_reread and panel > target.l2_bytes * 0.6 else 1
        )

    def _step_cycles(self, tile: Tile, target: Target) -> float:
        vectors = registers_for(tile.columns, target.lanes(self.itemsize))
        loads = vectors + tile.rows * (vectors / self.taps if self.taps else 1)
        bounds = (
            tile.rows * vectors / _FMAS_PER_CYCLE,
            loads / _LOADS_PER_CYCLE,
            vectors * target.vector_bytes / _L2_BYTES_PER_CYCLE,
            _FMA_LATENCY * _SLACK,
        )
        return max(bounds) + loads / 32 + 0.125  # nothing overlaps perfectly, and the loop branches


def pieces(extent: int, size: int) -> list[tuple[int, int]]:
    """The sizes of the tiles that cover `extent`, each with its count."""
    whole, rest = divmod(extent, size)
    return [(size, whole), (rest, 1)] if rest else [(size, whole)]


def even_pieces(extent: int, size: int) -> list[tuple[int, int]]:
    """As many tiles, but of sizes that differ by one at most: a thin tile wastes its loads."""
    count = -(-extent // size)
    least, larger = divmod(extent, count)
    return [(least + 1, larger), (least, count - larger)] if larger else [(least, count)]
