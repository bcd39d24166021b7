"""Folding the scales and offsets that follow a contraction into its weights and one bias.

A frozen batch norm is either a FusedBatchNorm or, once its constants are folded, a Mul and an Add.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from xdsl.ir import SSAValue

from tfopt.dialects.base import TensorOp
from tfopt.dialects.graph import ops
from tfopt.dialects.graph.images import channel_axis
from tfopt.dialects.types import Spec, shape_of
from tfopt.transforms.numerics import Numerics
from tfopt.transforms.rules import Constant, Op, Rule, RulePass, Term, rule

Array = np.ndarray

CONTRACTIONS = (ops.Conv2D, ops.DepthwiseConv2dNative, ops.MatMul)
ADDS = (ops.Add, ops.AddV2, ops.BiasAdd)
BATCH_NORMS = (ops.FusedBatchNorm, ops.FusedBatchNormV2, ops.FusedBatchNormV3)

PRODUCT = Op(CONTRACTIONS, "x", Constant("weights"), name="product", sole=True)
BIASED = Op(ADDS, PRODUCT, Constant("bias"), name="biasing", sole=True)
STATISTICS = [Constant(name) for name in ("scale", "offset", "mean", "variance")]


@rule(Op(ops.Mul, PRODUCT, Constant("scale"), name="root"), Numerics.DEFAULT)
def scale_into_weights(
    *, root: TensorOp, product: TensorOp, x: SSAValue, weights: Array, scale: Array
) -> Term | None:
    """(x @ w) * s  ->  x @ (w * s)"""
    return _scaled(product, x, weights, _per_channel(scale, root, product))


@rule(Op(ops.Mul, BIASED, Constant("scale"), name="root"), Numerics.DEFAULT)
def scale_into_weights_and_bias(
    *,
    root: TensorOp,
    biasing: TensorOp,
    product: TensorOp,
    x: SSAValue,
    weights: Array,
    bias: Array,
    scale: Array,
) -> Term | None:
    """(x @ w + b) * s  ->  x @ (w * s) + b * s"""
    factors = _per_channel(scale, root, product)
    new_bias = _safely(np.multiply, _per_channel(bias, biasing, product), factors)
    return (
        None
        if new_bias is None
        else _biased(product, _scaled(product, x, weights, factors), new_bias)
    )


@rule(Op(ADDS, BIASED, Constant("offset"), name="root"), Numerics.DEFAULT)
def offset_into_bias(
    *, root: TensorOp, biasing: TensorOp, product: TensorOp, bias: Array, offset: Array
) -> Term | None:
    """(x @ w + b) + c  ->  x @ w + (b + c)"""
    total = _safely(
        np.add, _per_channel(bias, biasing, product), _per_channel(offset, root, product)
    )
    return _biased(product, product.results[0], total)


def _expand_batch_norm(
    *, root: TensorOp, product: TensorOp, scale: Array, offset: Array, mean: Array, variance: Array
) -> Term | None:
    """batch_norm(y)  ->  y * s + c, for the rules above to fold"""
    if _axis(root) != _axis(product):
        return None
    factors, shifts = scale_and_shift(root, scale, offset, mean, variance)
    if factors is None or factors.dtype != Spec.of(product.inputs[1]).dtype:
        return None
    spread = factors if _axis(product) == -1 else factors.reshape(-1, 1, 1)
    return _biased(product, Op(ops.Mul, root.inputs[0], spread), shifts)


def scale_and_shift(
    norm: TensorOp, scale: Array, offset: Array, mean: Array, variance: Array
) -> tuple[Array | None, Array | None]:
    """The s and c for which batch_norm(y) is y * s + c."""
    factors = _safely(lambda s, v: s / np.sqrt(v + norm.params["epsilon"]), scale, variance)
    return factors, _safely(lambda o, m, f: o - m * f, offset, mean, factors)


def _axis(op: TensorOp) -> int:
    return channel_axis(op.params.get("data_format", "NHWC"))


def _per_channel(constant: Array, user: TensorOp, product: TensorOp) -> Array | None:
    """`constant` as a value per channel of `product`, if that is how `user` applies it."""
    shape = shape_of(product.results[0].type)
    if shape is None or constant.ndim > len(shape):
        return None
    axis = _axis(product) % len(shape)
    if isinstance(user, ops.BiasAdd):
        return constant if _axis(user) % len(shape) == axis else None
    channels, aligned = shape[axis], (1,) * (len(shape) - constant.ndim) + constant.shape
    if channels is None or constant.size != aligned[axis] or constant.size not in (1, channels):
        return None
    return np.broadcast_to(constant.ravel(), channels)


def _safely(function: Callable[..., Array], *arrays: Array | None) -> Array | None:
    """The result for floats, unless it is not finite or has lost anything to underflow."""
    if any(array is None or array.dtype.kind != "f" for array in arrays):
        return None
    try:
        with np.errstate(all="raise"):
            result = function(*arrays)
    except FloatingPointError:
        return None
    return result if np.isfinite(result).all() else None


def _scaled(product: TensorOp, x: SSAValue, weights: Array, factors: Array | None) -> Term | None:
    if factors is not None and isinstance(product, ops.DepthwiseConv2dNative):
        factors = factors.reshape(weights.shape[2:])
    elif factors is not None and product.params.get("transpose_b"):
        factors = factors[:, np.newaxis]
    scaled = _safely(np.multiply, weights, factors)
    return None if scaled is None else Op.like(product, x, scaled)


def _biased(product: TensorOp, term: Term | None, bias: Array | None) -> Term | None:
    if term is None or bias is None:
        return None
    return Op(ops.BiasAdd, term, bias, data_format=product.params.get("data_format", "NHWC"))


@dataclass(frozen=True)
class FoldBatchNorm(RulePass):
    """Fold constant scales and offsets into weights and biases (part of Grappler's Remapper)."""

    name = "fold-batch-norm"
    RULES: ClassVar[Sequence[Rule]] = [
        scale_into_weights,
        scale_into_weights_and_bias,
        offset_into_bias,
        *(
            Rule(
                name,
                Op(BATCH_NORMS, y, *STATISTICS, name="root", is_training=False),
                _expand_batch_norm,
                Numerics.DEFAULT,
            )
            for name, y in (("expand-batch-norm", PRODUCT), ("expand-biased-batch-norm", BIASED))
        ),
    ]
