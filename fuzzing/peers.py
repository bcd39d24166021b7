"""Answers from TensorFlow, with Grappler off, and from XLA, with its algebraic simplifier off.

Each is imported on first use.
"""

import contextlib
import importlib
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from typing import Any
from unittest import mock

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

import tfopt
from fuzzing import judging
from fuzzing.campaign import tally
from fuzzing.cases import Case
from fuzzing.differences import known_difference
from fuzzing.judging import Answer
from tfopt.dialects import graph
from tfopt.dialects import module as modules
from tfopt.formats import export, mlir
from tfopt.semantics.trace import Tracer

Program = Callable[..., Sequence[np.ndarray]]
PEER = "peer"  # as the target of a route


class Unsupported(Exception):
    """The peer cannot load the module, or has no kernel for an op's dtypes or format."""


def is_installed(is_graph: bool) -> bool:
    return find_spec("tensorflow" if is_graph else "jax") is not None


def answers(module: ModuleOp, case: Case) -> list[Answer]:
    """The peer's, for a rewritten copy of the case's module. Where it has no say, the reference's.

    A rewrite must not turn a graph that TensorFlow can run into one that it cannot.
    """
    is_graph, ours = graph.has_nodes(case.module), list[Answer]()
    peer, name = (_tensorflow, "TensorFlow") if is_graph else (_xla, "XLA")
    try:
        with peer(module) as program:
            theirs = judging.answers(program, case)
    except Unsupported as lack:
        with contextlib.suppress(Unsupported), peer(case.module) as program:
            judging.answers(program, case)
            raise AssertionError(f"{name} can only run the original: {lack}") from None
        tally[f"runs that {name} does not support"] += 1
        return judging.answers(tfopt.interpret(case.module), case)
    reference, is_open = tfopt.interpret(case.module), False
    has_state = any(graph.STATEFUL in op.traits for op in case.module.walk())
    for inputs, answer in zip(case.calls, theirs, strict=True):
        with _watching() as differences:
            (expected,) = judging.answers(reference, Case(case.module, [inputs]))
        is_open = is_open or bool(differences)
        ours.append(expected if is_open else answer)
        tally[f"calls that {name} {'may answer otherwise' if is_open else 'answered'}"] += 1
        is_open = is_open and has_state
    return ours


@contextlib.contextmanager
def _watching() -> Iterator[list[str]]:
    """Lists the known differences that the interpreter meets."""
    found, step = list[str](), Tracer.step

    def watched(tracer: Tracer, op: Operation) -> Any:
        operands = [getattr(x, "value", None) for x in tracer.values_of(op.operands)]
        found.extend(filter(None, [known_difference(op, operands)]))
        return step(tracer, op)

    with mock.patch.object(Tracer, "step", watched):
        yield found


_LACKS = (
    "No OpKernel was registered",
    "only supports N",
    "only supports the N",
    "No registered '",
    "allowed=[DT_",
)


@contextlib.contextmanager
def _tensorflow(module: ModuleOp) -> Iterator[Program]:
    tf = importlib.import_module("tensorflow").compat.v1
    proto, ends = tf.GraphDef.FromString(export.to_binary(module)), modules.signature(module)
    config = tf.ConfigProto(allow_soft_placement=True)
    config.inter_op_parallelism_threads = config.intra_op_parallelism_threads = 1
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.optimizer_options.opt_level = tf.OptimizerOptions.L0
    feeds, fetches = ([_tensor(port.name) for port in side] for side in (ends.inputs, ends.outputs))

    @contextlib.contextmanager
    def translated() -> Iterator[None]:
        try:
            yield
        except (tf.errors.OpError, ValueError) as error:
            words = " ".join(str(error).split())
            is_refused = isinstance(error, ValueError | tf.errors.UnimplementedError)
            if is_refused or any(x in words for x in _LACKS):
                raise Unsupported(words) from None
            raise tfopt.Error(getattr(error, "message", words)[-300:]) from None

    def run(*inputs: np.ndarray) -> list[np.ndarray]:
        with translated():
            results = session.run(fetches, dict(zip(feeds, inputs, strict=True)))
        return list(map(np.asarray, results))

    with tf.Graph().as_default(), tf.Session(config=config) as session:
        with translated():
            tf.import_graph_def(proto, name="")
            session.run(list(modules.texts(module, modules.INIT)))
        yield run


def _tensor(name: str) -> str:
    return name if ":" in name else f"{name}:0"


@contextlib.contextmanager
def _xla(module: ModuleOp) -> Iterator[Program]:
    jax = importlib.import_module("jax")
    device = jax.devices("cpu")[0]
    options = importlib.import_module("jax._src.compiler").get_compile_options(1, 1)
    options.executable_build_options.debug_options.xla_disable_hlo_passes = "algsimp"
    with jax.enable_x64():
        try:
            code = device.client.compile_and_load(mlir.show(module), [device], options)
            yield lambda *xs: [np.asarray(y) for y in code.execute(jax.device_put([*xs], device))]
        except jax.errors.JaxRuntimeError as error:
            raise Unsupported(str(error)) from None
