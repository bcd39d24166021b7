"""Ops that write and read checkpoints."""

from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.base import HOST, STATEFUL, define

_KEYS = "prefix: string, tensor_names: string, shape_and_slices: string"

define("SaveV2", f"{_KEYS}, tensors: *dtypes ->", shapes.no_results, STATEFUL, HOST)
define("RestoreV2", f"{_KEYS} -> tensors: *dtypes", shapes.unknown, STATEFUL, HOST, dtypes=tuple)
define(
    "MergeV2Checkpoints", "checkpoint_prefixes: string, destination_prefix: string ->",
    shapes.no_results, STATEFUL, HOST, delete_old_dirs=True, allow_missing_files=False,
)  # fmt: skip
