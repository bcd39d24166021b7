"""Fetching weights from memory while the arithmetic on earlier ones goes on."""

import math
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import BlockArgument

from tfopt import targets
from tfopt.dialects import loop
from tfopt.dialects.loop import Index, Mode
from tfopt.dialects.types import Spec
from tfopt.transforms.loop.analysis import innermost_first
from tfopt.transforms.passes import Pass

_MOST_TILES = 64  # with more, the wait for a panel is too small a part of its time to matter


@dataclass(frozen=True)
class _Sweep:
    """A nest whose tiles, one after another, each read the same panel of a buffer."""

    load: loop.Load
    panel: Index  # where it starts
    size: int
    width: int  # of what each step of the sum reads
    steps: Index  # the number of this step, counting through all tiles
    tiles: int


@dataclass(frozen=True)
class PrefetchWeights(Pass):
    """Have the tiles that share a panel of large weights each prefetch a part of the next."""

    name = "prefetch-weights"
    target: str = targets.HOST

    def run(self, module: ModuleOp) -> None:
        cache = targets.named(self.target).l2_bytes
        by_panel = defaultdict[Hashable, list[_Sweep]](list)
        for nest in innermost_first(module):
            if sweep := _sweep(nest, cache):
                by_panel[sweep.load.buffer, sweep.panel].append(sweep)
        for sweeps in by_panel.values():
            tiles, first = sum(sweep.tiles for sweep in sweeps), sweeps[0]
            stride, start = math.ceil(first.width / tiles), first.panel + first.size
            is_dense = stride * Spec.of(first.load.buffer).dtype.itemsize <= targets.CACHE_LINE
            for sweep in sweeps if 1 < tiles <= _MOST_TILES and is_dense else ():
                place = start + sweep.steps * stride
                loop.before(sweep.load)(loop.Prefetch.make([sweep.load.buffer], place))
                start += sweep.tiles * sweep.size // sweep.width * stride


def _sweep(reduction: loop.Nest, cache: int) -> _Sweep | None:
    nest = reduction.parent_op()
    if not (isinstance(reduction, loop.Reduce) and isinstance(nest, loop.Parallel)):
        return None
    if any(isinstance(op, loop.Prefetch) for op in reduction.block.ops):
        return None
    vector = next((v for v, axis in nest.axes.items() if axis.mode == Mode.VECTOR), None)
    loads = (op for op in reduction.block.ops if isinstance(op, loop.Load))
    load = next((op for op in loads if vector and op.index[vector] == 1), None)
    if load is None or (buffer := Spec.of(load.buffer)).nbytes <= cache // 2:
        return None
    index, serial = load.index, [v for v, axis in nest.axes.items() if axis.mode == Mode.SERIAL]
    rows: list[BlockArgument] = []
    while serial and not index[serial[-1]]:
        rows.insert(0, serial.pop())
    extents = {v: axis.extent for v, axis in (nest.axes | reduction.axes).items()}
    steps = Index()
    for variable in (*rows, *reduction.axes):
        steps = steps * extents[variable] + Index.of(variable)
    width = index[list(reduction.axes)[-1]] if reduction.axes else 0
    size = width * reduction.trips
    is_whole = all(index[variable] == steps[variable] * width for variable in reduction.axes)
    if not (is_whole and 0 < size * buffer.dtype.itemsize <= cache // 2):
        return None
    inside = extents.keys() - serial
    panel = Index([term for term in index.strides.items() if term[0] not in inside], index.offset)
    return _Sweep(load, panel, size, width, steps, math.prod(extents[v] for v in rows))
