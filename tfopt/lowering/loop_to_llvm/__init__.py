"""The loop dialect to the LLVM dialect."""

from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp
from xdsl.rewriter import Rewriter

from tfopt import targets
from tfopt.dialects.module import entry, functions, is_on_tensors, require_buffer_signature
from tfopt.errors import require
from tfopt.lowering.loop_to_llvm import denormals
from tfopt.lowering.loop_to_llvm.bodies import FunctionLowering, Output, symbol
from tfopt.lowering.loop_to_llvm.code import POINTER, Code
from tfopt.runtime.executable import ENTRY
from tfopt.transforms.loop.analysis import executions
from tfopt.transforms.passes import Pass

_TINY_OPS = 100  # a kernel that runs fewer is worth inlining, so that its values stay in registers


@dataclass(frozen=True)
class LowerLoopToLlvm(Pass):
    """Turn loops into branches and threaded loops into tasks, under one entry point."""

    name = "lower-loop-to-llvm"
    target: str = targets.HOST

    def run(self, module: ModuleOp) -> None:
        require(not is_on_tensors(module), "run --lower-hlo-to-loop first")
        if not (sources := functions(module)):
            return
        require_buffer_signature(module)
        main, output = entry(module), Output(targets.named(self.target))
        for function in sources:
            require(len(function.body.blocks) == 1, "a function must be a single block")
            work = sum(times for _, times in executions(function.body.block))
            name, is_tiny = (
                symbol(function.sym_name.data),
                function is not main and work < _TINY_OPS,
            )
            lowering = FunctionLowering(output, name, function.args, may_inline=is_tiny)
            lowering.lower_block(function.body.block)
            lowering.finish()

        code = Code(ENTRY, [POINTER] * (1 + len(main.args)), public=True)
        with denormals.flushed(code, output.target):
            code.call(symbol(main.sym_name.data), *code.arguments)

        for function in sources:
            Rewriter.erase_op(function)
        module.body.block.add_ops(
            [*output.globals, *output.imports.values(), *output.functions, code.finish()]
        )
