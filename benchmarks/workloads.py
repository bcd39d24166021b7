"""What is raced. A new workload is one row of `WORKLOADS`.

The peers are imported where they are used, since a process that times one must not load the others.
"""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import functions
import networks
import numpy as np

Arrays = Sequence[np.ndarray]

BATCH = -1  # in a shape
FEED, FETCH = "x:0", "Identity:0"  # of every frozen graph


class Input(NamedTuple):
    shape: tuple[int, ...]
    dtype: str = "float32"
    scale: float = 1  # the deviation of floats, and the bound of integers

    def draw(self, generator: np.random.Generator, batch: int) -> np.ndarray:
        shape = [batch if size == BATCH else size for size in self.shape]
        if np.dtype(self.dtype).kind == "i":
            return generator.integers(int(self.scale), size=shape).astype(self.dtype)
        return generator.standard_normal(shape, np.dtype(self.dtype)) * self.scale


@dataclass(frozen=True)
class Workload:
    MODEL: ClassVar[str]
    define: Callable[..., Any]
    takes: Sequence[Input]
    batch: int = 1

    @property
    def has_batch(self) -> bool:
        return any(BATCH in x.shape for x in self.takes)

    def with_batch(self, batch: int) -> Self:
        return replace(self, batch=batch)

    def inputs(self, seed: int = 0) -> Arrays:
        generator = np.random.default_rng(seed)
        return [x.draw(generator, self.batch) for x in self.takes]

    def write(self, model: Path) -> Arrays:
        """Returns the answer of the framework that defines it."""
        raise NotImplementedError

    def build(self, folder: Path) -> None:
        """Write the model and its expected outputs. The folder appears only once it is complete."""
        draft = folder.with_suffix(".partial")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        np.savez(draft / "expected.npz", *self.write(draft / self.MODEL))
        draft.rename(folder)


class Frozen(Workload):
    """A Keras model with random weights, as a frozen GraphDef."""

    MODEL = "model.pb"

    def write(self, model: Path) -> Arrays:
        import keras
        import tensorflow as tf
        from tensorflow.python.framework.convert_to_constants import (
            convert_variables_to_constants_v2 as freeze,
        )

        keras.utils.set_random_seed(0)
        (x,), network = self.inputs(), self.define(keras)
        # With the statistics that batch norm starts with, a deep network's signal dies out.
        for layer in network.layers:
            if isinstance(layer, keras.layers.BatchNormalization):
                layer.momentum = 0.0
        network(*self.with_batch(4).inputs(seed=1), training=True)

        traced = tf.function(lambda x: network(x, training=False)).get_concrete_function(x)
        graph = freeze(traced, lower_control_flow=False).graph
        model.write_bytes(graph.as_graph_def().SerializeToString())
        return [network(x, training=False).numpy()]


class Jitted(Workload):
    """A JAX function, as StableHLO text."""

    MODEL = "model.mlir"

    def write(self, model: Path) -> Arrays:
        import jax

        inputs, jitted = self.inputs(), jax.jit(partial(self.define, jax))
        jax.config.update("jax_enable_x64", any(x.dtype == np.float64 for x in inputs))
        model.write_text(jitted.lower(*inputs).as_text())
        return jax.tree.leaves(jitted(*inputs))


PICTURE, ROWS = Input((BATCH, 224, 224, 3)), Input((BATCH, 1024))
EXAMPLES = Input((BATCH, 784)), Input((BATCH, 10))
LAYERS = Input((784, 512), scale=0.05), Input((512, 10), scale=0.05)

WORKLOADS: dict[str, Workload] = {
    "resnet50": Frozen(partial(networks.classifier, "ResNet50"), [PICTURE]),
    "mobilenet_v2": Frozen(partial(networks.classifier, "MobileNetV2"), [PICTURE]),
    "encoder": Frozen(networks.encoder, [Input((BATCH, 128), "int32", networks.VOCABULARY)]),
    "mlp": Frozen(networks.perceptron, [Input((BATCH, 64))]),
    "lstm": Frozen(networks.recurrent, [Input((BATCH, 100, 64))]),
    "matmul": Jitted(functions.matmul, [ROWS, Input((1024, 1024))], batch=1024),
    "softmax": Jitted(functions.softmax, [ROWS], batch=2048),
    "norm_gelu": Jitted(functions.norm_gelu, [ROWS, Input((1024,)), Input((1024,))], batch=2048),
    "train_step": Jitted(functions.train_step, [*EXAMPLES, *LAYERS], batch=128),
    "scan": Jitted(functions.pendulums, [Input((16,), scale=0.3)]),
    # These are unlike the ten above, to show tuning that helps only those.
    "scan_gradient": Jitted(
        functions.filter_gradient, [Input((4, 4), "float64", 0.4), Input((5000, 4), "float64")]
    ),
    "stencil": Jitted(functions.heat, [Input((512, 512))]),
    "n_body": Jitted(functions.gravity, [Input((2048, 3)), Input((2048,))]),
    "densenet121": Frozen(partial(networks.classifier, "DenseNet121"), [PICTURE]),
}
