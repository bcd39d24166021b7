"""Compare frozen Keras networks, and training steps, with TensorFlow. Needs the `peers` extra.

python benchmarks/keras_models.py [NAME]...
"""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"

import keras
import numpy as np
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

import tfopt

Comparison = tuple[Any, Iterator[tuple[np.ndarray, np.ndarray]]]
"""A program, and pairs of its results and TensorFlow's."""

SIDES = {
    **dict.fromkeys(["MobileNet", "MobileNetV2", "MobileNetV3Small", "ResNet50", "ResNet50V2"], 64),
    **dict.fromkeys(["DenseNet121", "EfficientNetB0", "VGG16", "ConvNeXtTiny"], 64),
    **dict.fromkeys(["InceptionV3", "Xception"], 96),
}
TOLERANCE = 1e-3  # as a share of the largest expected value
CALLS = 4
generator = np.random.default_rng(0)


def images(count: int, side: int) -> np.ndarray:
    return generator.standard_normal((count, side, side, 3), np.float32)


def network(name: str, folder: Path) -> Comparison:
    side = SIDES[name]
    model = getattr(keras.applications, name)(
        weights=None, include_top=False, input_shape=(side, side, 3)
    )
    for layer in model.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0
            layer.beta.assign(generator.normal(0, 0.2, layer.beta.shape))
    model(images(16, side) * 50, training=True)  # with real statistics, the signal does not fade
    x = images(1, side) * 50
    traced = tf.function(model).get_concrete_function(tf.TensorSpec(x.shape))
    frozen = convert_variables_to_constants_v2(traced)
    (path := folder / "model.pb").write_bytes(frozen.graph.as_graph_def().SerializeToString())
    program = tfopt.compile(tfopt.load(path, [frozen.inputs[0].name], [frozen.outputs[0].name]))
    return program, iter([(program(x)[0], model(x).numpy())])


def training(
    make_optimizer: Callable[[], Any], folder: Path, normalizes: bool = False
) -> Comparison:
    layers = keras.layers
    model = keras.Sequential(
        [
            keras.Input((12, 12, 3)),
            layers.Conv2D(8, 3, padding="same", use_bias=not normalizes),
            *[layers.BatchNormalization(momentum=0.8)] * normalizes,
            layers.ReLU(),
            layers.MaxPooling2D(),
            layers.SeparableConv2D(8, 3, strides=2, padding="same", activation="elu"),
            layers.Flatten(),
            layers.Dense(5),
        ]
    )
    optimizer = make_optimizer()
    optimizer.build(model.trainable_variables)

    @tf.function(input_signature=[tf.TensorSpec((8, 12, 12, 3)), tf.TensorSpec([8], tf.int32)])
    def step(x: Any, labels: Any) -> dict[str, Any]:
        with tf.GradientTape() as tape:
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels, model(x, training=True))
            loss = tf.reduce_mean(losses)
        optimizer.apply(tape.gradient(loss, model.trainable_variables), model.trainable_variables)
        return {"loss": loss, **{f"v{n}": tf.identity(v) for n, v in enumerate(model.variables)}}

    root = tf.Module()
    root.state = [variable.value for variable in (*model.variables, *optimizer.variables)]
    tf.saved_model.save(root, str(folder), signatures=step)
    keys = list(step.get_concrete_function().structured_outputs)
    program = tfopt.compile(tfopt.load(folder, ["x", "labels"], keys))

    def pairs() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for _ in range(CALLS):
            batch = images(8, 12), generator.integers(5, size=8, dtype=np.int32)
            expected = step(*batch)
            yield from zip(program(*batch), (expected[key].numpy() for key in keys), strict=True)

    return program, pairs()


CASES: dict[str, Callable[[Path], Comparison]] = {
    **{name: partial(network, name) for name in SIDES},
    "SGD": partial(training, partial(keras.optimizers.SGD, 0.1, momentum=0.9)),
    "Adam": partial(training, partial(keras.optimizers.Adam, 0.01)),
    "BatchNorm": partial(training, partial(keras.optimizers.SGD, 0.1), normalizes=True),
}


def agrees(name: str) -> bool:
    keras.utils.set_random_seed(0)
    with tempfile.TemporaryDirectory() as folder:
        try:
            program, pairs = CASES[name](Path(folder))
            error = np.max([abs(ours - theirs).max() / abs(theirs).max() for ours, theirs in pairs])
        except tfopt.Error as refusal:
            print(f"{name:<18}{'FAIL':<8}{refusal}", flush=True)
            return False
    passes = bool(error <= TOLERANCE) and not program.host_ops
    outside = ", ".join(sorted(program.host_ops)) or "none"
    print(f"{name:<18}{'ok' if passes else 'FAIL':<8}{error:<10.1e}{outside}", flush=True)
    return passes


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - CASES.keys():
        sys.exit(f"there is no case {min(unknown)}; choose from {', '.join(CASES)}")
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
    print(f"{'model':<18}{'result':<8}{'error':<10}host ops")
    sys.exit(False in list(map(agrees, sys.argv[1:] or CASES)))
