"""The passes that run only when an option asks for them, before compiling as well as in `-O`."""

from collections.abc import Mapping
from typing import Any

from tfopt.errors import require
from tfopt.transforms.graph.memory import OptimizeMemory
from tfopt.transforms.graph.precision import AutoMixedPrecision
from tfopt.transforms.graph.precision.lists import TITLES
from tfopt.transforms.graph.scoped_allocator import ScopedAllocator
from tfopt.transforms.passes import Pass

Row = tuple[bool, Pass]


def mixed_precision(on: Mapping[str, Any], numerics: str) -> Row:
    f16 = on["auto_mixed_precision"]
    bf16 = on["auto_mixed_precision_onednn_bfloat16"] or on["auto_mixed_precision_mkl"]
    require(not (f16 and bf16), "the options ask for mixed precision in both f16 and bf16")
    edits = {title: on[f"mixed_precision_{title}"] for title in TITLES}
    if not (f16 or bf16):
        require(not any(edits.values()), "the lists of mixed precision need auto_mixed_precision")
        return False, AutoMixedPrecision()
    return True, AutoMixedPrecision(numerics, "f16" if f16 else "bf16", **edits)


def scoped_allocator(on: Mapping[str, Any]) -> Row:
    return on["scoped_allocator_optimization"], ScopedAllocator(on["scoped_allocator_ops"])


def memory(on: Mapping[str, Any], numerics: str) -> Row:
    return on["memory_budget"] is not None, OptimizeMemory(numerics, on["memory_budget"])
