"""Taking from loops and branches the values that they need not carry."""

from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from tfopt.dialects import graph
from tfopt.dialects.graph import ops
from tfopt.dialects.module import needs, terminator
from tfopt.dialects.types import has_dtype
from tfopt.transforms.graph.effects import delayed, done, has_effect


def narrow(op: graph.While | graph.Branch) -> bool:
    """Drop the state that never changes, and what nothing uses. Says whether there was any."""
    count = len(graph.yielded(op.regions[-1]))
    kept = {n for n in range(count) if any(_is_real(use.operation) for use in op.results[n].uses)}
    fixed: dict[int, SSAValue] = {}
    if isinstance(op, graph.While):
        fixed = {n: x for n, x in enumerate(op.inputs) if _never_changes(op, n)}
        kept = _needed_state(op, kept - fixed.keys()) - fixed.keys()
    if len(kept) == count:
        return False
    _rebuild(op, sorted(kept), fixed)
    return True


def _is_real(user: Operation) -> bool:
    return not isinstance(user, graph.Done)


def _never_changes(loop: graph.While, position: int) -> bool:
    value = graph.yielded(loop.body)[position]
    while isinstance(value.owner, ops.Identity) and value is not loop.inputs[position]:
        value = value.owner.operands[0]
    return has_dtype(value.type) and value in (
        loop.body.block.args[position],
        loop.inputs[position],
    )


def _needed_state(loop: graph.While, used: set[int]) -> set[int]:
    """What the `used` results, the condition and the effects depend on, from trip to trip."""
    blocks, following = [region.block for region in loop.regions], graph.yielded(loop.body)
    positions: dict[SSAValue, int] = {x: x.index for block in blocks for x in block.args}
    effects = (op for block in blocks for op in block.ops if has_effect(op))
    pending = [*graph.yielded(loop.condition), *(following[n] for n in used)]
    pending += (value for op in effects for value in needs(op))
    needed, seen = set(used), set[SSAValue]()
    while pending:
        if (value := pending.pop()) in seen:
            continue
        seen.add(value)
        if (position := positions.get(value)) is not None:
            needed.add(position)
            pending.append(following[position])
        elif isinstance(value.owner, Operation) and value.owner.parent in blocks:
            pending += needs(value.owner)
    return needed


def _rebuild(
    op: graph.While | graph.Branch, kept: Sequence[int], fixed: dict[int, SSAValue]
) -> None:
    """Whatever goes is still waited for, as an effect may be behind it."""

    def split(values: Sequence[SSAValue], user: Operation) -> list[SSAValue]:
        others = (done(x, user) for n, x in enumerate(values) if n not in kept)
        return [*(values[n] for n in kept), *others]

    is_loop = isinstance(op, graph.While)
    for region in op.regions[is_loop:]:
        end = terminator(region.block)
        end.operands = split(end.operands, end)
    for argument in [x for region in op.regions for x in region.block.args if x.index not in kept]:
        # Unless it is fixed, only ops that are about to die use it, so any value will do.
        argument.replace_all_uses_with(op.inputs[argument.index])
    for region in op.regions:
        for argument in [x for x in region.block.args if x.index not in kept]:
            region.block.erase_arg(argument)
    new = type(op).create(
        operands=split(op.operands, op) if is_loop else op.operands,
        result_types=[op.result_types[n] for n in kept] or [graph.CONTROL],
        attributes=op.attributes,
        regions=[op.detach_region(region) for region in op.regions],
    )
    new.location = op.location
    Rewriter.insert_op(new, InsertPoint.before(op))
    finish, results = done(new.results[0], op), dict(zip(kept, new.results, strict=False))
    for old in op.results:
        for waiter in [use.operation for use in old.uses if not _is_real(use.operation)]:
            Rewriter.replace_op(waiter, [], [finish])
        if old.uses:
            old.replace_all_uses_with(
                results.get(old.index) or delayed(fixed[old.index], finish, op)
            )
    Rewriter.erase_op(op)
