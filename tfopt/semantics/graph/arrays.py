"""Ops that rearrange tensors."""

from collections.abc import Sequence

import numpy as np

from tfopt.dialects.graph import ops
from tfopt.dialects.graph.images import reorder
from tfopt.dialects.graph.shapes import axis_of, integers
from tfopt.semantics import lax
from tfopt.semantics.builders import Builder, Tensor
from tfopt.semantics.graph.table import meaning
from tfopt.semantics.values import Value


@meaning(ops.Identity, ops.IdentityN, ops.StopGradient)
def same(x: Value) -> Value:
    return x


@meaning(ops.NoOp, ops.absent)
def nothing() -> None:
    pass


@meaning(ops.Reshape, ops.Squeeze, ops.ExpandDims)
def same_elements(x: Tensor, *_: np.ndarray, result_shape: Sequence[int]) -> Tensor:
    return lax.reshape(x, result_shape)


@meaning(ops.Shape)
def shape(x: Tensor, *, out_type: np.dtype, builder: Builder) -> Tensor:
    return builder.constant(np.array(x.shape, out_type))


@meaning(ops.Fill)
def fill(dims: np.ndarray, value: Tensor) -> Tensor:
    return lax.reshape(value, ()).broadcast_to(integers(dims))


@meaning(ops.Transpose)
def transpose(x: Tensor, perm: np.ndarray) -> Tensor:
    return lax.transpose(x, [axis % x.rank for axis in integers(perm)])


@meaning(ops.Pad, ops.PadV2)
def pad(x: Tensor, paddings: np.ndarray, value: Tensor | None = None) -> Tensor:
    return lax.pad(x, x.scalar(0) if value is None else value, paddings.tolist())


@meaning(ops.ConcatV2)
def concat(values: Sequence[Tensor], axis: np.ndarray) -> Tensor:
    return lax.concatenate(values, axis.item() % values[0].rank)


@meaning(ops.DepthToSpace)
def depth_to_space(
    x: Tensor, *, block_size: int, data_format: str, result_shape: Sequence[int]
) -> Tensor:
    x = lax.transpose(x, reorder(range(4), data_format))
    batch, rows, columns, depth = x.shape
    blocks = lax.reshape(x, (batch, rows, columns, block_size, block_size, depth // block_size**2))
    image = lax.reshape(
        lax.transpose(blocks, (0, 1, 3, 2, 4, 5)), reorder(result_shape, data_format)
    )
    return lax.transpose(image, reorder(range(4), "NHWC", data_format))


@meaning(ops.Unpack)
def unpack(x: Tensor, *, num: int, axis: int) -> list[Tensor]:
    return [x[*[slice(None)] * axis_of(axis, x.rank), position] for position in range(num)]


@meaning(ops.Where)
def where(condition: np.ndarray, *, builder: Builder) -> Tensor:
    return builder.constant(np.argwhere(condition).astype(np.int64))
