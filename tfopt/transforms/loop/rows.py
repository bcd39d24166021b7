"""Keeping memory busy in a kernel that goes over each row several times, as a softmax does."""

from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp

from tfopt import targets
from tfopt.dialects import loop
from tfopt.dialects.loop import Index, Mode
from tfopt.dialects.types import Spec
from tfopt.transforms.loop.analysis import executions, innermost_first, nests_in
from tfopt.transforms.passes import Pass


@dataclass(frozen=True)
class PrefetchRows(Pass):
    """Have the busiest loop over a row fetch the next row of each large buffer."""

    name = "prefetch-rows"
    target: str = targets.HOST

    def run(self, module: ModuleOp) -> None:
        cache = targets.named(self.target).l2_bytes
        for nest in innermost_first(module):
            modes = {axis.mode for axis in nest.loops.data}
            if isinstance(nest, loop.Parallel) and modes - {Mode.UNROLL} == {Mode.SERIAL}:
                passes = nests_in(nest.block)
                if len(passes) > 1 and any(isinstance(op, loop.Reduce) for op in passes):
                    _prefetch(nest, max(passes, key=_work), cache)


def _work(nest: loop.Nest) -> int:
    return sum(times for _, times in executions(nest.block, nest.trips))


def _prefetch(rows: loop.Parallel, busiest: loop.Nest, cache: int) -> None:
    *_, row = (v for v, axis in rows.axes.items() if axis.mode == Mode.SERIAL)
    ops = list(busiest.block.ops)
    lane = next((v for v, axis in busiest.axes.items() if axis.mode == Mode.VECTOR), None)
    if lane is None or any(isinstance(op, loop.Prefetch) for op in ops):
        return
    variables = {*rows.axes, *busiest.axes}
    for buffer, index in {op.buffer: op.index for op in ops if isinstance(op, loop.Access)}.items():
        spec = Spec.of(buffer)
        is_swept = index[lane] == 1 and index.strides.keys() <= variables
        if is_swept and spec.nbytes > cache and 0 < index[row] * spec.dtype.itemsize <= cache // 8:
            ahead = index.substitute({lane: Index()}) + index[row]
            line = targets.CACHE_LINE // spec.dtype.itemsize
            for offset in range(0, busiest.axes[lane].extent, line):
                loop.before(ops[0])(loop.Prefetch.make([buffer], ahead + offset))
