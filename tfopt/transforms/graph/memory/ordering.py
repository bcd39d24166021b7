"""Other orders for the same steps."""

import heapq
from collections import defaultdict
from collections.abc import Sequence

from xdsl.ir import Attribute, Operation

from tfopt.dialects.graph import GraphOp, ops
from tfopt.dialects.types import RESOURCE, dtype_of, element_of, element_type, kind
from tfopt.transforms.graph.dimensions import same_shape
from tfopt.transforms.graph.effects import has_effect
from tfopt.transforms.graph.memory.steps import Step, Tensor, peak

Waits = dict[Step, list[Step]]


def best_order(steps: list[Step]) -> list[Step]:
    """The given order, unless another has a lower peak."""
    waits = _waits(steps)
    on_demand = _on_demand(steps[-1], waits)
    return min(steps, on_demand, _greedy(steps, waits), _greedy(on_demand, waits), key=peak)


def _waits(steps: Sequence[Step]) -> Waits:
    """The steps that must come before each. Effects keep their order, unless on other variables."""
    makers = {tensor: step for step in steps for tensor in step.gives}
    waits, fence, latest = Waits(), list[Step](), dict[Attribute, Step]()
    for step in steps:
        earlier: list[Step] = []
        if has_effect(step.op) and (names := _variables(step.op)):
            earlier = [*fence, *(latest[name] for name in names if name in latest)]
            latest.update(dict.fromkeys(names, step))
        elif has_effect(step.op):
            earlier, fence, latest = [*fence, *latest.values()], [step], {}
        earlier += (makers[tensor] for tensor in step.needs if tensor in makers)
        waits[step] = list(dict.fromkeys(earlier))
    return waits


def _variables(op: Operation) -> list[Attribute]:
    """The names of the resource variables that `op` acts on, if it is known to act on no more."""
    makers = [x.owner for x in op.operands if element_of(x.type) == element_type(RESOURCE)]
    names = [x.properties["shared_name"] for x in makers if isinstance(x, ops.VarHandleOp)]
    return names if isinstance(op, GraphOp) and len(names) == len(makers) else []


def _on_demand(end: Step, waits: Waits) -> list[Step]:
    """Depth first, so that one branch is finished before the next is begun."""
    order, seen, path = list[Step](), {end}, [(end, iter(waits[end]))]
    while path:
        if step := next((step for step in path[-1][1] if step not in seen), None):
            seen.add(step)
            path.append((step, iter(waits[step])))
        else:
            order.append(path.pop()[0])
    return order


def _greedy(steps: Sequence[Step], waits: Waits) -> list[Step]:
    """The given order, but a step that frees as much as it takes runs as soon as it can."""
    places = {step: place for place, step in enumerate(steps)}
    followers, readers = defaultdict[Step, list[Step]](list), defaultdict[Tensor, set[Step]](set)
    for step in steps:
        for earlier in waits[step]:
            followers[earlier].append(step)
        for tensor in step.reads:
            readers[tensor.buffer].add(step)
    missing = {step: len(waits[step]) for step in steps}
    growth = {step: step.allocated for step in steps}
    ready, order = list[tuple[bool, int]](), dict[Step, None]()

    def offer(step: Step) -> None:
        if not missing[step]:
            heapq.heappush(ready, (growth[step] > 0, places[step]))

    def credit(buffer: Tensor) -> None:
        if len(readers[buffer]) == 1:
            (last,) = readers[buffer]
            growth[last] -= buffer.size
            offer(last)

    for buffer in list(readers):
        credit(buffer)
    for step in steps:
        offer(step)
    while ready:
        if (step := steps[heapq.heappop(ready)[1]]) in order:
            continue
        order[step] = None
        for buffer in {tensor.buffer for tensor in step.reads}:
            readers[buffer].remove(step)
            credit(buffer)
        for follower in followers[step]:
            missing[follower] -= 1
            offer(follower)
    return list(order)


def with_running_sums(steps: Sequence[Step], kinds: str) -> list[Step]:
    """Each AddN of these kinds of number takes a term at a time, so none waits for the others."""
    result: list[Step] = []
    for step in steps:
        if not (isinstance(op := step.op, ops.AddN) and _is_long_sum(op, step, kinds)):
            result.append(step)
            continue
        (whole,), count = step.gives, len(op.inputs)
        total, *terms = step.needs[:count]
        for position, term in enumerate(terms, start=2):
            taken = (total, term, *step.needs[count:])
            total = whole if position == count else Tensor(whole.value, whole.size)
            result.append(Step(op, taken, (total,), is_partial_sum=True))
    return result


def _is_long_sum(op: GraphOp, step: Step, kinds: str) -> bool:
    if kind(dtype_of(op.results[0].type)) not in kinds:
        return False
    first, *others = op.inputs  # AddV2 would broadcast where AddN fails
    held = {tensor.buffer for tensor in step.needs if tensor.buffer.size}
    return len(held) > 2 and all(same_shape(first, term) for term in others)
