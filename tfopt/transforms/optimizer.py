"""`optimize`: the default passes, and the options that turn them on and off."""

from collections.abc import Mapping, Sequence
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from tfopt.dialects.module import require_module
from tfopt.errors import require, unknown
from tfopt.transforms.constant_fold import ConstantFold
from tfopt.transforms.cse import Cse
from tfopt.transforms.graph.batch_norm import FoldBatchNorm
from tfopt.transforms.graph.freeze import Freeze
from tfopt.transforms.graph.inference import InferShapes
from tfopt.transforms.graph.inline import InlineFunctions
from tfopt.transforms.graph.raising import RaiseControlFlow
from tfopt.transforms.graph.strip_debug import StripDebug
from tfopt.transforms.hlo.algebra import SimplifyAlgebra
from tfopt.transforms.hlo.conditionals import SimplifyConditionals
from tfopt.transforms.hlo.fold_pads import FoldPads
from tfopt.transforms.hlo.inline import InlineCalls, SimplifyTuples
from tfopt.transforms.hlo.invariants import HoistInvariants
from tfopt.transforms.hlo.loops import SimplifyWhile
from tfopt.transforms.hlo.random import ExpandRandom
from tfopt.transforms.hlo.reshapes import MoveReshapes
from tfopt.transforms.hlo.transposes import FoldTransposes
from tfopt.transforms.numerics import Numerics
from tfopt.transforms.passes import Pass, run_passes
from tfopt.transforms.prune import Prune

Options = Mapping[str, Any] | None

# The keys of tf.config.optimizer.set_experimental_options, with TensorFlow's defaults.
_DEFAULTS: dict[str, Any] = {
    "arithmetic_optimization": True,
    "constant_folding": True,
    "dependency_optimization": True,
    "function_optimization": True,
    "implementation_selector": True,
    "layout_optimizer": True,
    "loop_optimization": True,
    "remapping": True,
    "shape_optimization": True,
    "use_plugin_optimizers": True,
    "auto_mixed_precision": False,
    "auto_mixed_precision_mkl": False,
    "auto_mixed_precision_onednn_bfloat16": False,
    "auto_parallel": False,
    "debug_stripper": False,
    "disable_meta_optimizer": False,
    "disable_model_pruning": False,
    "pin_to_host_optimization": False,
    "scoped_allocator_optimization": False,
    "min_graph_nodes": 0,
}


def resolve(options: Options) -> dict[str, Any]:
    """Every option's value. Unknown keys are refused, as are those whose effect would be missed."""
    require(options is None or isinstance(options, Mapping), "options must be a dictionary")
    for key, value in (options or {}).items():
        if key not in _DEFAULTS:
            raise unknown("option", key, _DEFAULTS)
        require(not (value and key.startswith("auto_mixed_precision")), f"{key} is not supported")
    return _DEFAULTS | dict(options or {})


def pipeline(
    options: Options = None, numerics: str = "default", freeze: bool = False
) -> list[Pass]:
    on = resolve(options)
    flattening = [
        (on["function_optimization"], InlineFunctions()),
        (on["function_optimization"], InlineCalls()),
        (on["function_optimization"], SimplifyTuples()),
        (True, ExpandRandom()),  # before a simplifier can merge or hoist the draws of an rng
        (on["debug_stripper"], StripDebug()),
    ]
    tidying = [(not on["disable_model_pruning"], Prune()), (True, InferShapes())]
    return [
        RaiseControlFlow(),
        *_enabled(flattening, on),
        *[Freeze()] * bool(freeze),  # before pruning, which then stops waiting for the reads
        *_enabled(tidying, on),
        *simplifiers(options, numerics),
    ]


def simplifiers(options: Options = None, numerics: str = "default") -> list[Pass]:
    """The passes that a back end runs again, on what its lowerings and expansions have made."""
    on = resolve(options)
    Numerics.named(numerics)
    steps = [
        (on["loop_optimization"], SimplifyConditionals()),
        (on["loop_optimization"], SimplifyWhile()),  # first, as it sinks constants into loops
        (on["constant_folding"], ConstantFold()),
        (on["remapping"], FoldBatchNorm(numerics)),
        (on["arithmetic_optimization"], SimplifyAlgebra(numerics)),
        (on["layout_optimizer"], MoveReshapes()),
        (on["arithmetic_optimization"], SimplifyAlgebra(numerics)),  # where the reshapes end up
        (on["constant_folding"], ConstantFold()),  # what the rules have brought together
        (on["loop_optimization"], SimplifyConditionals()),
        (on["loop_optimization"], SimplifyWhile()),  # the status of checks that cannot fail is idle
        (on["layout_optimizer"], FoldTransposes(numerics)),
        (on["remapping"], FoldPads(numerics)),
        (on["loop_optimization"], HoistInvariants()),
        (on["arithmetic_optimization"], Cse()),
    ]
    return _enabled(steps, on)


def _enabled(steps: Sequence[tuple[bool, Pass]], on: Mapping[str, Any]) -> list[Pass]:
    return [step for is_on, step in steps if is_on and not on["disable_meta_optimizer"]]


def optimize(
    module: ModuleOp, options: Options = None, numerics: str = "default", freeze: bool = False
) -> ModuleOp:
    """An optimized copy of a graph or HLO module.

    `options` has the keys of `tf.config.optimizer.set_experimental_options`. `numerics` is
    "exact", "default" or "fast": how far a rewrite may change floating-point results.
    With `freeze`, the variables that nothing writes become constants first.
    """
    require_module(module)
    passes, module = pipeline(options, numerics, freeze), module.clone()
    run_passes(passes, module)
    return module
