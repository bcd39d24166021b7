"""What `xdsl-opt` finds through the entry point `xdsl.universe`: `xdsl-opt -f tfopt model.mlir`.

It is imported at every start of `xdsl-opt`, which one name that is taken twice would break.
"""

import functools
import importlib.util
from dataclasses import dataclass
from typing import IO

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.universe import Universe
from xdsl.utils.frontend import Frontend

from tfopt import dialects, lazy, plugins
from tfopt.errors import Error

files = lazy.Module("tfopt.formats.files")


@dataclass(frozen=True)
class _Text(Frontend):
    """tfopt's parser. xDSL's own misreads some tensor literals, so our ops do not take those."""

    name = "tfopt"

    def parse(self, ctx: Context, input: IO[bytes], input_name: str) -> ModuleOp:
        try:
            plugins.installed()
            return files.parse(input.read(), input_name, ".mlir")
        except Error as error:
            raise SystemExit(f"error: {error}") from None


# xdsl-jax has a StableHLO of its own.
_SHARED = () if importlib.util.find_spec("xdsl_jax") else ("stablehlo", "chlo")

UNIVERSE = Universe(
    all_dialects={
        x: functools.partial(dialects.named, x) for x in ("graph", "hlo", "loop", *_SHARED)
    },
    all_frontends={_Text.name: lambda: _Text},
)
