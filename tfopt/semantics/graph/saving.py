"""Ops that write and read checkpoints, in the one folder that the caller has allowed."""

from collections.abc import Sequence

import numpy as np

from tfopt.dialects.graph import ops
from tfopt.errors import Error, require
from tfopt.semantics.builders import Tensor
from tfopt.semantics.graph.table import meaning
from tfopt.semantics.run import Checkpoints, Run


@meaning(ops.SaveV2)
def save(
    prefix: Tensor, names: Tensor, parts: Tensor, tensors: Sequence[Tensor], *, run: Run
) -> None:
    require(all(isinstance(x, Tensor) for x in tensors), "only tensors can be saved")
    keys = _keys(names, parts, len(tensors))
    saved = [(name, part, x.value) for (name, part), x in zip(keys, tensors, strict=True)]
    _checkpoints(run).save(_text(prefix), saved)


@meaning(ops.RestoreV2)
def restore(
    prefix: Tensor, names: Tensor, parts: Tensor, *, dtypes: Sequence[np.dtype], run: Run
) -> list[Tensor]:
    keys = _keys(names, parts, len(dtypes))
    arrays = _checkpoints(run).restore(_text(prefix), keys)
    for (name, _), array, dtype in zip(keys, arrays, dtypes, strict=True):
        require(array.dtype == dtype, f"the checkpoint's {name!r} is {array.dtype}, not {dtype}")
    return list(map(run.builder.constant, arrays))


@meaning(ops.MergeV2Checkpoints)
def merge(
    sources: Tensor,
    destination: Tensor,
    *,
    delete_old_dirs: bool,
    allow_missing_files: bool,
    run: Run,
) -> None:
    require(sources.spec.size, "there are no checkpoints to merge")
    _checkpoints(run).merge(
        _texts(sources), _text(destination), delete_old_dirs, allow_missing_files
    )


def _checkpoints(run: Run) -> Checkpoints:
    if run.store.checkpoints is None:
        raise Error("a graph may use no files unless you allow a folder, with folder= or --folder")
    return run.store.checkpoints


def _keys(names: Tensor, parts: Tensor, count: int) -> list[tuple[str, str]]:
    require(names.shape == parts.shape == (count,), f"needs {count} name(s), and as many slices")
    return list(zip(_texts(names), _texts(parts), strict=True))


def _text(prefix: Tensor) -> str:
    require(prefix.spec.size == 1, "the prefix must be one string")
    return _texts(prefix)[0]


def _texts(strings: Tensor) -> list[str]:
    return [item.decode(errors="surrogateescape") for item in strings.value.flat]
