"""Flushing subnormal numbers to zero, as TensorFlow does, and putting the caller's mode back."""

import contextlib
from collections.abc import Iterator

from xdsl.dialects.builtin import i32, i64
from xdsl.ir import SSAValue

from tfopt.lowering.loop_to_llvm.code import Code
from tfopt.targets import Target

# Whatever the caller has set, each also rounds to nearest and traps on nothing.
_MODES = {
    "x86_64": 1 << 15 | 0x3F << 7 | 1 << 6,  # MXCSR: FTZ, every exception masked, and DAZ
    "aarch64": 1 << 24,  # FPCR: FZ
    "armv7": 1 << 24,  # FPSCR: FZ
}
_REGISTERS = {"aarch64": ("aarch64.{}.fpcr", i64), "armv7": ("arm.{}.fpscr", i32)}


@contextlib.contextmanager
def flushed(code: Code, target: Target) -> Iterator[None]:
    """Only calls may go inside: LLVM would move arithmetic across the change of mode."""
    if target.architecture not in _MODES:  # it keeps its subnormals
        yield
        return
    saved = _read_mode(code, target)
    _write_mode(code, target, code.constant(_MODES[target.architecture], saved.type))
    yield
    _write_mode(code, target, saved)


def _read_mode(code: Code, target: Target) -> SSAValue:
    if target.architecture in _REGISTERS:
        name, type = _REGISTERS[target.architecture]
        return code.intrinsic(name.format("get"), [], type)
    code.intrinsic("x86.sse.stmxcsr", [cell := code.stack(4)])
    return code.load(cell, i32, 4)


def _write_mode(code: Code, target: Target, mode: SSAValue) -> None:
    if target.architecture in _REGISTERS:
        code.intrinsic(_REGISTERS[target.architecture][0].format("set"), [mode])
    else:
        code.store(mode, cell := code.stack(4), 4)
        code.intrinsic("x86.sse.ldmxcsr", [cell])
