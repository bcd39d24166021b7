"""Ops that move blocks of space into the batch or the channels, and back."""

from collections.abc import Sequence

import numpy as np

from tfopt.dialects.graph import ops
from tfopt.dialects.graph.images import reorder
from tfopt.dialects.graph.shapes import integers
from tfopt.semantics import lax
from tfopt.semantics.builders import Tensor
from tfopt.semantics.graph.table import meaning

Ints = Sequence[int]


def _blocks_first(count: int, rank: int) -> list[int]:
    """The order that turns [batch, size, block, size, block, ...] into [blocks, batch, sizes]."""
    end = 2 * count + 1
    return [*range(2, end, 2), 0, *range(1, end, 2), *range(end, rank)]


@meaning(ops.SpaceToBatchND)
def space_to_batch(
    x: Tensor, block: np.ndarray, paddings: np.ndarray, *, result_shape: Ints
) -> Tensor:
    rest = x.shape[block.size + 1 :]
    x = lax.pad(x, x.scalar(0), [(0, 0), *paddings.tolist(), *[(0, 0)] * len(rest)])
    sides = [n for side in zip(result_shape[1:], integers(block), strict=False) for n in side]
    x = lax.reshape(x, (x.shape[0], *sides, *rest))
    return lax.reshape(lax.transpose(x, _blocks_first(block.size, x.rank)), result_shape)


@meaning(ops.BatchToSpaceND)
def batch_to_space(
    x: Tensor, block: np.ndarray, crops: np.ndarray, *, result_shape: Ints
) -> Tensor:
    space = [size * n for size, n in zip(x.shape[1:], integers(block), strict=False)]
    whole = (result_shape[0], *space, *x.shape[block.size + 1 :])
    x = lax.reshape(x, (*integers(block), result_shape[0], *x.shape[1:]))
    x = lax.reshape(
        lax.transpose(x, integers(np.argsort(_blocks_first(block.size, x.rank)))), whole
    )
    pairs = zip(crops.tolist(), space, strict=True)
    return x[:, *(slice(low, size - high) for (low, high), size in pairs)]


@meaning(ops.SpaceToBatch)
def image_to_batch(x: Tensor, edges: np.ndarray, *, block_size: int, result_shape: Ints) -> Tensor:
    return space_to_batch(x, np.array([block_size] * 2), edges, result_shape=result_shape)


@meaning(ops.BatchToSpace)
def batch_to_image(x: Tensor, edges: np.ndarray, *, block_size: int, result_shape: Ints) -> Tensor:
    return batch_to_space(x, np.array([block_size] * 2), edges, result_shape=result_shape)


def _regrouped(x: Tensor, blocks: Ints, data_format: str, result_shape: Ints) -> Tensor:
    """Swap the middle dimensions of the image seen as `blocks`."""
    x = lax.reshape(lax.transpose(x, reorder(range(4), data_format)), blocks)
    image = lax.reshape(lax.transpose(x, (0, 1, 3, 2, 4, 5)), reorder(result_shape, data_format))
    return lax.transpose(image, reorder(range(4), "NHWC", data_format))


@meaning(ops.DepthToSpace)
def depth_to_space(x: Tensor, *, block_size: int, data_format: str, result_shape: Ints) -> Tensor:
    batch, rows, columns, depth = reorder(x.shape, data_format)
    blocks = batch, rows, columns, block_size, block_size, depth // block_size**2
    return _regrouped(x, blocks, data_format, result_shape)


@meaning(ops.SpaceToDepth)
def space_to_depth(x: Tensor, *, block_size: int, data_format: str, result_shape: Ints) -> Tensor:
    batch, rows, columns, depth = reorder(result_shape, data_format)
    blocks = batch, rows, block_size, columns, block_size, depth // block_size**2
    return _regrouped(x, blocks, data_format, result_shape)
