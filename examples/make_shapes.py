"""Train a small CNN to name the shape in a picture, and freeze it. Needs the `peers` extra.

Writes shapes.pb, and triangle.npy: a picture that the network was not trained on.
"""

from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from keras import layers
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

FOLDER = Path(__file__).parent
SIZE = 24

# Which points lie inside each shape, when it is centred and has a radius of 1.
SHAPES = {
    "disc": lambda x, y: x**2 + y**2 < 1,
    "square": lambda x, y: np.maximum(abs(x), abs(y)) < 0.9,
    "triangle": lambda x, y: (y < 1) & (2 * abs(x) < y + 1),
    "cross": lambda x, y: (np.minimum(abs(x), abs(y)) < 0.3) & (np.maximum(abs(x), abs(y)) < 1),
}


def draw(shape: str, generator: np.random.Generator) -> np.ndarray:
    """A noisy picture of the shape, at a random size and place."""
    radius = generator.uniform(5, 9)
    centre = generator.uniform(radius, SIZE - radius, (2, 1, 1))
    y, x = (np.mgrid[:SIZE, :SIZE] - centre) / radius
    picture = SHAPES[shape](x, y) + generator.normal(0, 0.1, (SIZE, SIZE))
    return picture[..., None].astype("float32")


def network() -> keras.Model:
    x = image = keras.Input((SIZE, SIZE, 1))
    for channels, strides in [(8, 1), (16, 2), (32, 2)]:
        x = layers.Conv2D(channels, 3, strides, "same", use_bias=False)(x)
        x = layers.ReLU()(layers.BatchNormalization(momentum=0.9)(x))
    x = layers.GlobalMaxPooling2D()(x)
    return keras.Model(image, layers.Dense(len(SHAPES), "softmax")(x))


def freeze(model: keras.Model) -> bytes:
    """A GraphDef from `image`, a batch of any size, to `probabilities`."""
    image = tf.TensorSpec(model.input_shape, name="image")
    traced = tf.function(lambda image: model(image, training=False)).get_concrete_function(image)
    frozen = convert_variables_to_constants_v2(traced)
    graph = frozen.graph.as_graph_def()
    (last,) = (node for node in graph.node if node.name == frozen.outputs[0].op.name)
    last.name = "probabilities"
    return graph.SerializeToString(deterministic=True)


def main() -> None:
    keras.utils.set_random_seed(0)
    generator = np.random.default_rng(0)
    labels = generator.integers(len(SHAPES), size=3000)
    pictures = np.stack([draw(list(SHAPES)[label], generator) for label in labels])
    model = network()
    model.compile(keras.optimizers.Adam(0.005), "sparse_categorical_crossentropy", metrics=["acc"])
    model.fit(pictures, labels, epochs=4, validation_split=0.1, verbose=2)
    sample = draw("triangle", generator)[None]
    (FOLDER / "shapes.pb").write_bytes(freeze(model))
    np.save(FOLDER / "triangle.npy", sample)
    print("Keras gives", dict(zip(SHAPES, model(sample).numpy()[0].tolist(), strict=True)))


if __name__ == "__main__":
    main()
