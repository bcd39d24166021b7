"""Writes GraphDefs without TensorFlow: `model(op.Relu(op.MatMul(fed(x), weights)))`.

Arrays, lists and numbers among an op's inputs become constants.
"""

import itertools
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from support import random_array

import tfopt

_TYPES = {"float16": "half", "float32": "float", "float64": "double", "object": "string"}
_numbers = itertools.count()


@dataclass(frozen=True, eq=False)
class Node:
    type: str
    inputs: tuple
    attributes: dict
    feed: np.ndarray | None = None
    name: str = field(default_factory=lambda: f"n{next(_numbers)}")

    def __getitem__(self, index):
        return Output(self, index)


@dataclass(frozen=True)
class Output:
    node: Node
    index: int

    def __str__(self):
        return f"{self.node.name}:{self.index}"


class Shape(tuple):
    """A shape attribute. None stands for any size."""


class _Ops:
    def __getattr__(self, type):
        def make(*inputs, name=None, **attributes):
            naming = {"name": name} if name else {}
            return Node(type, tuple(map(_output, inputs)), attributes, **naming)

        return make


op = _Ops()


def fed(array, shape=None, name=None):
    """A placeholder for an array. A `shape` of "any" leaves even its rank open."""
    array = np.asarray(array)
    known = {} if shape == "any" else {"shape": Shape(shape or array.shape)}
    naming = {"name": name} if name else {}
    return Node("Placeholder", (), {"dtype": array.dtype, **known}, array, **naming)


def noise(*shape, dtype="float32"):
    """A random array, which depends only on its shape."""
    return random_array(shape, dtype, seed=[len(shape), *shape])


def model(*outputs):
    """The module that computes `outputs`, and the arrays to call it with."""
    outputs = list(map(_output, outputs))
    feeds = [node for node in _nodes(outputs) if node.feed is not None]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.pbtxt")
        path.write_text(pbtxt(*outputs))
        module = tfopt.load(path, [n.name for n in feeds], list(map(str, outputs)))
    return module, [node.feed for node in feeds]


def pbtxt(*outputs):
    return "\n".join([*map(_node_text, _nodes(outputs)), "versions { producer: 2000 }"])


def _output(value):
    if not isinstance(value, Node | Output):
        array = np.asarray(value)
        if not hasattr(value, "dtype"):
            array = array.astype("float32" if array.size and array.dtype.kind == "f" else "int32")
        value = op.Const(value=array, dtype=array.dtype)
    return value[0] if isinstance(value, Node) else value


def _nodes(outputs):
    found = {}

    def visit(values):
        for node in (_output(value).node for value in values):
            if node not in found:
                visit(node.inputs)
                found[node] = None

    visit(outputs)
    return list(found)


def _node_text(node):
    inputs = (f'input: "{input}"' for input in node.inputs)
    attributes = (
        f'attr {{ key: "{key}" value {{ {_value_text(value)} }} }}'
        for key, value in node.attributes.items()
    )
    return f'node {{ name: "{node.name}" op: "{node.type}" {" ".join([*inputs, *attributes])} }}'


def _value_text(value):
    match value:
        case bool():
            return f"b: {str(value).lower()}"
        case int():
            return f"i: {value}"
        case float():
            return f"f: {value}"
        case str():
            return f's: "{value}"'
        case np.dtype():
            return f"type: {_type_text(value)}"
        case Shape():
            return f"shape {{ {_dims_text(value)} }}"
        case np.ndarray():
            is_text = value.dtype == object
            content = " ".join(
                f'{"string_val" if is_text else "tensor_content"}: "{_escaped(item)}"'
                for item in (value.flat if is_text else [value.tobytes()])
            )
            shape = f"tensor_shape {{ {_dims_text(value.shape)} }}"
            return f"tensor {{ dtype: {_type_text(value.dtype)} {shape} {content} }}"
    return f"list {{ {' '.join(map(_value_text, value))} }}"


def _escaped(data):
    return "".join(f"\\{byte:03o}" for byte in data)


def _type_text(dtype):
    name = dtype.names[0] if dtype.names else dtype.name  # a variant or a resource
    return f"DT_{_TYPES.get(name, name).upper()}"


def _dims_text(shape):
    return " ".join(f"dim {{ size: {-1 if size is None else size} }}" for size in shape)
