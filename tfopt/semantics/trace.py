"""Runs graph and HLO code on a builder's tensors, which either evaluates it or lowers it."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, SSAValue
from xdsl.traits import SymbolTable

from tfopt.dialects import graph, hlo
from tfopt.dialects.base import describe, type_name, whereabouts
from tfopt.dialects.graph.row import Operand
from tfopt.dialects.module import functions, live_ops, terminator
from tfopt.errors import Error, require, within
from tfopt.semantics.builders import Builder, Tensor
from tfopt.semantics.graph import MEANINGS


def trace(
    builder: Builder, block: Block, arguments: Sequence[Tensor], callers: tuple[Block, ...] = ()
) -> list[Tensor]:
    """What `block` returns for `arguments`."""
    require(block not in callers, "a function calls itself")
    tensors: dict[SSAValue, Tensor] = dict(zip(block.args, arguments, strict=True))
    ops = live_ops(block)
    uses_left = Counter(value for op in (*ops, terminator(block)) for value in op.operands)
    for op in ops:
        operands = [tensors[value] for value in op.operands if value.type != graph.CONTROL]
        with within(describe(op)):
            if (body := _body(op)) is not None:
                results = trace(builder, body, operands, (*callers, block))
            else:
                results = step(builder, op, operands)
        tensors.update(zip(op.results, results, strict=False))  # a control has no tensor
        for value in op.operands:
            uses_left[value] -= 1
            if not uses_left[value]:
                tensors.pop(value, None)
    return [tensors[value] for value in terminator(block).operands]


def _body(op: Operation) -> Block | None:
    if isinstance(op, func.CallOp):
        callee = SymbolTable.lookup_symbol(op, op.callee)
        require(
            callee and len(callee.regions[0].blocks) == 1, f"{op.callee} needs a body of one block"
        )
        return callee and callee.regions[0].block
    return op.body.block if isinstance(op, hlo.Fusion) else None


def step(builder: Builder, op: Operation, operands: Sequence[Tensor]) -> list[Tensor]:
    """The results of one op."""
    builder.location = op.location
    match op:
        case hlo.HloOp():
            return [builder.apply(type(op), *operands, **op.params)]
        case graph.ops.Const():
            return [builder.constant(op.params["value"])]
        case graph.GraphOp():
            return _graph_step(builder, op, operands)
        case graph.Done():
            return []
    raise Error("tfopt cannot run this op")


def _graph_step(builder: Builder, op: graph.GraphOp, operands: Sequence[Tensor]) -> list[Tensor]:
    row, params = op.ROW, op.params
    pairs = list(zip(row.slots_for(len(operands)), operands, strict=True))
    known = [Operand(x.shape, builder.known(x) if slot.is_const else None) for slot, x in pairs]
    shapes = row.result_shapes(known, params)  # also the check of the actual shapes
    if not shapes:
        return []
    arguments = [x if k.value is None else k.value for x, k in zip(operands, known, strict=True)]
    results = row.call(MEANINGS[type(op)], arguments, params | {"result_shape": shapes[0]})
    return results if isinstance(results, list) else [results]


def require_runnable(module: ModuleOp) -> None:
    """Refuse a module that needs ops without a meaning, naming them all at once."""
    places = defaultdict[str, list[str]](list)
    for function in functions(module):
        for op in live_ops(function.body.blocks[0]):
            if not isinstance(
                op, graph.GraphOp | graph.Done | hlo.HloOp | hlo.Fusion | func.CallOp
            ):
                places[type_name(op)].append(whereabouts(op))

    def entry(name: str) -> str:
        first, *others = places[name]
        return f"{name} ({first or 'unnamed'}{f' and {len(others)} more' if others else ''})"

    require(not places, f"these ops are not supported: {', '.join(map(entry, sorted(places)))}")


def shape_deciding_inputs(block: Block) -> list[int]:
    """The positions of the arguments whose values, and not just shapes, decide other shapes."""
    deciding = set[SSAValue]()
    for op in reversed(live_ops(block)):
        if isinstance(op, graph.GraphOp):
            slots = op.ROW.slots_for(len(op.inputs))
            deciding.update(v for slot, v in zip(slots, op.inputs, strict=True) if slot.is_const)
            if not isinstance(op, graph.ops.Shape) and deciding.intersection(op.results):
                deciding.update(op.inputs)
    return [argument.index for argument in block.args if argument in deciding]
