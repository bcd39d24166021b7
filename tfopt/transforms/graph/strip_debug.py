"""Removing the ops that only watch a computation."""

from dataclasses import dataclass
from typing import ClassVar

from xdsl.dialects.func import FuncOp
from xdsl.rewriter import Rewriter

from tfopt.dialects.graph import ops
from tfopt.transforms import remarks
from tfopt.transforms.graph.effects import done
from tfopt.transforms.passes import TensorPass, unfused_ops

_PASSING_ON = (ops.CheckNumerics, ops.CheckNumericsV2, ops.Print)
_WATCHING = (ops.Assert, ops.PrintV2)


@dataclass(frozen=True)
class StripDebug(TensorPass):
    """Remove assertions, checks of numerics and printing (Grappler: DebugStripper).

    Each becomes an Identity or a NoOp that waits for what it watched, so that effects behind that
    still happen. `prune` removes the rest.
    """

    name = "strip-debug"
    IS_LOSSY: ClassVar[bool] = True

    def run_on(self, function: FuncOp) -> None:
        for op in unfused_ops(function):
            if isinstance(op, _PASSING_ON + _WATCHING):
                remarks.fired("strip-debug", op)
                kind, kept = (ops.Identity, 1) if isinstance(op, _PASSING_ON) else (ops.NoOp, 0)
                controls = [*op.controls, *(done(x, op) for x in op.inputs[kept:])]
                idle = kind.make(*op.inputs[:kept], controls=controls)
                idle.location, idle.attributes = op.location, dict(op.attributes)
                Rewriter.replace_op(op, idle)
