"""The graph dialect to StableHLO, by running each op's meaning on a builder that emits."""

from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue
from xdsl.rewriter import Rewriter

from tfopt.dialects import graph
from tfopt.dialects.attributes import to_attribute
from tfopt.dialects.dataflow import live_ops
from tfopt.dialects.module import INIT, TARGETS, entry, is_on_tensors, signature, terminator
from tfopt.dialects.types import STRING, Spec
from tfopt.errors import require
from tfopt.lowering.graph_to_hlo.staging import stage
from tfopt.runtime.signature import require_static
from tfopt.semantics.run import Run
from tfopt.semantics.runnable import require_runnable
from tfopt.semantics.trace import initial_state
from tfopt.semantics.values import Hole
from tfopt.transforms.numerics import EXACT, Numerics
from tfopt.transforms.passes import Pass


def is_graph(module: ModuleOp) -> bool:
    return is_on_tensors(module) and graph.has_nodes(module)


@dataclass(frozen=True)
class LowerGraphToHlo(Pass):
    """Turn TensorFlow ops into StableHLO ops. The inputs need static shapes.

    Any `init` is run now. The variables become further arguments and results.
    """

    name = "lower-graph-to-hlo"
    numerics: str = "default"

    def run(self, module: ModuleOp) -> None:
        if not is_graph(module):
            return
        require_runnable(module)
        require_static(signature(module).inputs)
        strings = [repr(port.name) for port in signature(module).buffers if port.dtype == STRING]
        require(not strings, f"strings cannot be compiled: {', '.join(dict.fromkeys(strings))}")
        block, run = entry(module).body.block, Run(store=initial_state(module))
        run.store.keeps_signs_of_zeros = Numerics.named(self.numerics) == EXACT
        inputs: dict[SSAValue, Hole] = {
            argument: Hole(Spec.of(argument)) for argument in block.args
        }
        outputs = [value for value in terminator(block).operands if value.type != graph.CONTROL]
        staged = stage(live_ops(block), inputs, outputs, run)
        for handle in (*staged.loaded, *staged.written):
            is_in_place = handle in staged.variables and handle not in staged.written
            require(
                is_in_place or not handle.LASTS,
                f"{handle.name!r} needs a value of one shape from the start",
            )
        main = entry(staged.module)
        for old, new in zip(block.args, main.args, strict=False):
            new.name_hint = old.name_hint
        main.sym_name = entry(module).sym_name
        for op in list(module.ops):
            Rewriter.erase_op(op)
        for handle in staged.variables:
            named = {"shared_name": handle.name, "value": run.store[handle].value}
            module.body.block.add_op(
                graph.Variable.create(properties={k: to_attribute(v) for k, v in named.items()})
            )
        main.detach()
        module.body.block.add_op(main)
        kept = {
            key: value for key, value in module.attributes.items() if key not in (INIT, TARGETS)
        }
        module.attributes = kept | staged.module.attributes
