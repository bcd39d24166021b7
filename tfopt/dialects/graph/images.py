"""Shape rules for ops on batches of images, and the geometry of their windows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from tfopt.dialects.graph.row import Operand
from tfopt.dialects.graph.shapes import Dims, agree, product, with_rank
from tfopt.errors import Error, require, unknown
from tfopt.runtime.signature import Shape, show

T = TypeVar("T")
_FORMATS = ("NHWC", "NCHW")
_PADDINGS = ("SAME", "VALID", "EXPLICIT")


def reorder(items: Sequence[T], source: str, target: str = "NHWC") -> tuple[T, ...]:
    """One item per dimension, taken from one data format to another."""
    for name in {source, target}.difference(_FORMATS):
        raise unknown("data_format", name, _FORMATS)
    require(len(items) == 4, f"expected one value per dimension of {source}, not {list(items)}")
    return tuple(items[source.index(letter)] for letter in target)


def channel_axis(data_format: str) -> int:
    return 1 if data_format.startswith("NC") else -1


@dataclass(frozen=True)
class Window:
    """How a convolution or a pool moves over an image. Each field is in NHWC order."""

    strides: tuple[int, ...]
    dilations: tuple[int, ...]
    explicit: tuple[tuple[int, int], ...] | None  # None for SAME padding

    @staticmethod
    def of(
        *,
        strides: Sequence[int],
        padding: str,
        data_format: str,
        explicit_paddings: Sequence[int] = (),
        dilations: Sequence[int] = (1, 1, 1, 1),
    ) -> "Window":
        if padding not in _PADDINGS:
            raise unknown("padding", padding, _PADDINGS)
        edges = explicit_paddings if padding == "EXPLICIT" else (0,) * 8
        require(len(edges) == 8 and min(edges) >= 0, f"bad explicit_paddings {list(edges)}")
        pairs = reorder(list(zip(edges[::2], edges[1::2], strict=True)), data_format)
        steps = reorder(strides, data_format), reorder(dilations, data_format)
        require(min(*strides, *dilations) > 0, "strides and dilations must be positive")
        return Window(*steps, None if padding == "SAME" else pairs)

    def padding(self, axis: int, size: int, extent: int) -> tuple[int, int]:
        """The padding before and after `size` elements, for a window of `extent`."""
        if self.explicit is not None:
            return self.explicit[axis]
        last_start = (size - 1) // self.strides[axis] * self.strides[axis]
        total = max(last_start + self._span(axis, extent) - size, 0)
        return total // 2, total - total // 2

    def positions(self, axis: int, size: int | None, extent: int | None) -> int | None:
        """How many places the window takes along an axis."""
        if size is None or extent is None:
            return None
        require(extent > 0, "the window is empty")
        room = size + sum(self.padding(axis, size, extent)) - self._span(axis, extent)
        stride = self.strides[axis]
        # TensorFlow rounds the count towards zero before it checks that it is not negative.
        require(room + stride > -stride, f"a window of {extent} does not fit a dimension of {size}")
        return max(room // stride + 1, 0)

    def _span(self, axis: int, extent: int) -> int:
        return (extent - 1) * self.dilations[axis] + 1


def _convolved(image: Dims, filter: Dims, channels: int | None, window: Window) -> Dims:
    for axis in (0, 3):
        moves = window.strides[axis], window.dilations[axis], sum(window.padding(axis, 1, 1)) + 1
        require(moves == (1, 1, 1), "cannot stride, dilate or pad the batch or the channels")
    rows, columns = (window.positions(axis, image[axis], filter[axis - 1]) for axis in (1, 2))
    return image[0], rows, columns, channels


def convolution(x: Operand, filter: Operand, *, window: Window, data_format: str) -> Shape:
    image = reorder(with_rank(x, 4, "the input"), data_format)
    *_, per_group, channels = dims = with_rank(filter, 4, "the filter")
    if image[3] is not None and per_group is not None:
        groups, rest = divmod(image[3], per_group or 1)
        if rest or not (groups and per_group) or (channels or 0) % groups:
            raise Error(f"a filter of {show(dims)} does not fit {image[3]} input channels")
    return reorder(_convolved(image, dims, channels, window), "NHWC", data_format)


def depthwise(x: Operand, filter: Operand, *, window: Window, data_format: str) -> Shape:
    image = reorder(with_rank(x, 4, "the input"), data_format)
    dims = with_rank(filter, 4, "the filter")
    channels = agree(image[3], dims[2], "the channels of the input and the filter")
    result = _convolved(image, dims, product([channels, dims[3]]), window)
    return reorder(result, "NHWC", data_format)


def pool(x: Operand, *, ksize: Sequence[int], window: Window, data_format: str) -> Shape:
    image = reorder(with_rank(x, 4, "the input"), data_format)
    result = list(map(window.positions, range(4), image, reorder(ksize, data_format)))
    return reorder(result, "NHWC", data_format)


def bias_add(x: Operand, bias: Operand, *, data_format: str) -> Shape:
    (length,) = with_rank(bias, 1, "the bias")
    if x.shape is not None:
        require(len(x.shape) >= 2, f"the input needs rank 2 or more, not shape {show(x.shape)}")
        agree(x.shape[channel_axis(data_format)], length, "the channels of the input and the bias")
    return x.shape


def batch_norm(x: Operand, *vectors: Operand, data_format: str, is_training: bool) -> list[Shape]:
    image = with_rank(x, len(data_format), "the input")
    require(len(image) >= 4, f"unknown data_format {data_format!r}")
    channels = image[channel_axis(data_format)]
    for vector in vectors:
        (length,) = with_rank(vector, 1, "each statistic")
        if not (is_training and length == 0):  # training needs no running mean or variance
            channels = agree(channels, length, "the channels of the input and its statistics")
    return [image, *[(channels,)] * 4, None]


def depth_to_space(x: Operand, *, block_size: int, data_format: str) -> Shape:
    batch, rows, columns, depth = reorder(with_rank(x, 4, "the input"), data_format)
    require(block_size >= 2, f"block_size must be at least 2, not {block_size}")
    area = block_size**2
    require(not (depth or 0) % area, f"{depth} channels do not divide into blocks of {area}")
    rows, columns = product([rows, block_size]), product([columns, block_size])
    return reorder([batch, rows, columns, depth and depth // area], "NHWC", data_format)
