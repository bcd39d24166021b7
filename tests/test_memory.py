"""--optimize-memory and --scoped-allocator."""

import re

import numpy as np
import pytest
from effects import module_of, read, then, variable
from graphs import fed, model, noise, op
from support import after, assert_close, assert_identical, assert_keeps_results, op_names

import tfopt
from tfopt.backends import cpu
from tfopt.dialects import graph, hlo
from tfopt.dialects.module import arena_bytes, entry, signature
from tfopt.formats import export
from tfopt.tools import opt
from tfopt.transforms import remarks
from tfopt.transforms.essentials import Essentials
from tfopt.transforms.graph.memory.steps import peak, steps_of
from tfopt.transforms.passes import run_passes

ROWS, WIDTH = 512, 8
LAYER = ROWS * WIDTH * 4  # bytes


def weights(count):
    return list(noise(count, WIDTH, WIDTH) / 3)


def gradients(kernels):
    """Those of a perceptron's weights."""
    layers, found = [fed(noise(ROWS, WIDTH), name="x")], []
    for kernel in kernels:
        layers.append(op.Tanh(op.MatMul(layers[-1], kernel)))
    error = op.Sub(layers[-1], np.float32(1))
    for kernel in reversed(kernels):
        error = op.TanhGrad(layers.pop(), error)
        found.append(op.MatMul(layers[-1], error, transpose_a=True))
        error = op.MatMul(error, kernel, transpose_b=True)
    return found


def training_step(depth=16):
    return model(*gradients([fed(w) for w in weights(depth)]))


def fan(dtype="float32"):
    """Six large terms of one sum."""
    x = fed(noise(ROWS, WIDTH, dtype=dtype))
    return model(op.AddN(*(op.MatMul(x, (9 * w).astype(dtype)) for w in weights(6))))


def peak_of(module):
    return peak(steps_of(entry(module).body.block))


def fused(module, options=None):
    module = Essentials(options).on_copy(module)
    run_passes(cpu.pipeline("cpu", until="hlo"), module)
    return module


def count(module, name):
    return op_names(module).count(f"graph.{name}")


def lowered(module, inputs, budget, numerics="exact"):
    step = f"optimize-memory{{budget={budget}}}"
    return assert_keeps_results(step, module, *inputs, numerics=numerics)


def test_a_looser_budget_is_met_with_fewer_copies():
    module, inputs = training_step()
    assert peak_of(module) > 17 * LAYER
    loose, tight = (lowered(module, inputs, n * LAYER) for n in (15, 10))
    assert peak_of(loose) <= 15 * LAYER and peak_of(tight) <= 10 * LAYER
    assert count(module, "Tanh") < count(loose, "Tanh") < count(tight, "Tanh") < 32


def test_a_budget_out_of_reach_still_gives_a_low_peak():
    module, inputs = training_step()
    result = lowered(module, inputs, 0)
    assert arena_bytes(fused(result)) <= peak_of(result) < 9 * LAYER


def test_a_graph_within_its_budget_is_untouched():
    module, _ = training_step(3)
    assert after(f"optimize-memory{{budget={9 * LAYER}}}", module).is_structurally_equivalent(
        module
    )


def test_the_compiled_arena_shrinks_even_after_a_round_trip(tmp_path):
    module, inputs = training_step()
    options = {"memory_budget": 10 * LAYER}
    tfopt.save(tfopt.optimize(module, options), path := tmp_path / "step.pb")
    ends = signature(module)
    loaded = tfopt.load(path, *([port.name for port in x] for x in (ends.inputs, ends.outputs)))
    assert arena_bytes(fused(module)) >= 16 * LAYER
    assert arena_bytes(fused(module, options)) <= 10 * LAYER
    assert arena_bytes(fused(loaded)) <= 10 * LAYER
    assert_identical(tfopt.compile(loaded)(*inputs), tfopt.compile(module)(*inputs))


def test_each_update_runs_once_its_gradient_is_there():
    handles, inits = zip(*map(variable, weights(12)), strict=True)
    found = gradients(list(map(read, handles)))[::-1]
    module = module_of(list(map(op.AssignSubVariableOp, handles, found)), inits)
    assert arena_bytes(fused(module, {"memory_budget": 9 * LAYER})) <= 9 * LAYER


