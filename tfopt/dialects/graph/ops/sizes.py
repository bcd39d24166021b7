"""Ops that give shapes, or reckon with them."""

from collections.abc import Sequence

import numpy as np

from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.base import define
from tfopt.dialects.graph.row import Kinds, Operand
from tfopt.dialects.graph.shapes import Dims, integers, length_of, with_rank
from tfopt.runtime.signature import Shape


def broadcast_of(a: np.ndarray, b: np.ndarray) -> Dims:
    return shapes.broadcast(*(Operand(tuple(integers(x))) for x in (a, b))) or ()


def stretched_axes(a: np.ndarray, b: np.ndarray) -> list[list[int]]:
    """For each of two shapes, the axes of their broadcast over which a gradient is summed."""
    rank = len(broadcast_of(a, b))
    if integers(a) == integers(b):
        return [[], []]
    return [
        [d for d, n in enumerate([1] * (rank - x.size) + integers(x)) if n == 1] for x in (a, b)
    ]


def _shape_vectors(values: Sequence[Operand]) -> list[Shape]:
    return list(map(shapes.shape_vector, values))


def _broadcast_args(a: Operand, b: Operand) -> Shape:
    m, n = length_of(a, "a shape"), length_of(b, "a shape")
    return (None if m is None or n is None else max(m, n),)


def _gradient_args(a: Operand, b: Operand) -> Shape | list[Shape]:
    _broadcast_args(a, b)
    if a.value is None or b.value is None:
        return (None,)
    return [(len(axes),) for axes in stretched_axes(a.value, b.value)]


def _concat_offset(axis: Operand, vectors: Sequence[Operand]) -> Shape:
    with_rank(axis, 0, "the axis")
    return with_rank(Operand(shapes.all_same(vectors)), 1, "a shape")


_INT32 = np.dtype("int32")

define("Shape", "x: T -> out_type", shapes.shape_vector, out_type=_INT32)
define("ShapeN", "values: N*T -> N*out_type", _shape_vectors, out_type=_INT32)
define("Size", "x: T -> out_type", shapes.scalar, out_type=_INT32)
define("Rank", "x: T -> int32", shapes.scalar)
define("BroadcastArgs", "a: const T, b: const T -> r0: T", _broadcast_args)
define("BroadcastGradientArgs", "a: const T, b: const T -> r0: T, r1: T", _gradient_args)
define(
    "ConcatOffset",
    "axis: const int32, shapes: N*shape_type -> offset: N*shape_type",
    _concat_offset,
    shape_type=Kinds("i"),
)
