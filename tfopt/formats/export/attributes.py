"""Python values and xDSL types as TensorFlow's AttrValue, TensorProto and DataType."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from xdsl.ir import Attribute, TypeAttribute

from tfopt.dialects import graph
from tfopt.dialects.attributes import to_python
from tfopt.dialects.graph.base import referent
from tfopt.dialects.types import STRING, dtype_of, element_type, kind, part_dtype
from tfopt.errors import Error, require
from tfopt.formats import protos


class Function(NamedTuple):
    """An attribute that refers to a function of the library."""

    name: str


def type_code(type: Attribute | np.dtype) -> int:
    """The DataType of an element, or of what it refers to."""
    element = element_type(type) if isinstance(type, np.dtype) else referent(type)
    is_other = isinstance(element, graph.OtherType)
    name = element.data if is_other else protos.name_of_dtype(dtype_of(element))
    require(name in protos.DATA_TYPES, f"the dtype of one of its tensors is {name}")
    return protos.DATA_TYPES.index(name)


def write_attributes(entries: Any, attributes: Mapping[str, Any]) -> None:
    for key in sorted(attributes):
        _write(entries.add(key=key).value, attributes[key])


def _write(proto: Any, attribute: Any) -> None:
    match value := attribute if isinstance(attribute, graph.ProtoAttr) else to_python(attribute):
        case _ if isinstance(value, np.ndarray):
            _write_tensor(proto.tensor, value)
        case graph.ProtoAttr():
            proto.CopyFrom(protos.unpack(protos.AttrValue, value.data))
        case [*items] if not isinstance(value, Function):
            proto.list.SetInParent()
            for field, item in map(_field, items):
                proto.list.MergeFrom(type(proto.list)(**{field: [item]}))
        case _:
            proto.CopyFrom(protos.AttrValue(**dict([_field(value)])))


def _field(value: Any) -> tuple[str, Any]:
    """Which field of an AttrValue, or of its list, holds `value`, and in what form."""
    match value:
        case bool():
            return "b", value
        case int():
            return "i", value
        case float():
            return "f", value
        case str():
            return "s", value.encode()
        case np.dtype() | TypeAttribute():
            return "type", type_code(value)
        case Function():
            return "func", protos.message("NameAttrList")(name=value.name)
        case graph.ShapeAttr(data=shape):
            sizes = [{"size": -1 if size is None else size} for size in shape or ()]
            return "shape", protos.message("TensorShape")(dim=sizes, unknown_rank=shape is None)
    raise Error(f"a GraphDef has no attribute like {value}")


def _write_tensor(tensor: Any, array: np.ndarray) -> None:
    tensor.dtype = type_code(array.dtype)
    tensor.tensor_shape.CopyFrom(_field(graph.ShapeAttr(array.shape))[1])
    if array.dtype == STRING:
        tensor.string_val.extend(array.flat)
    elif array.size > 1 and any(array.strides):
        tensor.tensor_content = array.tobytes()
    else:  # TensorFlow repeats the last value that is listed
        field = protos.NUMERIC_TYPES[protos.name_of_dtype(array.dtype)]
        first = array.flat[:1]
        if kind(array.dtype) == "c":
            first = first.view(part_dtype(array.dtype))
        getattr(tensor, field).extend((first.view("u2") if field == "half_val" else first).tolist())
