"""A function as units: sets of operands and results that must have the same precision."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from xdsl.dialects.builtin import f32
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue
from xdsl.utils.disjoint_set import DisjointSet

from tfopt.dialects import graph
from tfopt.dialects.base import type_name
from tfopt.dialects.graph import ops
from tfopt.dialects.module import terminator
from tfopt.dialects.types import VARIANT, element_of, element_type
from tfopt.transforms.graph.precision.lists import CLEAR, DENY, UNLISTED

Port = tuple[Operation, int]
"""An op, and the position of one of its operands."""


@dataclass(eq=False)
class Unit:
    """An op, one value that a loop or a branch carries, or the elements of a list."""

    title: str  # of the list that it is on
    ops: list[Operation]
    taken: list[Port] = field(default_factory=list[Port])
    given: list[SSAValue] = field(default_factory=list[SSAValue])

    @property
    def inputs(self) -> list[SSAValue]:
        return [op.operands[position] for op, position in self.taken]


def units_of(function: FuncOp, titles: Mapping[str, str]) -> list[Unit]:
    """Any float32 that belongs to none of them stays as it is."""
    units: list[Unit] = []
    for op in function.walk():
        if isinstance(op, graph.While | graph.Branch):
            units += _carried(op)
        elif isinstance(op, graph.GraphOp) and titles.get(type_name(op), UNLISTED) != UNLISTED:
            units.append(_typed(op, titles[type_name(op)], "T"))
    units += _lists(function, units)
    for unit in units:
        unit.taken = [(op, n) for op, n in unit.taken if element_of(op.operands[n].type) == f32]
        unit.given = [value for value in unit.given if element_of(value.type) == f32]
    return [unit for unit in units if unit.taken or unit.given]


def _typed(op: graph.GraphOp, title: str, attribute: str) -> Unit:
    """The operands and results whose dtype is in an attribute."""
    count = len(op.inputs)
    slots, results = op.ROW.slots_for(count), op.ROW.results_for(count, op.params)
    taken: list[Port] = [(op, n) for n, slot in enumerate(slots) if slot.type == attribute]
    given = [op.results[n] for n, slot in enumerate(results) if slot.type == attribute]
    return Unit(title, [op], taken, list(op.results if title == DENY else given))


def _carried(op: graph.While | graph.Branch) -> Iterable[Unit]:
    is_loop = isinstance(op, graph.While)
    givers = (
        [op, terminator(op.body.block)] if is_loop else [terminator(r.block) for r in op.regions]
    )
    arguments = [region.block.args for region in op.regions if is_loop]
    for n, result in enumerate(op.results):
        if result.type != graph.CONTROL:
            yield Unit(CLEAR, [op], [(x, n) for x in givers], [result, *(x[n] for x in arguments)])


def _lists(function: FuncOp, units: Sequence[Unit]) -> Iterable[Unit]:
    """A unit for each family of lists that only list ops, identities, loops and branches touch."""
    makers = [op for op in function.walk() if isinstance(op, graph.GraphOp) and _is_list_op(op)]
    passers = [u for u in units if isinstance(u.ops[0], ops.Identity | graph.While | graph.Branch)]
    handlers = [
        Unit(CLEAR, [x], [(x, n) for n in range(len(x.inputs))], [*x.results]) for x in makers
    ]
    groups = [[x for x in (*u.inputs, *u.given) if _is_list(x)] for u in (*handlers, *passers)]
    lists = dict.fromkeys(value for group in groups for value in group)
    families = DisjointSet(list(lists))
    for group in groups:
        for value in group[1:]:
            families.union(group[0], value)
    ports = {port for unit in (*handlers, *passers) for port in unit.taken}
    made = {value for unit in (*handlers, *passers) for value in unit.given}
    escaping = {
        families.find(value)
        for value in lists
        if value not in made
        or any(
            (use.operation, use.index) not in ports and not isinstance(use.operation, graph.Done)
            for use in value.uses
        )
    }
    found: dict[SSAValue, Unit] = {}
    for op, (first, *_) in zip(makers, groups, strict=False):
        if (family := families.find(first)) not in escaping:
            unit, own = (
                found.setdefault(family, Unit(CLEAR, [])),
                _typed(op, CLEAR, "element_dtype"),
            )
            unit.ops.append(op)
            unit.taken += own.taken
            unit.given += own.given
    return found.values()


def _is_list_op(op: Operation) -> bool:
    return "TensorList" in type_name(op)


def _is_list(value: SSAValue) -> bool:
    return element_of(value.type) == element_type(VARIANT)
