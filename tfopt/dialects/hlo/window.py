"""The sliding window of a convolution or a reduce_window."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tfopt.dialects.hlo.base import require_one_per_dimension
from tfopt.errors import require

Ints = Sequence[int]

_LONGEST_DIRECT_SCAN = 16  # up to here, one fused loop beats the several of a linear scan


@dataclass(frozen=True)
class Window:
    """A window along one dimension."""

    extent: int
    stride: int = 1
    low: int = 0  # padding
    high: int = 0
    base_dilation: int = 1  # spreads the operand
    dilation: int = 1  # spreads the window

    @property
    def is_padded(self) -> bool:
        return (self.low, self.high, self.base_dilation) != (0, 0, 1)

    def positions(self, size: int) -> int:
        """How many places the window takes over an operand of `size`."""
        padded = self.low + (size and (size - 1) * self.base_dilation + 1) + self.high
        require(padded >= 0, "the padding leaves a negative size")
        span = self.extent and (self.extent - 1) * self.dilation + 1
        return max((padded - span) // self.stride + 1, 0) if padded else 0


def windows(
    extents: Ints,
    strides: Ints | None,
    padding: np.ndarray | None,
    base_dilations: Ints | None,
    dilations: Ints | None,
) -> list[Window]:
    """A window per dimension, from an op's optional attributes."""
    rank = len(extents)
    ones = (1,) * rank
    strides, base_dilations, dilations = strides or ones, base_dilations or ones, dilations or ones
    edges = np.zeros((rank, 2), int) if padding is None or not padding.size else padding
    require(
        edges.shape == (rank, 2) and edges.dtype.kind == "i",
        f"padding needs {rank} pairs of integers",
    )
    require_one_per_dimension(
        rank, strides=strides, base_dilations=base_dilations, dilations=dilations
    )
    require(
        all(n > 0 for n in (*strides, *base_dilations, *dilations)),
        "strides and dilations must be positive",
    )
    return list(map(Window, extents, strides, *edges.T.tolist(), base_dilations, dilations))


def scanned_axis(windows: Sequence[Window], shape: Ints) -> int | None:
    """The axis of which the windows hold each prefix or each suffix, unless that is short."""
    axes = [axis for axis, window in enumerate(windows) if window != Window(1)]
    if len(axes) != 1:
        return None
    window, size = windows[axes[0]], shape[axes[0]]
    extent = window.extent
    is_scan = window in (Window(extent, low=extent - 1), Window(extent, high=extent - 1))
    return axes[0] if is_scan and _LONGEST_DIRECT_SCAN < size <= extent else None
