"""Race tfopt against each installed peer, and print Markdown tables. Linux only."""

import argparse
import os
import statistics
import sys
import tempfile
from collections.abc import Sequence

from engines import CACHED, ENGINES, OURS
from harness import Figures, built, measure, write_bytecode
from printing import print_header, print_row
from workloads import WORKLOADS

Race = dict[str, Figures | None]
"""By engine, with None where it failed."""


def race(name: str, engines: Sequence[str], threads: int, rounds: int, seconds: float) -> Race:
    """The engines take turns, so that a slow spell of the machine hits them all."""
    workload, failed = WORKLOADS[name], set[str]()
    model = built(name, workload)
    runs = {e: list[Figures]() for e in engines if isinstance(workload, ENGINES[e].kinds)}
    for engine in list(runs) * rounds:
        try:
            if engine in failed:
                continue
            if ENGINES[engine].leaves_files and not runs[engine]:
                measure(engine, workload, model, threads, seconds=0)
            runs[engine].append(measure(engine, workload, model, threads, seconds))
        except Exception as error:
            print(f"{engine} failed on {name}: {error}", file=sys.stderr)
            failed.add(engine)
    return {
        engine: None if engine in failed else Figures(*map(min, zip(*all_runs, strict=True)))
        for engine, all_runs in runs.items()
    }


def speedups(figures: Race) -> dict[str, float]:
    """Each peer's time as a multiple of tfopt's."""
    ours, peers = figures[OURS], figures.keys() - {OURS, CACHED}
    return {peer: theirs.call / ours.call for peer in peers if ours and (theirs := figures[peer])}


def speed_cells(figures: Race, peers: Sequence[str]) -> list[str]:
    if (ours := figures[OURS]) is None:
        return ["failed", *[""] * (len(peers) + 1)]
    ratios = speedups(figures)
    shown = dict.fromkeys(figures, "failed") | {peer: f"{r:.2f}" for peer, r in ratios.items()}
    best = f"**{min(ratios.values()):.2f}**" if ratios else ""
    return [f"{ours.call * 1000:.4g}", *(shown.get(peer, "") for peer in peers), best]


def print_costs(
    caption: str, cell: str, races: dict[tuple[str, int], Race], engines: Sequence[str]
) -> None:
    print_header(caption, ["Workload", "Threads", *engines])
    for key, figures in races.items():
        shown = {engine: cell.format(x) if x else "failed" for engine, x in figures.items()}
        print_row([*key, *(shown.get(engine, "") for engine in engines)])


def parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    installed = [e for e in ENGINES if e not in (OURS, CACHED) and ENGINES[e].is_installed]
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
    flags, races = parse_flags(), dict[tuple[str, int], Race]()
    engines = [OURS, CACHED, *flags.peers]
    write_bytecode()
    for name in flags.workloads:
        built(name, WORKLOADS[name])
    titles = ["Workload", "Threads", "tfopt, ms", *flags.peers, "Best peer"]
    print_header("A call, and each peer's time as a multiple of tfopt's:", titles)
    for name in flags.workloads:
        for threads in flags.threads:
            with tempfile.TemporaryDirectory() as os.environ["TFOPT_CACHE_DIR"]:
                figures = race(name, engines, threads, flags.rounds, flags.seconds)
            races[name, threads] = figures
            print_row([name, threads, *speed_cells(figures, flags.peers)])
    for threads in flags.threads:
        ratios = [speedups(races[name, threads]).values() for name in flags.workloads]
        if all(ratios):
            mean = statistics.geometric_mean(map(min, ratios))
            print_row(["Geometric mean", threads, "", *[""] * len(flags.peers), f"**{mean:.2f}**"])
    print_costs("Seconds to the first result:", "{0.first_result:.2f}", races, engines)
    print_costs("Peak memory, MB:", "{0.megabytes:.0f}", races, engines)
    return not all(figures[OURS] and figures[CACHED] for figures in races.values())


if __name__ == "__main__":
    sys.exit(main())
