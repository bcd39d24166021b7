"""The graph dialect to StableHLO, by running each op's meaning on a builder that emits."""

from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp

from tfopt.dialects import graph
from tfopt.dialects.module import is_on_tensors, require_static_inputs
from tfopt.semantics.trace import require_runnable
from tfopt.transforms.hlo.inline import flatten
from tfopt.transforms.passes import Pass


@dataclass(frozen=True)
class LowerGraphToHlo(Pass):
    """Turn TensorFlow ops into StableHLO ops. The inputs need static shapes."""

    name = "lower-graph-to-hlo"

    def run(self, module: ModuleOp) -> None:
        if is_on_tensors(module) and any(isinstance(op, graph.Node) for op in module.walk()):
            require_runnable(module)
            require_static_inputs(module)
            flatten(module)
