"""Attributes as plain Python values, so that shape rules and rewrites need not unwrap them."""

import functools
from typing import Any

import numpy as np
from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseArrayBase,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    f32,
    i1,
    i64,
)
from xdsl.ir import Attribute, Data, TypeAttribute

from tfopt.dialects.elements import Elements
from tfopt.dialects.strings import Strings
from tfopt.dialects.types import STRING, dtype_of, element_of, element_type, has_dtype


@functools.singledispatch
def to_attribute(value: Any) -> Attribute:
    """The attribute for a Python value. A dialect registers the classes that it adds."""
    match value:
        case Attribute():
            return value
        case bool() | np.bool_():
            return IntegerAttr.from_bool(bool(value))
        case int() | np.integer():
            return IntegerAttr(int(value), i64)
        case float():
            return FloatAttr(value, f32)
        case str():
            return StringAttr(value)
        case np.ndarray():
            return Strings.of(value) if value.dtype == STRING else Elements.of(value)
        case np.dtype():
            return element_type(value)
        case [*items] if all(type(item) is int or isinstance(item, np.integer) for item in items):
            return DenseArrayBase.from_list(i64, [int(item) for item in items])
        case [*items]:
            return ArrayAttr([to_attribute(item) for item in items])
    raise TypeError(f"no attribute can hold {value!r}")


def to_python(attribute: Any) -> Any:
    match attribute:
        case ArrayAttr():
            return tuple(map(to_python, attribute.data))
        case Elements() | Strings():
            return attribute.array
        case TypeAttribute() if element_of(attribute) is attribute and has_dtype(attribute):
            return dtype_of(attribute)
        case Data() if not hasattr(attribute, "IS_OPAQUE"):
            return attribute.data
        case DenseArrayBase():
            return tuple(attribute.get_values())
        case IntegerAttr():
            return bool(attribute.value.data) if attribute.type == i1 else attribute.value.data
        case FloatAttr():
            return attribute.value.data
    return attribute
