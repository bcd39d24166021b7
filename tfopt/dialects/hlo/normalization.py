"""Batch normalization. Statistics are over every dimension but `feature_index`."""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.dialects.builtin import I64, FloatAttr, IntegerAttr
from xdsl.ir import Operation
from xdsl.irdl import irdl_op_definition, prop_def

from tfopt.dialects.hlo.base import HloOp, require_dimensions
from tfopt.dialects.types import Spec, require_kind
from tfopt.errors import require


class BatchNorm(HloOp):
    ARITY: ClassVar[int | None] = 5
    epsilon = prop_def(FloatAttr)
    feature_index = prop_def(IntegerAttr[I64])
    print = Operation.print


def _per_feature(x: Spec, vectors: Sequence[Spec], feature_index: int) -> Spec:
    require_kind(x.dtype, "f")
    require_dimensions([feature_index], x.rank, "feature_index")
    expected = Spec(x.dtype, (x.shape[feature_index],))
    for vector in vectors:
        require(vector == expected, f"the features of {x} need {expected}, not {vector}")
    return expected


@irdl_op_definition
class BatchNormInference(BatchNorm):
    """Takes a tensor, scale, offset, mean and variance."""

    name = "stablehlo.batch_norm_inference"

    @classmethod
    def rule(cls, x: Spec, *vectors: Spec, feature_index: int) -> Spec:
        _per_feature(x, vectors, feature_index)
        return x


@irdl_op_definition
class BatchNormTraining(BatchNorm):
    """Takes a tensor, scale and offset. Also gives the mean and variance that it used."""

    name = "stablehlo.batch_norm_training"
    ARITY: ClassVar[int | None] = 3

    @classmethod
    def rule(cls, x: Spec, *vectors: Spec, feature_index: int) -> list[Spec]:
        return [x, *[_per_feature(x, vectors, feature_index)] * 2]


@irdl_op_definition
class BatchNormGrad(BatchNorm):
    """Takes a tensor, scale, mean, variance and the gradient of training's first result.

    Gives the gradients of the tensor, scale and offset.
    """

    name = "stablehlo.batch_norm_grad"

    @classmethod
    def rule(cls, x: Spec, *rest: Spec, feature_index: int) -> list[Spec]:
        *vectors, gradient = rest
        require(gradient == x, f"the gradient must be {x}, not {gradient}")
        return [x, *[_per_feature(x, vectors, feature_index)] * 2]
