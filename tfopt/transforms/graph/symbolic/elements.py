"""The elements of the integer scalars and vectors in which a graph reckons with shapes.

A rule takes the op and what is `Known` of each input. It gives the elements of the result, or a
list of them for several results. It gives None unless it is sure that the op does not fail.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from xdsl.ir import SSAValue

from tfopt.dialects.base import constant_value
from tfopt.dialects.graph import GraphOp
from tfopt.dialects.types import dtype_of, is_numeric, shape_of
from tfopt.transforms.graph.symbolic.sizes import Dimensions, product, quotient

_LONGEST = 64


class Known(NamedTuple):
    dims: Dimensions | None
    elements: Dimensions | None = None  # None among them is any number, even a negative one

    @property
    def numbers(self) -> list[int] | None:
        """The elements, if all are known."""
        numbers = [n for n in self.elements or () if isinstance(n, int)]
        return numbers if self.elements is not None and len(numbers) == len(self.elements) else None


def count_of(value: SSAValue) -> int | None:
    """The number of elements, for a value that could hold a shape or a part of one."""
    if not is_numeric(value.type) or dtype_of(value.type) not in ("int32", "int64"):
        return None
    match shape_of(value.type):
        case ():
            return 1
        case (int(count),) if count <= _LONGEST:
            return count
    return None


def stated_elements(value: SSAValue) -> Dimensions | None:
    if (count := count_of(value)) is None:
        return None
    array = constant_value(value)
    return (None,) * count if array is None else tuple(array.ravel().tolist())


def _unchanged(op: GraphOp, x: Known) -> Any:
    return x.elements


def _reshape(op: GraphOp, x: Known, shape: Known) -> Any:
    return x.elements if shape.numbers is not None else None


def _joined(op: GraphOp, *parts: Known) -> Any:
    if all(part.elements is not None for part in parts):
        return tuple(n for part in parts for n in part.elements or ())


def _concat(op: GraphOp, *inputs: Known) -> Any:
    return _joined(op, *inputs[:-1]) if inputs[-1].numbers in ([0], [-1]) else None


def _taken(x: Known, indices: list[int] | None) -> Any:
    if x.dims and x.elements and indices is not None:
        is_inside = all(0 <= i < len(x.elements) for i in indices)
        return tuple(x.elements[i] for i in indices) if is_inside else None


def _gather(op: GraphOp, x: Known, indices: Known, *axis: Known) -> Any:
    is_plain = all(a.numbers in ([0], [-1]) for a in axis) and not op.params.get("batch_dims")
    return _taken(x, indices.numbers) if is_plain else None


def _slice(op: GraphOp, x: Known, begin: Known, size: Known) -> Any:
    match x.elements, begin.numbers, size.numbers:
        case tuple(elements), [start], [count] if 0 <= start <= len(elements) >= count >= -1:
            return _taken(x, [*range(start, len(elements) if count == -1 else start + count)])


def _strided_slice(op: GraphOp, x: Known, *bounds: Known) -> Any:
    params = op.params
    if not (x.dims and x.elements) or params["ellipsis_mask"] or params["new_axis_mask"]:
        return None
    match [bound.numbers for bound in bounds]:
        case [[index], [_], [1]] if params["shrink_axis_mask"] & 1:
            return _taken(x, [index + len(x.elements) * (index < 0)])
        case [[begin], [end], [stride]] if stride and not params["shrink_axis_mask"] & 1:
            begin = None if params["begin_mask"] & 1 else begin
            return x.elements[begin : None if params["end_mask"] & 1 else end : stride]


def _prod(op: GraphOp, x: Known, axes: Known) -> Any:
    if x.dims and x.elements is not None and axes.numbers in ([0], [-1]):
        return (product(x.elements),)


def _multiply(op: GraphOp, a: Known, b: Known) -> Any:
    if a.elements and b.elements and len(a.elements) == len(b.elements):
        return tuple(map(product, zip(a.elements, b.elements, strict=True)))


def _divide(op: GraphOp, a: Known, b: Known) -> Any:
    match a.elements, b.numbers:
        case tuple(elements), [divisor] if divisor > 0:
            return tuple(quotient(n, divisor) for n in elements)


ELEMENT_RULES: dict[str, Callable[..., Any]] = {
    "Shape": lambda op, x: x.dims,
    "ShapeN": lambda op, *xs: [x.dims for x in xs],
    "Size": lambda op, x: None if x.dims is None else (product(x.dims),),
    "Rank": lambda op, x: None if x.dims is None else (len(x.dims),),
    **dict.fromkeys(("Identity", "StopGradient", "Cast", "Squeeze"), _unchanged),
    **dict.fromkeys(("Reshape", "ExpandDims"), _reshape),
    "Pack": _joined,
    "Unpack": lambda op, x: x.elements and [(n,) for n in x.elements],
    "ConcatV2": _concat,
    **dict.fromkeys(("Gather", "GatherV2"), _gather),
    "Slice": _slice,
    "StridedSlice": _strided_slice,
    "Prod": _prod,
    "Mul": _multiply,
    **dict.fromkeys(("Div", "FloorDiv", "TruncateDiv"), _divide),
}
