"""The process's one thread pool. Its code is in pool.ll."""

import functools
import os
from importlib import resources
from string import Template

from llvmlite import binding

from tfopt import targets
from tfopt.runtime import native

PARALLEL_FOR = "tfopt_parallel_for"
_RESET = "tfopt_reset_pool"
_SEATS = 256
_PAUSE = {
    "x86_64": "call void @llvm.x86.sse2.pause()",
    "aarch64": "call void @llvm.aarch64.hint(i32 1)",
}


def available_threads() -> int:
    """How many threads this process can run at once."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _SEATS)


@functools.cache
def parallel_for_address() -> int:
    """Load the pool. Its threads start when a job first needs them."""
    target = targets.host()
    machine = native.target_machine(target)
    source = Template(resources.files("tfopt.runtime").joinpath("pool.ll").read_text())
    module = binding.parse_assembly(
        source.substitute(pause=_PAUSE[target.architecture]), binding.create_context()
    )
    library = native.link(machine.emit_object(module), [PARALLEL_FOR, _RESET], {})
    library.detach()  # never unload: that would pull the code from under a spinning worker
    os.register_at_fork(after_in_child=native.ffi.cast("void(*)(void)", library[_RESET]))
    return library[PARALLEL_FOR]
