"""The dimensions along which an op can be computed in equal, independent parts."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from tfopt.dialects import hlo
from tfopt.dialects.types import Spec


class Cut(NamedTuple):
    axis: int
    parts: int

    def of(self, shape: Sequence[int]) -> list[int]:
        return [size // self.parts if d == self.axis else size for d, size in enumerate(shape)]


def operand_axes(op: hlo.HloOp, cut: Cut) -> Sequence[int | None] | None:
    """How to cut each operand for that cut of the result: along an axis, or not at all.

    None if a part of the result needs more than its own part of some operand.
    """
    if not op.operands:
        return None
    axis, params, specs = cut.axis, op.params, [Spec.of(x) for x in op.operands]
    x, alike = specs[0], [axis if spec.rank else None for spec in specs]
    match op:
        case hlo.Elementwise() if all(spec.shape in ((), op.spec.shape) for spec in specs):
            return alike
        case hlo.BroadcastInDim():
            sources = enumerate(params["broadcast_dimensions"])
            return [next((d for d, to in sources if to == axis and x.shape[d] > 1), None)]
        case hlo.Transpose():
            return [params["permutation"][axis]]
        case hlo.Reshape():
            before = math.prod(op.spec.shape[:axis])
            axes = (d for d in range(x.rank) if math.prod(x.shape[:d]) == before)
            return [d for d in axes if x.shape[d] % cut.parts == 0] or None
        case hlo.Slice() | hlo.Concatenate() if x.shape[axis] == op.spec.shape[axis]:
            return alike
        case hlo.Pad() if not any(params[name][axis] for name in op.KEYWORDS.values()):
            return alike
        case hlo.ReduceWindow() if op.windows(params)[axis] == hlo.Window(1):
            return alike
        case hlo.Reduce():
            return [[d for d in range(x.rank) if d not in params["dimensions"]][axis], None]
        case hlo.DotGeneral():
            dims = params["dot_dimension_numbers"]
            (batch, rows, _), (paired, columns, _) = (dims.side(n, specs[n].rank) for n in (0, 1))
            return [
                *zip(batch, paired, strict=True),
                *((d, None) for d in rows),
                *((None, d) for d in columns),
            ][axis]
        case hlo.Convolution() if params["batch_group_count"] == 1:
            dims = params["dimension_numbers"]
            return [dims.lhs[0], None] if axis == dims.result[0] else None
    return None


def params_of_part(op: hlo.HloOp, cut: Cut) -> dict[str, Any]:
    sized = {"shape", "limit_indices"}
    return {name: cut.of(value) if name in sized else value for name, value in op.params.items()}
