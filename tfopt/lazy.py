"""Importing on first use.

A StableHLO model needs none of TensorFlow's ops, their meanings, their passes or protobuf, which
take longer to import than it takes to compile. Code that serves both kinds of model reaches those
through a `Module`.
"""

import importlib
import sys
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

from tfopt import collector


def load(path: str) -> ModuleType:
    """Import the module at a dotted path, without the collector's walks over all that it makes."""
    is_new = path not in sys.modules
    with collector.paused():
        module = importlib.import_module(path)
        if is_new:
            collector.spare_survivors()
    return module


class Module:
    """Stands for the module at a dotted `path`, and imports it when asked for an attribute."""

    def __init__(self, path: str) -> None:
        self.__path = path

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # whoever only inspects this object must not set off the import
            raise AttributeError(name)
        setattr(self, name, value := getattr(load(self.__path), name))
        return value


def exports(package: str, homes: Mapping[str, str]) -> Callable[[str], Any]:
    """A `__getattr__` for a package, which fetches each name from the submodule in `homes`."""
    modules = {name: Module(f"{package}.{home}") for name, home in homes.items()}

    def find(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(modules[name], name)

    return find
