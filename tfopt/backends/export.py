"""The LLVM dialect to LLVM IR.

xDSL converts each op that it knows. The walk is ours, since xDSL's cannot be given more ops, drops
linkage and attributes, and would copy the weights into the IR as text.
"""

import copy
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from xdsl.backend.llvm.convert_op import convert_op
from xdsl.backend.llvm.convert_type import convert_type
from xdsl.dialects import llvm
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from tfopt.dialects import llvm as extra
from tfopt.errors import Error

# Unless told, LLVM turns comparisons into tests of bits, for which a subnormal is not zero.
_FLUSHES = '"denormal-fp-math"="preserve-sign"'


def _fcmp(builder: ir.IRBuilder, op: extra.FCmpOp, x: Any, y: Any) -> Any:
    return _insert(builder, ir.FCMPInstr(builder.block, op.predicate.data, x, y))


def _gep(builder: ir.IRBuilder, op: extra.GEPOp, base: Any, offset: Any) -> Any:
    pointer = builder.gep(base, [offset], source_etype=convert_type(op.elem_type))
    pointer.type = convert_type(op.res.type)
    return pointer


def _alloca(builder: ir.IRBuilder, op: llvm.AllocaOp, size: Any) -> Any:
    pointer = cast(Any, builder.alloca(convert_type(op.elem_type), size))
    pointer.type, pointer.align = ir.PointerType(), op.alignment and op.alignment.value.data
    return pointer


def _call_indirect(
    builder: ir.IRBuilder, op: extra.CallIndirectOp, callee: Any, *rest: Any
) -> None:
    callee = copy.copy(callee)  # llvmlite looks for the function's type on the pointer
    callee.type = ir.FunctionType(ir.VoidType(), [x.type for x in rest]).as_pointer()
    builder.call(callee, rest)


def _insert(builder: ir.IRBuilder, instruction: ir.Instruction) -> ir.Instruction:
    builder._insert(instruction)
    return instruction


_CONVERTERS: dict[type[Operation], Callable[..., Any]] = {
    extra.FCmpOp: _fcmp,
    extra.GEPOp: _gep,
    extra.CallIndirectOp: _call_indirect,
    llvm.AllocaOp: _alloca,
    extra.SelectOp: lambda builder, _, *operands: builder.select(*operands),
    extra.ExtractElementOp: lambda builder, _, *operands: builder.extract_element(*operands),
    extra.UIToFPOp: lambda builder, op, x: builder.uitofp(x, convert_type(op.result.type)),
}


class _Global(ir.GlobalVariable):
    text = ""  # what follows its name

    def descr(self, buf: list[str]) -> None:
        buf.append(self.text)


def to_llvm_ir(
    module: ModuleOp, define: Callable[[llvm.GlobalOp], str] | None = None, tuning: str = ""
) -> str:
    """`define` gives a global's definition. Without it each is declared, for the loader to supply.

    `tuning` names a CPU to schedule for, which adds nothing to the instructions that may be used.
    """
    result = ir.Module()
    definitions: list[tuple[llvm.FuncOp, ir.Function]] = []
    for op in module.ops:
        match op:
            case llvm.GlobalOp():
                variable = _Global(result, convert_type(op.global_type), op.sym_name.data)
                variable.type = ir.PointerType()
                variable.text = define(op) if define else f"external constant {variable.value_type}"
            case llvm.FuncOp():
                definitions.append((op, _declare(result, op)))
            case _ if op.name != "graph.variable":
                raise Error(f"{op.name} is not in the LLVM dialect")
    for op, function in definitions:
        _define(function, op)
        if tuning:
            set.add(function.attributes, f'"tune-cpu"="{tuning}"')
    return str(result)


def _declare(module: ir.Module, op: llvm.FuncOp) -> ir.Function:
    function = ir.Function(module, convert_type(op.function_type), op.sym_name.data)
    function.linkage = op.linkage.linkage.data
    function.attributes.add("nounwind")
    set.add(function.attributes, _FLUSHES)  # llvmlite's own method refuses what it does not know
    if "no_inline" in op.attributes or op.no_inline:
        function.attributes.add("noinline")
    elif "always_inline" in op.attributes:
        function.attributes.add("alwaysinline")
    for argument, attributes in zip(function.args, op.arg_attrs or (), strict=False):
        if "llvm.noalias" in attributes.data:
            argument.add_attribute("noalias")
    return function


def _define(function: ir.Function, op: llvm.FuncOp) -> None:
    blocks = {block: function.append_basic_block() for block in op.body.blocks}
    builders = {block: ir.IRBuilder(target) for block, target in blocks.items()}
    values: dict[SSAValue, Any] = {}
    for block, builder in builders.items():
        is_entry = block is op.body.first_block
        arguments = (
            function.args if is_entry else [builder.phi(convert_type(t)) for t in block.arg_types]
        )
        values.update(zip(block.args, arguments, strict=True))
    for block, builder in builders.items():
        for inner in block.ops:
            if converter := _CONVERTERS.get(type(inner)):
                result = converter(builder, inner, *(values[x] for x in inner.operands))
                values.update(dict.fromkeys(inner.results, result))
            else:
                convert_op(inner, builder, values, blocks)
