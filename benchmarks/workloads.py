"""What is raced. A new workload is one row of `WORKLOADS`.

The peers are imported where they are used, since a process that times one must not load the others.
"""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

Shape = tuple[int, ...]
Arrays = Sequence[np.ndarray]

FEED, FETCH = "x:0", "Identity:0"  # of every frozen graph


@dataclass(frozen=True)
class Frozen:
    """A Keras model with random weights, as a frozen GraphDef."""

    MODEL: ClassVar[str] = "model.pb"
    network: Callable[[Any], Any]  # takes the keras module
    shapes: Sequence[Shape]

    def write(self, folder: Path, inputs: Arrays) -> Arrays:
        """Returns the answer of TensorFlow's eager mode."""
        import keras
        import tensorflow as tf
        from tensorflow.python.framework import convert_to_constants

        keras.utils.set_random_seed(0)
        (x,), model = inputs, self.network(keras)
        # With the statistics that batch norm starts with, a deep network's signal dies out.
        for layer in model.layers:
            if isinstance(layer, keras.layers.BatchNormalization):
                layer.momentum = 0.0
        model(random_arrays([(4, *x.shape[1:])], seed=1)[0], training=True)

        traced = tf.function(lambda x: model(x, training=False)).get_concrete_function(x)
        graph = convert_to_constants.convert_variables_to_constants_v2(traced).graph
        (folder / self.MODEL).write_bytes(graph.as_graph_def().SerializeToString())
        return [model(x, training=False).numpy()]


@dataclass(frozen=True)
class Jitted:
    """A JAX function, as StableHLO text."""

    MODEL: ClassVar[str] = "model.mlir"
    function: Callable[..., Any]  # takes the jax module, then an array per shape
    shapes: Sequence[Shape]

    def write(self, folder: Path, inputs: Arrays) -> Arrays:
        """Returns JAX's answer."""
        import jax

        jitted = jax.jit(lambda *arrays: self.function(jax, *arrays))
        (folder / self.MODEL).write_text(jitted.lower(*inputs).as_text())
        return jax.tree.leaves(jitted(*inputs))


def application(name: str) -> Frozen:
    """One of Keras's ImageNet classifiers, up to its logits, on one picture."""
    settings = {"weights": None, "classifier_activation": None}
    return Frozen(lambda keras: getattr(keras.applications, name)(**settings), [(1, 224, 224, 3)])


def perceptron(keras: Any) -> Any:
    stack = [(128, "relu"), (64, "relu"), (10, "softmax")]
    return keras.Sequential([keras.layers.Dense(*layer) for layer in stack])


WORKLOADS: dict[str, Frozen | Jitted] = {
    "resnet50": application("ResNet50"),
    "mobilenet_v2": application("MobileNetV2"),
    "mlp": Frozen(perceptron, [(1, 64)]),
    "matmul": Jitted(lambda jax, a, b: a @ b, [(1024, 1024), (1024, 1024)]),
    "softmax": Jitted(lambda jax, x: jax.nn.softmax(x), [(2048, 1024)]),
}


def random_arrays(shapes: Sequence[Shape], seed: int = 0) -> Arrays:
    generator = np.random.default_rng(seed)
    return [generator.standard_normal(shape, np.float32) for shape in shapes]


def build(name: str, folder: Path) -> None:
    """Write the model and its expected outputs. The folder appears only once it is complete."""
    workload, partial = WORKLOADS[name], folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    np.savez(partial / "expected.npz", *workload.write(partial, random_arrays(workload.shapes)))
    partial.rename(folder)
