"""Checkpoints and SavedModels, to and from TensorFlow itself."""

import importlib
from importlib.util import find_spec

import numpy as np
import pytest
from graphs import noise
from support import assert_close, assert_identical
from test_checkpoints import TENSORS, WORDS

import tfopt
from tfopt.formats import checkpoint

pytestmark = pytest.mark.skipif(not find_spec("tensorflow"), reason="needs TensorFlow")

LONG = noise(9000, 3)
SHARDS = [
    [("long", "9000 3 0,70:-", LONG[:70]), ("words", "", WORDS)],
    [("long", "9000 3 70,8930:0,3", LONG[70:])],
    [(name, "", np.asarray(array)) for name, array in TENSORS.items()],
]


@pytest.fixture
def tf(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return importlib.import_module("tensorflow")


def assert_holds_the_shards(read):
    assert_identical(map(read, [*TENSORS, "long"]), [*TENSORS.values(), LONG])
    assert read("words").tolist() == WORDS.tolist()


def test_tensorflow_restores_what_is_written(tf):
    for name, tensors in zip("abc", SHARDS, strict=True):
        checkpoint.write(name, tensors)
    checkpoint.merge("abc", "all")
    dtypes = tf.train.load_checkpoint("./all").get_variable_to_dtype_map()

    def read(name):
        keys = dict(prefix="./all", tensor_names=[name], shape_and_slices=[""])
        return np.asarray(tf.raw_ops.RestoreV2(**keys, dtypes=[dtypes[name]])[0])

    assert_holds_the_shards(read)


def test_what_tensorflow_saves_is_read(tf):
    many = [(f"{n}/{'name' * 100}", "", np.int32(n)) for n in range(1000)]  # several blocks
    for name, tensors in zip("abcd", [*SHARDS, many], strict=True):
        names, parts, arrays = map(list, zip(*tensors, strict=True))
        arrays = list(map(tf.constant, arrays))
        tf.raw_ops.SaveV2(
            prefix=f"./{name}", tensor_names=names, shape_and_slices=parts, tensors=arrays
        )
    tf.raw_ops.MergeV2Checkpoints(
        checkpoint_prefixes=[f"./{name}" for name in "abcd"], destination_prefix="./all"
    )
    saved = checkpoint.Checkpoint("all")
    assert_holds_the_shards(saved.read)
    assert [saved.read(name) for name, *_ in many] == list(range(1000))


def test_a_sharded_model_with_an_asset_and_a_table_that_the_signature_does_not_use(tf):
    with open("words.txt", "w") as file:
        file.write("a\nb\n")
    model = tf.Module()
    model.weights, model.asset = tf.Variable(LONG), tf.saved_model.Asset("words.txt")
    lines = tf.lookup.TextFileInitializer(model.asset, tf.string, -2, tf.int64, -1)
    model.table = tf.lookup.StaticHashTable(lines, -1)
    model.mutable = tf.lookup.experimental.MutableHashTable(tf.int64, tf.int64, 0)
    functions = {
        "product": (lambda x: {"y": model.weights @ x, "path": model.asset}, tf.float32),
        "lookup": (lambda x: model.table.lookup(x), tf.string),
    }
    signatures = {
        key: tf.function(f).get_concrete_function(tf.TensorSpec([3, 1], dtype))
        for key, (f, dtype) in functions.items()
    }
    policy = tf.train.experimental.MaxShardSizePolicy(40_000)
    options = tf.saved_model.SaveOptions(experimental_sharding_callback=policy)
    tf.saved_model.save(model, "m", signatures, options)
    path, y = tfopt.interpret(tfopt.load("m", signature="product"))(x := noise(3, 1))
    assert path.item() == b"m/assets/words.txt"
    assert_close([y], [LONG @ x])


@pytest.mark.parametrize("use_resource", [False, True])
def test_the_saver_of_a_partitioned_model_of_tensorflow_1(tf, use_resource):
    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        options = dict(partitioner=v1.fixed_size_partitioner(3), use_resource=use_resource)
        x = v1.placeholder(tf.float32, [3, 1])
        y = tf.convert_to_tensor(v1.get_variable("w", [7, 3], **options)) @ x
        session.run(v1.global_variables_initializer())
        expected = session.run(y, {x: noise(3, 1)})
        v1.saved_model.simple_save(session, "m", {"x": x}, {"y": y})
    assert_close(tfopt.compile("m")(noise(3, 1)), [expected])
    with v1.Session(graph=tf.Graph()) as session:
        ends = v1.saved_model.load(session, ["serve"], "m").saver_def
    saver = tfopt.load("m", ends.filename_tensor_name, ends.save_tensor_name)
    tfopt.interpret(saver, folder=".")(np.array(b"again", object))
    saved, first = map(tf.train.load_checkpoint, ("./again", "m/variables/variables"))
    assert_identical([saved.get_tensor("w")], [first.get_tensor("w")])
