"""The loop dialect: nests over buffers. The buffers that a function is given must not overlap."""

from xdsl.ir import Dialect

from tfopt.dialects.loop.arithmetic import (
    COMBINERS,
    Abs,
    Add,
    And,
    Arithmetic,
    Bitcast,
    Broadcast,
    Combine,
    Compare,
    Constant,
    Convert,
    CopySign,
    Div,
    Exp,
    Fma,
    Lanes,
    Max,
    Min,
    Mul,
    Neg,
    Or,
    Select,
    ShiftLeft,
    ShiftRight,
    Sqrt,
    Sub,
    Tanh,
    identity,
    lanes_of,
    require_native,
    vector_of,
)
from tfopt.dialects.loop.index import Coefficients, Index
from tfopt.dialects.loop.loops import Axes, Axis, Mode, Nest, Parallel, Reduce, Yield
from tfopt.dialects.loop.memory import (
    Access,
    Data,
    Indexed,
    Load,
    Offset,
    Prefetch,
    Store,
    View,
    buffer_type,
)
from tfopt.dialects.loop.numbers import Number, after, before

Loop = Dialect(
    "loop",
    [
        *(Parallel, Reduce, Yield),
        *(Data, View, Offset, Load, Store, Prefetch),
        *(Constant, Compare, Select, Convert, Bitcast, Broadcast, Lanes, Combine),
        *(Add, Sub, Mul, Div, Max, Min, And, Or, ShiftLeft, ShiftRight),
        *(Neg, Abs, Sqrt, Exp, Tanh, CopySign, Fma),
    ],
    [Axes, Coefficients],
)
