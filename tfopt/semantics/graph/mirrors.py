"""Ops that reverse, reflect or rotate a tensor along its axes."""

import numpy as np

from tfopt.dialects.graph import ops
from tfopt.dialects.graph.shapes import axis_of, integers
from tfopt.semantics import lax
from tfopt.semantics.builders import Tensor
from tfopt.semantics.graph.indexing import first_failure, take
from tfopt.semantics.graph.slices import placed
from tfopt.semantics.graph.table import meaning
from tfopt.semantics.run import Run


def _part(x: Tensor, axis: int, start: int, stop: int) -> Tensor:
    return x[*[slice(None)] * axis, start:stop]


def _reflected(x: Tensor, axis: int, start: int, count: int) -> Tensor:
    return lax.reverse(_part(x, axis, start, start + count), [axis])


@meaning(ops.ReverseV2)
def reverse(x: Tensor, axes: np.ndarray) -> Tensor:
    return lax.reverse(x, integers(axes)) if x.rank else x


@meaning(ops.Reverse)
def reverse_where(x: Tensor, dims: np.ndarray) -> Tensor:
    return reverse(x, np.flatnonzero(dims))


@meaning(ops.ReverseSequence)
def reverse_sequence(
    x: Tensor, lengths: Tensor, *, seq_dim: int, batch_dim: int, run: Run
) -> Tensor:
    def check(holds: Tensor, fault: str) -> None:
        run.check(lax.all(holds), lambda: ["seq_lens(", first_failure(holds), fault])

    check(lengths >= 0, ") < 0")
    check(lengths <= x.shape[seq_dim], f") > input.dims({seq_dim})")
    order = [batch_dim, seq_dim, *(d for d in range(x.rank) if d not in (batch_dim, seq_dim))]
    x, ends = lax.transpose(x, order), lengths[:, None]
    steps = lax.iota(run.builder, x.shape[:2], 1, lengths.dtype)
    x = take(x, lax.select(steps < ends, ends - 1 - steps, steps), axis=1, batch_dims=1)
    return lax.transpose(x, integers(np.argsort(order)))


@meaning(ops.Roll)
def roll(x: Tensor, shifts: Tensor, axes: np.ndarray, *, run: Run) -> Tensor:
    shifts = lax.reshape(shifts, [axes.size])
    for n, listed in enumerate(integers(axes)):
        axis = axis_of(listed, x.rank)
        if not (size := x.shape[axis]):
            continue
        if (shift := run.known(shifts[n])) is None:
            steps = lax.iota(run.builder, [size], 0, np.int64)
            x = take(x, (steps + size - lax.convert(shifts[n], np.int64) % size) % size, axis)
        elif cut := -int(shift) % size:
            x = lax.concatenate([_part(x, axis, cut, size), _part(x, axis, 0, cut)], axis)
    return x


@meaning(ops.MirrorPad)
def mirror_pad(x: Tensor, paddings: np.ndarray, *, skipped: int) -> Tensor:
    for axis, (low, high) in enumerate(paddings.tolist()):
        if low or high:
            after = _reflected(x, axis, x.shape[axis] - skipped - high, high)
            x = lax.concatenate([_reflected(x, axis, skipped, low), x, after], axis)
    return x


@meaning(ops.MirrorPadGrad)
def mirror_pad_grad(x: Tensor, paddings: np.ndarray, *, skipped: int, run: Run) -> Tensor:
    for axis, (low, high) in enumerate(paddings.tolist()):
        size = x.shape[axis] - low - high
        total = _part(x, axis, low, low + size)
        for source, count, target in ((0, low, skipped), (low + size, high, size - skipped - high)):
            if count:
                starts = [target * (d == axis) for d in range(x.rank)]
                total += placed(run, _reflected(x, axis, source, count), starts, total.shape)
        x = total
    return x
