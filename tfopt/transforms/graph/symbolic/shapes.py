"""How ops pass unknown dimensions on to their results.

A rule takes the op and what is `Known` of each input, all of known rank. It gives the dimensions
that the first result has if the op does not fail, with None where it cannot tell, or just None.
For an op whose operands do not fit, it may raise.
"""

import functools
import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from xdsl.ir import SSAValue

from tfopt.dialects.base import constant_value
from tfopt.dialects.graph import GraphOp, shapes
from tfopt.dialects.graph.ops.products import einsum_labels
from tfopt.dialects.graph.subscripts import Masks
from tfopt.dialects.types import shape_of
from tfopt.transforms.graph.symbolic.sizes import Dimensions, product, quotient, stretched

Rule = Callable[..., Sequence[Any] | None]
Known = Any  # an `elements.Known` whose `dims` is a tuple


def broadcast(*operands: Dimensions) -> Dimensions:
    columns = itertools.zip_longest(*(dims[::-1] for dims in operands), fillvalue=1)
    return tuple(functools.reduce(_stretched, column) for column in columns)[::-1]


def _stretched(a: Any, b: Any) -> Any:
    return None if a is None or b is None else stretched(a, b)


def _broadcast(op: GraphOp, *inputs: Known) -> Any:
    if op.params.get("incompatible_shape_error", True):
        return broadcast(*(x.dims for x in inputs))


def _first(op: GraphOp, x: Known, *_: Known) -> Any:
    return x.dims


def _spelled(position: int) -> Rule:
    return lambda op, *inputs: inputs[position].elements


def _reshape(op: GraphOp, x: Known, shape: Known) -> Any:
    if shape.elements is None or -1 not in shape.elements:
        return shape.elements
    others = [n for n in shape.elements if n != -1]
    # Beside a zero, TensorFlow settles the -1 by the sizes that are not zero on either side.
    given, asked = (Counter(n for n in d if not isinstance(n, int)) for d in (x.dims, others))
    is_sure = not asked or (asked == given and 0 not in x.dims)
    rest = quotient(product(x.dims), product(others)) if is_sure else None
    return [rest if n == -1 else n for n in shape.elements]


def _inserted(dims: Dimensions, axis: int, size: int | None) -> Any:
    at = axis % (len(dims) + 1)
    return *dims[:at], size, *dims[at:]


def _without(dims: Dimensions, axes: Sequence[int], keep: bool = False) -> Any:
    dropped = {axis % len(dims) for axis in axes}
    return [1 if i in dropped else n for i, n in enumerate(dims) if keep or i not in dropped]


def _reduction(op: GraphOp, x: Known, axes: Known) -> Any:
    if x.dims and axes.numbers is not None:
        return _without(x.dims, axes.numbers, op.params.get("keep_dims", False))


def _squeeze(op: GraphOp, x: Known) -> Any:
    return (axes := op.params["squeeze_dims"]) and _without(x.dims, axes)


def _along(x: Known, axis: Known, resize: Callable[[Any], Any] = lambda size: None) -> Any:
    if x.dims and axis.numbers:
        return [
            resize(n) if i == axis.numbers[0] % len(x.dims) else n for i, n in enumerate(x.dims)
        ]


def _split(op: GraphOp, axis: Known, x: Known) -> Any:
    return _along(x, axis, lambda size: quotient(size, len(op.results)))


def _tile(op: GraphOp, x: Known, multiples: Known) -> Any:
    return multiples.elements and list(map(product, zip(x.dims, multiples.elements, strict=True)))


def _pad(op: GraphOp, x: Known, *_: Known) -> Any:
    if (paddings := constant_value(op.inputs[1])) is not None:
        return [None if pair.any() else n for n, pair in zip(x.dims, paddings, strict=True)]


def _slice(op: GraphOp, x: Known, begin: Known, size: Known) -> Any:
    if begin.elements and size.elements:
        rows = zip(x.dims, begin.elements, size.elements, strict=True)
        return [count if count != -1 else n if start == 0 else None for n, start, count in rows]


def _strided_slice(op: GraphOp, x: Known, begin: Known, end: Known, strides: Known) -> Any:
    if not (begin.elements and end.elements and strides.elements):
        return None
    masks = Masks(*(op.params[f"{name}_mask"] for name in Masks._fields))
    sizes, dims = iter(x.dims), list[Any]()
    for subscript in masks.subscripts(len(strides.elements), len(x.dims)):
        size = 1 if subscript is None else next(sizes)
        if subscript is None:
            dims.append(size)
        elif not subscript.is_index:
            bounds = zip(subscript[:3], (begin, end, strides), (0, size, 1), strict=True)
            is_whole = all(at is None or v.elements[at] == whole for at, v, whole in bounds)
            dims.append(size if is_whole else None)
    return dims


def _gather(op: GraphOp, x: Known, indices: Known, *axis: Known) -> Any:
    if (numbers := axis[0].numbers if axis else [0]) and not op.params.get("batch_dims"):
        at = numbers[0] % len(x.dims)
        return *x.dims[:at], *indices.dims, *x.dims[at + 1 :]


