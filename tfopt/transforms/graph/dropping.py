"""Which ops go when a value is no longer needed, and whether a shape error could go with them."""

import itertools
from collections import Counter
from collections.abc import Collection

from xdsl.ir import Operation, SSAValue

from tfopt.dialects import graph
from tfopt.dialects.base import constant_value
from tfopt.dialects.graph import ops, shapes
from tfopt.transforms.graph.dimensions import dimensions_of, fits_in, is_reckoned, is_static
from tfopt.transforms.graph.effects import has_effect
from tfopt.transforms.passes import remembered

MEASURES = ops.Shape, ops.ShapeN, ops.Size, ops.Rank


class _Needed(set[Operation]):
    """The ops that were found to keep a shape error alive. This spares a second search."""


def going_with(
    root: Operation, kept: Collection[SSAValue] = (), sound: Collection[Operation] = ()
) -> list[Operation] | None:
    """`root`, and after it the ops that only it needs, unless they have effects or give the `kept`.

    None if one of those, other than the `sound`, could find that its operands do not fit.
    """
    going, lost, needed = [root], Counter[SSAValue](), remembered(_Needed)
    seen = {root}
    for user in going:
        lost.update(user.operands)
        for op in dict.fromkeys(value.owner for value in user.operands):
            if not isinstance(op, Operation) or op in seen:
                continue
            if any(x in kept or _has_more_uses(x, lost[x]) for x in reversed(op.results)):
                continue
            if op not in sound and has_effect(op) and not is_reckoned(op.results[0]):
                continue  # it will be waited for
            if op in needed or (op not in sound and _may_misfit(op)):
                needed.add(root)
                return None
            seen.add(op)
            going.append(op)
    return going


def _has_more_uses(value: SSAValue, count: int) -> bool:
    return next(itertools.islice(value.uses, count, None), None) is not None


def _may_misfit(op: Operation) -> bool:
    if not isinstance(op, graph.GraphOp):
        return not isinstance(op, graph.Done)
    if isinstance(op, MEASURES) or not op.inputs or op.results[0].type == graph.CONTROL:
        return False
    rule, (x, *rest) = op.ROW.shape_rule, op.inputs
    if rule is shapes.unchanged or is_reckoned(op.results[0]):
        return False
    if rule is shapes.broadcast:
        return not (fits_in(x, rest[0]) or fits_in(rest[0], x))
    slots = op.ROW.slots_for(len(op.inputs))
    deciders = (value for slot, value in zip(slots, op.inputs, strict=True) if slot.bears_on_shape)
    if any(constant_value(value) is None for value in deciders):
        return True
    if rule in (shapes.reduction, shapes.transpose, shapes.expand_dims):
        return dimensions_of(x) is None
    return not all(map(is_static, (*op.inputs, op.results[0])))
