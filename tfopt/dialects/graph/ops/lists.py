"""Lists and optionals, which are values, and the arrays and stacks of TensorFlow 1."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.attributes import ANY_SHAPE, ShapeAttr
from tfopt.dialects.graph.base import MAY_FAIL, STATEFUL, define
from tfopt.dialects.graph.row import Operand
from tfopt.errors import require
from tfopt.runtime.signature import Shape


def element_shape(value: np.ndarray | None) -> Shape:
    """What an `element_shape` operand says: a scalar -1 is any rank, and a -1 in it any size."""
    if value is None or (value.ndim == 0 and value == -1):
        return None
    sizes = value.tolist()
    require(value.ndim == 1 and min(sizes, default=0) >= -1, f"{sizes} is not an element shape")
    return tuple(None if size < 0 else size for size in sizes)


def _batch(count: int | None, element: Shape) -> Shape:
    return None if element is None else (count, *element)


def _count(indices: Operand) -> int | None:
    return shapes.with_rank(indices, 1, "the indices")[0]


def _scalars(*operands: Operand) -> Shape:
    for x in operands:
        require(shapes.product(x.shape or ()) in (1, None), "an index or a size must be a scalar")
    return ()


def _at_least_vector(x: Operand) -> int | None:
    require(x.shape != (), "Tensor must be at least a vector, but saw shape: []")
    return x.shape[0] if x.shape else None


def _sized(_: Operand, size: Operand, *__: Operand) -> Shape:
    return _scalars(size)


def _from_tensor(x: Operand, *_: Operand) -> Shape:
    _at_least_vector(x)
    return ()


def _scatter(x: Operand, indices: Operand, *_: Operand) -> Shape:
    shapes.agree(_at_least_vector(x), _count(indices), "the numbers of rows and of indices")
    return ()


def _stack(_: Operand, shape: Operand, *, num_elements: int) -> Shape:
    return _batch(None if num_elements < 0 else num_elements, element_shape(shape.value))


def _get_item(_: Operand, index: Operand, shape: Operand) -> Shape:
    _scalars(index)
    return element_shape(shape.value)


def _concat(element: Shape) -> list[Shape]:
    return [(None, *element[1:]) if element else None, (None,)]


_LIST, _SHAPE = "input_handle: variant", "element_shape: const shape_type"
_HINT, _ITEM = "element_shape: const int32", "tensor: element_dtype"
_NEW, _INDICES = "output_handle: variant", "indices: int32"
_TYPED: dict[str, Any] = {"element_dtype": np.dtype}
_LISTS: list[tuple[str, str, Any, dict[str, Any]]] = [
    ("Reserve", f"{_SHAPE}, num_elements: const int32 -> handle: variant", _sized, _TYPED),
    ("FromTensor", f"{_ITEM}, {_SHAPE} -> {_NEW}", _from_tensor, {}),
    ("Split", f"{_ITEM}, {_SHAPE}, lengths: const int64 -> {_NEW}", _from_tensor, {}),
    ("Scatter", f"{_ITEM}, indices: const int32, {_SHAPE} -> {_NEW}", _scatter, {}),
    (
        "ScatterV2",
        f"{_ITEM}, {_INDICES}, {_SHAPE}, num_elements: const int32 -> {_NEW}", _scatter, {},
    ),
    (
        "ScatterIntoExistingList", f"{_LIST}, {_ITEM}, {_INDICES} -> {_NEW}",
        lambda _, x, indices: _scatter(x, indices), {},
    ),
    ("Length", f"{_LIST} -> length: int32", shapes.scalar, {}),
    ("ElementShape", f"{_LIST} -> element_shape: shape_type", shapes.unknown, {}),
    ("Resize", f"{_LIST}, size: const int32 -> {_NEW}", _sized, {}),
    (
        "GetItem", f"{_LIST}, index: int32, element_shape: const Tshape -> item: element_dtype",
        _get_item, {},
    ),
    (
        "SetItem", f"{_LIST}, index: int32, item: element_dtype -> {_NEW}", _sized,
        {"resize_if_index_out_of_bounds": False},
    ),
    ("PushBack", f"{_LIST}, {_ITEM} -> {_NEW}", shapes.scalar, {}),
    (
        "PopBack", f"{_LIST}, {_HINT} -> {_NEW}, {_ITEM}",
        lambda _, shape: [(), element_shape(shape.value)], {},
    ),
    ("Stack", f"{_LIST}, {_HINT} -> {_ITEM}", _stack, {"num_elements": -1}),
    (
        "Gather", f"{_LIST}, {_INDICES}, {_HINT} -> values: element_dtype",
        lambda _, indices, shape: _batch(_count(indices), element_shape(shape.value)), {},
    ),
    (
        "Concat", f"{_LIST} -> {_ITEM}, lengths: int64",
        lambda _, *, element_shape: _concat(element_shape.data), {"element_shape": ANY_SHAPE},
    ),
    (
        "ConcatV2", f"{_LIST}, {_SHAPE}, leading_dims: const int64 -> {_ITEM}, lengths: int64",
        lambda _, shape, __: _concat(element_shape(shape.value)), {},
    ),
]  # fmt: skip
for _name, _signature, _rule, _attributes in _LISTS:
    define(f"TensorList{_name}", _signature, _rule, MAY_FAIL, **_attributes)
define(
    "EmptyTensorList", f"{_SHAPE}, max_num_elements: const int32 -> handle: variant", _sized,
    **_TYPED,
)  # fmt: skip


def _components(_: Operand, *, output_types: Sequence[Any], output_shapes: Sequence[Any]) -> Any:
    require(len(output_types) == len(output_shapes), "needs a shape for each type")
    return [shape.data for shape in output_shapes]


define("OptionalNone", "-> optional: variant", shapes.scalar)
define("OptionalFromValue", "components: *Toutput_types -> optional: variant", shapes.scalar)
define("OptionalHasValue", "optional: variant -> has_value: bool", shapes.scalar)
define(
    "OptionalGetValue", "optional: variant -> components: *output_types", _components, MAY_FAIL,
    output_types=tuple, output_shapes=tuple,
)  # fmt: skip
# What a branch gives in place of a tensor that only the other branch has.
define("FakeParam", "-> dtype", shapes.unknown, shape=ShapeAttr)


def _array_read(_: Operand, index: Operand, __: Operand) -> Shape:
    _scalars(index)
    return None


def _handle_and_flow(*_: Operand) -> list[Shape]:
    return [(2,), ()]


_ARRAY, _FLOW = "handle: resource", "flow_in: float32"
_GRADIENT, _WRITTEN = "grad_handle: resource, flow_out: float32", f"{_FLOW} -> flow_out: float32"
_ARRAYS: list[tuple[str, str, Any, dict[str, Any]]] = [
    (
        "V3", f"size: const int32 -> {_ARRAY}, flow: float32",
        lambda size: [(2,), _scalars(size)],
        dict(
            dtype=np.dtype, element_shape=ANY_SHAPE, dynamic_size=False, clear_after_read=True,
            identical_element_shapes=False, tensor_array_name="",
        ),
    ),
    ("GradV3", f"{_ARRAY}, {_FLOW} -> {_GRADIENT}", _handle_and_flow, {"source": str}),
    (
        "GradWithShape", f"{_ARRAY}, {_FLOW}, shape_to_prepend: const int32 -> {_GRADIENT}",
        _handle_and_flow, {"source": str},
    ),
    ("SizeV3", f"{_ARRAY}, {_FLOW} -> size: int32", shapes.scalar, {}),
    ("CloseV3", f"{_ARRAY} ->", shapes.no_results, {}),
    ("ReadV3", f"{_ARRAY}, index: int32, {_FLOW} -> value: dtype", _array_read, {}),
    ("WriteV3", f"{_ARRAY}, index: int32, value: T, {_WRITTEN}", _sized, {}),
    (
        "GatherV3", f"{_ARRAY}, {_INDICES}, {_FLOW} -> value: dtype",
        lambda _, indices, __, *, element_shape: _batch(_count(indices), element_shape.data),
        {"element_shape": ANY_SHAPE},
    ),
    (
        "ScatterV3", f"{_ARRAY}, {_INDICES}, value: T, {_WRITTEN}",
        lambda _, indices, x, __: _scatter(x, indices), {},
    ),
    (
        "ConcatV3", f"{_ARRAY}, {_FLOW} -> value: dtype, lengths: int64",
        lambda *_, element_shape_except0: [_batch(None, element_shape_except0.data), (None,)],
        {"element_shape_except0": ANY_SHAPE},
    ),
    (
        "SplitV3", f"{_ARRAY}, value: T, lengths: const int64, {_WRITTEN}",
        lambda _, x, *__: _from_tensor(x), {},
    ),
]  # fmt: skip
for _name, _signature, _rule, _attributes in _ARRAYS:
    define(f"TensorArray{_name}", _signature, _rule, STATEFUL, **_attributes)

define(
    "StackV2", "max_size: const int32 -> handle: resource", lambda size: _scalars(size) or (2,),
    STATEFUL, elem_type=np.dtype, stack_name="",
)  # fmt: skip
define("StackPushV2", f"{_ARRAY}, elem: T -> T", lambda _, x: x.shape, STATEFUL, swap_memory=False)
define("StackPopV2", f"{_ARRAY} -> elem: elem_type", shapes.unknown, STATEFUL)
define("StackCloseV2", f"{_ARRAY} ->", shapes.no_results, STATEFUL)
