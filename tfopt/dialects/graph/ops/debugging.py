"""Ops that watch a computation and do not change it."""

from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.base import MAY_FAIL, STATEFUL, define
from tfopt.dialects.graph.ops.families import FLOAT

define("Assert", "condition: bool, data: *T ->", shapes.no_results, STATEFUL, summarize=3)
define("CheckNumerics", "x: T -> T", shapes.unchanged, MAY_FAIL, T=FLOAT, message=str)
