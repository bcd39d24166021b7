"""The control flow of TensorFlow 1. It has no meaning until --raise-control-flow makes regions."""

from collections.abc import Sequence

from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.base import STATEFUL, define
from tfopt.dialects.graph.row import Operand
from tfopt.runtime.signature import Shape


def _switch(data: Operand, pred: Operand) -> Shape:
    shapes.with_rank(pred, 0, "the predicate")
    return data.shape


def _merge(inputs: Sequence[Operand]) -> list[Shape]:
    return [inputs[0].shape if len({x.shape for x in inputs}) == 1 else None, ()]


for prefix, T in (("", "T"), ("Ref", "ref T")):
    listed = T.replace("T", "N*T")
    define(
        f"{prefix}Switch",
        f"data: {T}, pred: bool -> output_false: {T}, output_true: {T}",
        _switch,
        STATEFUL,
    )
    define(f"{prefix}Merge", f"inputs: {listed} -> {T}, value_index: int32", _merge, STATEFUL)
    define(f"{prefix}Exit", f"data: {T} -> {T}", shapes.unchanged, STATEFUL)
    define(f"{prefix}NextIteration", f"data: {T} -> {T}", shapes.unknown, STATEFUL)
    define(
        f"{prefix}Enter", f"data: {T} -> {T}", shapes.unchanged, STATEFUL,
        frame_name=str, is_constant=False, parallel_iterations=10,
    )  # fmt: skip
define("LoopCond", "input: bool -> bool", shapes.unchanged, STATEFUL)
define("ControlTrigger", "->", shapes.no_results, STATEFUL)

# Not TensorFlow's: what a branch gives for a result that only the other branch has.
define("absent", "-> dtype", shapes.unknown, STATEFUL)
