"""One element of a tensor, as scalars: two for a complex number, and otherwise one."""

from collections.abc import Callable, Sequence

import numpy as np
from xdsl.ir import Block, Operation, Region, SSAValue

from tfopt.dialects import hlo, loop
from tfopt.dialects.base import call_with, describe
from tfopt.dialects.loop import Index, Number
from tfopt.dialects.types import Spec, element_type, part_dtype
from tfopt.errors import Error, require, within
from tfopt.lowering.hlo_to_loop import scalars

Element = tuple[SSAValue, ...]


def append(block: Block, op: Operation) -> SSAValue:
    block.add_op(op)
    return op.results[0]


def _places(position: Index, dtype: np.dtype) -> list[Index]:
    return [position * 2, position * 2 + 1] if dtype.kind == "c" else [position]


def load(block: Block, buffer: SSAValue, position: Index, dtype: np.dtype) -> Element:
    type = element_type(part_dtype(dtype))
    return tuple(
        append(block, loop.Load.make([buffer], at, [type])) for at in _places(position, dtype)
    )


def store(block: Block, buffer: SSAValue, position: Index, element: Element) -> None:
    for offset, part in enumerate(element):
        block.add_op(loop.Store.make([buffer, part], position * len(element) + offset))


def constant(block: Block, op: hlo.Constant) -> Element:
    require(op.value.is_splat, "a constant inside a fusion must be a splat")
    dtype = part_dtype(op.spec.dtype)
    parts = np.frombuffer(op.value.raw.data, dtype)
    return tuple(append(block, loop.Constant.make(part, dtype)) for part in parts)


def select(condition: Number, on_true: Element, on_false: Element) -> Element:
    pairs = zip(on_true, on_false, strict=True)
    return tuple(
        condition.select(*(Number(x, condition.insert) for x in pair)).value for pair in pairs
    )


def flatten(elements: Sequence[Element]) -> list[SSAValue]:
    return [part for element in elements for part in element]


def regroup(parts: Sequence[SSAValue], like: Sequence[Element]) -> list[Element]:
    remaining = iter(parts)
    return [tuple(next(remaining) for _ in element) for element in like]


def apply(block: Block, op: hlo.Elementwise, operands: Sequence[Element]) -> Element:
    match op, operands:
        case hlo.Complex(), _:
            return tuple(flatten(operands))
        case hlo.Real(), [(real, _)]:
            return (real,)
        case hlo.Imag(), [(_, imaginary)]:
            return (imaginary,)
        case hlo.Select(), [(condition,), on_true, on_false]:
            return select(Number(condition, block.add_op), on_true, on_false)
    is_real = all(Spec.of(value).dtype.kind != "c" for value in (*op.operands, op.result))
    if not is_real or type(op) not in scalars.FORMULAS:
        raise Error(f"{op.name} of {op.spec.dtype} must be expanded first; see --lower-to hlo")
    numbers = [Number(part, block.add_op) for part in flatten(operands)]
    return (call_with(scalars.FORMULAS[type(op)], numbers, op.params).value,)


def apply_region(
    block: Block, region: Region, arguments: Sequence[Element], outer: Callable[[SSAValue], Element]
) -> list[Element]:
    """What a region of scalars gives. `outer` finds the values that it captures."""
    known: dict[SSAValue, Element] = dict(zip(region.block.args, arguments, strict=True))

    def find(value: SSAValue) -> Element:
        return known[value] if value in known else outer(value)

    for op in list(region.ops)[:-1]:
        with within(describe(op)):
            is_scalar = not any(Spec.of(value).rank for value in (*op.operands, *op.results))
            match op:
                case hlo.Constant() if is_scalar:
                    known[op.result] = constant(block, op)
                case hlo.View() if is_scalar:
                    known[op.result] = find(op.operands[0])
                case hlo.Elementwise() if is_scalar:
                    known[op.result] = apply(block, op, list(map(find, op.operands)))
                case hlo.Fusion() if is_scalar:  # from a function that was fused, then inlined
                    results = apply_region(block, op.body, list(map(find, op.operands)), outer)
                    known.update(zip(op.results, results, strict=True))
                case _:
                    raise Error("this region may hold only elementwise ops on scalars")
    return list(map(find, hlo.returned(region)))
