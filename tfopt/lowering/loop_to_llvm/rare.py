"""Finding the work that can wait until a `loop.rarely` needs it."""

from collections import defaultdict
from collections.abc import Sequence

from xdsl.ir import BlockArgument, Operation, Use

from tfopt.dialects import loop


def group_by_need(ops: Sequence[Operation]) -> dict[Operation | None, Sequence[Operation]]:
    """Sort some ops of one block by the outermost `loop.rarely` among them whose first choice is
    all that needs them. Those that must always run go under None."""
    if not any(isinstance(op, loop.Rarely) for op in ops):
        return {None: ops}
    block, owners = ops[0].parent, dict[Operation | None, Operation | None]()
    assert block

    def owner(use: Use) -> Operation | None:
        user = block.find_ancestor_op_in_block(use.operation)
        is_first_choice = isinstance(user, loop.Rarely) and use.index == 1 and user in owners
        return owners.get(user) or (user if is_first_choice else None)

    for op in reversed(ops):
        needs = {owner(use) for result in op.results for use in result.uses}
        owners[op] = needs.pop() if len(needs) == 1 and _can_wait(op) else None
    groups = defaultdict[Operation | None, list[Operation]](list)
    for op in ops:
        groups[owners[op]].append(op)
    return dict(groups)


def _can_wait(op: Operation) -> bool:
    """Whether it writes nothing, and reads nothing that its function writes."""
    pure = loop.Arithmetic | loop.Constant | loop.Offset | loop.Sequential | loop.Yield
    return all(isinstance(inner, pure) or _reads_an_input(inner) for inner in op.walk())


def _reads_an_input(op: Operation) -> bool:
    if not isinstance(op, loop.Load) or not isinstance(op.buffer, BlockArgument):
        return False
    return all(isinstance(use.operation, loop.Load) for use in op.buffer.uses)
