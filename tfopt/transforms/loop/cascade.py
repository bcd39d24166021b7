"""Summing in blocks, so that rounding errors grow with the logarithm of the length."""

import math
from dataclasses import dataclass
from typing import cast

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import BlockArgument
from xdsl.rewriter import InsertPoint, Rewriter

from tfopt.dialects import loop
from tfopt.dialects.loop import Mode, Number
from tfopt.errors import require
from tfopt.transforms.loop.analysis import innermost_first, is_float_sum
from tfopt.transforms.loop.schedule import Cut, drop_axes, tile
from tfopt.transforms.passes import Pass

_PRODUCT_ALLOWANCE = 128  # a register tile has no room for more totals, so splits this much later


@dataclass(frozen=True)
class CascadeSums(Pass):
    """Split sums of floats into blocks of about `steps` terms (XLA: TreeReductionRewriter)."""

    name = "cascade-sums"
    steps: int = 64

    def run(self, module: ModuleOp) -> None:
        require(self.steps > 1, "steps must be at least 2")
        pending = innermost_first(module)
        while pending:
            if is_float_sum(nest := pending.pop()):
                is_product = any(isinstance(value.owner, loop.Fma) for value in nest.yielded)
                pending += _split(nest, self.steps * (_PRODUCT_ALLOWANCE if is_product else 1))


def _split(nest: loop.Reduce, limit: int) -> list[loop.Nest]:
    """Returns the nests that may still be too long."""
    serial = [variable for variable, axis in nest.axes.items() if axis.mode == Mode.SERIAL]
    extents = [nest.axes[variable].extent for variable in serial]
    if math.prod(extents) <= 2 * limit or any(loop.lanes_of(x.type) for x in nest.carried):
        return []
    if extents[-1] > 2 * limit:
        nests = tile(nest, {serial[-1]: Cut(limit, Mode.SERIAL)})
        for rest in nests[1:]:  # or its terms would meet the large total one by one
            _wrap(cast(loop.Reduce, rest), [])
        return nests
    count = next(n for n in range(len(serial)) if math.prod(extents[n:]) <= 2 * limit)
    return [_wrap(nest, serial[:count])]


def _wrap(inner: loop.Reduce, variables: list[BlockArgument]) -> loop.Reduce:
    """Move axes to a reduction around this one, which then starts afresh on each trip."""
    names = [inner.combiner(position) for position in range(len(inner.results))]
    outer = loop.Reduce.make([inner.axes[v] for v in variables], inner.operands).merging_by(names)
    Rewriter.insert_op(outer, InsertPoint.before(inner))
    for old, new in zip((*variables, *inner.results), (*outer.axes, *outer.results), strict=True):
        old.replace_all_uses_with(new)
    drop_axes(inner, variables)
    inner.detach()
    totals = [Number(total, outer.block.add_op) for total in outer.carried]
    parts = list(zip(totals, names, inner.results, strict=True))
    inner.operands = [
        total.like(loop.identity(name, total.dtype)).value for total, name, _ in parts
    ]
    outer.block.add_op(inner)
    merged = [
        total.apply(loop.COMBINERS[name], Number(x, total.insert)) for total, name, x in parts
    ]
    outer.block.add_op(loop.Yield.create(operands=[total.value for total in merged]))
    return outer
