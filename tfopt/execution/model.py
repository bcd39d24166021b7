"""A module that is optimized and has its state, and is compiled as shapes become known."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from xdsl.dialects.builtin import ModuleOp

from tfopt import lazy, targets
from tfopt.dialects import graph, hlo
from tfopt.dialects import module as modules
from tfopt.dialects.base import name_of
from tfopt.errors import require, within
from tfopt.execution.back_end import BackEnd, CachingBackEnd
from tfopt.execution.direct import Direct, Runner
from tfopt.execution.program import Program
from tfopt.execution.settings import Settings
from tfopt.execution.state import State
from tfopt.execution.stores import first_store, variable_names
from tfopt.execution.variables import Variables
from tfopt.runtime import HIDDEN
from tfopt.runtime.executable import Results
from tfopt.semantics.runnable import require_runnable
from tfopt.transforms.essentials import Essentials
from tfopt.transforms.options import ahead_of_gpu, resolve

executors = lazy.Module("tfopt.execution.executor")


def compiled(module: ModuleOp, settings: Settings, build: BackEnd | None = None) -> Program:
    state, host_ops = State(), set[str]()
    model = Model(module, settings, state, host_ops, build)
    model.prepare()
    variables = Variables(state, model.frozen)
    return Program(model.signature, model.runner_for, variables, model.source, host_ops)


class Model:
    def __init__(
        self,
        module: ModuleOp,
        settings: Settings,
        state: State,
        host_ops: set[str],
        build: BackEnd | None = None,
    ) -> None:
        """Its variables go in `state`, and the types of the uncompiled ops in `host_ops`."""
        can_run = settings.device or targets.runs_here(targets.named(settings.target))
        require(can_run, f"this machine cannot run {settings.target} code")
        options = (ahead_of_gpu if settings.device else resolve)(settings.options)
        module = Essentials(options, settings.numerics, settings.freeze).on_copy(module)
        self.source, build = name_of(module), build or CachingBackEnd(settings)
        with within(self.source):
            count = hlo.replica_count(module)
            advice = f"run it under mpiexec -n {count} with auto_parallel"
            require(count in (1, settings.replicas), f"it is split over {count} replicas; {advice}")
            if modules.is_on_tensors(module):
                require_runnable(module)
            self.signature = modules.signature(module)
            self.frozen = modules.texts(module, modules.FROZEN)
            store = first_store(module, state, settings.folder, settings.timeout)
            store.keeps_signs_of_zeros = settings.numerics == "exact"
            arrays = state.arrays.items()  # a hidden one may be a stream of random numbers
            plain = [x for name, x in arrays if not (name.startswith(HIDDEN) or x.dtype.hasobject)]
            self.starts_alike = len(plain) == len(store)
            """Whether its first state is just arrays of numbers, and the same in every process."""
            if modules.is_on_tensors(module) and _is_graph(module):
                require(not self.signature.variables, f"a graph cannot have {modules.VARIABLES}")
                for_cpu = settings.device and CachingBackEnd(replace(settings, target=targets.HOST))
                pins = options["pin_to_host_optimization"] and not options["disable_meta_optimizer"]
                self._code = executors.Executor(
                    module, build, store, state, host_ops, for_cpu, pins
                )
            else:
                names = variable_names(self.signature, state)
                self._code = Direct(build(module), names, state, self.source)

    def prepare(self) -> Direct | None:
        """Compile now if the inputs' types say enough, so that the first call is quick."""
        return self._code if isinstance(self._code, Direct) else self._code.prepare()

    def runner_for(self, arrays: Sequence[np.ndarray]) -> Runner:
        return self._code if isinstance(self._code, Direct) else self._code.runner_for(arrays)

    def run(self, arrays: Sequence[np.ndarray]) -> Results:
        """On any shapes and in any state."""
        return self._code(arrays)


def _is_graph(module: ModuleOp) -> bool:
    """One that only returns its inputs may have no nodes left, and still take any shapes."""
    is_static = all(port.is_static for port in modules.input_ports(module))
    return graph.has_nodes(module) or (not is_static and len(modules.entry(module).body.ops) == 1)
