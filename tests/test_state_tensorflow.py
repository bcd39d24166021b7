"""Variables, optimizers, random numbers and messages beside TensorFlow's, where it is installed."""

import importlib
from importlib.util import find_spec

import numpy as np
import pytest
from support import assert_close, assert_identical, random_array

import tfopt
from tfopt.dialects.graph.ops.training import STEPS

pytestmark = pytest.mark.skipif(not find_spec("tensorflow"), reason="needs TensorFlow")


@pytest.fixture
def tf():
    tf = importlib.import_module("tensorflow").compat.v1
    with tf.Graph().as_default():
        yield tf


@pytest.fixture
def both(tf, tmp_path):
    """For some tensors, our function and TensorFlow's, with their variables initialized."""

    def make(outputs):
        init = tf.global_variables_initializer()
        config = tf.ConfigProto(intra_op_parallelism_threads=1)
        config.graph_options.rewrite_options.disable_meta_optimizer = True
        (session := tf.Session(config=config)).run(init)
        (path := tmp_path / "model.pb").write_bytes(session.graph_def.SerializeToString())
        module = tfopt.load(path, [], [x.name for x in outputs], init=[init.name])
        return tfopt.interpret(module), lambda: session.run(outputs)

    return make


SCALARS = dict(lr_power=-0.4, l1=0.3, l2=0.2, lr=0.1, epsilon=0.01, beta1_power=0.8, beta2=0.7)


@pytest.mark.parametrize("flag", [False, True])
@pytest.mark.parametrize("step", [op for ops in STEPS.values() for op in ops], ids=lambda x: x.name)
def test_an_optimizer(tf, both, step, flag):
    name, variables, inputs = step.name.removeprefix("graph."), [], []
    for n, slot in enumerate(step.ROW.slots):
        if slot.role == "ref" or slot.type == "resource":
            value = random_array((4, 3), seed=n)
            value = value if slot.name in ("var", "linear", "mg") else abs(value) + 9
            variables.append(x := tf.Variable(value, use_resource=slot.role != "ref"))
            inputs.append(x._ref() if slot.role == "ref" else x.handle)
        else:
            arrays = {"grad": random_array((4, 3)), "indices": [2, 0, 2, 3]}
            inputs.append(arrays.get(slot.name, SCALARS.get(slot.name, 0.6)))
    names = importlib.import_module("tensorflow.python.framework.op_def_registry").get(name)
    operands = dict(zip((argument.name for argument in names.input_arg), inputs, strict=True))
    done = getattr(tf.raw_ops, name)(**operands, **dict.fromkeys(step.ROW.attributes, flag))
    with tf.control_dependencies([done]):
        values = [x.read_value() * 1 for x in variables]
    ours, theirs = both(values)
    for _ in range(2):
        assert_close(ours(), theirs())


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
def test_random_floats(tf, both, dtype):
    raw, seed, drawn = tf.raw_ops, tf.constant([-3, 7]), dict(shape=[7, 43], dtype=dtype)
    key, counter, alg = raw.StatelessRandomGetKeyCounterAlg(seed=seed)
    outputs = [
        getattr(raw, name)(**drawn, **source)
        for kind in ("RandomUniform", "RandomStandardNormal", "TruncatedNormal")
        for name, source in (
            (kind, dict(seed=-5, seed2=6)),
            (f"Stateless{kind.replace('Standard', '')}", dict(seed=seed)),
            (f"Stateless{kind.replace('Standard', '')}V2", dict(key=key, counter=counter, alg=alg)),
        )
    ]
    ours, theirs = both(outputs)
    for _ in range(2):
        got, wanted = ours(), theirs()
        assert_identical(got[:3], wanted[:3])
        assert_close(got, wanted, epsilons=2)


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_random_integers(tf, both, dtype):
    raw, seed, seeds = tf.raw_ops, tf.constant([-3, 7], dtype), dict(seed=1, seed2=2)
    key, counter = raw.StatelessRandomGetKeyCounter(seed=seed)
    keyed = dict(key=key, counter=counter, alg=raw.StatelessRandomGetAlg())
    ends = dict(minval=tf.constant(-9, dtype), maxval=tf.constant(2**31 - 1, dtype))
    logits = random_array((3, 70))
    logits[0, :3], logits[1], logits[2, -1] = [np.inf, -np.inf, np.nan], -np.inf, 4
    state = tf.Variable(np.array([-9, 5, 6, 7]), use_resource=True)
    ours, theirs = both(
        [
            raw.RandomUniformInt(shape=[5], **ends, **seeds),
            raw.StatelessRandomUniformInt(shape=[5], seed=seed, **ends),
            raw.StatelessRandomUniformIntV2(shape=[], **keyed, **ends),
            raw.StatelessRandomUniformFullInt(shape=[5], seed=seed, dtype=dtype),
            raw.StatelessRandomUniformFullIntV2(shape=[0], dtype=f"u{dtype}", **keyed),
            raw.Multinomial(logits=logits, num_samples=9, output_dtype=dtype, **seeds),
            raw.StatelessMultinomial(logits=logits, num_samples=9, seed=seed),
            raw.RandomShuffle(value=np.arange(22).reshape(11, 2), **seeds),
            raw.StatelessShuffle(value=np.arange(9), **keyed),
            raw.RngReadAndSkip(resource=state.handle, alg=1, delta=np.uint64(3)),
        ]
    )
    for _ in range(3):
        assert_identical(ours(), theirs())


QUOTED = [
    np.float32([1 / 3, 0.1, 1e20, np.nan, -np.inf, 123456789]),
    np.float64(1 / 3),
    np.float16([0.1]),
    np.arange(24).reshape(2, 3, 4),
    np.arange(14).reshape(7, 2),
    np.zeros((2, 0), "int32"),
    [True, False],
    "it's",
    ["a", 'b"\n'],
]


@pytest.mark.parametrize("summarize", [-1, 1, 2, 5])
def test_how_tensors_are_shown(tf, both, summarize):
    texts = [tf.strings.format("<{}>", [tf.constant(x)], summarize=summarize) for x in QUOTED]
    ours, theirs = both(texts)
    assert [text.item() for text in ours()] == theirs()
    failing = tf.raw_ops.Assert(condition=False, data=QUOTED, summarize=summarize)
    with tf.control_dependencies([failing]):
        result = tf.identity(0)
    ours, theirs = both([result])
    with pytest.raises(tfopt.Error) as got:
        ours()
    with pytest.raises(tf.errors.InvalidArgumentError) as wanted:
        theirs()
    lines = [line for line in wanted.value.message.split("\n\t") if "assertion failed" in line]
    assert str(got.value).split("assertion failed")[1] == lines[0].split("assertion failed")[1]
