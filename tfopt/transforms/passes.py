"""The base of tfopt's passes."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from tfopt import collector
from tfopt.dialects import hlo
from tfopt.dialects.base import name_of
from tfopt.dialects.module import ARENA_BYTES, functions, is_on_tensors
from tfopt.errors import require, within
from tfopt.transforms.numerics import Numerics

T = TypeVar("T")

_analyses: ContextVar[dict[type, Any] | None] = ContextVar("analyses", default=None)


def remembered(analysis: type[T]) -> T:
    """The one instance that the running pass has of a class. Outside a pass, a new one."""
    if (analyses := _analyses.get()) is None:
        return analysis()
    if analysis not in analyses:
        analyses[analysis] = analysis()
    return analyses[analysis]


@dataclass(frozen=True)
class Pass(ModulePass):
    """A pass leaves alone what it does not apply to, so any pipeline can resume at any stage.

    Options are dataclass fields. Those called `numerics` and `target` follow the command's flags.
    """

    LEVEL: ClassVar[Numerics] = Numerics.EXACT  # the most that it changes, where rules do not say
    REPORTS: ClassVar[bool] = False  # whether the command prints its notes unasked
    IS_LOSSY: ClassVar[bool] = False  # it is meant to change answers, so runs only when asked for

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        token = _analyses.set({})
        try:
            with within(name_of(op)):
                is_in_place = self.run(op) in (None, op)
                require(is_in_place, "run must change the module in place, and return nothing")
        finally:
            _analyses.reset(token)

    def run(self, module: ModuleOp) -> None:
        raise NotImplementedError


@dataclass(frozen=True)
class Group(Pass):
    """A pass that only runs others. Whoever watches the passes sees those in its place."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        self.run(op)


@dataclass(frozen=True)
class TensorPass(Pass):
    """A pass on each function of graph or HLO ops."""

    def run(self, module: ModuleOp) -> None:
        if is_rewritable(module):
            module.attributes.pop(ARENA_BYTES, None)  # any change voids an assignment of buffers
            for function in functions(module):
                self.run_on(function)
                function.update_function_type()  # a rewrite can make a result's shape better known

    def run_on(self, function: FuncOp) -> None:
        raise NotImplementedError


def is_rewritable(module: ModuleOp) -> bool:
    """Rewrites assume pure ops. A module with a side effect, which cannot run, is kept as it is."""
    return is_on_tensors(module) and not any(map(hlo.has_side_effect, module.walk()))


def unfused_ops(root: Operation) -> list[Operation]:
    """The ops under `root`, each after those in its regions. Kernels are not looked into."""
    ops: list[Operation] = []
    for op in (op for region in root.regions for block in region.blocks for op in block.ops):
        ops += [op] if isinstance(op, hlo.Fusion) else [*unfused_ops(op), op]
    return ops


def is_free(op: Operation) -> bool:
    """Whether `op` costs nothing beside its users, with which it fuses, but memory elsewhere."""
    if isinstance(op, hlo.Constant):
        return op.value.is_splat
    return isinstance(op, hlo.Iota | hlo.BroadcastInDim | hlo.Reshape | hlo.Slice)


Watcher = Callable[[Pass, ModuleOp], contextlib.AbstractContextManager[None]]
"""It gives a context, inside which the pass runs on the module."""

_watchers: ContextVar[tuple[Watcher, ...]] = ContextVar("watchers", default=())


@contextlib.contextmanager
def watched_by(*watchers: Watcher) -> Iterator[None]:
    """The last watcher is nearest to each pass. None sees the passes that a watcher runs."""
    token = _watchers.set(watchers)
    try:
        yield
    finally:
        _watchers.reset(token)


@collector.paused()
def run_passes(passes: Iterable[Pass], module: ModuleOp) -> None:
    context, watchers = Context(), _watchers.get()
    for step in passes:
        with contextlib.ExitStack() as stack:
            if watchers and not isinstance(step, Group):
                stack.enter_context(watched_by())
                for watcher in watchers:
                    stack.enter_context(watcher(step, module))
            step.apply(context, module)