def _matmul(op: GraphOp, a: Known, b: Known, *fused: Known) -> Any:
    params = op.params
    if not {"Add", "Mul"} & {*params.get("fused_ops", ())}:
        rows = a.dims[-1 if params.get("transpose_a") or params.get("adj_x") else -2]
        columns = b.dims[-2 if params.get("transpose_b") or params.get("adj_y") else -1]
        return *broadcast(a.dims[:-2], b.dims[:-2]), rows, columns


def _einsum(op: GraphOp, *inputs: Known) -> Any:
    *terms, result = einsum_labels(op.params["equation"], [len(x.dims) for x in inputs])
    sizes: dict[Any, Any] = {}
    for term, x in zip(terms, inputs, strict=True):
        for label, size in zip(term, x.dims, strict=True):
            other = sizes.setdefault(label, size)
            sizes[label] = _stretched(other, size) if isinstance(label, int) else other
    return [sizes[label] for label in result]


def _window(op: GraphOp, x: Known, *_: Known) -> Any:
    """A convolution or a pool keeps the batch, and what it pads to the same size."""
    params = op.params
    if {"Add", "Mul"} & {*params.get("fused_ops", ())}:
        return None
    ksize = params.get("ksize") or [1] * len(x.dims)
    rows = zip(params["data_format"], x.dims, params["strides"], ksize, strict=True)
    is_pool, is_same = "ksize" in params, params["padding"] == "SAME"
    kept = {"N": True, "C": is_pool}
    return [
        n if stride == 1 and (kept[axis] and extent == 1 if axis in kept else is_same) else None
        for axis, n, stride, extent in rows
    ]


def _for(names: str, rule: Rule) -> dict[str, Rule]:
    return dict.fromkeys(names.split(), rule)


_BY_FAMILY: dict[Any, Rule] = {
    **dict.fromkeys((shapes.unchanged, shapes.ensured), _first),
    shapes.all_same: _first,
    shapes.broadcast: _broadcast,
    shapes.reduction: _reduction,
    shapes.transpose: lambda op, x, perm: perm.numbers and [x.dims[i] for i in perm.numbers],
}
_BY_NAME: dict[str, Rule] = {
    **_for("Cast Real Imag Angle ComplexAbs ClipByValue BiasAdd BiasAddV1 LRN", _first),
    **_for("Cumsum Cumprod ReverseV2 Roll RandomShuffle", _first),
    **_for("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3 _FusedBatchNormEx", _first),
    **_for("ReciprocalGrad SqrtGrad RsqrtGrad SigmoidGrad TanhGrad ReluGrad Relu6Grad", _first),
    **_for("LeakyReluGrad EluGrad SeluGrad SoftplusGrad MaxPoolGrad", _first),
    **_for("Equal NotEqual SelectV2 Complex", _broadcast),
    **_for("Fill RandomUniform RandomStandardNormal TruncatedNormal StridedSliceGrad", _spelled(0)),
    **_for("Conv2DBackpropInput AvgPoolGrad", _spelled(0)),
    **_for("ArgMax ArgMin", _reduction),
    **_for("Pad PadV2 MirrorPad", _pad),
    **_for("Gather GatherV2", _gather),
    **_for("MatMul _FusedMatMul BatchMatMul BatchMatMulV2 BatchMatMulV3", _matmul),
    **_for("Conv2D Conv3D DepthwiseConv2dNative MaxPool AvgPool MaxPool3D AvgPool3D", _window),
    **_for("_FusedConv2D _FusedDepthwiseConv2dNative", _window),
    "Select": lambda op, condition, x, y: x.dims,
    "BroadcastTo": _spelled(1),
    "Reshape": _reshape,
    "ExpandDims": lambda op, x, axis: axis.numbers and _inserted(x.dims, axis.numbers[0], 1),
    "Pack": lambda op, *xs: _inserted(xs[0].dims, op.params["axis"], len(xs)),
    "Unpack": lambda op, x: _without(x.dims, [op.params["axis"]]),
    "Squeeze": _squeeze,
    "ConcatV2": lambda op, x, *rest: _along(x, rest[-1]),
    "Split": _split,
    "SplitV": lambda op, x, sizes, axis: _along(x, axis),
    "Tile": _tile,
    "Slice": _slice,
    "StridedSlice": _strided_slice,
    "Einsum": _einsum,
    "OneHot": lambda op, x, *_: _inserted(x.dims, op.params["axis"], None),
}


@functools.cache
def rule_for(kind: type[GraphOp]) -> Rule | None:
    name = kind.name.removeprefix("graph.")
    is_plain = not any(slot.role == "ref" for slot in kind.ROW.slots)
    if is_plain and name not in ("Enter", "Exit"):  # each trip of a loop has its own sizes
        return _BY_NAME.get(name) or _BY_FAMILY.get(kind.ROW.shape_rule)


def shape_giver(op: GraphOp) -> SSAValue | None:
    """The input whose shape the result has, whatever its rank."""
    rule = rule_for(type(op))
    if rule is _broadcast and op.params.get("incompatible_shape_error", True):
        tensors = {x for x in op.inputs if shape_of(x.type) != ()}
        return tensors.pop() if len(tensors) == 1 else None
    return op.inputs[0] if rule is _first else None
