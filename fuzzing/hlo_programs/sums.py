"""Steps that combine many elements: reductions, pools, dots, convolutions and whole algorithms."""

from typing import Any

import numpy as np

from fuzzing import values
from fuzzing.hlo_programs.writer import Made, Writer, step
from tfopt.dialects import hlo
from tfopt.dialects.types import is_half, kind
from tfopt.semantics import lax
from tfopt.semantics.builders import Tensor


def _combiner(w: Writer, x: Tensor) -> type[hlo.HloOp]:
    ops = [hlo.Add] * 5 + [hlo.Multiply]
    ops += [hlo.Maximum, hlo.Maximum, hlo.Minimum] * (kind(x.dtype) != "c")
    return w.draw.choice(ops + [hlo.And, hlo.Or, hlo.Xor] * (kind(x.dtype) in "biu"))


def _identity(combiner: type[hlo.HloOp], x: Tensor) -> Tensor:
    return x.scalar(0) if combiner is hlo.Xor else lax.identity(combiner, x)


@step(5, hlo.Reduce)
def reduce(w: Writer, x: Tensor) -> Made:
    """Some are spread over the tensor again, as in a softmax or a norm."""
    x = w.ranked(x)
    combiner, axes = _combiner(w, x), w.some_of(range(x.rank), least=w.chance(0.95))
    initial = _identity(combiner, x) if w.chance(0.8) else w.operand(x.dtype, ())
    y = x.apply(hlo.Reduce, initial, dimensions=axes, regions=[lax.applying(combiner)])
    if kind(x.dtype) == "b" or w.chance(0.7):
        return y
    spread = y.broadcast_to(x.shape, [d for d in range(x.rank) if d not in axes])
    return x.apply(w.one_of(hlo.Subtract, hlo.Divide), spread)


@step(0.8)
def argmax(w: Writer, x: Tensor) -> Made:
    def better(a: Tensor, i: Tensor, b: Tensor, j: Tensor) -> list[Tensor]:
        is_tie = a.eq(b) | (a.ne(a) & b.ne(b))
        keeps = (is_tie & (i < j)) | (~is_tie & ((a > b) | a.ne(a)))
        return [lax.select(keeps, a, b), lax.select(keeps, i, j)]

    x = w.of_kind(w.ranked(x), "iuf")
    places = lax.iota(w.builder, x.shape, axis := w.draw.randrange(x.rank))
    operands = x, places, lax.identity(hlo.Maximum, x), places.scalar(2**31 - 1)
    return w.builder.apply_all(hlo.Reduce, *operands, dimensions=[axis], regions=[better])


