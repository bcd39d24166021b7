"""The Keras models that are raced. Each function takes the keras module."""

from typing import Any

VOCABULARY = 30522


def classifier(name: str, keras: Any) -> Any:
    """One of Keras's ImageNet networks, up to its logits."""
    return getattr(keras.applications, name)(weights=None, classifier_activation=None)


def perceptron(keras: Any) -> Any:
    stack = [(128, "relu"), (64, "relu"), (10, "softmax")]
    return keras.Sequential([keras.layers.Dense(*layer) for layer in stack])


def recurrent(keras: Any) -> Any:
    return keras.Sequential([keras.layers.LSTM(128), keras.layers.Dense(10)])


def encoder(keras: Any, depth: int = 6, width: int = 384, heads: int = 12) -> Any:
    """A small BERT, from 128 tokens to their vectors."""
    layers = keras.layers

    def gelu(x: Any) -> Any:
        return x * 0.5 * (keras.ops.erf(x * 0.5**0.5) + 1)

    def attend(x: Any) -> Any:
        return layers.MultiHeadAttention(heads, width // heads)(x, x)

    def feed_forward(x: Any) -> Any:
        return layers.Dense(width)(layers.Dense(4 * width, gelu)(x))

    tokens = keras.Input([128], dtype="int32")
    state = layers.LayerNormalization()(layers.Embedding(VOCABULARY, width)(tokens))
    for branch in [attend, feed_forward] * depth:
        state = layers.LayerNormalization()(state + branch(state))
    return keras.Model(tokens, state)
