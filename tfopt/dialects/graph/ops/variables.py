"""Variables: the resources of TensorFlow 2, and the references of TensorFlow 1."""

from typing import Any

import numpy as np

from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.attributes import ShapeAttr
from tfopt.dialects.graph.base import STATEFUL, define
from tfopt.runtime.signature import Shape

_NAMED: dict[str, Any] = dict(container="", shared_name="")


def _declared(*, shape: ShapeAttr) -> Shape:
    return shape.data


define("VariableV2", "-> ref: ref dtype", _declared, STATEFUL, shape=ShapeAttr, **_NAMED)
define(
    "Assign", "ref: ref T, value: T -> output_ref: ref T", shapes.unknown, STATEFUL,
    validate_shape=True, use_locking=True,
)  # fmt: skip
# Not TensorFlow's: the read that happens when an ordinary op is given a reference.
define("deref", "ref: ref T -> T", shapes.unchanged, STATEFUL)

define(
    "VarHandleOp", "-> resource: resource", shapes.scalar, STATEFUL,
    dtype=np.dtype, shape=ShapeAttr, debug_name="", allowed_devices=(), **_NAMED,
)  # fmt: skip
define("ReadVariableOp", "resource: resource -> value: dtype", shapes.unknown, STATEFUL)
define(
    "AssignVariableOp", "resource: resource, value: dtype ->", shapes.no_results, STATEFUL,
    validate_shape=False,
)  # fmt: skip
define("AssignAddVariableOp", "resource: resource, value: dtype ->", shapes.no_results, STATEFUL)
