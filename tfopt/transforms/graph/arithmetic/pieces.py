"""Ops that join tensors, and ops that take pieces of them."""

from collections.abc import Sequence

import numpy as np
from xdsl.ir import SSAValue

from tfopt.dialects.base import constant_value
from tfopt.dialects.graph import GraphOp, ops
from tfopt.dialects.graph.subscripts import Masks, Subscript
from tfopt.dialects.types import dtype_of, shape_of
from tfopt.transforms.graph.arithmetic.notation import (
    UNARY,
    are_one_function,
    checked,
    ends_a_layer,
    producer,
    source,
)
from tfopt.transforms.graph.dimensions import same_shape
from tfopt.transforms.graph.dropping import going_with
from tfopt.transforms.graph.notation import family
from tfopt.transforms.numerics import EXACT, FAST
from tfopt.transforms.rules import Op, Rule, Term, rule

_WIDEST_PACK = 512  # every slice of a pack looks at all its inputs
_SPARSE_SEGMENTS = tuple(
    getattr(ops, f"SparseSegment{name}{suffix}")
    for name in ("Sum", "Mean", "SqrtN")
    for suffix in ("", "WithNumSegments")
)


@rule(Op(family("Concat ConcatV2 Pack"), "*operands"), EXACT)
def unary_after_join(op: GraphOp, operands: list[SSAValue]) -> Term | None:
    """concat(f(a), f(b))  ->  f(concat(a, b))"""
    start, stop = int(isinstance(op, ops.Concat)), len(operands) - isinstance(op, ops.ConcatV2)
    pieces = operands[start:stop]
    steps = [step for piece in dict.fromkeys(pieces) if (step := producer(piece, op, UNARY))]
    if len(steps) < max(len(pieces), 2) or not are_one_function(steps):
        return None
    if any(map(ends_a_layer, steps)):
        return None
    arguments = (step.operands[0] for step in steps)
    return Op.like(steps[0], Op.like(op, *operands[:start], *arguments, *operands[stop:]))


def _pack(op: GraphOp) -> GraphOp | None:
    """The Pack that `op` takes a piece of."""
    whole = op.operands[0]
    is_wide = isinstance(whole.owner, ops.Pack) and len(whole.owner.operands) > _WIDEST_PACK
    return None if is_wide else source(whole, op, (ops.Pack,))


def _loses_no_error(op: GraphOp, kept: Sequence[Term]) -> bool:
    if (pack := _pack(op)) is None:
        return True
    are_alike = all(same_shape(pack.operands[0], x) for x in pack.operands)
    values = {x for x in kept if isinstance(x, SSAValue)}
    return are_alike and going_with(op, values, sound=[pack]) is not None


def _can_slice(op: GraphOp, x: SSAValue, bounds: list[SSAValue]) -> bool:
    """The packed tensors are known to have one shape, and the others to hide no shape error."""
    if (piece := _packed_piece(op, x, bounds)) is None:
        return True
    return _loses_no_error(op, piece.inputs if isinstance(piece, Op) else [piece])


def _can_unpack(op: GraphOp, x: SSAValue) -> bool:
    """The packed tensors are known to have one shape, and those unused to hide no shape error."""
    pairs = zip(op.results, _unpacked(op, x) or (), strict=False)
    return _loses_no_error(op, [piece for result, piece in pairs if result.uses])


def _places(op: GraphOp, shape: Sequence[int | None], bounds: list[list[int]]) -> list[int | slice]:
    """A slice as Python's subscripts, one for each dimension. Empty if it is not of that form."""
    if isinstance(op, ops.Slice):
        places: list[int | slice] = []
        for start, count, size in zip(*bounds, shape, strict=False):
            if start < 0 or ((start, count) != (0, -1) and (size is None or start + count > size)):
                return []
            places.append(slice(start, None if count == -1 else start + count))
        return places
    masks = Masks(*(op.params[f"{name}_mask"] for name in Masks._fields))

    def place(subscript: Subscript) -> int | slice:
        ends = [n if n is None else v[n] for n, v in zip(subscript[:3], bounds, strict=True)]
        return ends[0] or 0 if subscript.is_index else slice(*ends)

    subscripts = masks.subscripts(len(bounds[0]), len(shape))
    return [] if None in subscripts else [place(s) for s in subscripts if s]


