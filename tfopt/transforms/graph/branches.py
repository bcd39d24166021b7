"""Branches whose choice is known."""

from xdsl.dialects.func import FuncOp
from xdsl.ir import Block

from tfopt.dialects import graph
from tfopt.dialects.base import constant_value
from tfopt.transforms.graph.effects import has_frames, simplify_controls
from tfopt.transforms.graph.inline import can_move, inline_block
from tfopt.transforms.passes import unfused_ops
from tfopt.transforms.prune import remove_dead_ops


def _chosen_block(op: graph.Branch) -> Block | None:
    """The region that a constant selects, if its ops can take the place of `op`."""
    if (selector := constant_value(op.inputs[0])) is None or has_frames(op.parent or Block()):
        return None
    if isinstance(op, graph.If):
        position = 0 if (selector.size if selector.ndim else selector.item()) else 1
    elif selector.ndim:
        return None
    else:
        position = selector.item() if 0 <= selector.item() < len(op.regions) else -1
    block = op.regions[position].block
    return block if can_move(block) else None


def fold_branches(function: FuncOp) -> bool:
    """Replace each If or Case on a constant by its branch, and say whether there was one."""
    is_changed = False
    for op in unfused_ops(function):
        if isinstance(op, graph.Branch) and (block := _chosen_block(op)) is not None:
            inline_block(op, block, (), is_call=False)
            is_changed = True
    if is_changed:
        simplify_controls(function)
        remove_dead_ops(function.body.block)
    return is_changed
