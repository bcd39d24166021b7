"""From what the user gives to one static HLO module for each function of the object."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from tfopt import lazy
from tfopt.dialects import graph, hlo
from tfopt.dialects.base import describe, name_of
from tfopt.dialects.module import (
    FROZEN,
    VARIABLES,
    entry,
    input_ports,
    is_on_tensors,
    require_module,
    signature,
    specialize,
    texts,
)
from tfopt.errors import Error, require, within
from tfopt.runtime.signature import Port, input_position, require_static
from tfopt.semantics.runnable import require_runnable
from tfopt.transforms.essentials import Essentials
from tfopt.transforms.options import Options
from tfopt.transforms.passes import run_passes

if TYPE_CHECKING:
    from tfopt.lowering.graph_to_hlo.staging import Stuck

freezing = lazy.Module("tfopt.transforms.graph.freeze")
graph_to_hlo = lazy.Module("tfopt.lowering.graph_to_hlo")
raising = lazy.Module("tfopt.transforms.graph.raising")
random = lazy.Module("tfopt.semantics.graph.random")
staging = lazy.Module("tfopt.lowering.graph_to_hlo.staging")

Modules = dict[str, ModuleOp]
"""By label. That of an only one may be empty."""


def shaped(
    given: ModuleOp | Mapping[str, ModuleOp],
    shapes: Mapping[str, Sequence[int]] | None,
    batch: int | Sequence[int],
) -> Modules:
    """A copy of each module for each batch size. A shape goes to the modules with such an input."""
    modules = dict(given) if isinstance(given, Mapping) else {"": given}
    require(modules, "there is no module to compile")
    require(all(isinstance(label, str) for label in modules), "a module's label must be a string")
    require(isinstance(shapes, Mapping | None), "shapes must be a dictionary of names and shapes")
    sizes = _sizes("batch", [batch] if isinstance(batch, int | np.integer) else batch)
    for module in modules.values():
        require_module(module)
    ports = [port for module in modules.values() for port in input_ports(module)]
    with within(name_of(next(iter(modules.values())))):
        fixed = {
            ports[input_position(ports, str(name))].name: _sizes(name, shape)
            for name, shape in (shapes or {}).items()
        }
        require(
            not sizes or any(map(_has_open_batch, ports)),
            "a batch size needs an input whose first dimension is unknown",
        )
    copies = Modules()
    for label, module in modules.items():
        own = dict.fromkeys(sizes if any(map(_has_open_batch, input_ports(module))) else ())
        for size in own or [None]:
            parts = [label, f"batch{size}" * (len(own) > 1)]
            name = "_".join(filter(None, parts))
            require(name not in copies, f"two functions would have the label {name!r}")
            copies[name] = copy = module.clone()
            with within(name_of(module)):
                _fix_shapes(copy, fixed, size)
    return copies


def _sizes(what: str, sizes: object) -> tuple[int, ...]:
    sizes = sizes.tolist() if isinstance(sizes, np.ndarray) else sizes
    if not isinstance(sizes, Sequence) or not all(
        isinstance(size, int | np.integer) and 0 <= size < 2**63 for size in sizes
    ):
        raise Error(f"{what}: expected sizes, not {sizes!r}")
    return tuple(map(int, sizes))


def _has_open_batch(port: Port) -> bool:
    return port.shape is None or port.shape[:1] == (None,)


def _fix_shapes(module: ModuleOp, shapes: Mapping[str, tuple[int, ...]], batch: int | None) -> None:
    for position, port in enumerate(input_ports(module)):
        shape = shapes.get(port.name, port.shape)
        if batch is not None and shape and _has_open_batch(port):
            shape = batch, *shape[1:]
        specialize(module, {position: shape})


def staged(modules: Modules, options: Options, numerics: str, freeze: bool) -> Modules:
    """The modules in HLO or beyond. A variable is frozen only if it can be in all of them."""
    results = {
        label: _staged(module.clone(), Essentials(options, numerics, freeze))
        for label, module in modules.items()
    }
    live = {name for module in results.values() for name in texts(module, VARIABLES)}
    for label, module in modules.items():
        if live.intersection(texts(results[label], FROZEN)):
            run_passes([raising.RaiseControlFlow(), freezing.Freeze(tuple(live))], module)
            results[label] = _staged(module, Essentials(options, numerics))
    return results


def _staged(module: ModuleOp, essentials: Essentials) -> ModuleOp:
    with within(name_of(module)):
        require(hlo.replica_count(module) == 1, "replicas cannot be compiled ahead of time")
    run_passes([essentials], module)
    if not is_on_tensors(module):
        return module
    with within(name_of(module)):
        require_runnable(module)
        ports = signature(module).inputs
        lacks_only_batch = all(
            port.shape is not None and None not in port.shape[1:] for port in ports
        )
        require_static(ports, ", or with --batch N" * lacks_only_batch)
    if graph.has_nodes(module):
        try:
            with random.repeatable():
                run_passes([graph_to_hlo.LowerGraphToHlo(essentials.numerics)], module)
        except staging.Stuck as stuck:
            raise Error(_refusal(module, stuck)) from None
    return module


def _refusal(module: ModuleOp, stuck: "Stuck") -> str:
    """Staging ends at the first such op, but the later ones that are marked can be named too."""
    ports = input_ports(module)
    if wanted := [ports[n].name.removesuffix(":0") for n in stuck.wanted]:
        advice = " ".join(f"--bind {name}=VALUE" for name in wanted)
        first = f"{stuck}; fix that with {advice}"
    else:
        first = str(stuck)
    hosted = [op for op in entry(module).walk() if graph.HOST in op.traits and _varies(op)]
    others = [describe(op) for op in hosted if describe(op) not in first]
    listed = f". These need the graph executor too: {', '.join(others)}" if others else ""
    return f"{first}{listed}. Code that is compiled ahead of time has no graph executor"


def _varies(op: Operation) -> bool:
    """An op on constants alone is run when compiling."""
    is_known = (
        isinstance(x.owner, graph.ops.Const) for x in op.operands if x.type != graph.CONTROL
    )
    return graph.STATEFUL in op.traits or not all(is_known)
