"""An optimizing compiler for TensorFlow graphs and StableHLO.

>>> program = tfopt.compile(tfopt.load("model.pb"))
>>> (probabilities,) = program(image)
"""

from typing import TYPE_CHECKING, Any

from tfopt import lazy
from tfopt import runtime as runtime  # now, since it notes the time
from tfopt.errors import Error

if TYPE_CHECKING:
    from tfopt import graph as graph
    from tfopt import jax as jax
    from tfopt import lax as lax
    from tfopt import passes as passes
    from tfopt import testing as testing
    from tfopt.backends.aot import compile_to_object
    from tfopt.backends.saving import save
    from tfopt.execution.api import compile, interpret
    from tfopt.execution.program import Program
    from tfopt.formats.files import load
    from tfopt.transforms.optimizer import optimize

__all__ = [
    "load",
    "optimize",
    "save",
    "compile",
    "compile_to_object",
    "interpret",
    "Program",
    "Error",
]

# Imported on first use, because xDSL and LLVM take a good part of a second to load.
_HOMES = {
    "load": "formats.files",
    "save": "backends.saving",
    "optimize": "transforms.optimizer",
    "compile": "execution.api",
    "compile_to_object": "backends.aot",
    "interpret": "execution.api",
    "Program": "execution.program",
}
_MODULES = ("graph", "jax", "lax", "passes", "testing")  # not in __all__: jax needs an extra


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return lazy.load(f"tfopt.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'tfopt' has no attribute {name!r}")
    return getattr(lazy.load(f"tfopt.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