def _windows(w: Writer, x: Tensor) -> dict[str, Any]:
    active = w.some_of(range(x.rank), least=1, most=2)
    extents = [
        w.one_of(1, 2, 2, 3, 3, min(n, 9) or 1) if d in active else 1 for d, n in enumerate(x.shape)
    ]
    return {
        "window_dimensions": extents,
        "window_strides": [w.one_of(1, 2, n) if d in active else 1 for d, n in enumerate(extents)],
        "padding": np.array(
            [[w.one_of(0, n // 2, n - 1) for _ in "lh"] for n in extents], np.int64
        ),
    }


@step(2, hlo.ReduceWindow)
def pool(w: Writer, x: Tensor) -> Made:
    combiner, params = _combiner(w, x := w.ranked(x)), _windows(w, x)
    for name in ("base_dilations", "window_dilations"):
        params |= {name: [w.one_of(1, 1, 2) for _ in x.shape]} if w.chance(0.2) else {}
    return x.apply(
        hlo.ReduceWindow, _identity(combiner, x), regions=[lax.applying(combiner)], **params
    )


@step(0.6)
def scan(w: Writer, x: Tensor) -> Made:
    combiner, axis = _combiner(w, x := w.ranked(x)), w.draw.randrange(x.rank)
    extents = [max(n, 1) if d == axis else 1 for d, n in enumerate(x.shape)]
    turn = w.one_of(1, -1)
    padding = [(n - 1, 0) if turn > 0 else (0, n - 1) for n in extents]
    merge = lax.applying(combiner)
    return lax.reduce_window(merge, x, _identity(combiner, x), extents, [1] * x.rank, padding)


@step(0.7)
def select_and_scatter(w: Writer, x: Tensor) -> Made:
    params = _windows(w, x := w.of_kind(w.ranked(x), "iuf"))
    shape = list(map(hlo.Window.positions, hlo.ReduceWindow.windows(params), x.shape))
    regions = [w.one_of(lambda a, b: [a >= b], lambda a, b: [a < b]), lax.applying(hlo.Add)]
    return x.apply(
        hlo.SelectAndScatter, w.operand(x.dtype, shape), x.scalar(0), regions=regions, **params
    )


def _accumulator(w: Writer, x: Tensor) -> np.dtype:
    is_narrow = x.dtype.itemsize < 4 and kind(x.dtype) != "b"
    return np.dtype(f"{kind(x.dtype)}4") if is_narrow and w.chance(0.4) else x.dtype


@step(5, hlo.DotGeneral)
def dot(w: Writer, x: Tensor) -> Made:
    axes = w.order((x := w.ranked(x)).rank)
    summed = axes[: w.one_of(1, 1, 1, 1, 1, 2, 2, 0)]
    batch = axes[len(summed) :][: w.one_of(0, 0, 0, 1, 2)]
    sizes = [x.shape[d] for d in batch + summed]
    sizes += values.shape(w.draw, w.one_of(0, 1, 1, 1, 1, 2), 70)
    places = w.order(len(sizes)) if w.chance(0.6) else list(range(len(sizes)))
    y = w.weights(x.dtype, [sizes[places.index(d)] for d in range(len(sizes))])
    theirs = places[: len(batch)], places[len(batch) :][: len(summed)]
    if w.chance(0.3):
        x, y, (batch, summed), theirs = y, x, theirs, (batch, summed)
    dims = hlo.DotDimensions(*map(tuple, (batch, theirs[0], summed, theirs[1])))
    return lax.dot_general(x, y, dims, _accumulator(w, x))


@step(4, hlo.Convolution)
def convolution(w: Writer, x: Tensor) -> Made:
    if not 2 <= x.rank <= 5 or w.chance(0.3):
        area = values.shape(w.draw, w.one_of(1, 2, 2, 2, 3), 60)
        x = w.operand(x.dtype, (w.one_of(1, 1, 2, 4), *area, w.size(18)))
    usual, count = hlo.ConvolutionDimensions.features_last(x.rank), x.rank - 2
    dims = hlo.ConvolutionDimensions(*(w.one_of(d, d, tuple(w.order(x.rank))) for d in usual))
    batch, features, *area = (x.shape[d] for d in dims.lhs)
    grouped, whole = w.one_of(*[("feature", features)] * 3, ("batch", batch))
    groups = w.one_of(
        1, 1, *w.some_of([n for n in range(1, whole + 1) if not whole % n], 1, 1), whole or 1
    )
    taps = [min(w.one_of(1, 2, 3, 3, 3, 5), size + 1) for size in area]
    inputs = features // groups if grouped == "feature" else features
    sizes = [groups * w.size(34 // groups), inputs, *taps]
    filters = w.weights(x.dtype, [sizes[dims.rhs.index(d)] for d in range(x.rank)])
    edges = [[w.one_of(0, n // 2, n // 2, n - 1, n, -1) for _ in "lh"] for n in taps]
    params: dict[str, Any] = {f"{grouped}_group_count": groups}
    params["padding"] = np.array(edges, np.int64).reshape(count, 2)
    for name in ("window_strides", "lhs_dilation", "rhs_dilation"):
        params |= {name: [w.one_of(1, 2, 2, 3) for _ in area]} if w.chance(0.3) else {}
    params |= {"window_reversal": [w.one_of(0, 1, 1) for _ in area]} if w.chance(0.25) else {}
    return x.apply(
        hlo.Convolution, filters, dimension_numbers=dims, dtype=_accumulator(w, x), **params
    )


@step(0.3)
def batch_norm(w: Writer, x: Tensor) -> Made:
    axis = w.draw.randrange((x := w.of_kind(w.ranked(x, 2), "f")).rank)
    scale, offset, mean, variance = (w.weights(x.dtype, [x.shape[axis]]) for _ in range(4))
    variance = abs(variance) + 1
    op, *operands = w.one_of(
        (hlo.BatchNormInference, scale, offset, mean, variance),
        (hlo.BatchNormTraining, scale, offset),
        (hlo.BatchNormGrad, scale, mean, variance, w.operand(*x.spec)),
    )
    return w.builder.apply_all(op, x, *operands, epsilon=0.125, feature_index=axis)


@step(0.1)
def fft(w: Writer, x: Tensor) -> Made:
    x = w.operand(w.dtype("c"), [w.size(4), length := w.size(18)])
    way = w.one_of(*hlo.FftType)
    x = {"RFFT": lax.real(x), "IRFFT": x[:, : length // 2 + 1]}.get(way, x)
    return x.apply(hlo.Fft, fft_type=way, fft_length=[length])


@step(0.1)
def triangles(w: Writer, x: Tensor) -> Made:
    """Of a matrix that is well conditioned, so that the results can be judged."""
    dtype, size = (
        x.dtype if kind(x.dtype) == "f" and not is_half(x.dtype) else np.float32,
        w.size(9),
    )
    a = lax.tanh(w.input(dtype, (size, size))) + np.eye(size) * 2 * size
    if w.chance(0.3):
        return a.apply(hlo.Cholesky, lower=w.chance(0.5))
    if w.chance(0.6):
        mixed = lax.stack([a[n] for n in w.order(size)], 0)[:, : w.one_of(size, w.size(size))]
        if w.chance(0.5):
            return w.builder.apply_all(hlo.Lu, mixed)
        reflectors, scales = w.builder.apply_all(hlo.Qr, a[:, : mixed.shape[1]])
        return [reflectors, scales, reflectors.apply(hlo.HouseholderProduct, scales)]
    flags = {name: w.chance(0.5) for name in ("left_side", "lower", "unit_diagonal")}
    b = w.operand(a.dtype, (size, size))
    return a.apply(
        hlo.TriangularSolve, b, transpose_a=w.one_of(*list(hlo.Transposition)[-3:]), **flags
    )
