"""Rounding floats to the values that a few bits could hold, as in training for quantization."""

from typing import Any

from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.base import define
from tfopt.dialects.graph.row import Operand
from tfopt.errors import require
from tfopt.runtime.signature import Shape


def _require_bits(num_bits: int) -> None:
    require(2 <= num_bits <= 16, "num_bits must be between 2 and 16, inclusive")


def _fixed(*tensors: Operand, min: float, max: float, num_bits: int) -> Shape:
    _require_bits(num_bits)
    require(min < max, f"min has to be smaller than max, was: {min} >= {max}")
    return shapes.all_same(tensors)


def _variable(*operands: Operand, num_bits: int) -> list[Shape]:
    """The tensor's shape, and then that of each bound."""
    _require_bits(num_bits)
    bounds = [shapes.with_rank(bound, 0, "a bound") for bound in operands[-2:]]
    return [shapes.all_same(operands[:-2]), *bounds]


def _per_channel(*operands: Operand, num_bits: int) -> list[Shape]:
    _require_bits(num_bits)
    shape = shapes.all_same(operands[:-2])
    channels = Operand((None,) if shape is None else shape[-1:])
    bounds = shapes.all_same([Operand((None,)), channels, *operands[-2:]])
    return [shape, bounds, bounds]


_GRID: dict[str, Any] = {"num_bits": 8, "narrow_range": False}
_BOUNDED = "inputs: float32, min: float32, max: float32"
_GRADIENTS = "backprops_wrt_input: float32, backprop_wrt_min: float32, backprop_wrt_max: float32"

for _name, _signature in {
    "FakeQuantWithMinMaxArgs": "inputs: float32 -> outputs: float32",
    "FakeQuantWithMinMaxArgsGradient": "gradients: float32, inputs: float32 -> backprops: float32",
}.items():
    define(_name, _signature, _fixed, min=-6.0, max=6.0, **_GRID)
for _name, _rule in {
    "FakeQuantWithMinMaxVars": _variable,
    "FakeQuantWithMinMaxVarsPerChannel": _per_channel,
}.items():
    define(_name, f"{_BOUNDED} -> outputs: float32", _rule, **_GRID)
    define(f"{_name}Gradient", f"gradients: float32, {_BOUNDED} -> {_GRADIENTS}", _rule, **_GRID)
