"""Ops that reverse, reflect or rotate a tensor along its axes."""

from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.base import MAY_FAIL, define
from tfopt.dialects.graph.row import Kinds, Operand
from tfopt.dialects.graph.shapes import agree, axis_of, integers, length_of, with_rank
from tfopt.errors import require, unknown
from tfopt.runtime.signature import Shape


def _reverse(x: Operand, dims: Operand) -> Shape:
    rank = length_of(dims, "'dims'")
    return x.shape if rank is None or x.shape == () else with_rank(x, rank, "the input")


def _reverse_v2(x: Operand, axes: Operand) -> Shape:
    if x.shape and axes.value is not None:
        with_rank(axes, 1, "the axes")
        listed = [axis_of(axis, len(x.shape)) for axis in integers(axes.value)]
        require(len(set(listed)) == len(listed), f"an axis is specified more than once: {listed}")
    return x.shape


def _reverse_sequence(x: Operand, lengths: Operand, *, seq_dim: int, batch_dim: int) -> Shape:
    count = length_of(lengths, "the lengths")
    require(seq_dim != batch_dim, f"batch_dim == seq_dim == {seq_dim}")
    if x.shape is not None:
        for dim in (seq_dim, batch_dim):
            require(0 <= dim < len(x.shape), f"axis {dim} is out of range for rank {len(x.shape)}")
        agree(x.shape[batch_dim], count, "the batch size and the number of lengths")
    return x.shape


def _roll(x: Operand, shifts: Operand, axes: Operand) -> Shape:
    require(x.shape != (), "input must be 1-D or higher")
    require(len(shapes.all_same([shifts, axes]) or ()) <= 1, "shift must be a scalar or a vector")
    return x.shape


def _skipped(*, mode: str) -> int:
    """How many elements at an edge a reflection leaves out."""
    if mode not in (modes := ("SYMMETRIC", "REFLECT")):
        raise unknown("mode", mode, modes)
    return modes.index(mode)


def _mirror_pad(x: Operand, paddings: Operand, *, skipped: int) -> Shape:
    result = shapes.pad(x, paddings)
    if x.shape is not None and paddings.value is not None:
        for size, edges in zip(x.shape, paddings.value.tolist(), strict=True):
            require(
                size is None or max(edges) <= size - skipped,
                f"paddings must be {('no greater', 'less')[skipped]} than the dimension size: "
                f"{edges} and {size}",
            )
    return result


def _mirror_pad_grad(x: Operand, paddings: Operand, *, skipped: int) -> Shape:
    if (padded := shapes.pad(x, paddings)) is None or paddings.value is None:
        return padded
    pairs = zip(padded, paddings.value.tolist(), strict=True)
    result = tuple(None if size is None else size - 2 * sum(edges) for size, edges in pairs)
    _mirror_pad(Operand(result), paddings, skipped=skipped)
    return result


define("Reverse", "x: T, dims: const bool -> T", _reverse)
define("ReverseV2", "x: T, axes: const Tidx -> T", _reverse_v2)
define(
    "ReverseSequence",
    "x: T, lengths: Tlen -> T",
    _reverse_sequence,
    MAY_FAIL,
    Tlen=Kinds("i"),
    seq_dim=int,
    batch_dim=0,
)
define("Roll", "x: T, shifts: Tshift, axes: const Taxis -> T", _roll, Tshift=Kinds("i"))
for name, rule in (("MirrorPad", _mirror_pad), ("MirrorPadGrad", _mirror_pad_grad)):
    define(name, "x: T, paddings: const Tpaddings -> T", rule, mode=str, skipped=_skipped)