def test_control_edges_hold_the_copies_back_and_survive_optimizing_again():
    module, inputs = training_step()
    once = lowered(module, inputs, 10 * LAYER)
    for result in (once, tfopt.optimize(once)):
        assert peak_of(result) <= 10 * LAYER
        nodes = export.to_proto(result).node
        copies = [n for n in nodes if any(x.key == graph.RECOMPUTED for x in n.attr)]
        assert copies and all(node.input[-1].startswith("^") for node in copies)


def test_without_a_budget_branches_are_finished_one_at_a_time():
    x = fed(noise(ROWS, WIDTH))
    large = [op.MatMul(x, w) for w in weights(5)]
    module, inputs = model(*(op.Sum(y, 0) for y in large))
    block = entry(module).body.block
    for total in [x for x in block.ops if isinstance(x, graph.ops.Sum)]:
        total.detach()
        block.insert_op_before(total, block.last_op)
    assert peak_of(module) > 5 * LAYER
    result = assert_keeps_results("optimize-memory", module, *inputs, numerics="exact")
    assert peak_of(result) < 2 * LAYER and count(result, "MatMul") == 5


@pytest.mark.parametrize(
    "dtype, numerics, sums",
    [("float32", "default", 0), ("float32", "exact", 1), ("int32", "exact", 0)],
)
def test_a_long_sum_takes_a_term_at_a_time(dtype, numerics, sums):
    result = lowered(*fan(dtype), 3 * LAYER, numerics)
    assert count(result, "AddN") == sums
    assert peak_of(result) == (7 if sums else 3) * LAYER


@pytest.mark.parametrize("kind, copies", [("VarHandleOp", True), ("VariableV2", False)])
def test_a_reference_variable_is_not_read_again_as_it_may_have_changed(kind, copies):
    handles, inits = zip(*(variable(w, kind) for w in weights(8)), strict=True)
    steps = gradients(list(map(read, handles)))
    write = op.AssignSubVariableOp if kind == "VarHandleOp" else op.AssignSub
    module = module_of([*steps, then(op.NoOp(), *map(write, handles, weights(8)))], inits)
    result = lowered(module, [noise(ROWS, WIDTH)], 0)
    assert (count(result, "MatMul") > count(module, "MatMul")) == copies


def test_random_numbers_are_not_drawn_again():
    y = mask = op.RandomUniform(np.int32([ROWS, WIDTH]), dtype=np.dtype("float32"), seed=1)
    wide = op.Sum(op.Exp(op.Tile(op.Neg(y), np.int32([1, 4]))), 1, keep_dims=True)
    module, _ = model(op.Mul(wide, mask))
    assert count(after("optimize-memory{budget=0}", module), "RandomUniform") == 1


IN_A_BRANCH = """
!t = tensor<64x64xf32>
func.func @main(%p: tensor<i1>, %x: !t) -> !t {
  %early = graph.Exp %x : (!t) -> !t
  %a = graph.MatMul %early, %x : (!t, !t) -> !t
  %y = graph.If %p : (tensor<i1>) -> !t {
    %b = graph.Sin %a : (!t) -> !t
    %c = graph.Cos %a : (!t) -> !t
    %d = graph.Tanh %a : (!t) -> !t
    %e = graph.Neg %a : (!t) -> !t
    %sum = graph.AddN %b, %c, %d, %e : (!t, !t, !t, !t) -> !t
    graph.yield %sum : !t
  } {
    graph.yield %a : !t
  }
  %z = graph.If %p : (tensor<i1>) -> !t {
    %product = graph.Mul %early, %y : (!t, !t) -> !t
    graph.yield %product : !t
  } {
    graph.yield %y : !t
  }
  func.return %z : !t
}"""


def test_regions_are_planned_and_capture_the_copies():
    result = lowered(IN_A_BRANCH, [np.array(True), noise(64, 64)], 0, "default")
    assert (count(result, "Exp"), count(result, "AddN")) == (2, 0)
    assert peak_of(result) == 5 * 64 * 64 * 4


def test_the_command_reports_the_peaks_and_a_missed_budget(tmp_path, capsys):
    tfopt.save(fan()[0], path := tmp_path / "fan.mlir")
    opt.main(["--optimize-memory=budget=100", str(path), "-o", str(tmp_path / "out.pb")])
    said = capsys.readouterr().err
    assert f"the peak was {7 * LAYER:,} bytes and is {3 * LAYER:,}" in said
    assert "the budget of 100 cannot be met" in said


