"""The passes that a graph gets before it is compiled."""

from collections.abc import Mapping
from typing import Any

from tfopt.transforms.constant_fold import ConstantFold
from tfopt.transforms.cse import Cse
from tfopt.transforms.graph import opt_ins
from tfopt.transforms.graph.batch_norm import FoldBatchNorm
from tfopt.transforms.graph.freeze import Freeze
from tfopt.transforms.graph.inference import InferShapes
from tfopt.transforms.graph.inline import InlineFunctions
from tfopt.transforms.graph.raising import RaiseControlFlow
from tfopt.transforms.graph.strip_debug import StripDebug
from tfopt.transforms.passes import Pass
from tfopt.transforms.prune import Prune


def required(freeze: bool) -> list[Pass]:
    """What runs even with the optimizer off."""
    return [RaiseControlFlow(), *[Freeze()] * freeze]


def steps(on: Mapping[str, Any], numerics: str, freeze: bool) -> list[tuple[bool, Pass]]:
    """Each pass, after what turns it on."""
    return [
        (True, RaiseControlFlow()),
        (on["function_optimization"], InlineFunctions()),
        (on["debug_stripper"], StripDebug()),
        (freeze, Freeze()),  # before pruning, which then stops waiting for the reads
        (not on["disable_model_pruning"], Prune()),
        (True, InferShapes()),
        (on["constant_folding"], ConstantFold(numerics=numerics, simplify=False)),
        (on["remapping"], FoldBatchNorm(numerics)),
        (on["constant_folding"], ConstantFold(numerics=numerics, simplify=False)),
        (on["arithmetic_optimization"], Cse(numerics)),
        opt_ins.mixed_precision(on, numerics),
        opt_ins.scoped_allocator(on),
        opt_ins.memory(on, numerics),
    ]
