"""Users' modules: those that installed packages name by an entry point, and files.

Importing one defines its ops. Its pass classes go by their names, and those that it lists in
`OPTIMIZERS` join the optimizer and the compiler.
"""

import contextlib
import functools
import importlib.util
import itertools
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextvars import ContextVar
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from tfopt.errors import Error, blaming, require, within

GROUP = "tfopt.plugins"

_files: ContextVar[Mapping[str, ModuleType]] = ContextVar("files", default={})  # noqa: B039
_numbers = itertools.count()


def installed() -> list[ModuleType]:
    modules = []
    for point in _entry_points(tuple(sys.path)):
        with blaming(f"the plugin {point.name!r}"):
            modules.append(importlib.import_module(point.module))
    return modules


@functools.cache
def _entry_points(folders: tuple[str, ...]) -> list[Any]:
    """Most installations have none, and are spared importlib.metadata, which is slow."""
    if not any(map(_mentions_group, folders)):
        return []
    from importlib import metadata

    return sorted(metadata.entry_points(group=GROUP), key=lambda point: point.name)


def _mentions_group(folder: str) -> bool:
    try:
        packages = [name for name in os.listdir(folder or ".") if name.endswith("-info")]
    except OSError:
        return False
    for name in packages:
        with contextlib.suppress(OSError):
            if GROUP.encode() in Path(folder, name, "entry_points.txt").read_bytes():
                return True
    return False


@contextlib.contextmanager
def loaded(paths: Iterable[str]) -> Iterator[None]:
    """Run Python files. Inside, they are among `files()`."""
    distinct = {os.path.realpath(path): path for path in paths}.values()
    token = _files.set({path: _run(path) for path in distinct})
    try:
        yield
    finally:
        _files.reset(token)


def files() -> Mapping[str, ModuleType]:
    return _files.get()


def _run(path: str) -> ModuleType:
    """From its source: Python's cache of bytecode misses an edit within the same second."""
    try:
        code = compile(Path(path).read_bytes(), path, "exec")
    except OSError as error:
        raise Error(f"{path}: cannot read it: {error.strerror}") from None
    except (SyntaxError, ValueError) as error:
        raise Error(f"{path}: it is not valid Python: {error}") from None
    name = f"tfopt_plugin{next(_numbers)}"
    spec = importlib.util.spec_from_file_location(name, path, loader=SourceFileLoader(name, path))
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)  # dataclasses look there
    sys.path.insert(0, folder := os.path.dirname(os.path.abspath(path)))  # as for a script
    try:
        with blaming(path):
            exec(code, vars(module))
    finally:
        sys.path.remove(folder)
    return module


def optimizers_of(modules: Iterable[ModuleType]) -> list[Any]:
    found: list[Any] = []
    for module in modules:
        listed = getattr(module, "OPTIMIZERS", ())
        with within(module.__file__):
            require(isinstance(listed, list | tuple), "OPTIMIZERS must be a list")
        found += listed
    return found


def optimizers(options: Mapping[str, Any] | None) -> list[Any]:
    """The users' passes that `options` asks for."""
    given = options if isinstance(options, Mapping) else {}
    are_wanted = given.get("use_plugin_optimizers") in (None, True)
    own = given.get("custom_optimizers")  # `resolve` refuses what is not a list
    return [
        *optimizers_of(installed() if are_wanted else ()),
        *(own if isinstance(own, list | tuple) else ()),
    ]
