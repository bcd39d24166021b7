"""The ways from a module to its answers, all of which must agree with the reference."""

import contextlib
import dataclasses
import functools
import random
from collections.abc import Iterator
from typing import Any
from unittest import mock

from xdsl.dialects.builtin import ModuleOp

import tfopt
from fuzzing import peers
from fuzzing.cases import Case
from fuzzing.judging import Answer, answers
from tfopt import targets
from tfopt.backends import cpu
from tfopt.dialects import graph
from tfopt.dialects.module import INIT, signature, texts
from tfopt.dialects.verifier import verify
from tfopt.execution import model
from tfopt.execution.settings import Settings
from tfopt.formats import export, graphdef, mlir
from tfopt.runtime.executable import Executable, Image, Loaded
from tfopt.tools import pipelines
from tfopt.transforms import optimizer
from tfopt.transforms.graph.devices import device_kind
from tfopt.transforms.hlo.conditionals import SpeculateBranches
from tfopt.transforms.loop.parallelize import ParallelizeLoops
from tfopt.transforms.numerics import EXACT
from tfopt.transforms.options import DEFAULTS
from tfopt.transforms.passes import Pass, run_passes

OPTIMIZE = "-O"
_SECOND_COMPILES = 0.2  # of programs. Compiling is most of the cost.
_FORK = b"tfopt_parallel_for"


@dataclasses.dataclass(frozen=True)
class _Remembering(Settings):
    images: list[Image] = dataclasses.field(default_factory=list)

    def load(self, image: Any, key: str | None) -> Loaded:
        self.images.extend([image] * isinstance(image, Image))
        return super().load(image, key)


@dataclasses.dataclass(frozen=True)
class Route:
    numerics: str = "exact"
    passes: tuple[str, ...] = ()
    through_text: bool = False  # after the passes
    target: str | None = None  # None for the interpreter
    threads: int = 1
    is_cramped: bool = False  # for tiny caches and eager threads, so small programs act as large
    through_graphdef: bool = False

    def __str__(self) -> str:
        steps = [name if name == OPTIMIZE else f"--{name}" for name in self.passes]
        steps += ["printed and parsed"] * self.through_text
        steps += ["exported and imported"] * self.through_graphdef
        if self.target == peers.PEER:
            steps.append("run by TensorFlow or XLA")
        elif self.target:
            steps.append(f"compiled for {self.target} with {self.threads} thread(s)")
        return f"{' '.join(steps)} at {self.numerics}{', cramped' * self.is_cramped}"

    def rewrite(self, module: ModuleOp) -> None:
        with self._machine():
            for name in self.passes:
                run_passes(_passes(name, self.numerics), module)

    def answers(self, module: ModuleOp, case: Case) -> Iterator[list[Answer]]:
        """For a module that has been rewritten. Code that has threads also runs with only one."""
        if self.passes:
            verify(module)
        if self.through_text:
            module = mlir.parse(mlir.show(module))
        if self.through_graphdef:
            proto, ends = graphdef.from_binary(export.to_binary(module)), signature(module)
            inputs, outputs = ([x.name for x in side] for side in (ends.inputs, ends.outputs))
            module = graphdef.to_module(proto, inputs, outputs, texts(module, INIT))
        if self.target == peers.PEER:
            yield peers.answers(module, case)
            return
        if not self.target:
            yield answers(tfopt.interpret(module), case)
            return
        settings = _Remembering(self.threads, self.target, None, self.numerics, True, None, 0, None)
        settings = dataclasses.replace(settings, checked=self.target not in targets.GPUS)
        with self._machine():
            found = answers(model.compiled(module, settings), case)
        yield found
        if any(_FORK in image.object_code for image in settings.images):
            images = iter(settings.images)
            yield answers(
                model.compiled(module, settings, lambda _: Executable(next(images), 1)), case
            )

    @contextlib.contextmanager
    def _machine(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            if self.is_cramped:
                host = dataclasses.replace(targets.host(), l1_bytes=512, l2_bytes=512)
                eager = functools.partial(ParallelizeLoops, min_work=1)
                stack.enter_context(mock.patch.object(targets, "host", lambda: host))
                stack.enter_context(mock.patch.object(cpu, "ParallelizeLoops", eager))
            yield


@functools.cache
def _passes(name: str, numerics: str) -> list[Pass]:
    if name == OPTIMIZE:
        return optimizer.pipeline(numerics=numerics)
    return pipelines.parse(name, numerics=numerics)


@functools.cache
def pass_names(is_graph: bool) -> list[str]:
    """Those that keep a module's answers, and leave it fit for the interpreter."""
    if is_graph:
        steps = [step for _, step, _ in optimizer.table(DEFAULTS, "default", freeze=True)]
    else:
        steps = [*cpu.pipeline("cpu", until="hlo", takes_graphs=False), SpeculateBranches()]
    return list(dict.fromkeys(step.name for step in steps if not step.IS_LOSSY))


def levels_of(name: str) -> list[str]:
    """The levels at which a pass differs. If it changes nothing at one, it does not at the next."""
    (step,) = _passes(name, "default")
    if hasattr(step, "numerics"):
        return ["default", "exact"]
    return ["exact" if step.LEVEL == EXACT else "default"]


def longer_routes(draw: random.Random, module: ModuleOp) -> Iterator[Route]:
    """A random order of passes, and compiled code."""
    is_graph, levels = graph.has_nodes(module), draw.sample(["exact", "default"], 2)
    names = pass_names(is_graph)
    order = tuple(draw.sample(names, len(names) // 2))
    yield Route(levels[0], order, draw.random() < 0.2, is_cramped=draw.random() < 0.5)
    if is_graph:
        yield Route(levels[1], (OPTIMIZE,), through_graphdef=draw.random() < 0.7)
    before = draw.choices([(), (OPTIMIZE,), order], [8, 1 + 3 * is_graph, 1])[0]
    yield Route(levels[1], before, target="cpu", threads=2, is_cramped=draw.random() < 0.4)
    if draw.random() < _SECOND_COMPILES:
        lesser = "sse2" if targets.runs_here(targets.TARGETS["sse2"]) else "cpu"
        yield Route(levels[0], target=draw.choice(["cpu", "cpu", lesser, targets.SIMULATED_GPU]))
    yield Route("fast", order)


def peer_routes(module: ModuleOp) -> Iterator[Route]:
    """TensorFlow also runs the optimized graph. A peer may round as `default` does."""
    if peers.is_installed(is_graph := graph.has_nodes(module)):
        yield Route("default", target=peers.PEER)
        # Ops on a GPU get its format, which a CPU may lack.
        if is_graph and all(device_kind(op) != "GPU" for op in module.walk()):
            yield Route("default", (OPTIMIZE,), target=peers.PEER)
