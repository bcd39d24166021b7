"""Reading and writing files, with errors that a user can act on."""

import contextlib
import os
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from tfopt.errors import Error, require

PathLike = str | os.PathLike[str]


def as_path(path: PathLike) -> Path:
    require(isinstance(path, str | os.PathLike), f"expected a path, not {type(path).__name__}")
    require("\0" not in str(path), f"{str(path)!r} is not a path")
    return Path(path)


@contextlib.contextmanager
def attempting(action: str) -> Iterator[None]:
    """Turn the system's refusal into "`action`: the reason"."""
    try:
        yield
    except OSError as error:
        raise Error(f"{action}: {error.strerror or error}") from None


def read(path: PathLike) -> bytes:
    with attempting("cannot read it"):
        return Path(path).read_bytes()


def decode(data: bytes) -> str:
    try:
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        raise Error("expected text, but the file is binary") from None


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete."""
    final = Path(os.path.realpath(as_path(path)))
    is_replaceable = os.path.isfile(final) or not os.path.exists(final)  # not a device or a pipe
    require(is_replaceable, f"{path}: cannot write it: it is not a regular file")
    partial = final.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with attempting(f"{path}: cannot write it"):
            with partial.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(final)
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
