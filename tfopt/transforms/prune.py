"""Removing what no output needs."""

from dataclasses import dataclass

from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, SSAValue
from xdsl.traits import Pure

from tfopt.dialects import graph
from tfopt.dialects.graph import ops
from tfopt.dialects.module import live_ops, terminator
from tfopt.transforms.numerics import Numerics
from tfopt.transforms.passes import TensorPass
from tfopt.transforms.rules import Op, Rule, apply_rules

RULES = [Rule("drop-identity", Op((ops.Identity, ops.StopGradient), "x"), "x", Numerics.EXACT)]


@dataclass(frozen=True)
class Prune(TensorPass):
    """Remove unneeded ops, identities and idle control edges (Grappler: ModelPruner; XLA: DCE)."""

    name = "prune"

    def run_on(self, function: FuncOp) -> None:
        block = function.body.block
        _drop_idle_controls(block)
        remove_dead_ops(block)
        if any(isinstance(op, graph.GraphOp) for op in block.ops):
            apply_rules(RULES, Numerics.EXACT, function)


def _drop_idle_controls(block: Block) -> None:
    """Waiting for a value that is computed without any effect orders nothing."""
    effect_free = set[SSAValue](block.args)
    for op in block.ops:
        if isinstance(op, graph.Node) and (controls := op.controls):
            op.operands = [*op.inputs, *(c for c in controls if c not in effect_free)]
        is_quiet = isinstance(op, graph.GraphOp | graph.Done) and op.has_trait(Pure)
        if is_quiet and graph.MAY_FAIL not in op.traits and effect_free.issuperset(op.operands):
            effect_free.update(op.results)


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
