"""The ops that TensorFlow's own optimizer makes out of a layer and what follows it."""

from collections.abc import Sequence
from typing import Any

from tfopt.dialects.graph import images, shapes
from tfopt.dialects.graph.base import define
from tfopt.dialects.graph.images import Window
from tfopt.dialects.graph.ops.families import FLOAT
from tfopt.dialects.graph.ops.windows import Rule, windowed
from tfopt.dialects.graph.row import Operand
from tfopt.errors import require, unknown
from tfopt.runtime.signature import Shape

_ACTIVATIONS = (
    "Relu",
    "Relu6",
    "Elu",
    "LeakyRelu",
    "Tanh",
    "Sigmoid",
    "GeluApproximate",
    "GeluExact",
    "_FusedHardSwish",
    "_MklSwish",
)
STEPS = {"BiasAdd": 1, "FusedBatchNorm": 4, "Add": 1, "Mul": 1, **dict.fromkeys(_ACTIVATIONS, 0)}
"""What `fused_ops` may list, with the number of `args` that each takes."""

COMPOSABLE_IN_HALF = (
    *("Abs", "Ceil", "Cos", "Elu", "Exp", "Expm1", "Floor", "Inv", "Log", "Log1p", "Neg"),
    *("Reciprocal", "Relu", "Relu6", "Round", "Rsqrt", "Selu", "Sigmoid", "Sin", "Sqrt"),
    *("Square", "Tanh"),
)
COMPOSABLE = (
    *COMPOSABLE_IN_HALF,
    *("Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "Cosh", "Rint", "Sinh", "Tan"),
)
"""What `op_names` may list. TensorFlow has no kernels for the later ones in float16."""


def _after_steps(
    shape: Shape, args: Sequence[Operand], steps: Sequence[str], data_format: str
) -> Shape:
    for step in set(steps).difference(STEPS):
        raise unknown("fused op", step, STEPS)
    takers = [step for step in steps for _ in range(STEPS[step])]
    require(
        len(takers) == len(args), f"{list(steps)} take {len(takers)} argument(s), not {len(args)}"
    )
    for step, arg in zip(takers, args, strict=True):
        if step in ("Add", "Mul"):
            shape = shapes.broadcast(Operand(shape), arg)
        else:  # a bias may have leading dimensions of 1
            vector = Operand(None if arg.shape is None else (shapes.product(arg.shape),))
            images.bias_add(Operand(shape), vector, data_format=data_format)
    return shape


def _convolution(rule: Rule) -> Rule:
    def shape(
        x: Operand,
        filter: Operand,
        args: Sequence[Operand],
        *,
        window: Window,
        data_format: str,
        fused_ops: Sequence[str],
        filter_format: str = "HWIO",
    ) -> Shape:
        require(filter_format == "HWIO", f"filter_format must be HWIO, not {filter_format}")
        require(
            all(arg.dtype == x.dtype for arg in args), "the arguments must have the input's type"
        )
        convolved = rule(x, filter, window=window, data_format=data_format)
        return _after_steps(convolved, args, fused_ops, data_format)

    return shape


def _product(
    a: Operand,
    b: Operand,
    args: Sequence[Operand],
    *,
    transpose_a: bool,
    transpose_b: bool,
    fused_ops: Sequence[str],
) -> Shape:
    product = shapes.matmul(a, b, transpose_a=transpose_a, transpose_b=transpose_b)
    return _after_steps(product, args, fused_ops, "NHWC")


def _batch_norm(
    *operands: Any, data_format: str, is_training: bool, activation_mode: str
) -> list[Shape]:
    x, *vectors, side = operands
    if activation_mode not in (modes := ("Identity", "Relu")):
        raise unknown("activation_mode", activation_mode, modes)
    both = Operand(shapes.all_same([x, *side]))
    return images.batch_norm(both, *vectors, data_format=data_format, is_training=is_training)


def _composition(x: Operand, *, op_names: Sequence[str]) -> Shape:
    require(op_names, "op_names must list at least one op")
    for name in set(op_names).difference(COMPOSABLE):
        raise unknown("unary op", name, COMPOSABLE)
    return x.shape


_FUSED: dict[str, Any] = dict(T=FLOAT, fused_ops=(), epsilon=1e-4, leakyrelu_alpha=0.2)

windowed(
    "_FusedConv2D",
    "x: T, filter: T, args: *TArgs -> T",
    _convolution(images.convolution),
    num_args=int,
    num_host_args=0,
    explicit_paddings=(),
    filter_format="HWIO",
    dilations=(1,) * 4,
    use_cudnn_on_gpu=True,
    **_FUSED,
)
windowed(
    "_FusedDepthwiseConv2dNative",
    "x: T, filter: T, args: optional num_args*T -> T",
    _convolution(images.depthwise),
    dilations=(1,) * 4,
    **_FUSED,
)
define(
    "_FusedMatMul",
    "a: T, b: T, args: optional num_args*T -> product: T",
    _product,
    transpose_a=False,
    transpose_b=False,
    **_FUSED,
)
define(
    "_FusedBatchNormEx",
    "x: T, scale: U, offset: U, mean: U, variance: U, side: optional num_side_inputs*T -> y: T, "
    "batch_mean: U, batch_variance: U, reserve_space_1: U, reserve_space_2: U, reserve_space_3: U",
    _batch_norm,
    T=FLOAT,
    epsilon=1e-4,
    exponential_avg_factor=1.0,
    activation_mode="Identity",
    data_format="NHWC",
    is_training=True,
)
define("_UnaryOpsComposition", "x: T -> y: T", _composition, T=FLOAT, op_names=tuple)
