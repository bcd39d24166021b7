"""Time tfopt beside each installed peer, and print the ratios as a Markdown table. Linux only."""

import argparse
import multiprocessing
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from engines import ENGINES, OURS
from workloads import WORKLOADS, build, random_arrays

FOLDER = Path(__file__).with_name("built")
TOLERANCE = 1e-3  # of the largest expected value
FEWEST_CALLS = 7

Times = dict[str, float | None]
"""Seconds per call by engine, or None where it failed."""


def isolated(function: Callable[..., Any], *arguments: Any, cores: int | None = None) -> Any:
    """Call a function in a new process that is pinned, from its start, to so many cores."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:cores])
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            return process.submit(function, *arguments).result()
    finally:
        os.sched_setaffinity(0, allowed)


def measure(name: str, engine: str, threads: int, seconds: float) -> float:
    """Check the engine's answer, then give the median time of a call."""
    workload, folder = WORKLOADS[name], FOLDER / name
    call = ENGINES[engine].prepare(folder / workload.MODEL, random_arrays(workload.shapes), threads)
    for got, expected in zip(call(), np.load(folder / "expected.npz").values(), strict=True):
        allowed = TOLERANCE * np.abs(expected).max()
        np.testing.assert_allclose(np.asarray(got), expected, rtol=0, atol=allowed, strict=True)
    times, stop = list[float](), time.perf_counter() + seconds
    while len(times) < FEWEST_CALLS or time.perf_counter() < stop:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def race(name: str, engines: Sequence[str], threads: int, rounds: int, seconds: float) -> Times:
    """The engines take turns, so that a slow spell of the machine hits them all."""
    medians = {e: list[float]() for e in engines if isinstance(WORKLOADS[name], ENGINES[e].kinds)}
    failed = set[str]()
    for engine in list(medians) * rounds:
        if engine not in failed:
            try:
                median = isolated(measure, name, engine, threads, seconds, cores=threads)
                medians[engine].append(median)
            except Exception as error:
                print(f"{engine} failed on {name}: {error}", file=sys.stderr)
                failed.add(engine)
    return {engine: None if engine in failed else min(medians[engine]) for engine in medians}


def cells(times: Times, peers: Sequence[str]) -> list[str]:
    """tfopt's time, then each peer's and the best peer's as a multiple of it."""
    if (ours := times[OURS]) is None:
        return ["failed", *[""] * (len(peers) + 1)]
    ratios = {peer: time / ours for peer in peers if (time := times.get(peer))}
    shown = {peer: "failed" for peer in times} | {p: f"{r:.2f}" for p, r in ratios.items()}
    best = f"**{min(ratios.values()):.2f}**" if ratios else ""
    return [f"{ours * 1000:.4g}", *(shown.get(peer, "") for peer in peers), best]


def print_row(texts: Iterable[object]) -> None:
    print(f"| {' | '.join(map(str, texts))} |", flush=True)


def parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    installed = [name for name, engine in ENGINES.items() if name != OURS and engine.is_installed]
    add = parser.add_argument
    add("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    add("--peers", nargs="*", choices=installed, default=installed)
    add("--threads", nargs="+", type=int, default=[1, 2], help="each count is a race of its own")
    add("--rounds", type=int, default=3, help="how many processes each engine gets")
    add("--seconds", type=float, default=1.5, help="how long each process is timed")
    flags, cores = parser.parse_args(), len(os.sched_getaffinity(0))
    if not all(1 <= threads <= cores for threads in flags.threads):
        parser.error(f"--threads must be from 1 to {cores}, the number of cores")
    if flags.rounds < 1:
        parser.error("--rounds must be at least 1")
    return flags


def main() -> int:
    flags, status = parse_flags(), 0
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    for name in flags.workloads:
        if not (FOLDER / name).exists():
            print(f"building {name}", file=sys.stderr)
            try:
                isolated(build, name, FOLDER / name)
            except ImportError as error:
                sys.exit(f"cannot build {name}: {error}; install the `peers` extra")
    header = ["Workload", "Threads", "tfopt, ms", *flags.peers, "Best peer"]
    print_row(header)
    print_row(["---", *["--:"] * (len(header) - 1)])
    for name in flags.workloads:
        for threads in flags.threads:
            times = race(name, [OURS, *flags.peers], threads, flags.rounds, flags.seconds)
            print_row([name, threads, *cells(times, flags.peers)])
            status |= times[OURS] is None
    return status


if __name__ == "__main__":
    sys.exit(main())
