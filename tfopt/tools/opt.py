"""`tfopt`: run passes on a model, and print or save the result."""

import argparse
import contextlib
import functools
import sys
import time
from collections.abc import Iterator, Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from tfopt.backends import cpu
from tfopt.backends.saving import save
from tfopt.dialects.module import verify
from tfopt.errors import Error, within
from tfopt.formats import mlir
from tfopt.tools import pipelines
from tfopt.tools.command import command, load_model, parser_for
from tfopt.transforms import optimizer
from tfopt.transforms.passes import Pass, run_passes, watched_by


@command
def main(arguments: list[str]) -> None:
    parser = _parser()
    flags = parser.parse_args(list(map(_as_pipeline, arguments)))
    if flags.list_passes:
        print(*pipelines.catalogue(), sep="\n")
        return
    if flags.summary:
        from tfopt.tools.summary import summarize  # protobuf is slow to import

        print(*summarize(flags), sep="\n")
        return
    try:
        passes = list(_passes(flags))
    except Error as error:
        parser.error(str(error))
    module = load_model(flags)
    timings: list[tuple[str, float]] = []
    with watched_by(functools.partial(_watch, timings, flags.print_after_all)):
        run_passes(passes, module)
    if flags.time_passes:
        _report(timings)
    if flags.output is None:
        sys.stdout.write(mlir.show(module))
    else:
        save(module, flags.output)


def _parser() -> argparse.ArgumentParser:
    parser = parser_for("tfopt", "Run passes on a model, in the order given, and print its MLIR.")
    about = "--NAME or --NAME='option=value ...' runs one pass; --list-passes names them."
    add = parser.add_argument_group("passes", about).add_argument
    add("-O", dest="steps", action="append_const", const=("-O", ""), help="the default pipeline")
    add(
        "-p",
        "--passes",
        dest="steps",
        action="append",
        type=lambda text: ("-p", text),
        metavar="'A,B{OPTION=1}'",
        help="several passes",
    )
    add(
        "--lower-to",
        dest="steps",
        action="append",
        type=lambda stage: ("--lower-to", stage),
        metavar="|".join(cpu.STAGES),
        help="the compiler's passes, up to the end of a stage",
    )
    parser.add_argument("--summary", action="store_true", help="describe the model instead")
    add("--list-passes", action="store_true", help="describe every pass")
    add("--print-after-all", action="store_true", help="print the IR after each pass, to stderr")
    add("--time-passes", action="store_true", help="print each pass's time, to stderr")
    parser.add_argument(
        "-o", dest="output", metavar="OUT", help="write a .mlir, .pb or .pbtxt file instead"
    )
    return parser


def _as_pipeline(argument: str) -> str:
    """A pass's own flag is short for -p. argparse would take the file after it for its options."""
    name, _, options = argument.removeprefix("--").partition("=")
    if argument.startswith("--") and name in pipelines.PASSES:
        return f"--passes={name}{{{options}}}" if options else f"--passes={name}"
    return argument


def _passes(flags: argparse.Namespace) -> Iterator[Pass]:
    for step in flags.steps or ():
        match step:
            case "-O", _:
                yield from optimizer.pipeline(numerics=flags.numerics)
            case "-p", text:
                yield from pipelines.parse(text, numerics=flags.numerics, target=flags.target)
            case "--lower-to", stage:
                yield from cpu.pipeline(flags.target, flags.numerics, until=stage)


@contextlib.contextmanager
def _watch(
    timings: list[tuple[str, float]], prints: bool, step: ModulePass, module: ModuleOp
) -> Iterator[None]:
    start = time.perf_counter()
    yield
    timings.append((step.name, time.perf_counter() - start))
    if prints:
        print(f"// After {step.name}\n{mlir.show(module)}", file=sys.stderr)
    with within(f"after --{step.name}"):
        verify(module)


def _report(timings: Sequence[tuple[str, float]]) -> None:
    for name, seconds in [*timings, ("total", sum(seconds for _, seconds in timings))]:
        print(f"{seconds * 1000:10.1f} ms  {name}", file=sys.stderr)
