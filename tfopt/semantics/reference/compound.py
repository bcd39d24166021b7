"""Aliases, and ops that come to several simpler ones."""

import functools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.types import Spec, kind
from tfopt.semantics.reference.contractions import accumulable
from tfopt.semantics.reference.elementwise import total_order_keys
from tfopt.semantics.reference.movement import taps
from tfopt.semantics.reference.table import KERNELS, Array, Regions, evaluate, kernel


def _alias(op: type[hlo.Alias], *operands: Array, params: Mapping[str, Any]) -> list[Array]:
    specs = [Spec(x.dtype, x.shape) for x in operands]
    given = operands[len(operands) - len(op.GIVEN) :]
    return evaluate(op.TARGET, operands[: op.TARGET.ARITY], op.translate(specs, given, params))


KERNELS.update(
    (op, functools.partial(_alias, op))
    for op in hlo.StableHLO.operations
    if issubclass(op, hlo.Alias)
)


@kernel(hlo.SelectAndScatter)
def _select_and_scatter(
    x: Array,
    source: Array,
    initial: Array,
    *,
    params: Mapping[str, Any],
    regions: Regions,
) -> list[Array]:
    (select, scatter), windows = regions, hlo.ReduceWindow.windows(params)
    places = np.arange(x.size).reshape(x.shape)
    best, found = np.zeros(source.shape, x.dtype), np.full(source.shape, -1)
    each = taps(x, windows, np.zeros((), x.dtype)), taps(places, windows, np.array(-1))
    for (_, element), (_, place) in zip(*each, strict=True):
        is_better = (place >= 0) & ((found < 0) | ~select(best, element)[0])
        best, found = np.where(is_better, element, best), np.where(is_better, place, found)
    numbers = hlo.ScatterDimensions((), (0,), (), (), (0,), found.ndim)
    params = {"scatter_dimension_numbers": numbers, "regions": [scatter]}
    (result,) = evaluate(hlo.Scatter, [np.full(x.size, initial), found, source], params)
    return [result.reshape(x.shape)]


@kernel(hlo.Map)
def _map(*operands: Array, regions: Regions) -> list[Array]:
    return regions[0](*operands)


@kernel(hlo.TopK)
def _top_k(x: Array, *, k: int) -> list[Array]:
    keys = total_order_keys(x) if kind(x.dtype) == "f" else x
    indices = np.argsort(~keys, axis=-1, stable=True)[..., :k]
    return [np.take_along_axis(x, indices, -1), indices.astype(np.int32)]


@kernel(hlo.Einsum, hlo.UnaryEinsum)
def _einsum(*operands: Array, einsum_config: str, dtype: np.dtype) -> Array:
    """As in XLA, an axis that only one operand has is summed before anything is multiplied."""
    *terms, output = hlo.Summation.labels(einsum_config)
    kept = ["".join(label for label in term if einsum_config.count(label) > 1) for term in terms]
    factors = [
        np.einsum(f"{''.join(term)}->{labels}", accumulable(x, dtype))
        for x, term, labels in zip(operands, terms, kept, strict=True)
    ]
    return np.einsum(f"{','.join(kept)}->{''.join(output)}", *factors).astype(dtype)


def _features_last(feature_index: int, *operands: Array) -> list[Array]:
    """So that vectors broadcast against the other operands. 16-bit floats are widened."""
    wide = [accumulable(x, x.dtype) for x in operands]
    return [x if x.ndim == 1 else np.moveaxis(x, feature_index, -1) for x in wide]


def _restored(feature_index: int, dtype: np.dtype, x: Array, *vectors: Array) -> list[Array]:
    return [result.astype(dtype) for result in (np.moveaxis(x, -1, feature_index), *vectors)]


def _total(x: Array) -> Array:
    return x.sum(tuple(range(x.ndim - 1)), np.float64).astype(x.dtype)


@kernel(hlo.BatchNormInference)
def _batch_norm_inference(*operands: Array, epsilon: float, feature_index: int) -> list[Array]:
    x, scale, offset, mean, variance = _features_last(feature_index, *operands)
    y = scale * ((x - mean) / np.sqrt(variance + epsilon)) + offset
    return _restored(feature_index, operands[0].dtype, y)


@kernel(hlo.BatchNormTraining)
def _batch_norm_training(*operands: Array, epsilon: float, feature_index: int) -> list[Array]:
    x, scale, offset = _features_last(feature_index, *operands)
    count = math.prod(x.shape[:-1])
    mean = _total(x) / count
    variance = _total((x - mean) ** 2) / count
    y = scale * ((x - mean) / np.sqrt(variance + epsilon)) + offset
    return _restored(feature_index, operands[0].dtype, y, mean, variance)


@kernel(hlo.BatchNormGrad)
def _batch_norm_grad(*operands: Array, epsilon: float, feature_index: int) -> list[Array]:
    x, scale, mean, variance, dy = _features_last(feature_index, *operands)
    count, deviation = math.prod(x.shape[:-1]), np.sqrt(variance + epsilon)
    normalized = (x - mean) / deviation
    dscale, doffset = _total(dy * normalized), _total(dy)
    dx = scale / deviation * (dy - doffset / count - normalized * (dscale / count))
    return _restored(feature_index, operands[0].dtype, dx, dscale, doffset)
