"""What the benchmarks share: building workloads, and measuring them in new processes."""

import compileall
import importlib.resources
import multiprocessing
import os
import re
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from engines import ENGINES
from workloads import Workload

FOLDER = Path(__file__).with_name("built")
TOLERANCE = 1e-3  # of the largest expected value
FEWEST_CALLS = 7

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")


class Figures(NamedTuple):
    call: float  # seconds, the median
    first_result: float  # seconds from the start of the process
    megabytes: float  # the most that was resident


def isolated(function: Callable[..., Any], *arguments: Any, cores: int | None = None) -> Any:
    """Call a function in a new process that is pinned, from its start, to so many cores."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:cores])
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            return process.submit(_with_plain_errors, function, *arguments).result()
    finally:
        os.sched_setaffinity(0, allowed)


def _with_plain_errors(function: Callable[..., Any], *arguments: Any) -> Any:
    """Some peers' exceptions cannot be unpickled, and would look like a crash."""
    try:
        return function(*arguments)
    except ImportError:
        raise
    except Exception as error:
        raise RuntimeError(f"{type(error).__name__}: {error}") from error


def write_bytecode() -> None:
    """pip has done so for the peers. A checkout may have none, and would be slower to start."""
    compileall.compile_dir(str(importlib.resources.files("tfopt")), quiet=1)


def built(name: str, workload: Workload) -> Path:
    """The model's file, which is built on first use."""
    if not (folder := FOLDER / name).exists():
        print(f"building {name}", file=sys.stderr)
        try:
            isolated(workload.build, folder)
        except ImportError as error:
            sys.exit(f"cannot build {name}: {error}; install the `peers` extra")
    return folder / workload.MODEL


def measure(engine: str, workload: Workload, model: Path, threads: int, seconds: float) -> Figures:
    """Check the engine's answer and time it, in a process of its own."""
    start = time.monotonic()  # on Linux, all processes share this clock
    return isolated(_measure, engine, workload, model, threads, seconds, start, cores=threads)


def _measure(
    engine: str, workload: Workload, model: Path, threads: int, seconds: float, start: float
) -> Figures:
    call = ENGINES[engine].prepare(model, workload.inputs(), threads)
    results = call()
    first_result = time.monotonic() - start
    median, megabytes = median_time(call, seconds), _peak_megabytes()
    check(results, model)  # last, since it takes memory
    return Figures(median, first_result, megabytes)


def check(results: Sequence[Any], model: Path) -> None:
    expected = np.load(model.with_name("expected.npz")).values()
    for got, wanted in zip(results, expected, strict=True):
        allowed = TOLERANCE * np.abs(wanted).max()
        np.testing.assert_allclose(np.asarray(got), wanted, rtol=0, atol=allowed, strict=True)


def median_time(call: Callable[[], object], seconds: float) -> float:
    return statistics.median(call_times(call, seconds))


def call_times(call: Callable[[], object], seconds: float) -> list[float]:
    times, stop = list[float](), time.perf_counter() + seconds
    while len(times) < FEWEST_CALLS or time.perf_counter() < stop:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return times


def _peak_megabytes() -> float:
    """getrusage would count the parent's peak too."""
    (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kilobytes) / 1024
