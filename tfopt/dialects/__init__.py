"""The IR at each stage: graph, hlo, loop, llvm."""

import functools
import importlib

from xdsl.context import Context
from xdsl.ir import Dialect

from tfopt import lazy


def context() -> Context:
    """A context that can parse every stage. Each dialect is imported when it is first met."""

    def loader(module: str, dialect: str) -> Dialect:
        return getattr(lazy.load(module), dialect)

    context = Context()
    for name, home in _DIALECTS.items():
        context.register_dialect(name, functools.partial(loader, *home))
    return context


_DIALECTS = {
    "builtin": ("xdsl.dialects.builtin", "Builtin"),
    "func": ("xdsl.dialects.func", "Func"),
    "graph": ("tfopt.dialects.graph", "Graph"),
    "stablehlo": ("tfopt.dialects.hlo", "StableHLO"),
    "chlo": ("tfopt.dialects.hlo", "CHLO"),
    "hlo": ("tfopt.dialects.hlo", "HLO"),
    "loop": ("tfopt.dialects.loop", "Loop"),
    "llvm": ("tfopt.dialects.llvm", "LLVM"),
}
