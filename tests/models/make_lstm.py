"""Writes tests/models/lstm.mlir, which needs JAX."""

from pathlib import Path

import jax
import jax.numpy as jnp


def lstm(weights, sequence):
    def step(state, x):
        h, c = state
        let_in, keep, let_out, new = jnp.split(jnp.concatenate([x, h]) @ weights, 4)
        c = jax.nn.sigmoid(keep) * c + jax.nn.sigmoid(let_in) * jnp.tanh(new)
        h = jax.nn.sigmoid(let_out) * jnp.tanh(c)
        return (h, c), h

    _, outputs = jax.lax.scan(step, (jnp.zeros(6), jnp.zeros(6)), sequence)
    return jax.nn.log_softmax(outputs), jnp.argmax(outputs, 1)


if __name__ == "__main__":
    text = jax.jit(lstm).lower(jnp.zeros((11, 24)), jnp.zeros((7, 5))).as_text()
    Path(__file__).with_name("lstm.mlir").write_text(text)
