"""Grouping HLO ops into kernels.

Going from the results backwards, each op either becomes the root of a kernel, and so lands in
memory, or is computed inside the kernels that use it. That depends on its *sites*: the distinct
ways in which those kernels would index it.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

from xdsl.dialects import func
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from tfopt.dialects import hlo
from tfopt.dialects.base import name_of
from tfopt.dialects.module import terminator
from tfopt.dialects.types import Spec
from tfopt.transforms.passes import TensorPass
from tfopt.transforms.prune import remove_dead_ops

_MOST_RECOMPUTATIONS = 3  # enough for a softmax or a layer norm
_MOST_OPS = 120  # per loop nest

ANCHORS = (hlo.Contraction, hlo.ReduceWindow)
"""Ops that read their operands many times. Their loops decide a kernel's schedule."""


@dataclass(frozen=True)
class _Site:
    nest: tuple[Operation, int]  # a kernel's root, and which operand if that is a concatenate
    path: tuple[Hashable, ...]  # the ops between here and the root that reorder elements
    rows: int  # cut this value and the root into this many rows: each needs only its counterpart
    repeats: bool = False  # a broadcast would have each element computed many times


@dataclass(frozen=True)
class Fuse(TensorPass):
    """Group ops into kernels: loops, rows across reductions, epilogues (XLA: InstructionFusion)."""

    name = "fuse"

    def run_on(self, function: func.FuncOp) -> None:
        block = function.body.block
        remove_dead_ops(block)
        for root, members in _Planner().plan(block).items():
            if not all(isinstance(op, hlo.Reshape) for op in members):  # which moves no data
                _outline(root, members)
        remove_dead_ops(block)
        _give_results_their_own_kernels(block)


class _Planner:
    def __init__(self) -> None:
        self._sites = defaultdict[SSAValue, set[_Site]](set)
        self._in_memory = set[SSAValue]()
        self._sizes = Counter[Hashable]()
        self._loops: dict[Hashable, type] = {}  # by nest: the class of an op in it that loops

    def plan(self, block: Block) -> dict[Operation, list[Operation]]:
        """Each kernel's root, and its ops in reverse order."""
        kernels: dict[Operation, list[Operation]] = {}
        for op in reversed(block.ops):
            if not isinstance(op, hlo.HloOp):
                self._in_memory.update(op.operands)
                continue
            sites = self._sites.pop(op.result, set())
            if isinstance(op, hlo.Constant):
                sites = sites if op.value.is_splat else set()
            elif not (sites := self._inline(op, sites)):
                sites, kernels[op] = {_Site((op, 0), (), op.spec.size)}, []
            for root in {site.nest[0] for site in sites}:
                kernels[root].append(op)
            for site in sites:
                self._visit(op, site)
        return kernels

    def _inline(self, op: hlo.HloOp, sites: set[_Site]) -> set[_Site]:
        """The sites at which `op` is computed, or none if it should be a root."""
        nests = {site.nest for site in sites}
        if (
            op.result in self._in_memory
            or isinstance(op, hlo.Pad | hlo.Concatenate)
            or any(self._sizes[nest] >= _MOST_OPS for nest in nests)
        ):
            return set()
        if isinstance(op, hlo.View):
            return sites
        if len(nests) != 1:
            return set()
        (nest,), loop = nests, self._loops.get(next(iter(nests)))
        if any(site.repeats for site in sites):
            # With one element per row, it can still be computed once, before the row's loops.
            if isinstance(op, ANCHORS) or any(site.rows != op.spec.size for site in sites):
                return set()
            sites = {_Site(nest, ("row",), op.spec.size)}
        paths = {site.path for site in sites}
        if isinstance(op, ANCHORS):
            fits = loop is None and paths == {()}
        elif isinstance(op, hlo.Reduce):
            is_nested = any(isinstance(step, hlo.Reduce) for path in paths for step in path)
            fits = loop in (None, hlo.Reduce) and len(paths) == 1 and not is_nested
        else:
            fits = len(paths) <= _MOST_RECOMPUTATIONS
        return sites if fits else set()

    def _visit(self, op: hlo.HloOp, site: _Site) -> None:
        self._sizes[site.nest] += 1
        if isinstance(op, hlo.Contraction | hlo.Reduction):
            self._loops[site.nest] = type(op)
        for position, operand in enumerate(op.operands):
            if isinstance(op, ANCHORS) and Spec.of(operand).rank:
                self._in_memory.add(operand)
            else:
                self._sites[operand].add(_operand_site(op, position, site))


def _operand_site(op: hlo.HloOp, position: int, site: _Site) -> _Site:
    x, result, onward = Spec.of(op.operands[position]), op.spec, (*site.path, op)
    match op:
        case hlo.Concatenate():
            return _Site((op, position), (), x.size)
        case hlo.Pad():
            is_cropped = (
                min((*op.params["edge_padding_low"], *op.params["edge_padding_high"], 0)) < 0
            )
            return (
                _Site((op, position), onward, 1)
                if is_cropped
                else _Site((op, position), (), x.size)
            )
        case hlo.Reduce() if position == 0:
            is_by_rows = sorted(op.params["dimensions"]) == list(range(result.rank, x.rank))
            return _Site(site.nest, onward, site.rows if is_by_rows else 1)
        case hlo.BroadcastInDim():
            rows = _shared_rows(x, result, op.params["broadcast_dimensions"])
            if rows == result.size:
                return site
            return _Site(
                site.nest, onward, math.gcd(site.rows, rows), site.repeats or x.size < result.size
            )
        case hlo.Transpose() | hlo.Slice():
            return replace(site, path=onward, rows=1)
        case hlo.Elementwise() | hlo.Reshape() if x.size == result.size:
            return site
    return _Site(site.nest, onward, 1, repeats=True)  # a scalar operand


def _shared_rows(x: Spec, result: Spec, dims: Iterable[int]) -> int:
    """The size of the leading dimensions that a broadcast leaves as they are."""
    sources = [d for d, size in zip(dims, x.shape, strict=True) if size != 1]
    targets = [d for d, size in enumerate(result.shape) if size != 1]
    rows = 1
    for source, target in zip(sources, targets, strict=False):
        if source != target:
            break
        rows *= result.shape[target]
    return rows


def _outline(root: Operation, members: list[Operation]) -> None:
    body, inside, operands = Block(), dict[SSAValue, SSAValue](), list[SSAValue]()
    for op in reversed(members):
        for operand in op.operands:
            if operand not in inside:
                inside[operand] = body.insert_arg(operand.type, len(operands))
                operands.append(operand)
        body.add_op(op.clone(inside))
    fusion = hlo.Fusion.of(operands, body, inside[root.results[0]])
    fusion.location = next(
        (op for op in members if isinstance(op, ANCHORS) and name_of(op)), root
    ).location
    Rewriter.replace_op(root, fusion)


def _give_results_their_own_kernels(block: Block) -> None:
    """Each result needs a buffer of its own. Copy those that no kernel would write there."""
    end, written = terminator(block), set[SSAValue]()
    for position, value in enumerate(end.operands):
        if value in written or not isinstance(value.owner, hlo.Fusion):
            body = Block(arg_types=[value.type])
            copy = hlo.Fusion.of([value], body, body.args[0])
            Rewriter.insert_op(copy, InsertPoint.before(end))
            end.operands[position] = copy.result
        written.add(value)
