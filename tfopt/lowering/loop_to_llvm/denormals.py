"""Flushing subnormal numbers to zero, as TensorFlow does, and putting the caller's mode back."""

import contextlib
from collections.abc import Iterator

from xdsl.dialects import llvm
from xdsl.dialects.builtin import i32, i64
from xdsl.ir import SSAValue

from tfopt.lowering.loop_to_llvm.code import Code
from tfopt.targets import Target

_FLUSH_BITS = {"x86_64": 1 << 15 | 1 << 6, "aarch64": 1 << 24}  # FTZ and DAZ in MXCSR; FZ in FPCR


@contextlib.contextmanager
def flushed(code: Code, target: Target) -> Iterator[None]:
    """Only calls may go inside: LLVM would move arithmetic across the change of mode."""
    saved = _read_mode(code, target)
    _write_mode(
        code,
        target,
        code.op(llvm.OrOp, saved, code.constant(_FLUSH_BITS[target.architecture], saved.type)),
    )
    yield
    _write_mode(code, target, saved)


def _read_mode(code: Code, target: Target) -> SSAValue:
    if target.architecture == "aarch64":
        return code.intrinsic("aarch64.get.fpcr", [], i64)
    code.intrinsic("x86.sse.stmxcsr", [cell := code.stack(4)])
    return code.load(cell, i32, 4)


def _write_mode(code: Code, target: Target, mode: SSAValue) -> None:
    if target.architecture == "aarch64":
        code.intrinsic("aarch64.set.fpcr", [mode])
    else:
        code.store(mode, cell := code.stack(4), 4)
        code.intrinsic("x86.sse.ldmxcsr", [cell])
