"""Merging ops that compute the same value.

xDSL's CSE will not do: it ignores commutativity, and the types of the values inside regions.
"""

from collections import ChainMap
from collections.abc import Hashable, MutableMapping
from dataclasses import dataclass

from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import Rewriter
from xdsl.traits import IsTerminator, Pure

from tfopt.dialects import graph, hlo
from tfopt.dialects.base import TensorOp
from tfopt.transforms.passes import TensorPass, is_free


@dataclass(frozen=True)
class Cse(TensorPass):
    """Merge equal pure ops (Grappler: CommonSubgraphElimination; XLA: HloCSE)."""

    name = "cse"

    def run_on(self, function: FuncOp) -> None:
        for block in function.body.blocks:
            _merge_ops(block, {})


def _merge_ops(block: Block, outside: MutableMapping[Hashable, Operation]) -> None:
    known: dict[Hashable, Operation] = {}
    for op in list(block.ops):
        for region in () if isinstance(op, hlo.Fusion) else op.regions:
            # A region of scalars becomes part of a kernel, and so is kept to itself.
            is_open = isinstance(op, hlo.ControlFlow | graph.Node)
            _merge_ops(region.block, ChainMap(known, outside) if is_open else {})
        is_barrier = isinstance(op, hlo.OptimizationBarrier)  # each keeps its own users apart
        if op.has_trait(Pure) and not op.has_trait(IsTerminator) and not is_barrier:
            key = _key(op, {})
            shared = outside.get(key) if outside and _may_share(op) else None
            if (first := shared or known.setdefault(key, op)) is not op:
                Rewriter.replace_op(op, [], first.results)


def _may_share(op: Operation) -> bool:
    """Whether a region may use an outer op instead. That one may be dead, and must not fail."""
    is_local = graph.CONTROL in op.result_types or graph.may_fail(op)
    return not is_local and not is_free(op)


def _key(op: Operation, numbers: dict[SSAValue, int]) -> Hashable:
    """Equal for ops that compute the same. Values that are local to a region go by `numbers`."""
    operands: list[Hashable] = [numbers.get(value, value) for value in op.operands]
    if isinstance(op, TensorOp) and op.COMMUTATIVE:
        operands[:2] = [frozenset(operands[:2])]
    return (
        op.name,
        tuple(operands),
        op.result_types,
        frozenset(op.properties.items()),
        frozenset(op.attributes.items()),
        *(_region_key(region, numbers) for region in op.regions),
    )


def _region_key(region: Region, numbers: dict[SSAValue, int]) -> Hashable:
    block = region.block
    for value in (*block.args, *(result for op in block.ops for result in op.results)):
        numbers[value] = len(numbers)
    return block.arg_types, *(_key(op, numbers) for op in block.ops)
