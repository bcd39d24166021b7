"""Fused HLO to the loop dialect: a function per distinct kernel, and an entry that calls them."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import Rewriter

from tfopt.dialects import hlo, loop
from tfopt.dialects.attributes import to_attribute
from tfopt.dialects.base import describe
from tfopt.dialects.module import (
    TENSOR_TYPES,
    arena_bytes,
    entry,
    functions,
    is_on_tensors,
    terminator,
)
from tfopt.dialects.types import Spec
from tfopt.errors import Error, require, within
from tfopt.lowering.hlo_to_loop.kernel import build_kernel, fingerprint
from tfopt.transforms.passes import Pass


@dataclass(frozen=True)
class LowerHloToLoop(Pass):
    """Turn each fusion into scalar loop nests. Buffers must have been assigned.

    The entry function then takes a buffer for each input and each output, and the arena.
    """

    name = "lower-hlo-to-loop"

    def run(self, module: ModuleOp) -> None:
        if is_on_tensors(module):
            main = entry(module)
            lowered = _Lowering(main, arena_bytes(module)).run()
            module.attributes[TENSOR_TYPES] = main.function_type
            for function in functions(module):
                Rewriter.erase_op(function)
            module.body.block.add_ops(lowered)


class _Lowering:
    def __init__(self, main: func.FuncOp, arena_bytes: int) -> None:
        self._source = main.body.block
        ends = [*self._source.args, *terminator(self._source).operands]
        specs = [*map(Spec.of, ends), Spec(np.dtype("int8"), (arena_bytes,))]
        self._block = Block(arg_types=map(loop.buffer_type, specs))
        self._arena = self._block.args[-1]
        self._arena.name_hint = "arena"
        self._buffers: dict[SSAValue, SSAValue] = dict(zip(ends, self._block.args, strict=False))
        is_fused = all(isinstance(value.owner, hlo.Fusion) for value in ends[len(main.args) :])
        require(is_fused and len(self._buffers) == len(ends), "run --fuse first")
        self._kernels: dict[Hashable, func.FuncOp] = {}

    def run(self) -> list[func.FuncOp]:
        for op in list(self._source.ops)[:-1]:
            with within(describe(op)):
                self._lower(op)
        self._block.add_op(func.ReturnOp())
        return [
            *self._kernels.values(),
            func.FuncOp("main", (self._block.arg_types, []), Region(self._block)),
        ]

    def _lower(self, op: Operation) -> None:
        match op:
            case hlo.Constant():
                self._define(op, loop.Data, value=op.value)
            case hlo.Reshape():
                self._define(op, loop.View, self._buffers[op.operands[0]], offset=0)
            case hlo.Fusion():
                if op.result not in self._buffers:
                    require(op.offset is not None, "run --assign-buffers first")
                    self._define(op, loop.View, self._arena, offset=op.offset)
                if (key := fingerprint(op)) not in self._kernels:
                    self._kernels[key] = build_kernel(f"kernel{len(self._kernels)}", op)
                buffers = [self._buffers[value] for value in (*op.operands, op.result)]
                call = func.CallOp(self._kernels[key].sym_name.data, buffers, [])
                call.location = op.location
                self._block.add_op(call)
            case _:
                raise Error("is not in a kernel; run --lower-graph-to-hlo and --fuse first")

    def _define(
        self, op: Operation, kind: type[Operation], *operands: SSAValue, **properties: object
    ) -> None:
        buffer = kind.create(
            operands=operands,
            result_types=[loop.buffer_type(Spec.of(op.results[0]))],
            properties={name: to_attribute(value) for name, value in properties.items()},
        )
        self._block.add_op(buffer)
        self._buffers[op.results[0]] = buffer.results[0]
