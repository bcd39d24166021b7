"""The two ops that a convolution by Winograd's method needs, beside a dot."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from xdsl.dialects.builtin import I64, IntegerAttr
from xdsl.irdl import irdl_op_definition, prop_def

from tfopt.dialects.elements import Elements
from tfopt.dialects.hlo.base import HloOp, require_dimensions, require_same_dtype
from tfopt.dialects.hlo.contractions import Contraction, Convolution
from tfopt.dialects.hlo.dimensions import ConvolutionDimensions
from tfopt.dialects.hlo.window import Window
from tfopt.dialects.types import Spec
from tfopt.errors import require

FEATURES_LAST = ConvolutionDimensions.features_last(4)


def _require_wide_floats(x: Spec) -> None:
    require(x.dtype in (np.float32, np.float64), f"takes float32 or float64, not {x.dtype}")


@irdl_op_definition
class BlockTransform(HloOp):
    """Multiplies each window along a dimension by a small matrix, and joins the products.

    A zero in the matrix leaves its term out, even if that is not finite.
    """

    name = "hlo.block_transform"
    KEYWORDS: ClassVar[Mapping[str, str]] = {"dim": "dimension", "stride": "stride"}
    dimension = prop_def(IntegerAttr[I64])
    stride = prop_def(IntegerAttr[I64])
    matrix = prop_def(Elements)

    @classmethod
    def rule(cls, x: Spec, *, dimension: int, stride: int, matrix: np.ndarray) -> Spec:
        _require_wide_floats(x)
        require_dimensions([dimension], x.rank, "dim")
        require(stride > 0, "its stride must be positive")
        is_matrix = matrix.ndim == 2 and matrix.size and matrix.any(axis=1).all()
        require(is_matrix and matrix.dtype == x.dtype, f"needs a matrix of {x.dtype}, no row all 0")
        size = len(matrix) * Window(matrix.shape[1], stride).positions(x.shape[dimension])
        return Spec(x.dtype, (*x.shape[:dimension], size, *x.shape[dimension + 1 :]))


@irdl_op_definition
class MendConvolution(Contraction):
    """Takes an image, filters, and an estimate of their unpadded convolution with features last.

    Gives the estimate where that is finite, and elsewhere computes the convolution.
    """

    name = "hlo.mend_convolution"
    ARITY: ClassVar[int | None] = 3
    FROM_RESULT: ClassVar[tuple[str, ...]] = ()
    CONVOLUTION: ClassVar[Mapping[str, Any]] = {
        "dimension_numbers": FEATURES_LAST,
        "feature_group_count": 1,
        "batch_group_count": 1,
    }

    @classmethod
    def summed_dimensions(cls, params: Mapping[str, Any]) -> Sequence[int]:
        return FEATURES_LAST.rhs[1:]

    @classmethod
    def rule(cls, image: Spec, filters: Spec, estimate: Spec) -> Spec:
        require_same_dtype(image, filters, estimate)
        _require_wide_floats(image)
        (result,) = Convolution.infer([image, filters], {**cls.CONVOLUTION, "dtype": image.dtype})
        require(estimate == result, f"the estimate must be {result}, not {estimate}")
        return result
