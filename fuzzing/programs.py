"""Random programs: each route from a module to its answers, against the unoptimized reference."""

import argparse
import contextlib
import dataclasses
import importlib
import json
import random
import traceback
from collections.abc import Iterator
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp

from fuzzing import routes
from fuzzing.campaign import Finding, Trial, tally
from fuzzing.cases import Case, files_of, read
from fuzzing.judging import Judge
from fuzzing.reducing import reduced
from fuzzing.routes import Route
from tfopt import collector
from tfopt.dialects import graph
from tfopt.transforms import remarks
from tfopt.transforms.fixed_point import Fingerprint

_GENERATORS = "fuzzing.hlo_programs", "fuzzing.graph_programs"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--replay", type=Path, help="show the finding that is kept in this folder")
    parser.add_argument("--rewrites", action="store_true", help="count the rewrites that fire")
    parser.add_argument(
        "--peers", action="store_true", help="also compare with TensorFlow and XLA, if installed"
    )


def trial(arguments: argparse.Namespace) -> Trial:
    if arguments.replay:
        arguments.seeds = range(1)
        return lambda _: replay(arguments.replay)

    def checked(seed: int) -> Finding | None:
        with remarks.heard_by(_count) if arguments.rewrites else contextlib.nullcontext():
            return check(seed, arguments.peers)

    return checked


def _count(remark: remarks.Remark) -> None:
    if remark.verdict == "fired":
        tally[f"programs in which {remark.rewrite} fired"] = 1


def generate(seed: int) -> Case:
    return importlib.import_module(_GENERATORS[seed % 2]).generate(seed)


@collector.paused()
def check(seed: int, with_peers: bool = False) -> Finding | None:
    judge = Judge(case := generate(seed))
    for route, words in _objections(judge, random.Random(seed), with_peers):
        return _finding(case, route, words)
    return None


def _objections(judge: Judge, draw: random.Random, with_peers: bool) -> Iterator[tuple[Route, str]]:
    """Each pass alone, and then the longer routes. No module is judged twice."""
    module, fingerprint = judge.case.module, Fingerprint()
    original, copy = fingerprint(module), module.clone()
    judged = {(original, "exact"), (original, "default")}
    for name in routes.pass_names(graph.has_nodes(module)):
        for numerics in routes.levels_of(name):
            route = Route(numerics, (name,))
            try:
                route.rewrite(copy)
            except Exception:
                yield route, _failure()
            if (state := fingerprint(copy)) == original:
                break
            tally[f"programs that --{name} changed"] = 1
            if (state, numerics) not in judged and (words := _objection(judge, route, copy)):
                yield route, words
            judged.add((state, numerics))
            copy = module.clone()
    others = routes.peer_routes(module) if with_peers else ()
    for route in (*routes.longer_routes(draw, module), *others):
        if words := _objection(judge, route):
            yield route, words


def _objection(judge: Judge, route: Route, rewritten: ModuleOp | None = None) -> str | None:
    try:
        if rewritten is None:
            route.rewrite(rewritten := judge.case.module.clone())
        runs = list(route.answers(rewritten, judge.case))
    except Exception:
        return _failure()
    if route.numerics == "fast":  # it promises no values, but its modules must be valid
        return None
    objections = (judge.objection(found, route.numerics == "exact") for found in runs)
    return next(filter(None, objections), None)


def _failure() -> str:
    return f"it fails:\n{traceback.format_exc(limit=-3)}"


def _finding(case: Case, route: Route, words: str) -> Finding:
    def fails(case: Case, route: Route) -> bool:
        found = _objection(Judge(case), route)
        return found is not None and found[:7] == words[:7]

    for name in route.passes:
        fewer = dataclasses.replace(route, passes=tuple(x for x in route.passes if x != name))
        route = fewer if fails(case, fewer) else route
    case = reduced(case, lambda smaller: fails(smaller, route))
    files = files_of(case) | {"route.json": json.dumps(dataclasses.asdict(route)).encode()}
    advice = "to see it again: python -m fuzzing programs --replay FOLDER"
    return Finding(f"{route}: {_objection(Judge(case), route) or words}\n{advice}", files)


def replay(folder: Path) -> Finding | None:
    fields = json.loads((folder / "route.json").read_text())
    route = Route(**fields | {"passes": tuple(fields["passes"])})
    words = _objection(Judge(read(folder)), route)
    return Finding(f"{route}: {words}") if words else None