def test_unknown_sizes_are_owned_up_to():
    module, _ = model(op.Exp(fed(noise(2, 3), (None, 3))))
    with remarks.heard_by((heard := []).append):
        after("optimize-memory", module)
    assert "unknown sizes count as 1" in str(heard[-1])


@pytest.mark.parametrize("budget", [-1, "1MB", 1.5, True])
def test_a_budget_is_a_number_of_bytes(budget):
    with pytest.raises(tfopt.Error, match="budget"):
        tfopt.optimize(fan()[0], {"memory_budget": budget})


SHARING = {"scoped_allocator_optimization": True}


def parallel():
    xs = [fed(noise(*shape)) for shape in [(4, 5), (7,), (2, 3, 3), ()]]
    return model(*(op.Mul(op.Tanh(x), x) for x in xs))


def test_a_chain_of_parallel_ops_stays_in_one_buffer():
    module, inputs = parallel()
    shared = assert_keeps_results("scoped-allocator", module, *inputs, numerics="exact")
    for result in (shared, tfopt.optimize(shared), tfopt.optimize(module, SHARING)):
        assert [count(result, x) for x in ("ConcatV2", "Tanh", "Mul", "SplitV")] == [1] * 4


def test_compiled_code_has_one_kernel_for_the_shared_op():
    module, inputs = parallel()

    def kernels(options):
        found = (x for x in fused(module, options).walk() if isinstance(x, hlo.Fusion))
        return sum("stablehlo.tanh" in op_names(kernel) for kernel in found)

    assert (kernels(None), kernels(SHARING)) == (4, 1)
    program = tfopt.compile(module, options=SHARING)
    assert_close(program(*inputs), tfopt.interpret(module)(*inputs))


def test_compiled_code_copies_nothing_into_or_out_of_the_shared_buffer():
    x = fed(noise(6, 5))
    products = [op.MatMul(x, noise(5, columns)) for columns in (2, 3, 4)]
    ends = [op.MatMul(op.Tanh(y), y, transpose_a=True) for y in products]
    module, inputs = model(*ends)
    shared = fused(module, SHARING)
    assert {"stablehlo.concatenate", "stablehlo.slice"} <= set(op_names(shared))
    kernels = [set(op_names(x)) for x in shared.walk() if isinstance(x, hlo.Fusion)]
    assert all(names & {"stablehlo.dot_general", "stablehlo.tanh"} for names in kernels)
    assert len(kernels) == 7
    program = tfopt.compile(module, options=SHARING)
    assert_close(program(*inputs), tfopt.interpret(module)(*inputs))


def test_groups_that_would_wait_for_each_other_are_not_made():
    x, y = fed(noise(3)), fed(noise(4))
    module, inputs = model(op.Sin(op.Cos(x)), op.Cos(op.Sin(y)), op.Sin(x))
    result = assert_keeps_results("scoped-allocator", module, *inputs, numerics="exact")
    assert (count(result, "Sin"), count(result, "Cos")) == (2, 2)


def test_unknown_kinds_of_op_are_refused():
    with pytest.raises(tfopt.Error, match=re.escape("'Tanh'")):
        tfopt.optimize(parallel()[0], SHARING | {"scoped_allocator_ops": ["Tanhh"]})


@pytest.mark.parametrize(
    "make, options",
    [
        (training_step, {"memory_budget": 0}),
        (fan, {"memory_budget": 0}),
        (parallel, SHARING),
    ],
)
def test_tensorflow_runs_the_result(make, options):
    tf = pytest.importorskip("tensorflow").compat.v1
    module, inputs = make()
    ends = signature(module)
    proto = tf.GraphDef.FromString(export.to_binary(tfopt.optimize(module, options)))
    with tf.Graph().as_default(), tf.Session() as session:
        tf.import_graph_def(proto, name="")
        feeds = {
            f"{p.name.removesuffix(':0')}:0": x for p, x in zip(ends.inputs, inputs, strict=True)
        }
        results = session.run([port.name for port in ends.outputs], feeds)
    assert_close(list(map(np.asarray, results)), tfopt.interpret(module)(*inputs), 256)
