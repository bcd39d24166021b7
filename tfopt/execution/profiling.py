"""Where a compiled model spends its time, kernel by kernel."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from xdsl.dialects import func
from xdsl.dialects.builtin import FunctionType, ModuleOp, i64
from xdsl.ir import Operation, SSAValue

from tfopt.backends import cpu
from tfopt.dialects import loop
from tfopt.dialects import module as modules
from tfopt.dialects.base import name_of
from tfopt.dialects.loop import Index, Number
from tfopt.dialects.types import INT64, Spec, dtype_of
from tfopt.execution.api import compile
from tfopt.transforms.essentials import Essentials
from tfopt.transforms.loop.analysis import executions
from tfopt.transforms.passes import run_passes

_FLOPS: dict[type[Operation], int] = {
    **dict.fromkeys((loop.Add, loop.Sub, loop.Mul, loop.Div, loop.Max, loop.Min, loop.Sqrt), 1),
    **dict.fromkeys((loop.Fma, loop.ExactFma), 2),
}


@dataclass(frozen=True)
class KernelProfile:
    """Totals for one call of the model, in which a kernel inside a loop runs many times."""

    node: str
    buffers: Sequence[Spec]
    seconds: float
    flops: int
    bytes: int  # each counted once per run, as if the caches were perfect


def profile(
    module: ModuleOp, inputs: Sequence[np.ndarray], threads: int = 1, calls: int = 30
) -> list[KernelProfile]:
    """The least time that each kernel takes in several calls. All shapes must be static."""
    module = Essentials(None, "default", freeze=True).on_copy(module)
    run_passes(cpu.pipeline("cpu", until="loop", threaded=threads > 1, cores=threads), module)
    kernels = {function.sym_name.data: function for function in modules.functions(module)}
    sites = [op for op in modules.entry(module).walk() if isinstance(op, func.CallOp)]
    _add_stopwatches(module, sites)
    program = compile(module, threads, cache=False)
    totals = np.min([program(*inputs)[0] for _ in range(calls)], axis=0).tolist()
    return [
        _summary(site, kernels[site.callee.string_value()], runs, nanoseconds)
        for site, (runs, nanoseconds) in zip(sites, totals, strict=True)
    ]


def _add_stopwatches(module: ModuleOp, sites: Sequence[func.CallOp]) -> None:
    """Give the module a new first output, with the runs and the nanoseconds of each call site."""
    main, ends, spec = (
        modules.entry(module),
        modules.signature(module),
        Spec(INT64, (len(sites), 2)),
    )
    old = module.attributes[modules.TENSOR_TYPES]
    assert isinstance(old, FunctionType)
    new = FunctionType.from_lists(old.inputs.data, [spec.type, *old.outputs])
    module.attributes[modules.TENSOR_TYPES] = new
    modules.set_texts(module, modules.OUTPUTS, ["totals", *(port.name for port in ends.outputs)])
    totals = main.body.block.insert_arg(loop.buffer_type(spec), len(old.inputs))
    main.update_function_type()
    main.body.block.insert_op_before(
        zero := loop.Constant.make(0, INT64), next(iter(main.body.ops))
    )
    for row, site in enumerate(sites):
        loop.before(site)(start := loop.Clock.create(result_types=[i64]))
        insert = loop.after(site)
        insert(stop := loop.Clock.create(result_types=[i64]))
        elapsed = Number(stop.result, insert) - Number(start.result, insert)
        for column, amount in enumerate((1, elapsed)):
            place = Index(offset=2 * row + column)
            loop.after(zero)(loop.Store.make([totals, zero.result], place))
            insert(total := loop.Load.make([totals], place, [i64]))
            insert(loop.Store.make([totals, (Number(total.value, insert) + amount).value], place))


def _summary(site: func.CallOp, kernel: func.FuncOp, runs: int, nanoseconds: int) -> KernelProfile:
    flops, touched = 0, dict[SSAValue, int].fromkeys(kernel.args, 0)
    for op, times in executions(kernel.body.block):
        if isinstance(op, loop.Access) and op.buffer in touched:
            lanes = loop.lanes_of(op.value.type) or 1
            touched[op.buffer] += times * lanes * dtype_of(op.value.type).itemsize
        elif type(op) in _FLOPS and dtype_of(type_ := op.result_types[0]).kind == "f":
            flops += times * (loop.lanes_of(type_) or 1) * _FLOPS[type(op)]
    size = sum(min(count, Spec.of(buffer).nbytes) for buffer, count in touched.items())
    buffers = list(map(Spec.of, site.operands))
    return KernelProfile(name_of(site) or "", buffers, nanoseconds / 1e9, runs * flops, runs * size)
