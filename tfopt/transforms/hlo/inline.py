"""Inlining the functions that JAX splits a program into."""

from dataclasses import dataclass

from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Region
from xdsl.rewriter import InsertPoint, Rewriter

from tfopt.dialects import graph
from tfopt.dialects.module import entry, functions, is_on_tensors
from tfopt.semantics.builders import Emitter
from tfopt.semantics.trace import trace
from tfopt.transforms.passes import Pass


@dataclass(frozen=True)
class InlineCalls(Pass):
    """Inline the calls in an HLO module, leaving only its entry function (XLA: CallInliner)."""

    name = "inline-calls"

    def run(self, module: ModuleOp) -> None:
        ops = [op for function in functions(module) for op in function.body.ops]
        has_calls = any(isinstance(op, func.CallOp) for op in ops)
        if (
            is_on_tensors(module)
            and has_calls
            and not any(isinstance(op, graph.Node) for op in ops)
        ):
            flatten(module)


def flatten(module: ModuleOp) -> None:
    """Replace the module's functions by one, of the HLO ops that the entry function comes to."""
    main = entry(module)
    block = Block(arg_types=main.body.block.arg_types)
    emitter = Emitter(InsertPoint.at_end(block))
    results = trace(emitter, main.body.block, list(map(emitter.wrap, block.args)))
    block.add_op(func.ReturnOp(*(tensor.value for tensor in results)))
    for old, new in zip(main.args, block.args, strict=True):
        new.name_hint = old.name_hint
    type = (block.arg_types, [tensor.value.type for tensor in results])
    Rewriter.replace_op(main, flat := func.FuncOp(main.sym_name.data, type, Region(block)))
    for function in functions(module):
        if function is not flat:
            Rewriter.erase_op(function)
