"""Shapes in which two unknown dimensions can be known to be equal.

What is found out about a value is remembered until the pass ends. So a pass that asks must not
change in place the shape that a value has: it makes a new op instead.
"""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Operation, SSAValue

from tfopt.dialects.base import type_name
from tfopt.dialects.graph import CONTROL, GraphOp
from tfopt.dialects.types import dtype_of, shape_of
from tfopt.errors import Error
from tfopt.transforms.graph.symbolic.elements import (
    ELEMENT_RULES,
    Known,
    count_of,
    stated_elements,
)
from tfopt.transforms.graph.symbolic.shapes import rule_for, shape_giver
from tfopt.transforms.graph.symbolic.sizes import Dimension, Dimensions, stretches_to
from tfopt.transforms.passes import remembered


def rank_of(value: SSAValue) -> int | None:
    return None if (shape := shape_of(value.type)) is None else len(shape)


def is_static(value: SSAValue) -> bool:
    return (shape := shape_of(value.type)) is not None and None not in shape


def static_shape(value: SSAValue) -> tuple[int, ...] | None:
    shape = shape_of(value.type)
    return None if shape is None or None in shape else tuple(size or 0 for size in shape)


def dimensions_of(value: SSAValue) -> Dimensions | None:
    """None if the rank is unknown."""
    shape = shape_of(value.type)
    return shape if shape is not None and None not in shape else remembered(_Analysis)[value].dims


def elements_of(value: SSAValue) -> Dimensions | None:
    """Those of a scalar or short vector of integers, with None for each that is not known."""
    return None if count_of(value) is None else remembered(_Analysis)[value].elements


def is_reckoned(value: SSAValue) -> bool:
    """Whether its elements were worked out from the inputs of its op, which then cannot fail."""
    return count_of(value) is not None and remembered(_Analysis).is_reckoned(value)


def same_shape(a: SSAValue, b: SSAValue) -> bool:
    """Whether they have equal shapes on every run."""
    if (dims := dimensions_of(a)) is not None:
        return dims == dimensions_of(b)
    analysis = remembered(_Analysis)
    return analysis.model_of(a) is analysis.model_of(b)


def fits_in(small: SSAValue, large: SSAValue) -> bool:
    """Whether broadcasting them together succeeds on every run, and gives the shape of `large`."""
    if (inner := dimensions_of(small)) == ():
        return True
    if inner is None or (outer := dimensions_of(large)) is None:
        return same_shape(small, large)
    return len(inner) <= len(outer) and all(map(stretches_to, inner[::-1], outer[::-1]))


class _Analysis:
    """Visits, once each, the ops that lie behind the values that it is asked about."""

    def __init__(self) -> None:
        self._known: dict[SSAValue, Known] = {}
        self._models: dict[SSAValue, SSAValue] = {}
        self._reckoned = set[SSAValue]()
        self._entered = set[Operation]()

    def __getitem__(self, value: SSAValue) -> Known:
        pending = [value]
        while pending:
            if pending[-1] in self._known:
                pending.pop()
            elif (op := _informative_op(pending[-1])) is None:
                self._known[pending[-1]] = _stated(pending[-1])
            elif op in self._entered:  # its inputs are done, unless it lies on a cycle
                self._visit(op, [self._known.get(x) or _stated(x) for x in op.inputs])
            else:
                self._entered.add(op)
                pending += op.inputs
        return self._known[value]

    def model_of(self, value: SSAValue) -> SSAValue:
        """The first value that is known to have the same shape, for one of unknown rank."""
        return value if self[value].dims is not None else self._models.get(value, value)

    def is_reckoned(self, value: SSAValue) -> bool:
        return self[value].elements is not None and value in self._reckoned

    def _visit(self, op: GraphOp, inputs: Sequence[Known]) -> None:
        dims = self._dims(op, inputs)
        can_reckon = count_of(op.results[0]) is not None and type_name(op) in ELEMENT_RULES
        found = ELEMENT_RULES[type_name(op)](op, *inputs) if can_reckon else None
        for position, result in enumerate(op.results):
            is_alike = not position or op.ROW.results[0].length
            known = _stated(result, dims if is_alike else None)
            elements = found[position] if isinstance(found, list) else found
            if elements is not None and _can_hold(result, elements):
                known = Known(known.dims, elements)
                self._reckoned.add(result)
            self._known[result] = known

    def _dims(self, op: GraphOp, inputs: Sequence[Known]) -> Any:
        if any(x.dims is None for x in inputs) and (giver := shape_giver(op)):
            self._models[op.results[0]] = self._models.get(giver, giver)
        is_ranked = all(x.dims is not None for x in inputs)
        if (rule := rule_for(type(op))) is None or not is_ranked:
            return None
        try:
            return rule(op, *inputs) or None
        except (Error, IndexError, ValueError, ZeroDivisionError):  # it fails if it ever runs
            return None


def _informative_op(value: SSAValue) -> GraphOp | None:
    """The op of `value`, if that may tell more than its type does."""
    if not isinstance(op := value.owner, GraphOp) or value.type == CONTROL:
        return None
    if type_name(op) in ELEMENT_RULES and count_of(value) is not None:
        return op
    shape = shape_of(value.type)
    return op if (shape is None or None in shape) and rule_for(type(op)) else None


def _stated(value: SSAValue, found: Sequence[Dimension] | None = None) -> Known:
    """What the type says, with what was `found` in its gaps, and new symbols in the rest."""
    shape = shape_of(value.type)
    if shape is None and found is None:
        return Known(None)
    shape = (None,) * len(found or ()) if shape is None else shape
    found = found if found is not None and len(found) == len(shape) else shape
    sizes = (m if n is None else n for n, m in zip(shape, found, strict=True))
    dims = tuple((value, axis) if _is_open(n) else n for axis, n in enumerate(sizes))
    return Known(dims, stated_elements(value))


def _is_open(size: Dimension) -> bool:
    return size is None or (isinstance(size, int) and size < 0)


def _can_hold(value: SSAValue, elements: Dimensions) -> bool:
    limit = 2 ** (8 * dtype_of(value.type).itemsize - 1)
    is_small = all(-limit <= n < limit for n in elements if isinstance(n, int))
    return is_small and len(elements) == count_of(value)
