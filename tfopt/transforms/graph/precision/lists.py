"""Which ops may compute in 16 bits."""

from collections.abc import Mapping, Sequence

from tfopt.dialects import graph
from tfopt.errors import require, unknown

TITLES = ALLOW, INFER, DENY, CLEAR, UNLISTED = "allow", "infer", "deny", "clear", "unlisted"

# TensorFlow has a CPU kernel in both types for each op that these let out of float32.
_LISTS = {
    # Worth a cast.
    ALLOW: """
        MatMul BatchMatMul BatchMatMulV2 Einsum Conv2D Conv2DBackpropFilter Conv2DBackpropInput
        Conv3D Conv3DBackpropFilterV2 Conv3DBackpropInputV2 DepthwiseConv2dNative
        DepthwiseConv2dNativeBackpropFilter DepthwiseConv2dNativeBackpropInput
    """,
    # Safe, unless what they take comes from a denied op.
    INFER: """
        Add AddN AddV2 Sub Mul RealDiv FloorDiv BiasAdd BiasAddGrad BiasAddV1 AvgPool AvgPoolGrad
        FusedBatchNormV2 FusedBatchNormV3 FusedBatchNormGradV2 FusedBatchNormGradV3 Sqrt Inv
        Reciprocal Log Log1p Erf Erfc Prod Softmax LogSoftmax Elu EluGrad Selu SeluGrad LeakyRelu
        LeakyReluGrad Sigmoid SigmoidGrad Softplus SoftplusGrad Softsign SoftsignGrad Tanh TanhGrad
    """,
    # Their results need the range or the precision of float32.
    DENY: """
        Exp Expm1 Pow Sum Mean L2Loss SoftmaxCrossEntropyWithLogits
        SparseSoftmaxCrossEntropyWithLogits
    """,
    # They round nothing, so go with whichever side saves casts. So do loops, branches and lists.
    CLEAR: """
        Identity Snapshot StopGradient PreventGradient EnsureShape Reshape Squeeze ExpandDims
        Transpose Concat ConcatV2 Pack Unpack Split SplitV Slice StridedSlice StridedSliceGrad Tile
        BroadcastTo Pad PadV2 MirrorPad Reverse ReverseV2 DepthToSpace SpaceToDepth BatchToSpaceND
        SpaceToBatchND Fill ZerosLike OnesLike Shape ShapeN Size Rank Equal NotEqual Less LessEqual
        Greater GreaterEqual IsFinite IsInf IsNan Select SelectV2 Max Min Maximum Minimum ArgMax
        ArgMin MaxPool MaxPoolV2 MaxPoolGrad Relu ReluGrad Relu6 Relu6Grad Abs Neg Sign Floor Ceil
        Round TopKV2
    """,
}
_DIFFERENCES = {"f16": {}, "bf16": {INFER: "Mean Sum Rsqrt Square SquaredDifference"}}


def lists_for(dtype: str, edits: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """The list that each op is on. `edits` has, for some lists, the ops that move there."""
    if dtype not in _DIFFERENCES:
        raise unknown("dtype", dtype, _DIFFERENCES)
    moved: dict[str, str] = {}
    for title, name in ((title, name) for title, names in edits.items() for name in names):
        if name not in graph.OPS:
            raise unknown("op", name, graph.OPS)
        first = moved.setdefault(name, title)
        require(first == title, f"{name} cannot be both {first!r} and {title!r}")
        is_typed = any(slot.type == "T" for slot in graph.OPS[name].ROW.slots)
        can_change = is_typed and graph.STATEFUL not in graph.OPS[name].traits
        require(can_change or title in (DENY, UNLISTED), f"{name} cannot change its precision")
    usual = [*_LISTS.items(), *_DIFFERENCES[dtype].items()]
    return {name: title for title, names in usual for name in names.split()} | moved
