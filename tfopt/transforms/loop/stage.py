"""Keeping a costly value from a reduction for the loop that follows it, as a softmax needs."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue
from xdsl.rewriter import Rewriter

from tfopt.dialects import loop
from tfopt.dialects.loop.functions import FUNCTIONS
from tfopt.transforms.loop.analysis import dependents, innermost_first, nests_in
from tfopt.transforms.passes import Pass


@dataclass(frozen=True)
class StageValues(Pass):
    """Where a loop would repeat a function from a reduction, pass it on in the loop's output."""

    name = "stage-values"

    def run(self, module: ModuleOp) -> None:
        for nest in innermost_first(module):
            if isinstance(nest, loop.Parallel) and not nest.tiled:
                match nests_in(nest.block):
                    case [*_, loop.Reduce() as first, loop.Parallel() as second]:
                        if first.loops == second.loops and _is_write_only(nest, second):
                            _stage(first, second)


def _is_write_only(outer: loop.Nest, nest: loop.Nest) -> bool:
    """Whether `nest` ends by filling a buffer that nothing else in `outer` touches."""
    store = nest.block.last_op
    if not isinstance(store, loop.Store) or store.index.strides.keys() - {*outer.axes, *nest.axes}:
        return False
    users = {use.operation for use in store.buffer.uses if outer.is_ancestor(use.operation)}
    return users == {store}


def _stage(first: loop.Reduce, second: loop.Parallel) -> None:
    store = second.block.last_op
    assert isinstance(store, loop.Store)
    numbers: dict[Hashable, int] = {}
    computed = {number: value for value, number in _numbered(first, numbers)}
    varying = dependents(second, second.axes)
    repeated = [
        (computed[number], value)
        for value, number in _numbered(second, numbers)
        if number in computed and value in varying and value.type == store.value.type
    ]
    if any(type(value.owner) in FUNCTIONS.values() for _, value in repeated):
        early, late = repeated[-1]
        place = store.index.substitute(dict(zip(second.axes, first.axes, strict=True)))
        assert first.block.last_op and second.block.first_op
        loop.before(first.block.last_op)(loop.Store.make([store.buffer, early], place))
        load = loop.Load.make([store.buffer], store.index, [late.type])
        loop.before(second.block.first_op)(load)
        late.replace_all_uses_with(load.results[0])
        for op in reversed(second.block.ops):
            if op.results and not any(result.uses for result in op.results):
                Rewriter.erase_op(op)


def _numbered(nest: loop.Nest, numbers: dict[Hashable, int]) -> Iterator[tuple[SSAValue, int]]:
    """A number for each value, which is the same in any nest that computes it at the same step."""
    own: dict[SSAValue, Hashable] = {variable: ("axis", variable.index) for variable in nest.axes}
    for op in nest.block.ops:
        if len(op.results) == 1 and not op.regions:
            operands = (own.get(operand, operand) for operand in op.operands)
            key = op.name, op.result_types, *op.properties.items(), *operands
            own[op.results[0]] = number = numbers.setdefault(key, len(numbers))
            yield op.results[0], number
