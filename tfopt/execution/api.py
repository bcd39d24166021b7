"""`compile` and `interpret`. They import the compiler only when they need it."""

import os
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from tfopt import lazy
from tfopt.errors import require
from tfopt.execution.files import ModelFile
from tfopt.execution.program import Program
from tfopt.execution.settings import Settings
from tfopt.formats.disk import PathLike, as_path
from tfopt.runtime import TIMEOUT, pool
from tfopt.runtime.cache import Cache

if TYPE_CHECKING:
    from xdsl.dialects.builtin import ModuleOp

files = lazy.Module("tfopt.formats.files")
interpreter = lazy.Module("tfopt.execution.interpreter")
model = lazy.Module("tfopt.execution.model")

Options = Mapping[str, Any] | None


def compile(
    module: "ModuleOp | PathLike",
    threads: int | None = None,
    target: str = "cpu",
    options: Options = None,
    numerics: str = "default",
    cache: bool = True,
    *,
    freeze: bool = True,
    folder: PathLike | None = None,
    timeout: float = TIMEOUT,
    **load_options: Any,
) -> Program:
    """Compile a module of any stage, or the file at a path, to native code.

    `threads` is the most that a call uses; by default, every core that the process may run on.
    `target` is "cpu" for this machine, or a lesser one that it can run, such as "avx2".
    `options` and `numerics` are `optimize`'s, and `load_options` are `load`'s keywords.
    `cache=False` neither looks for compiled code on disk nor keeps it there.
    `freeze=False` keeps the variables that the model never writes, so that you can change them.
    `folder` is the only place where the graph's own ops may save and restore checkpoints.
    `timeout` is how many seconds an op waits for a queue or a mutex before the call fails.
    """
    team = team_size(threads)
    if isinstance(options, Mapping):  # kept for new shapes
        options = {key: tuple(x) if isinstance(x, list) else x for key, x in options.items()}
    kept = Cache.default() if cache else None
    settings = Settings(
        team, target, options, numerics, bool(freeze), folder, _seconds(timeout), kept
    )
    if isinstance(module, str | os.PathLike):
        if kept and folder is None:  # or the first state may depend on the checkpoints there
            return ModelFile(as_path(module), load_options, settings, kept).program()
        module = files.load(module, **load_options)
    else:
        require(not load_options, f"{', '.join(load_options)}: such keywords go with a path")
    return model.compiled(module, settings)


def interpret(
    module: "ModuleOp",
    options: Options = None,
    *,
    folder: PathLike | None = None,
    timeout: float = TIMEOUT,
) -> Program:
    """A program that runs a graph or HLO module as it is written, op by op in NumPy."""
    return interpreter.interpreted(module, options, folder, _seconds(timeout))


def team_size(threads: int | None) -> int:
    require(
        threads is None or (isinstance(threads, int | np.integer) and threads > 0),
        f"threads must be a positive integer, not {threads!r}",
    )
    return int(min(threads or pool.available_threads(), pool.available_threads()))


def _seconds(timeout: float) -> float:
    require(
        isinstance(timeout, int | float) and timeout >= 0,
        f"timeout must be a number of seconds, not {timeout!r}",
    )
    return min(timeout, threading.TIMEOUT_MAX)
