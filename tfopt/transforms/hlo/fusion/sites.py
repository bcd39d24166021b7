"""Sites: the distinct ways in which kernels would index a value, were it computed inside them."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

from xdsl.ir import Operation

from tfopt.dialects import hlo
from tfopt.dialects.types import Spec

Nest = tuple[Operation, int]
"""A root, and which of its operands if it has a loop nest for each."""


@dataclass(frozen=True)
class Site:
    nest: Nest
    path: tuple[Hashable, ...]  # the ops between here and the root that reorder elements
    rows: int  # cut this value and the root into this many rows: each needs only its counterpart
    repeats: bool = False  # each element would be computed many times


def operand_site(op: hlo.HloOp, position: int, site: Site) -> Site:
    """The site of an operand of `op`, which is itself at `site`."""
    x, result, onward = Spec.of(op.operands[position]), op.spec, (*site.path, op)
    match op:
        case hlo.Concatenate():
            return Site((op, position), (), x.size)
        case hlo.Pad() if position == 0:
            edges = (*op.params["edge_padding_low"], *op.params["edge_padding_high"])
            return (
                Site(site.nest, onward, 1) if min((*edges, 0)) < 0 else Site(site.nest, (), x.size)
            )
        case hlo.DynamicUpdateSlice() if position == 1:
            return Site(site.nest, (), x.size)
        case hlo.Sort() | hlo.Scatter():
            return Site(site.nest, onward, 1)
        case hlo.Reduce() if position < len(op.results):
            is_by_rows = sorted(op.params["dimensions"]) == list(range(result.rank, x.rank))
            return Site(site.nest, onward, site.rows if is_by_rows else 1)
        case hlo.MendConvolution() if position == 2:
            return Site(site.nest, onward, 1)
        case hlo.Contraction():
            products = result.size * op.depth(Spec.of(op.operands[1]), op.params)
            return Site(site.nest, onward, 1, repeats=products > x.size)
        case hlo.BroadcastInDim():
            rows = _shared_rows(x, result, op.params["broadcast_dimensions"])
            if rows == result.size:
                return site
            repeats = site.repeats or x.size < result.size
            return Site(site.nest, onward, math.gcd(site.rows, rows), repeats)
        case hlo.Elementwise() | hlo.Reshape() if x.size == result.size:
            return site
        case hlo.View() | hlo.DynamicSlice() if position == 0:
            return replace(site, path=onward, rows=1)
        case hlo.Gather():
            is_reread = x.size < result.size
            return Site(site.nest, (*onward, position), 1, site.repeats or is_reread)
    return Site(site.nest, onward, 1, repeats=True)  # a scalar operand


def _shared_rows(x: Spec, result: Spec, dims: Iterable[int]) -> int:
    """The size of the leading dimensions that a broadcast leaves as they are."""
    sources = [d for d, size in zip(dims, x.shape, strict=True) if size != 1]
    targets = [d for d, size in enumerate(result.shape) if size != 1]
    rows = 1
    for source, target in zip(sources, targets, strict=False):
        if source != target:
            break
        rows *= result.shape[target]
    return rows