def _is_whole(place: int | slice, size: int | None) -> bool:
    if isinstance(place, int) or place.step not in (None, 1) or place.start:
        return False
    return place.stop is None or (size is not None and place.stop >= size)


def _packed_piece(op: GraphOp, x: SSAValue, bounds: list[SSAValue]) -> Term | None:
    """pack(a, b, c)[1]  ->  b"""
    pack, shape = _pack(op), shape_of(x.type)
    known = [array.tolist() for b in bounds if (array := constant_value(b)) is not None]
    if not (pack and shape) or len(known) < len(bounds) or shape_of(op.results[0].type) is None:
        return None
    axis, places = pack.params["axis"] % len(shape), _places(op, shape, known)
    if len(places) != len(shape):
        return None
    if not all(_is_whole(place, shape[d]) for d, place in enumerate(places) if d != axis):
        return None
    place, pieces = places[axis], list(pack.operands)
    if isinstance(place, int):
        return pieces[place] if -len(pieces) <= place < len(pieces) else None
    return (
        Op(ops.ExpandDims, *pieces[place], np.array(axis, np.int32))
        if len(pieces[place]) == 1
        else None
    )


def _unpacked(op: GraphOp, x: SSAValue) -> list[SSAValue] | None:
    pack, rank = _pack(op), len(shape_of(x.type) or ())
    if not (pack and rank) or (pack.params["axis"] - op.params["axis"]) % rank:
        return None
    return list(pack.operands) if len(pack.operands) == len(op.results) else None


_GATHER = Op(family("Gather GatherV2"), "table", "ids", "*axis", name="gather")


def _has_filled_rows(table: SSAValue) -> bool:
    """A gather of empty rows checks no index, and the segment op would."""
    return (shape := shape_of(table.type)) is not None and all(shape[1:])


def _segments_of_table(
    op: GraphOp, gather: GraphOp, ids: SSAValue, places: SSAValue, rest: list[SSAValue]
) -> Term | None:
    """An embedding lookup need not gather each distinct row first."""
    unique = source(ids, op, (ops.Unique,))
    if not unique or tuple(unique.results) != (ids, places):
        return None
    axes = [constant_value(axis) for axis in gather.operands[2:]]
    if gather.params.get("batch_dims") or any(axis is None or axis.any() for axis in axes):
        return None
    if dtype_of(unique.operands[0].type) not in (np.int32, np.int64):
        return None
    return Op.like(op, "table", unique.operands[0], *rest)


def _without_casts(op: GraphOp, sources: Sequence[type]) -> Term | None:
    operands = list(op.operands)
    for position in (1, 2):
        cast = source(operands[position], op, (ops.Cast,))
        if cast and dtype_of(cast.operands[0].type) in sources:
            operands[position] = cast.operands[0]
    return None if operands == list(op.operands) else Op.like(op, *operands)


_SEGMENTS = Op(_SPARSE_SEGMENTS, "*operands")

RULES = [
    unary_after_join,
    *checked(
        "slice-of-pack", Op(family("Slice StridedSlice"), "x", "*bounds"), _packed_piece, _can_slice
    ),
    *checked("unpack-of-pack", Op(ops.Unpack, "x"), _unpacked, _can_unpack),
    *checked(
        "segments-of-unique-rows",
        Op(_SPARSE_SEGMENTS, _GATHER, "places", "*rest"),
        _segments_of_table,
        _has_filled_rows,
    ),
    Rule("widened-indices", _SEGMENTS, lambda op: _without_casts(op, [np.int32]), EXACT),
    Rule("narrowed-indices", _SEGMENTS, lambda op: _without_casts(op, [np.int64]), FAST),  # wraps
]
