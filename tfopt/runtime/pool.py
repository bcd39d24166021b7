"""The process's one thread pool. Its code is in pool.ll, which `support` loads."""

import os

PARALLEL_FOR = "tfopt_parallel_for"
_SEATS = 256


def available_threads() -> int:
    """How many threads this process can run at once."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _SEATS)
