"""The kernel that calls a C function."""

from collections.abc import Sequence

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Operation, SSAValue

from tfopt.dialects import hlo, loop
from tfopt.dialects.hlo.c_call import C_FUNCTIONS, Buffer
from tfopt.dialects.types import Spec
from tfopt.lowering.hlo_to_loop.nest import Buffers


def c_call(op: hlo.CCall, buffers: Buffers, targets: Sequence[SSAValue]) -> list[Operation]:
    function, memory = C_FUNCTIONS[op.callee.data], [*(buffers[x] for x in op.operands), *targets]
    specs = [Spec.of(value) for value in (*op.operands, *op.results)]
    constants, passed = list[Operation](), list[SSAValue]()
    for argument in function.arguments(Buffer.each(specs), op.params["config"]):
        if isinstance(argument, Buffer):
            passed.append(memory[argument.position])
        else:
            constants.append(constant := loop.Constant.make(argument, argument.dtype))
            passed.append(constant.result)
    symbol = {"symbol": StringAttr(function.symbol)}
    return [*constants, loop.CCall.create(operands=passed, properties=symbol)]
