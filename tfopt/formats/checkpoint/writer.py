"""Writing a checkpoint. At every moment the prefix names either the old one or the new one."""

import contextlib
import os
import shutil
import uuid
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, BinaryIO

import numpy as np

from tfopt.dialects.types import STRING
from tfopt.errors import Error, require, within
from tfopt.formats import disk, protos
from tfopt.formats.checkpoint import layout, table
from tfopt.formats.checkpoint.layout import Slice
from tfopt.formats.checkpoint.reader import Checkpoint


def write(prefix: disk.PathLike, tensors: Iterable[tuple[str, str, np.ndarray]]) -> None:
    """Each tensor is a name, which part of the whole it is ("" for all), and an array."""
    disk.as_path(prefix)
    prefix, entries = os.fspath(prefix), dict[bytes, Any]()
    data = os.path.join(_made_folder(prefix), f".{uuid.uuid4().hex}.partial")
    try:
        with disk.attempting(f"{prefix}: cannot write it"), open(data, "xb") as file:
            for name, part, array in tensors:
                require(name, "a tensor needs a name")
                with within(f"tensor {name!r}"):
                    _add(entries, _entries_for(name, part, array, _append(file, array)))
            file.flush()
            os.fsync(file.fileno())
        _publish(prefix, entries, [data])
    finally:
        _remove([data])


def merge(prefixes: Sequence[str], destination: str) -> None:
    """Make one checkpoint of several, which are used up."""
    entries, shards = dict[bytes, Any](), list[str]()
    for source in map(Checkpoint, prefixes):
        own = sorted({entry.shard_id for entry in source.entries.values() if not entry.slices})
        for entry in source.entries.values():
            entry.shard_id = 0 if entry.slices else len(shards) + own.index(entry.shard_id)
        with within(layout.index_file(source.prefix)):
            _add(entries, source.entries)
        shards += [layout.data_file(source.prefix, shard, source.shards) for shard in own]
    _made_folder(destination)
    _publish(destination, entries, shards)
    for prefix in set(prefixes) - {destination}:
        _remove([*_data_files(prefix), layout.index_file(prefix)])


def _append(file: BinaryIO, array: np.ndarray) -> Any:
    """Write an array, and give its entry."""
    is_known = protos.name_of_dtype(array.dtype) in (*protos.NUMERIC_TYPES, "string")
    require(is_known and array.dtype.isnative, f"{array.dtype} cannot be saved")
    written: list[Any]
    if array.dtype == STRING:
        lengths = list(map(len, array.flat))
        counted = layout.summed_lengths(lengths)
        rest = table.fixed(table.checksum(counted)) + b"".join(array.flat)
        written, summed = [b"".join(map(table.varint, lengths)), rest], [counted, rest]
    else:
        written = summed = [np.ascontiguousarray(array).reshape(-1).view(np.uint8)]
    entry = _entry(array.dtype, array.shape)
    entry.offset, entry.crc32c = file.tell(), table.checksum(*summed)
    file.writelines(written)
    entry.size = file.tell() - entry.offset
    return entry


def _entry(dtype: np.dtype, shape: Sequence[int]) -> Any:
    code = protos.DATA_TYPES.index(protos.name_of_dtype(dtype))
    return protos.BundleEntry(dtype=code, shape={"dim": [{"size": n} for n in shape]})


def _entries_for(name: str, part: str, array: np.ndarray, stored: Any) -> dict[bytes, Any]:
    held = Slice.parse(part) if part else Slice.whole(array.shape)
    require(held.sizes == array.shape, f"it has shape {list(array.shape)}, unlike {part!r}")
    if held.sizes == held.shape:
        return {layout.key_of(name): stored}
    held.add_to(whole := _entry(array.dtype, held.shape))
    return {layout.key_of(name): whole, held.key(name): stored}


def _add(entries: dict[bytes, Any], others: Mapping[bytes, Any]) -> None:
    """A name can come twice only with further slices of the same tensor."""
    for key, entry in others.items():
        if (old := entries.setdefault(key, entry)) is not entry:
            is_alike = (old.dtype, old.shape) == (entry.dtype, entry.shape)
            name = layout.name_of(key)
            require(is_alike and old.slices and entry.slices, f"{name!r} is saved twice")
            old.slices.extend(entry.slices)


def _publish(prefix: str, entries: Mapping[bytes, Any], shards: Sequence[str]) -> None:
    """Link the data files into place, and then replace the index.

    A data file's name holds the number of shards. If the old checkpoint has as many, its files
    must not be touched yet, so the new one first takes over under a number that is one higher.
    """
    items = {key: entry.SerializeToString() for key, entry in entries.items()}
    old, count = _data_files(prefix), max(len(shards), 1)
    is_taken = any(path.endswith(f"-of-{count:05}") for path in old)
    for claimed in [count + 1, count] if is_taken else [count]:
        new = [layout.data_file(prefix, shard, claimed) for shard in range(len(shards))]
        header = protos.BundleHeader(num_shards=claimed, version={"producer": layout.VERSION})
        try:
            for source, target in zip(shards, new, strict=True):
                _link(source, target)
            with disk.replacing(layout.index_file(prefix)) as file:
                file.write(table.serialize({layout.HEADER: header.SerializeToString(), **items}))
        except Error:
            _remove(new)
            raise
        _remove(old)
        old = shards = new


def _data_files(prefix: str) -> list[str]:
    """Those of the checkpoint that is there now, if it is a sound one."""
    try:
        checkpoint = Checkpoint(prefix)
    except Error:
        return []
    shards = {0, *(entry.shard_id for entry in checkpoint.entries.values())}
    return [layout.data_file(prefix, shard, checkpoint.shards) for shard in shards]


def _made_folder(prefix: str) -> str:
    with disk.attempting(f"{prefix}: cannot write it"):
        os.makedirs(folder := os.path.dirname(prefix) or ".", exist_ok=True)
    return folder


def _link(source: str, target: str) -> None:
    _remove([target])
    with disk.attempting(f"{target}: cannot write it"):
        try:
            os.link(source, target)
        except OSError:  # not every file system has links
            with open(source, "rb") as original, disk.replacing(target) as copy:
                shutil.copyfileobj(original, copy)


def _remove(paths: Iterable[str]) -> None:
    for path in paths:
        with contextlib.suppress(OSError):
            os.unlink(path)
