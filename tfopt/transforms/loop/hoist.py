"""Computing each reduction once per row instead of once per element."""

from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from tfopt.dialects import loop
from tfopt.transforms.loop.analysis import dependents, innermost_first, uses_any
from tfopt.transforms.loop.schedule import drop_axes
from tfopt.transforms.passes import Pass


@dataclass(frozen=True)
class HoistReductions(Pass):
    """Move reductions out of the parallel axes that they do not depend on.

    Cheaper invariants are left for LLVM, since a perfect nest is easier to tile.
    """

    name = "hoist-reductions"

    def run(self, module: ModuleOp) -> None:
        for nest in innermost_first(module):
            while isinstance(nest, loop.Parallel) and not nest.tiled:
                nest = _sink_the_rest(nest)


def _sink_the_rest(nest: loop.Parallel) -> loop.Parallel | None:
    """Move the axes that some reduction ignores, and all that needs them, into an inner nest."""
    reductions = [op for op in nest.block.ops if isinstance(op, loop.Sequential)]
    varying = (
        {variable: dependents(nest, [variable]) for variable in nest.axes} if reductions else {}
    )
    ignored = [[v for v in varying if not uses_any(op, varying[v])] for op in reductions]
    if not (sunk := max(ignored, key=len, default=[])):
        return None
    affected = set[SSAValue]().union(*(varying[variable] for variable in sunk))
    moved: list[Operation] = [op for op in nest.block.ops if uses_any(op, affected)]
    inner = loop.Parallel.make(nest.axes[variable] for variable in sunk)
    for op in moved:
        op.detach()
    inner.block.add_ops(moved)
    nest.block.add_op(inner)
    for old, new in zip(sunk, inner.axes, strict=True):
        old.replace_all_uses_with(new)
    drop_axes(nest, sunk)
    return inner
