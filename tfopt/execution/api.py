"""`compile` and `interpret`."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.rewriter import InsertPoint, Rewriter

from tfopt import targets
from tfopt.backends import cpu
from tfopt.dialects import graph
from tfopt.dialects import module as modules
from tfopt.dialects.base import name_of
from tfopt.errors import Error, require, within
from tfopt.execution.program import Program, Runner
from tfopt.formats.files import PathLike, load
from tfopt.runtime import pool
from tfopt.runtime.executable import Executable
from tfopt.semantics.builders import Evaluator
from tfopt.semantics.trace import require_runnable, shape_deciding_inputs, trace
from tfopt.transforms.optimizer import Options, optimize, resolve
from tfopt.transforms.passes import run_passes


def compile(
    module: ModuleOp | PathLike,
    threads: int | None = None,
    target: str = "cpu",
    options: Options = None,
    numerics: str = "default",
    cache: bool = True,
    **load_options: Any,
) -> Program:
    """Compile a module of any stage, or the file at a path, to native code.

    `threads` is the most that a call uses; by default, every core that the process may run on.
    `target` is "cpu" for this machine, or a lesser one that it can run, such as "avx2".
    `options` and `numerics` are `optimize`'s, and `load_options` are `load`'s keywords.
    `cache=False` forbids keeping compiled code on disk, which this version never does.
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
    optimized = optimize(module, options, numerics)
    passes = cpu.pipeline(target, numerics, threaded=team > 1, options=options)
    source, deciding = name_of(optimized), list[int]()
    with within(source):
        if modules.is_on_tensors(optimized):
            require_runnable(optimized)
            deciding = shape_deciding_inputs(modules.entry(optimized).body.block)
        signature = modules.signature(optimized)

    def build(specialized: ModuleOp) -> Runner:
        run_passes(passes, specialized)
        with within(source):
            return Executable(cpu.emit(specialized, targets.named(target)), team)

    if not deciding and all(port.is_static for port in signature.inputs):
        only = build(optimized)  # now, so that errors come from here and the first call is quick
        return Program(signature, lambda _: only, source=source)
    return Program(
        signature, lambda arrays: build(_specialized(optimized, arrays, deciding)), deciding, source
    )


def _specialized(
    module: ModuleOp, arrays: Sequence[np.ndarray], deciding: Sequence[int]
) -> ModuleOp:
    """A copy for the shapes of `arrays`, and for the values of those that decide other shapes."""
    module = module.clone()
    modules.specialize(module, {position: array.shape for position, array in enumerate(arrays)})
    block = modules.entry(module).body.block
    for position in deciding:
        constant = graph.GraphOp.constant(arrays[position])
        Rewriter.insert_op(constant, InsertPoint.at_start(block))
        block.args[position].replace_all_uses_with(constant.results[0])
    return module


def interpret(module: ModuleOp, options: Options = None) -> Program:
    """A program that runs a graph or HLO module as it is written, op by op in NumPy."""
    modules.require_module(module)
    resolve(options)
    module, source = module.clone(), name_of(module)
    with within(source):
        require(modules.is_on_tensors(module), "only graph and HLO modules can be interpreted")
        require_runnable(module)
        signature = modules.signature(module)

    def run(arrays: Sequence[np.ndarray]) -> tuple[np.ndarray, ...]:
        evaluator = Evaluator()
        with within(source):
            results = trace(
                evaluator, modules.entry(module).body.block, list(map(evaluator.constant, arrays))
            )
            try:
                return tuple(np.array(tensor.value, order="C") for tensor in results)
            except MemoryError:  # a broadcast took none until now
                raise Error("there is not enough memory for the results") from None

    return Program(signature, lambda _: run, source=source)
