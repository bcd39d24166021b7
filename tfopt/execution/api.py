"""`compile` and `interpret`."""

import contextlib
import os
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.dialects.builtin import ModuleOp, UnknownLoc

from tfopt import lazy, targets
from tfopt.backends import cpu
from tfopt.dialects import graph
from tfopt.dialects import module as modules
from tfopt.dialects.base import name_of
from tfopt.errors import require, within
from tfopt.execution.program import Program, Runner, fresh_arrays
from tfopt.execution.variables import Variables
from tfopt.formats.disk import PathLike
from tfopt.formats.files import load
from tfopt.runtime import checks, pool
from tfopt.runtime.executable import Executable
from tfopt.runtime.signature import Signature
from tfopt.semantics.run import TIMEOUT, Run, Store
from tfopt.semantics.trace import initial_state, require_runnable, trace
from tfopt.semantics.values import Variable
from tfopt.transforms.essentials import Essentials
from tfopt.transforms.options import Options, resolve
from tfopt.transforms.passes import run_passes

executors = lazy.Module("tfopt.execution.executor")
raising = lazy.Module("tfopt.transforms.graph.raising")
strip_debug = lazy.Module("tfopt.transforms.graph.strip_debug")


def compile(
    module: ModuleOp | PathLike,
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
    `cache=False` forbids keeping compiled code on disk, which this version never does.
    `freeze=False` keeps the variables that the model never writes, so that you can change them.
    `folder` is the only place where the graph's own ops may save and restore checkpoints.
    `timeout` is how many seconds an op waits for a queue or a mutex before the call fails.
    """
    if isinstance(module, str | os.PathLike):
        module = load(module, **load_options)
    else:
        require(not load_options, f"{', '.join(load_options)}: such keywords go with a path")
    require(
        threads is None or (isinstance(threads, int | np.integer) and threads > 0),
        f"threads must be a positive integer, not {threads!r}",
    )
    require(targets.runs_here(targets.named(target)), f"this machine cannot run {target} code")
    team = min(threads or pool.available_threads(), pool.available_threads())
    optimized = Essentials(options, numerics, bool(freeze)).on_copy(module)
    passes = cpu.pipeline(target, numerics, threaded=team > 1, options=options, takes_graphs=False)
    source = name_of(optimized)

    def build(static: ModuleOp) -> Runner:
        static.location = UnknownLoc()  # errors get the file's name from the caller
        run_passes(passes, static)
        return Executable(cpu.emit(static, targets.named(target)), team)

    with within(source):
        if modules.is_on_tensors(optimized):
            require_runnable(optimized)
        signature = modules.signature(optimized)
        store, variables = _state(optimized, folder, timeout)
        if not (modules.is_on_tensors(optimized) and graph.has_nodes(optimized)):
            runner = _with_state(build(optimized), signature, store, source)
            return Program(signature, lambda _: runner, variables, source)
        executor = executors.Executor(optimized, build, store)
    executor.prepare()
    return Program(signature, executor.runner_for, variables, source, executor.host_ops)


def interpret(
    module: ModuleOp,
    options: Options = None,
    *,
    folder: PathLike | None = None,
    timeout: float = TIMEOUT,
) -> Program:
    """A program that runs a graph or HLO module as it is written, op by op in NumPy."""
    modules.require_module(module)
    strips = resolve(options)["debug_stripper"]
    module, source = module.clone(), name_of(module)
    run_passes([raising.RaiseControlFlow(), *[strip_debug.StripDebug()] * bool(strips)], module)
    with within(source):
        require(modules.is_on_tensors(module), "only graph and HLO modules can be interpreted")
        require_runnable(module)
        signature = modules.signature(module)
        store, variables = _state(module, folder, timeout)
    block, count = modules.entry(module).body.block, len(signature.outputs)

    def run(arrays: Sequence[np.ndarray]) -> tuple[np.ndarray, ...]:
        """What compiled code does for the same module."""
        call = Run(store=store)
        with within(source), call.at_end:
            tensors = trace(call.builder, block, list(map(call.builder.constant, arrays)), call)
            results = fresh_arrays(tensors)
            for variable, value in zip(
                arrays[len(signature.inputs) :], results[count:], strict=False
            ):
                variable[...] = value
            if signature.checks and results[-1][0]:
                raise checks.failure(results[-1], signature.checks)
        return results[:count]

    runner = _with_state(run, signature, store, None)
    return Program(signature, lambda _: runner, variables, source)


def _state(module: ModuleOp, folder: PathLike | None, timeout: float) -> tuple[Store, Variables]:
    require(
        isinstance(timeout, int | float) and timeout >= 0,
        f"timeout must be a number of seconds, not {timeout!r}",
    )
    checkpoints = None
    if folder is not None:
        from tfopt.formats.checkpoint import Folder  # protobuf is slow to import

        checkpoints = Folder(folder)
    store = initial_state(module, checkpoints, min(timeout, threading.TIMEOUT_MAX))
    return store, Variables(store, modules.texts(module, modules.FROZEN))


def _with_state(runner: Runner, signature: Signature, store: Store, source: str | None) -> Runner:
    """For a module that has been lowered, and so takes its variables as further arguments."""
    handles = [Variable(port.name) for port in signature.variables]
    for port, handle in zip(signature.variables, handles, strict=True):
        has_value = handle in store and store[handle].spec == (port.dtype, port.shape)
        require(has_value, f"variable {port.name!r} needs a value of its type")

    def run(arrays: Sequence[np.ndarray]) -> tuple[np.ndarray, ...]:
        with within(source), store.lock if handles else contextlib.nullcontext():
            return runner([*arrays, *(store[handle].value for handle in handles)])

    return run if handles or signature.checks else runner
