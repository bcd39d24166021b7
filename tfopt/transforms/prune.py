"""Removing what no output needs."""

from dataclasses import dataclass

from xdsl.dialects.func import FuncOp
from xdsl.ir import Block
from xdsl.rewriter import Rewriter

from tfopt.dialects import graph
from tfopt.dialects.graph import ops
from tfopt.dialects.module import live_ops, terminator
from tfopt.transforms.graph.effects import all_done, delayed, simplify_controls
from tfopt.transforms.graph.narrowing import narrow
from tfopt.transforms.numerics import Numerics
from tfopt.transforms.passes import TensorPass, unfused_ops
from tfopt.transforms.rules import Op, Rule, apply_rules

RULES = [Rule("drop-identity", Op((ops.Identity, ops.StopGradient), "x"), "x", Numerics.EXACT)]


@dataclass(frozen=True)
class Prune(TensorPass):
    """Remove unneeded ops, identities and idle control edges (Grappler: ModelPruner; XLA: DCE).

    A graph's loops and branches lose what nothing uses, and loops the state that never changes.
    """

    name = "prune"

    def run_on(self, function: FuncOp) -> None:
        remove_dead_ops(function.body.block)
        if not any(isinstance(op, graph.Node) for op in function.body.ops):
            return
        for op in [op for op in function.walk() if isinstance(op, ops.IdentityN)]:
            ready = all_done(op.operands, op)
            Rewriter.replace_op(op, [], [delayed(x, ready, op) for x in op.inputs] or [ready])
        while True:
            simplify_controls(function)
            remove_dead_ops(function.body.block)
            apply_rules(RULES, Numerics.EXACT, function)
            nested = [
                op for op in unfused_ops(function) if isinstance(op, graph.While | graph.Branch)
            ]
            if not sum(map(narrow, nested)):
                return


def remove_dead_ops(block: Block) -> None:
    for region in (region for op in block.ops for region in op.regions):
        remove_dead_ops(region.block)
    live = {*live_ops(block), terminator(block)}
    dead = [op for op in block.ops if op not in live]
    for op in dead:  # first, because dead ops can form a cycle
        for inner in op.walk():
            inner.operands = ()
    for op in dead:
        block.erase_op(op)
