"""The HLO dialects: StableHLO's ops under their own names and syntax, and `hlo.fusion`."""

from xdsl.ir import Dialect

from tfopt.dialects.hlo.base import Constant, HloOp, Return
from tfopt.dialects.hlo.contractions import Contraction, Convolution, DotGeneral
from tfopt.dialects.hlo.dimensions import (
    ConvolutionDimensions,
    ConvolutionDimensionsAttr,
    DotDimensions,
    DotDimensionsAttr,
    PrecisionAttr,
)
from tfopt.dialects.hlo.elementwise import (
    Add,
    And,
    Compare,
    Convert,
    Direction,
    DirectionAttr,
    Divide,
    Elementwise,
    Exponential,
    Logistic,
    Maximum,
    Minimum,
    Multiply,
    Negate,
    Or,
    OrderingAttr,
    Rsqrt,
    Select,
    Sqrt,
    Subtract,
    Tanh,
)
from tfopt.dialects.hlo.fusion import Fusion
from tfopt.dialects.hlo.movement import (
    BroadcastInDim,
    Concatenate,
    Pad,
    Reshape,
    Slice,
    Transpose,
    View,
)
from tfopt.dialects.hlo.reductions import Reduce, ReduceWindow, Reduction
from tfopt.dialects.hlo.window import Window

StableHLO = Dialect(
    "stablehlo",
    [
        *(Constant, Return, Convert, Compare, Select),
        *(Add, Subtract, Multiply, Divide, Maximum, Minimum, And, Or),
        *(Negate, Sqrt, Rsqrt, Exponential, Tanh, Logistic),
        *(BroadcastInDim, Reshape, Transpose, Slice, Pad, Concatenate),
        *(DotGeneral, Convolution, Reduce, ReduceWindow),
    ],
    [DirectionAttr, OrderingAttr, PrecisionAttr, DotDimensionsAttr, ConvolutionDimensionsAttr],
)
HLO = Dialect("hlo", [Fusion])
