"""What every back end's list of passes has, and which back end serves a target."""

from collections.abc import Mapping, Sequence
from typing import Any

from tfopt import lazy, targets
from tfopt.errors import unknown
from tfopt.transforms import custom
from tfopt.transforms.hlo.batch_norm import ExpandBatchNorm
from tfopt.transforms.hlo.bitcasts import ExpandBitcasts
from tfopt.transforms.hlo.complex import ExpandComplex
from tfopt.transforms.hlo.compound import ExpandOps
from tfopt.transforms.hlo.custom_calls import ExpandCustomCalls
from tfopt.transforms.hlo.fourier import ExpandFft
from tfopt.transforms.hlo.inline import InlineCalls, SimplifyTuples
from tfopt.transforms.hlo.linear_algebra import ExpandLinearAlgebra
from tfopt.transforms.hlo.random import ExpandRandom
from tfopt.transforms.hlo.scans import ExpandScans
from tfopt.transforms.hlo.widening import WidenFloats
from tfopt.transforms.options import Options
from tfopt.transforms.passes import Pass
from tfopt.transforms.replicas.collectives import ExpandCollectives

graph_to_hlo = lazy.Module("tfopt.lowering.graph_to_hlo")
raising = lazy.Module("tfopt.transforms.graph.raising")

STAGES = ("hlo", "loop", "llvm")


def pipeline(
    target: str, numerics: str = "default", until: str = "llvm", **more: Any
) -> list[Pass]:
    """The `pipeline` of the target's back end."""
    back_end = lazy.load(f"tfopt.backends.{'cuda' if target in targets.GPUS else 'cpu'}")
    return back_end.pipeline(target, numerics, until, **more)


def expansions(target: str) -> list[Pass]:
    """They leave only the primitive ops of HLO."""
    return [
        ExpandCustomCalls(),
        InlineCalls(),
        SimplifyTuples(),
        ExpandBatchNorm(),
        ExpandLinearAlgebra(),
        ExpandFft(),
        ExpandRandom(),
        ExpandCollectives(target),
        ExpandOps(),
        ExpandScans(),
        ExpandBitcasts(),
        ExpandComplex(),
        WidenFloats(target),
    ]


def joined(
    passes: Mapping[str, Sequence[Pass]],
    target: str,
    numerics: str,
    until: str,
    options: Options,
    takes_graphs: bool,
) -> list[Pass]:
    """A back end's passes by stage as one list, with those of its users among them."""
    if until not in STAGES:
        raise unknown("stage", until, STAGES)
    steps = [step for stage in STAGES[: STAGES.index(until) + 1] for step in passes[stage]]
    if takes_graphs:
        steps[:0] = raising.RaiseControlFlow(), graph_to_hlo.LowerGraphToHlo(numerics)
    return custom.placed(targets.backend_of(target).edit_passes(steps), options, numerics, target)
