"""TensorFlow's random ops: their numbers, and the streams that they keep."""

import numpy as np
import pytest
from effects import module_of, variable
from graphs import fed, op
from support import after, assert_close, assert_identical, module_from

import tfopt
from tfopt.formats import mlir

F32, F64, I32 = map(np.dtype, ("float32", "float64", "int32"))
SEED, SEEDS, LOGITS = [1, 2], dict(seed=1, seed2=2), np.float32([[0, 1, -np.inf, 2]])


def draws(seed):
    """One of each op. `KNOWN` has what TensorFlow gives."""
    first, second = op.StatelessRandomGetKeyCounter(seed), op.StatelessRandomGetKeyCounterAlg(seed)
    keyed = first[0], second[1], op.StatelessRandomGetAlg()
    return {
        "uniform": op.RandomUniform([3], dtype=F32, **SEEDS),
        "normal": op.RandomStandardNormal([3], dtype=F64, **SEEDS),
        "truncated": op.TruncatedNormal([3], dtype=F32, **SEEDS),
        "integers": op.RandomUniformInt([3], -5, 90, **SEEDS),
        "classes": op.Multinomial(LOGITS, 5, **SEEDS),
        "order": op.RandomShuffle([0, 1, 2, 3, 4], **SEEDS),
        "seeded uniform": op.StatelessRandomUniform([3], seed, dtype=np.dtype("float16")),
        "seeded normal": op.StatelessRandomNormal([3], seed),
        "seeded truncated": op.StatelessTruncatedNormal([3], seed, dtype=F64),
        "seeded integers": op.StatelessRandomUniformInt([3], seed, -5, 90),
        "seeded bits": op.StatelessRandomUniformFullInt([3], seed),
        "seeded classes": op.StatelessMultinomial(LOGITS, 5, seed),
        "keyed uniform": op.StatelessRandomUniformV2([3], *keyed, dtype=F64),
        "keyed normal": op.StatelessRandomNormalV2([3], *keyed),
        "keyed truncated": op.StatelessTruncatedNormalV2([3], *keyed),
        "keyed integers": op.StatelessRandomUniformIntV2([3], *keyed, -5, 90),
        "keyed bits": op.StatelessRandomUniformFullIntV2([3], *keyed, dtype=I32),
        "keyed order": op.StatelessShuffle([0, 1, 2, 3, 4], *keyed),
    }


KNOWN = {
    "uniform": np.float32([0.40639675, 0.8575996, 0.05539584]),
    "normal": np.float64([0.58105877128258, -1.557429113677359, 1.555896998265924]),
    "truncated": np.float32([-1.0467793, 0.8397046, 1.2358364]),
    "integers": np.int32([44, 40, 67]),
    "classes": np.int64([[1, 3, 1, 1, 3]]),
    "order": np.int32([4, 0, 2, 1, 3]),
    "seeded uniform": np.float16([0.543, 0.2354, 0.06055]),
    "seeded normal": np.float32([0.5441101, 0.20738031, 0.07356432]),
    "seeded truncated": np.float64([-0.1423118100189212, 0.7406072461585091, -0.552387756244845]),
    "seeded integers": np.int32([35, 9, 4]),
    "seeded bits": np.uint64([7464880146280614444, 1591045637757961278, 17389275318164050067]),
    "seeded classes": np.int64([[3, 3, 1, 3, 3]]),
    "keyed uniform": np.float64([0.7524837538451801, 0.9697857725627486, 0.17592233912897481]),
    "keyed normal": np.float32([0.5441101, 0.20738031, 0.07356432]),
    "keyed truncated": np.float32([0.5441101, 0.20738031, 0.07356432]),
    "keyed integers": np.int32([35, 9, 4]),
    "keyed bits": np.int32([1105988140, 1738052849, -335576002]),
    "keyed order": np.int32([0, 2, 1, 4, 3]),
}


@pytest.mark.parametrize(("way", "prefix"), [(tfopt.interpret, ""), (tfopt.compile, "seeded")])
def test_the_numbers_are_tensorflows(way, prefix):
    nodes = {name: x for name, x in draws(fed(np.int32(SEED))).items() if name.startswith(prefix)}
    run = way(module_of(list(nodes.values())))
    assert_close(run(SEED), [KNOWN[name] for name in nodes], epsilons=2)
    assert not run.host_ops


def lowered(module):
    return module_from(mlir.show(after("lower-graph-to-hlo", module)))


def test_a_seeded_op_goes_on_from_call_to_call_and_starts_afresh_in_each_program():
    module = module_of([draws(SEED)[name] for name in ("uniform", "order")])
    runs = tfopt.interpret(module), tfopt.compile(module), tfopt.interpret(lowered(module))
    calls = [[run() for _ in range(2)] for run in runs]
    for first, second in calls:
        assert_identical(first, [KNOWN["uniform"], KNOWN["order"]])
        assert_identical(second, calls[0][1])
        assert not np.isin(second[0], first[0]).any()
    assert not any(run.variables for run in runs)


def test_without_a_seed_no_op_call_or_program_repeats_another():
    module = module_of([op.RandomUniform([4], dtype=F64) for _ in range(2)])
    hlo = lowered(module)
    runs = tfopt.compile(module), *map(tfopt.interpret, (module, hlo, hlo))
    numbers = np.array([run() for run in runs for _ in range(2)])
    assert len(np.unique(numbers)) == numbers.size


def test_each_trip_of_a_compiled_loop_draws_anew():
    module = module_from("""
    !int = tensor<i32>
    !f = tensor<f64>
    func.func @main(%x: !f, %n: !int) -> (!f, !f) {
      %none = graph.Const {value = dense<0> : tensor<0xi32>} : () -> tensor<0xi32>
      %one = graph.Const {value = dense<1> : !int} : () -> !int
      %zero, %before, %last = graph.While %n, %x, %x : (!int, !f, !f) -> (!int, !f, !f) {
      ^bb0(%i: !int, %a: !f, %b: !f):
        graph.yield %i : !int
      } {
      ^bb0(%j: !int, %c: !f, %d: !f):
        %k = graph.Sub %j, %one : (!int, !int) -> !int
        %new = graph.RandomUniform %none {seed = 5} : (tensor<0xi32>) -> !f
        graph.yield %k, %d, %new : !int, !f, !f
      }
      func.return %before, %last : !f, !f
    }""")
    assert_identical(results := (run := tfopt.compile(module))(0, 3), tfopt.interpret(module)(0, 3))
    assert results[0] != results[1] and not run.host_ops


def test_a_generator_skips_with_a_carry():
    state, init = variable(np.int64([-1, 7, 9]))
    run = tfopt.interpret(module_of([op.RngReadAndSkip(state, 1, np.uint64(2))], [init]))
    assert [run()[0].tolist() for _ in range(2)] == [[-1, 7, 9], [511, 8, 9]]


KEY = np.uint64([1]), np.uint64([2, 3])


@pytest.mark.parametrize(
    ("node", "message"),
    [
        (op.RandomUniformInt([1], 3, 3), "Need minval < maxval, got 3 >= 3"),
        (op.StatelessRandomUniform([1], [1, 2, 3]), "seed must have shape"),
        (op.StatelessRandomUniform([1], SEED, dtype=I32), "cannot draw numbers of int32"),
        (op.StatelessRandomNormalV2([1], *KEY, 2), "Unsupported algorithm id: 2"),
        (op.Multinomial(LOGITS, -1), "num_samples should be non-negative"),
    ],
)
def test_bad_operands(node, message):
    with pytest.raises(tfopt.Error, match=message):
        tfopt.interpret(module_of([node]))()
