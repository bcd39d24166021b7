"""The rows that many ops share."""

from typing import Any

from xdsl.traits import OpTrait

from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.base import GraphOp, define
from tfopt.dialects.graph.row import Kinds

FLOAT, REAL, INEXACT, NUMBER = Kinds("f"), Kinds("iuf"), Kinds("fc"), Kinds("iufc")
INTEGER, COMPLEX = Kinds("iu"), Kinds("c")


def unary(name: str, kinds: Kinds, result: str = "y: T", **attributes: Any) -> type[GraphOp]:
    return define(name, f"x: T -> {result}", shapes.unchanged, T=kinds, **attributes)


def binary(
    name: str, kinds: Kinds, *traits: OpTrait, result: str = "z: T", **attributes: Any
) -> type[GraphOp]:
    return define(name, f"x: T, y: T -> {result}", shapes.broadcast, *traits, T=kinds, **attributes)


def reduction(name: str, kinds: Kinds) -> type[GraphOp]:
    return define(name, "x: T, axes: const Tidx -> T", shapes.reduction, T=kinds, keep_dims=False)
