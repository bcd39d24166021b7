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

# xDSL verifies each attribute that it makes, which is slow, and the same few come again and again.
_boolean = functools.cache(IntegerAttr.from_bool)
_integer = functools.lru_cache(1024)(lambda number: IntegerAttr(number, i64))
_integers = functools.lru_cache(1024)(lambda numbers: DenseArrayBase.from_list(i64, numbers))


@functools.singledispatch
def to_attribute(value: Any) -> Attribute:
    """The attribute for a Python value. A dialect registers the classes that it adds."""
    match value:
        case Attribute():
            return value
        case bool() | np.bool_():
            return _boolean(bool(value))
        case int() | np.integer():
            return _integer(int(value))
        case float():
            return FloatAttr(value, f32)
        case str():
            return StringAttr(value)
        case np.ndarray():
            return Strings.of(value) if value.dtype == STRING else Elements.of(value)
        case np.dtype():
            return element_type(value)
        case [*items] if all(type(item) is int or isinstance(item, np.integer) for item in items):
            return _integers(tuple(map(int, items)))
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
