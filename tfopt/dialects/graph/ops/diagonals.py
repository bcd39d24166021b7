"""Ops that make, read or replace the diagonals of matrices."""

from typing import NamedTuple

import numpy as np

from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.base import MAY_FAIL, define
from tfopt.dialects.graph.row import Kinds, Operand
from tfopt.dialects.graph.shapes import Dims, agree, integers, one_number, with_rank
from tfopt.errors import require, unknown
from tfopt.runtime.signature import Shape, show

MAIN, UNSTATED = np.array(0), np.array(-1)
ALIGNMENTS = "LEFT_LEFT", "LEFT_RIGHT", "RIGHT_LEFT", "RIGHT_RIGHT"


class Band(NamedTuple):
    """A run of diagonals. They are packed as rows, the highest first; a lone one as a vector."""

    low: int
    high: int

    @staticmethod
    def of(k: np.ndarray) -> "Band":
        require(k.ndim <= 1 and k.size in (1, 2), f"k must be one or two numbers, not {k.tolist()}")
        band = Band(integers(k)[0], integers(k)[-1])
        require(band.low <= band.high, f"the lower diagonal is above the upper one: {k.tolist()}")
        return band

    @property
    def rows(self) -> tuple[int, ...]:
        return () if self.low == self.high else (self.high - self.low + 1,)

    def longest(self, height: int, width: int) -> int:
        for k in self:
            require(not k or -height < k < width, f"diagonal {k} is not in {height} by {width}")
        return min(height + min(self.high, 0), width - max(self.low, 0))


def _sides(*, align: str = ALIGNMENTS[0]) -> tuple[bool, ...]:
    """Whether short diagonals above the main one are packed to the right, and those below."""
    if align not in ALIGNMENTS:
        raise unknown("align", align, ALIGNMENTS)
    return tuple(side == "RIGHT" for side in align.split("_"))


def _at_least(x: Operand, rank: int) -> Dims | None:
    fits = x.shape is None or len(x.shape) >= rank
    require(fits, f"input must be at least {rank}-dim, received shape: {show(x.shape)}")
    return x.shape


def _diag(x: Operand) -> Shape:
    return (shape := _at_least(x, 1)) and shape * 2


def _diag_part(x: Operand) -> Shape:
    if (shape := _at_least(x, 2)) is None:
        return None
    return shapes.all_same([Operand(shape[: len(shape) // 2]), Operand(shape[len(shape) // 2 :])])


_MAIN, _UNSTATED, _ZERO = Operand((), MAIN), Operand((), UNSTATED), Operand(())


def _matrix_diag(
    x: Operand,
    k: Operand = _MAIN,
    rows: Operand = _UNSTATED,
    columns: Operand = _UNSTATED,
    padding: Operand = _ZERO,
) -> Shape:
    with_rank(padding, 0, "the padding value")
    if x.shape is None or k.value is None or rows.value is None or columns.value is None:
        return None
    band = Band.of(k.value)
    _at_least(x, len(band.rows) + 1)
    *batch, length = x.shape
    for count in band.rows:
        agree(batch.pop(), count, "the numbers of diagonals")
    stated = [one_number(rows.value), one_number(columns.value)]
    if length is None:
        return *batch, *(None if size == -1 else size for size in stated)
    least = [length - min(band.high, 0), length + max(band.low, 0)]
    if stated == [-1, -1]:
        return *batch, max(least), max(least)
    sizes = [b if a == -1 else a for a, b in zip(stated, least, strict=True)]
    spare = min(a - b for a, b in zip(sizes, least, strict=True))
    require(spare == 0, f"a matrix of {sizes} does not suit diagonals of length {length}")
    return *batch, *sizes


def _matrix_diag_part(x: Operand, k: Operand = _MAIN, padding: Operand = _ZERO) -> Shape:
    with_rank(padding, 0, "the padding value")
    if (shape := _at_least(x, 2)) is None or k.value is None:
        return None
    (*batch, height, width), band = shape, Band.of(k.value)
    length = None if height is None or width is None else band.longest(height, width)
    return *batch, *band.rows, length


def _matrix_set_diag(x: Operand, diagonals: Operand, k: Operand = _MAIN) -> Shape:
    shapes.all_same([Operand(_matrix_diag_part(x, k)), diagonals])
    return x.shape


def _band_part(x: Operand, below: Operand, above: Operand) -> Shape:
    for count in (below, above):
        with_rank(count, 0, "a number of diagonals")
    return _at_least(x, 2)


define("Diag", "x: T -> T", _diag)
define("DiagPart", "x: T -> diagonal: T", _diag_part)
define(
    "MatrixBandPart",
    "x: T, below: Tindex, above: Tindex -> band: T",
    _band_part,
    MAY_FAIL,
    Tindex=Kinds("i"),
)

for name, operands, newer, result, rule in (
    (
        "MatrixDiag",
        "x: T",
        ", rows: const int32, columns: const int32, padding: T",
        "T",
        _matrix_diag,
    ),
    ("MatrixDiagPart", "x: T", ", padding: T", "diagonal: T", _matrix_diag_part),
    ("MatrixSetDiag", "x: T, diagonals: T", "", "T", _matrix_set_diag),
):
    signature = f"{operands}, k: const int32{newer} -> {result}"
    define(name, f"{operands} -> {result}", rule, sides=_sides)
    define(f"{name}V2", signature, rule, sides=_sides)
    define(f"{name}V3", signature, rule, sides=_sides, align="RIGHT_LEFT")
