"""The one folder whose checkpoints a graph may read and write."""

import contextlib
import glob
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from tfopt.errors import require
from tfopt.formats import disk
from tfopt.formats.checkpoint import layout, writer
from tfopt.formats.checkpoint.reader import Checkpoint


class Folder:
    """A relative prefix starts from the folder, and none may lead out of it."""

    def __init__(self, path: disk.PathLike) -> None:
        self._root = os.path.realpath(disk.as_path(path))
        require(os.path.isdir(self._root), f"{path}: there is no such folder")

    def save(self, prefix: str, tensors: Iterable[tuple[str, str, np.ndarray]]) -> None:
        writer.write(self._resolve(prefix), tensors)

    def restore(self, prefix: str, parts: Iterable[tuple[str, str]]) -> list[np.ndarray]:
        checkpoint = Checkpoint(self._resolve(prefix))
        return [np.array(checkpoint.read(name, part)) for name, part in parts]

    def merge(
        self, prefixes: Sequence[str], destination: str, tidy: bool, allow_missing: bool
    ) -> None:
        sources = list(map(self._resolve, prefixes))
        present = [prefix for prefix in sources if os.path.exists(layout.index_file(prefix))]
        writer.merge(present if allow_missing and present else sources, self._resolve(destination))
        for folder in {os.path.dirname(prefix) for prefix in sources if tidy} - {self._root}:
            with contextlib.suppress(OSError):  # it is not empty
                os.rmdir(folder)

    def _resolve(self, prefix: str) -> str:
        disk.as_path(prefix)
        folder, name = os.path.split(os.path.join(self._root, prefix))
        resolved = os.path.join(folder := os.path.realpath(folder), name)
        files = [layout.index_file(resolved), *glob.glob(f"{glob.escape(resolved)}.data-*")]
        is_inside = all(
            Path(os.path.realpath(path)).is_relative_to(self._root) for path in (folder, *files)
        )
        require(is_inside, f"{prefix!r} leads outside the folder {self._root}")
        return resolved
