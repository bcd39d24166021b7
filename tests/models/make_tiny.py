"""Writes the SavedModel in tests/models/tiny, which needs TensorFlow."""

from pathlib import Path

import numpy as np
import tensorflow as tf


class Tiny(tf.Module):
    def __init__(self):
        self.table = tf.Variable(np.arange(8, dtype="float32").reshape(4, 2), name="table")
        self.kernel = tf.Variable([[1.0, 2.0], [0.0, -1.0]], name="kernel")
        self.total = tf.Variable(10.0, name="total")

    @tf.function(input_signature=[tf.TensorSpec([None], tf.int32), tf.TensorSpec([], tf.int32)])
    def serve(self, ids, times):
        rows = state = tf.gather(self.table, ids)
        _, state = tf.while_loop(
            lambda n, _: n < times, lambda n, x: (n + 1, x @ self.kernel), (0, state)
        )
        return {"rows": rows, "state": state}

    @tf.function(input_signature=[tf.TensorSpec([], tf.float32)])
    def add(self, amount):
        return {"total": self.total.assign_add(amount * self.kernel[0, 1])}


if __name__ == "__main__":
    model, folder = Tiny(), Path(__file__).with_name("tiny")
    tf.saved_model.save(model, folder, {"serving_default": model.serve, "add": model.add})
    (folder / "fingerprint.pb").unlink()
