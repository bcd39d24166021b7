"""Following partly known shapes from Shape, through slices and stacks, to Reshape and Fill."""

import math
from collections.abc import Sequence

import numpy as np
from xdsl.traits import Pure

from tfopt.dialects import graph
from tfopt.dialects.base import type_name
from tfopt.dialects.graph import ops, shapes
from tfopt.dialects.types import dtype_of
from tfopt.runtime.signature import Shape
from tfopt.semantics.graph import apply_meaning
from tfopt.semantics.run import Run
from tfopt.transforms.graph.inference.facts import (
    BLANK,
    LONGEST_VECTOR,
    Fact,
    is_blank,
    is_index,
)

# These only move the elements of their first operand, or of a first list, so blanks pass through.
_MOVERS = {
    *("StridedSlice", "Slice", "Gather", "GatherV2", "Pack", "Unpack", "ConcatV2"),
    *("Reshape", "Squeeze", "ExpandDims", "ReverseV2", "Cast"),
}
# The operand that spells out the shape of the result.
_SPELLED_BY = {
    **dict.fromkeys(("Fill", "Empty", "RandomUniform", "RandomUniformInt"), 0),
    **dict.fromkeys(("RandomStandardNormal", "TruncatedNormal", "StridedSliceGrad"), 0),
    **dict.fromkeys(("StatelessRandomUniformV2", "StatelessRandomNormalV2"), 0),
    **dict.fromkeys(("Reshape", "BroadcastTo"), 1),
    **dict.fromkeys(("Conv2DBackpropInput", "Conv3DBackpropInputV2"), 0),
    "ScatterNd": 2,
}


class Vectors:
    def __init__(self) -> None:
        self._symbols: dict[tuple[Fact, int], int] = {}

    def elements(
        self, op: graph.GraphOp, inputs: Sequence[Fact], results: Sequence[Shape]
    ) -> list[np.ndarray | None]:
        """What is known of the elements of each result."""
        nothing: list[np.ndarray | None] = [None] * len(results)
        sizes = [None if shape is None else shapes.product(shape) for shape in results]
        if not op.has_trait(Pure) or not all(n is not None and n <= LONGEST_VECTOR for n in sizes):
            return nothing
        if not all(is_index(dtype_of(type)) for type in op.result_types):
            return nothing
        if isinstance(op, ops.Shape | ops.ShapeN | ops.Size | ops.Rank):
            dtype = dtype_of(op.result_types[0])
            found = (self._measure(op, x) for x in inputs)
            return [None if x is None else np.array(x).astype(dtype) for x in found]
        slots = op.ROW.slots_for(len(inputs))
        arrays = [
            _with_blanks(x, dtype_of(value.type))
            if type_name(op) in _MOVERS and slot is slots[0]
            else x.value
            for slot, x, value in zip(slots, inputs, op.inputs, strict=True)
        ]
        known = [x for x in arrays if x is not None and x.size <= LONGEST_VECTOR]
        if len(known) < len(arrays) or graph.HOST in op.traits:
            return nothing
        run = Run()
        return [x.value for x in apply_meaning(run, op, list(map(run.builder.constant, known)))]

    def _measure(self, op: graph.GraphOp, x: Fact) -> int | list[int] | None:
        if x.shape is None:
            return None
        if isinstance(op, ops.Rank | ops.Size):
            return len(x.shape) if isinstance(op, ops.Rank) else shapes.product(x.shape)
        return [self._symbol(x, axis) if n is None else n for axis, n in enumerate(x.shape)]

    def _symbol(self, x: Fact, axis: int) -> int:
        return self._symbols.setdefault((x, axis), BLANK + len(self._symbols) + 1)

    def spelled_shape(self, op: graph.GraphOp, inputs: Sequence[Fact]) -> Shape:
        """The shape of the result as far as an operand spells it out."""
        if (position := _SPELLED_BY.get(type_name(op))) is None:
            return None
        if (elements := inputs[position].elements) is None or elements.ndim != 1:
            return None
        if "Backprop" in type_name(op) and elements.size == 2:  # just the height and the width
            return None
        sizes: list[int] = elements.tolist()
        rest = self._rest(inputs[0], sizes) if isinstance(op, ops.Reshape) else None
        return tuple(rest if n == -1 else None if n < 0 else n for n in sizes)

    def _rest(self, x: Fact, sizes: Sequence[int]) -> int | None:
        """The -1 in a reshape that keeps each of the unknown dimensions, such as a batch."""
        if x.shape is None or 0 in (*x.shape, *sizes):
            return None
        unknown = [self._symbol(x, axis) for axis, n in enumerate(x.shape) if n is None]
        if sorted(unknown) != sorted(filter(is_blank, sizes)):
            return None
        total, taken = math.prod(filter(None, x.shape)), math.prod(n for n in sizes if n > 0)
        return None if total % taken else total // taken


def _with_blanks(x: Fact, dtype: np.dtype) -> np.ndarray | None:
    if not is_index(dtype) or x.shape is None or (size := shapes.product(x.shape)) is None:
        return None
    if x.elements is None and size <= LONGEST_VECTOR:
        return np.full([n or 0 for n in x.shape], BLANK, dtype)
    return x.elements
