"""Where a peer's answer is undefined, or is known to differ from tfopt's.

A call in which the reference meets one of these is not compared with the peer.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from xdsl.ir import Operation

from fuzzing.shaking import parts
from tfopt.dialects.types import dtype_of, finfo, is_half, kind

Test = Callable[[Any, list[np.ndarray]], Any]  # of an op and its operands


def _always(op: Any, xs: list[np.ndarray]) -> bool:
    return True


def _nan(op: Any, xs: list[np.ndarray]) -> bool:
    return any(kind(x.dtype) in "fc" and np.isnan(x).any() for x in xs)


def _extreme(op: Any, xs: list[np.ndarray]) -> bool:
    """A number is not finite, or its square is not normal."""
    for x in (x for x in xs if kind(x.dtype) in "fc"):
        sizes, limit = abs(x[x != 0]).astype(float), float(finfo(x.dtype).max) ** 0.5 / 4
        if not ((sizes < limit) & (is_half(x.dtype) | (sizes > 1 / limit))).all():
            return True
    return False


def _subnormal(op: Any, xs: list[np.ndarray]) -> bool:
    floats = (parts(x) for x in xs if kind(x.dtype) in "fc")
    return any(((x != 0) & (abs(x) < finfo(x.dtype).tiny)).any() for x in floats)


def _empty(op: Any, xs: list[np.ndarray]) -> bool:
    return any(not x.size for x in xs)


def _halves(op: Any, xs: list[np.ndarray]) -> bool:
    return any(is_half(x.dtype) for x in xs)


def _complex(op: Any, xs: list[np.ndarray]) -> bool:
    return any(kind(x.dtype) == "c" for x in xs)


def _complex_edge(op: Any, xs: list[np.ndarray]) -> bool:
    numbers = [x for x in xs if kind(x.dtype) == "c"]
    return _extreme(op, numbers) or any((parts(x) == 0).any() for x in numbers)


def _complex_nan(op: Any, xs: list[np.ndarray]) -> bool:
    return _nan(op, [x for x in xs if kind(x.dtype) == "c"])


def _compares_nan(op: Any, xs: list[np.ndarray]) -> bool:
    return _nan(op, xs) and any(x.name.endswith(("maximum", "minimum")) for x in op.walk())


def _starts_off(op: Any, xs: list[np.ndarray]) -> bool:
    """A reduction's initial value is not its identity."""
    identities = {"add": 0, "xor": 0, "multiply": 1}
    steps = {x.name.removeprefix("stablehlo.") for x in op.walk()} & identities.keys()
    return any(x != identities[step] for step in steps for x in xs[len(xs) // 2 :])


def _slides(op: Any, xs: list[np.ndarray]) -> bool:
    """An index moves a scatter's window along one of the window's own dimensions."""
    numbers = op.params["scatter_dimension_numbers"]
    return not {*numbers.scatter_dims_to_operand_dims} <= {*numbers.inserted_window_dims}


class Difference(NamedTuple):
    ops: str  # TensorFlow's are capitalized
    applies: Test
    reason: str


# fmt: off
DIFFERENCES = [
    Difference("""Sum Mean Cumsum Prod Cumprod EuclideanNorm SegmentSum SegmentMean SegmentProd
               UnsortedSegmentSum UnsortedSegmentProd LRN LRNGrad Softmax LogSoftmax
               SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits reduce
               reduce_window""", _halves,
               "the peer may accumulate in 16 bits"),
    Difference("MaxPoolWithArgmax ScatterNd Reverse Conv2D", _empty,
               "TensorFlow refuses an empty tensor"),
    Difference("IRFFT IRFFT2D IRFFT3D", _empty, "TensorFlow leaves the result unset"),
    Difference("Where Unique UniqueV2 UniqueWithCounts UniqueWithCountsV2 ListDiff", _subnormal,
               "tfopt does not flush subnormals on the host"),
    Difference("LRN LRNGrad", _extreme, "TensorFlow spreads a NaN beyond its window"),
    Difference("""TopK TopKV2 NthElement CumulativeLogsumexp MaxPool3D RGBToHSV
               NonMaxSuppressionV3 NonMaxSuppressionV4""", _nan,
               "what TensorFlow makes of a NaN depends on its place"),
    Difference("Div RealDiv DivNoNan Xdivy Pow Inv Reciprocal divide power", _complex_edge,
               "complex division by zero, 0**0 and infinities"),
    Difference("Mul Square MatMul BatchMatMul BatchMatMulV2 BatchMatMulV3 multiply dot_general dot",
               lambda op, xs: _complex(op, xs) and _extreme(op, xs),
               "which parts of a complex product of infinities are NaN"),
    Difference("clamp", _complex, "XLA differs where complex bounds cross"),
    Difference("zeta", lambda op, xs: (xs[0] < 1).any(), "XLA finds poles outside the domain"),
    Difference("ResizeArea ResizeBicubic", _always, "TensorFlow rounds the weights otherwise"),
    Difference("compare maximum minimum clamp", _complex_nan, "the order of complex NaNs is open"),
    Difference("reduce reduce_window", _compares_nan, "XLA can lose a NaN"),
    Difference("exponential", lambda op, xs: _nan(op, xs) and np.isnan(xs[0]).all(),
               "XLA can lose a NaN that is constant"),
    Difference("clamp", _nan, "XLA can lose a NaN"),
    Difference("reduce reduce_window", _starts_off, "the initial value may be merged in often"),
    Difference("convolution", lambda op, xs: _extreme(op, xs[1:]),
               "XLA does not multiply padding by an infinite weight"),
    Difference("power", lambda op, xs: kind(xs[1].dtype) in "iu" and (xs[1] > 63).any(),
               "XLA reads only six bits of an integer exponent"),
    Difference("scatter", _slides, "XLA skips all of a window that is partly out of bounds"),
    Difference("bitcast_convert", lambda op, xs: dtype_of(op.results[0].type) == np.bool_,
               "XLA's booleans have eight bits"),
    Difference("rng_bit_generator", lambda op, xs: kind(dtype_of(op.results[1].type)) != "u",
               "XLA's bits are always unsigned"),
]
# fmt: on


def known_difference(op: Operation, operands: Sequence[Any]) -> str | None:
    name, arrays = op.name.split(".")[-1], [x for x in operands if isinstance(x, np.ndarray)]
    with np.errstate(all="ignore"):
        rows = (row for row in DIFFERENCES if name in row.ops.split() and row.applies(op, arrays))
        return next((row.reason for row in rows), None)
