"""`load` and `save`: which format a file has, and reading and writing it safely."""

import contextlib
import os
import uuid
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from xdsl.dialects.builtin import ModuleOp

from tfopt.dialects.base import named
from tfopt.dialects.module import INIT, require_module, texts
from tfopt.dialects.module import signature as signature_of
from tfopt.errors import Error, require, within
from tfopt.formats import mlir

PathLike = str | os.PathLike[str]
Names = Sequence[str] | str | None


def load(
    path: PathLike,
    inputs: Names = None,
    outputs: Names = None,
    signature: str | None = None,
    init: Names = None,
) -> ModuleOp:
    """Read a GraphDef (.pb, .pbtxt) or MLIR text (.mlir).

    `inputs` and `outputs` name a GraphDef's tensors ("x" or "x:0") in call order. By default they
    are the placeholders, and the nodes that nothing consumes. Any tensor can be an input.
    `signature` and `init` belong to models with variables, which are refused.
    """
    path = _path(path)
    with within(str(path)):
        is_saved_model = path.name == "saved_model.pb" or os.path.exists(path / "saved_model.pb")
        require(not is_saved_model, "SavedModel is not supported; freeze it to a GraphDef")
        try:
            data = path.read_bytes()
        except OSError as error:
            raise Error(f"cannot read it: {error.strerror}") from None
    return parse(data, str(path), path.suffix.lower(), inputs, outputs, signature, init)


def _path(path: PathLike) -> Path:
    require(isinstance(path, str | os.PathLike), f"expected a path, not {type(path).__name__}")
    require("\0" not in str(path), f"{str(path)!r} is not a path")
    return Path(path)


def _names(what: str, names: Names) -> list[str] | None:
    if names is None:
        return None
    listed = [names] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)
    require(all(isinstance(name, str) for name in listed), f"{what} must be names, not {names!r}")
    return listed


def parse(
    data: bytes,
    name: str,
    extension: str,
    inputs: Names = None,
    outputs: Names = None,
    signature: str | None = None,
    init: Names = None,
) -> ModuleOp:
    """The module in a file's contents. Later errors about it will start with `name`."""
    with within(name):
        inputs, outputs = _names("inputs", inputs), _names("outputs", outputs)
        require(signature is None, "only a SavedModel has signatures")
        init = _names("init", init)
        require(extension in (".pb", ".pbtxt", ".mlir"), "expected a .pb, .pbtxt or .mlir file")
        require(data.strip(), "the file is empty")
        if extension == ".mlir":
            require(
                not data.startswith(b"ML\xefR"),
                "MLIR bytecode is not supported; save the module as text",
            )
            module = mlir.parse(_decode(data), name)
            own = list(texts(module, INIT))
            require(
                init is None or list(init) == own, f"an MLIR file fixes its init, which is {own}"
            )
            if inputs is not None or outputs is not None:
                _require_same_ends(module, inputs, outputs)
        else:
            from tfopt.formats import graphdef  # protobuf is slow to import

            proto = (
                graphdef.from_binary(data)
                if extension == ".pb"
                else graphdef.from_text(_decode(data))
            )
            module = graphdef.to_module(proto, inputs, outputs, init)
    module.location = named(name)
    return module


def _decode(data: bytes) -> str:
    try:
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        raise Error("expected text, but the file is binary") from None


def _require_same_ends(
    module: ModuleOp, inputs: Sequence[str] | None, outputs: Sequence[str] | None
) -> None:
    ends = signature_of(module)
    for what, asked, ports in (("inputs", inputs, ends.inputs), ("outputs", outputs, ends.outputs)):
        names = [port.name.removesuffix(":0") for port in ports]
        is_same = asked is None or [name.removesuffix(":0") for name in asked] == names
        require(is_same, f"an MLIR file fixes its {what}, which are {names}")


def save(module: ModuleOp, path: PathLike) -> None:
    """Write a module of any stage as MLIR text. The file is replaced whole or not at all."""
    require_module(module)
    require(_path(path).suffix.lower() == ".mlir", f"{path}: only .mlir files can be written")
    with replacing(path) as file:
        file.write(mlir.show(module).encode())


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete."""
    final = Path(os.path.realpath(_path(path)))
    is_replaceable = os.path.isfile(final) or not os.path.exists(final)  # not a device or a pipe
    require(is_replaceable, f"{path}: cannot write it: it is not a regular file")
    partial = final.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("xb") as file:
            yield file
        partial.replace(final)
    except OSError as error:
        raise Error(f"{path}: cannot write it: {error.strerror}") from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
