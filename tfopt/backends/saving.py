"""`save`: what a module needs before a format can hold it."""

from xdsl.dialects.builtin import ModuleOp

from tfopt import lazy
from tfopt.dialects import graph
from tfopt.dialects.module import require_module
from tfopt.formats import files
from tfopt.formats.disk import PathLike
from tfopt.transforms.passes import run_passes

freeze = lazy.Module("tfopt.transforms.graph.freeze")


def save(module: ModuleOp, path: PathLike) -> None:
    """Write a module as MLIR text (.mlir), or a graph as a GraphDef (.pb, .pbtxt).

    A GraphDef has no checkpoint. So a variable that has a value becomes a constant if nothing
    writes it, and otherwise gets its value from a node "init_variables", to be run first.
    The file is replaced whole or not at all.
    """
    require_module(module)
    if files.is_graphdef(path) and any(isinstance(op, graph.Variable) for op in module.ops):
        run_passes([freeze.Freeze()], module := module.clone())
    files.write(module, path)
