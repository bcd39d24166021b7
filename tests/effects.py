"""Programs of graphs with state, written as in `graphs`."""

import tempfile
from pathlib import Path

import numpy as np
from graphs import Node, Output, Shape, _nodes, op, pbtxt

import tfopt


class Control(Output):
    def __str__(self):
        return f"^{self.node.name}"


def then(node, *earlier):
    """A node that waits for others."""
    inputs = (*node.inputs, *(Control(x, 0) for x in earlier))
    return Node(node.type, inputs, node.attributes, name=node.name)


def variable(value, kind="VarHandleOp", name=None):
    """A handle or a reference, and the node that initializes it."""
    value = np.asarray(value)
    handle = getattr(op, kind)(dtype=value.dtype, shape=Shape(value.shape), name=name)
    return handle, (op.AssignVariableOp if kind == "VarHandleOp" else op.Assign)(handle, value)


def read(handle, *earlier):
    if handle.type != "VarHandleOp":
        return then(op.Identity(handle), *earlier)
    return then(op.ReadVariableOp(handle, dtype=handle.attributes["dtype"]), *earlier)


def module_of(outputs, init=()):
    """Its inputs are the placeholders behind the outputs, in the order of their names."""
    feeds = sorted(node.name for node in _nodes(outputs) if node.feed is not None)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "model.pbtxt")).write_text(pbtxt(*outputs, *init))
        names = [x.name if isinstance(x, Node) else str(x) for x in outputs]
        return tfopt.load(path, feeds, names, init=[node.name for node in init])
