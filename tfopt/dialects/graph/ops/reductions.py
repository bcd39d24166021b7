"""Reductions and running totals."""

import numpy as np

from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.base import define
from tfopt.dialects.graph.ops.families import FLOAT, NUMBER, REAL, reduction
from tfopt.dialects.graph.row import Kinds, Operand
from tfopt.dialects.types import require_kind
from tfopt.errors import require
from tfopt.runtime.signature import Shape, show


def _position(x: Operand, axis: Operand, *, output_type: np.dtype) -> Shape:
    require_kind(output_type, "iu")
    shapes.with_rank(axis, 0, "the axis")
    if x.shape is None:
        return None
    require(x.shape, "a scalar has no axis to search")
    if axis.value is None:
        return (None,) * (len(x.shape) - 1)
    at = shapes.axis_of(axis.value.item(), len(x.shape))
    require(x.shape[at] != 0, f"Reduction axis {axis.value} is empty in shape {show(x.shape)}")
    return x.shape[:at] + x.shape[at + 1 :]


def _running(x: Operand, axis: Operand) -> Shape:
    shapes.with_rank(axis, 0, "the axis")
    if x.shape is not None and axis.value is not None:
        shapes.axis_of(axis.value.item(), len(x.shape))
    return x.shape


for _name in ("Sum", "Prod", "Mean", "EuclideanNorm"):
    reduction(_name, NUMBER)
reduction("Max", REAL)
reduction("Min", REAL)
for _name in ("All", "Any"):
    define(_name, "x: bool, axes: const Tidx -> bool", shapes.reduction, keep_dims=False)
define("L2Loss", "t: T -> T", shapes.scalar, T=FLOAT)
for _name in ("ArgMax", "ArgMin"):
    define(
        _name, "x: T, axis: const Tidx -> output_type", _position,
        T=Kinds("biuf"), output_type=np.dtype("int64"),
    )  # fmt: skip
for _name, _kinds in (("Cumsum", NUMBER), ("Cumprod", NUMBER), ("CumulativeLogsumexp", FLOAT)):
    define(
        _name, "x: T, axis: const Tidx -> out: T", _running,
        T=_kinds, exclusive=False, reverse=False,
    )  # fmt: skip
