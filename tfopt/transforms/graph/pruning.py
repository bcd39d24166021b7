"""The part of `--prune` that only graphs need."""

from xdsl.dialects.func import FuncOp
from xdsl.rewriter import Rewriter

from tfopt.dialects import graph
from tfopt.dialects.graph import ops
from tfopt.transforms.graph.effects import all_done, delayed, simplify_controls
from tfopt.transforms.graph.narrowing import narrow
from tfopt.transforms.numerics import Numerics
from tfopt.transforms.passes import unfused_ops
from tfopt.transforms.prune import remove_dead_ops
from tfopt.transforms.rules import Op, Rule, apply_rules

RULES = [Rule("drop-identity", Op((ops.Identity, ops.StopGradient), "x"), "x", Numerics.EXACT)]


def prune_graph(function: FuncOp) -> None:
    for op in [op for op in function.walk() if isinstance(op, ops.IdentityN)]:
        ready = all_done(op.operands, op)
        Rewriter.replace_op(op, [], [delayed(x, ready, op) for x in op.inputs] or [ready])
    while True:
        simplify_controls(function)
        remove_dead_ops(function.body.block)
        apply_rules(RULES, Numerics.EXACT, function)
        nested = [op for op in unfused_ops(function) if isinstance(op, graph.While | graph.Branch)]
        if not sum(map(narrow, nested)):
            return
