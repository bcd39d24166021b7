"""The ops on sparse tensors with which a lookup of embeddings prepares its ids."""

import math

import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.graph import ops
from tfopt.errors import require
from tfopt.semantics import lax
from tfopt.semantics.builders import Builder, Tensor
from tfopt.semantics.graph.indexing import take
from tfopt.semantics.graph.table import meaning


def _strides(builder: Builder, shape: list[int]) -> Tensor:
    strides = [max(math.prod(shape[d + 1 :]), 1) for d in range(len(shape))]
    return builder.constant(np.array(strides, np.int64))


@meaning(ops.SparseReshape)
def reshape(places: Tensor, size: np.ndarray, new: np.ndarray, *, builder: Builder) -> list[Tensor]:
    old, asked = size.tolist(), new.tolist()
    total, stated = math.prod(old), math.prod(n for n in asked if n != -1)
    shape = [total // stated if n == -1 and stated else n for n in asked]
    fits = asked.count(-1) <= 1 and min(shape + old, default=0) >= 0 and math.prod(shape) == total
    require(fits and total < 2**63, f"a sparse tensor of shape {old} cannot take the shape {asked}")
    flat = lax.reduce(hlo.Add, places * _strides(builder, old), [1])
    sizes = builder.constant(np.array(shape, np.int64))
    return [flat[:, None] / _strides(builder, shape) % sizes, sizes]


@meaning(ops.SparseFillEmptyRows)
def fill_empty_rows(
    places: np.ndarray, values: Tensor, size: np.ndarray, default: Tensor, *, builder: Builder
) -> list[Tensor]:
    require(size.size and size[0] >= 0, "the dense shape must start with a number of rows")
    rows, count = places[:, 0], len(places)
    require(((rows >= 0) & (rows < size[0])).all(), f"a row index is not in [0, {size[0]})")
    is_empty = np.bincount(rows, minlength=size[0]) == 0
    added = np.pad(np.argwhere(is_empty), [(0, 0), (0, size.size - 1)])
    joined = np.concatenate([places, added])
    order = np.argsort(joined[:, 0], kind="stable")
    choices = lax.concatenate([values, default[None]], 0)
    return [
        builder.constant(joined[order]),
        take(choices, builder.constant(order.clip(max=count))),
        builder.constant(is_empty),
        builder.constant(np.argsort(order)[:count]),
    ]
