"""Replacing calls by the bodies of their functions."""

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from tfopt.dialects import graph
from tfopt.dialects.attributes import to_python
from tfopt.dialects.base import describe, name_of, named
from tfopt.dialects.module import entry, functions, initializer, live_ops, terminator
from tfopt.dialects.types import has_dtype, leaves
from tfopt.errors import require, within
from tfopt.semantics.trace import callee_of
from tfopt.transforms.graph.effects import (
    all_done,
    delayed,
    has_effect,
    has_frames,
    simplify_controls,
)
from tfopt.transforms.passes import Pass
from tfopt.transforms.prune import remove_dead_ops


@dataclass(frozen=True)
class InlineFunctions(Pass):
    """Inline TensorFlow's calls, and drop unused functions (Grappler: FunctionOptimizer).

    A node is then named "call/node". A call stays if it or its function is marked `_noinline`.
    """

    name = "inline-functions"

    def run(self, module: ModuleOp) -> None:
        if not any(isinstance(op, graph.Call) for op in module.walk()):
            return
        public = [f for f in functions(module) if f.sym_visibility != StringAttr("private")]
        used = [f.body.block for f in (*public, entry(module), initializer(module)) if f]
        by_body = {function.body.block: function for function in functions(module)}
        for block in (used := list(dict.fromkeys(used))):  # grows by what is still called
            function = by_body[block]
            remove_dead_ops(block)
            _inline_under(function, [block])
            simplify_controls(function)
            remove_dead_ops(block)
            function.update_function_type()
            bodies = dict.fromkeys(filter(None, map(callee_of, function.walk())))
            used += [body for body in bodies if body not in used]
        for block in by_body.keys() - used:
            Rewriter.erase_op(by_body[block])


def _inline_under(op: Operation, callers: Sequence[Block]) -> None:
    """Inline `op` if it is a call, and any calls under it."""
    for block in (region.block for region in op.regions if not has_frames(region.block)):
        for inner in list(block.ops):
            _inline_under(inner, callers)
    if isinstance(op, graph.Call) and (body := callee_of(op)) and _may_inline(op, body):
        with within(describe(op)):
            require(body not in callers, "a function calls itself")
        for copy in inline_block(op, body, op.inputs):
            _inline_under(copy, [*callers, body])


def _may_inline(call: graph.Call, body: Block) -> bool:
    marks = (op.attributes.get("_noinline") for op in (call, body.parent_op()) if op)
    is_ordinary = all(map(has_dtype, leaves(call.result_types))) and can_move(body)
    return is_ordinary and not any(map(to_python, marks))


def can_move(body: Block) -> bool:
    """Outside its function, the results of an unknown op go by numbers, which are not known."""
    is_unnumbered = (isinstance(op, graph.Opaque) and op.result_names for op in body.ops)
    return not has_frames(body) and not any(is_unnumbered)


def inline_block(
    op: graph.Node, body: Block, arguments: Sequence[SSAValue], is_call: bool = True
) -> list[Operation]:
    """Replace `op` by a copy of `body`. Its effects start and end where those of `op` did."""
    values: dict[SSAValue, SSAValue] = dict(zip(body.args, arguments, strict=True))
    start = all_done(op.operands, op)
    copies = [inner.clone(values) for inner in live_ops(body)]
    for copy in copies:
        if isinstance(copy, graph.Node) and has_effect(copy):
            copy.operands = [*copy.operands, start]
        for node in (inner for inner in copy.walk() if isinstance(inner, graph.Node)):
            if is_call and name_of(op) and name_of(node):
                node.location = named(f"{name_of(op)}/{name_of(node)}")
            if "device" in op.attributes:
                node.attributes.setdefault("device", op.attributes["device"])
    Rewriter.insert_op(copies, InsertPoint.before(op))
    ends = [values.get(value, value) for value in terminator(body).operands]
    finish = all_done([start, *ends], op)
    results = [delayed(value, finish, op) for value in ends if value.type != graph.CONTROL]
    if not results and isinstance(finish.owner, Operation):
        finish.owner.location = op.location
    Rewriter.replace_op(op, [], results or [finish])
    return copies
