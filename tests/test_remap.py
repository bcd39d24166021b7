"""Fused ops: taking them apart, and what stock TensorFlow makes of those that are exported."""

import os
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from graphs import fed, model, noise, op
from support import assert_close, op_names

import tfopt
from tfopt.dialects.graph.ops.fused import STEPS
from tfopt.dialects.module import signature

WINDOW = dict(strides=[1, 2, 1, 1], padding="SAME")


def fused_layers():
    x, vector = fed(noise(2, 5, 4, 3)), abs(noise(3))
    for step, count in STEPS.items():
        steps = dict(fused_ops=["BiasAdd", step], num_args=count + 1, leakyrelu_alpha=0.5)
        yield op._FusedConv2D(x, noise(2, 2, 3, 3), *[vector] * (count + 1), **steps, **WINDOW)
    steps = dict(fused_ops=["BiasAdd", "Relu6"], num_args=1)
    yield op._FusedDepthwiseConv2dNative(x, noise(2, 2, 3, 1), vector, **steps, **WINDOW)
    yield op._FusedMatMul(fed(noise(4, 2)), noise(4, 3), noise(1, 3), transpose_a=True, **steps)
    y = op._FusedBatchNormEx(x, *[vector] * 4, x, num_side_inputs=1, activation_mode="Relu")
    yield from (y[0], y[1], y[2])


def test_only_public_ops_are_left_without_remapping():
    module, inputs = model(*fused_layers())
    changed = tfopt.optimize(module, {"remapping": False})
    assert not [name for name in op_names(changed) if name.startswith("graph._")]
    assert_close(tfopt.interpret(changed)(*inputs), tfopt.interpret(module)(*inputs))


def special_layers():
    """Every activation after every kind of layer, on inputs with a NaN and both infinities."""
    column = np.float32([np.nan, np.inf, -np.inf, -2, 0.5, 7])
    activations = [getattr(op, name) for name in ("Relu", "Relu6", "Elu", "Tanh", "Sigmoid")]
    activations += [lambda y, a=alpha: op.LeakyRelu(y, alpha=a) for alpha in (-0.5, 0.0, 0.1, 3.0)]
    for activation in activations:
        image, weights, vector = column.reshape(1, 1, 6, 1), noise(1, 1, 1, 19), noise(19)
        yield activation(op.BiasAdd(op.MatMul(fed(column[:, None]), weights[0, 0]), vector))
        for dtype in ("float32", "float64"):
            y = op.Conv2D(fed(image.astype(dtype)), weights.astype(dtype), **WINDOW)
            yield activation(op.AddV2(y, vector.astype(dtype)))
        y = op.Conv2D(fed(image), fed(weights), **WINDOW)
        yield activation(op.FusedBatchNormV3(y, *[abs(vector)] * 4, is_training=False))
    for image in (fed(noise(2, 5, 4, 3)), fed(noise(2, 0, 4, 3), [2, None, 4, 3])):
        x = op.Pad(image, [[0, 0], [3, 1], [0, 2], [0, 0]])
        y = op.Conv2D(x, noise(2, 2, 3, 4), strides=[1, 2, 1, 1], padding="VALID")
        yield op.BiasAdd(y, noise(4))
        yield op.DepthwiseConv2dNative(x, noise(2, 2, 3, 2), strides=[1] * 4, padding="VALID")
    x = fed(noise(2, 3, 5, 4))
    first = dict(strides=[1, 1, 2, 1], padding="SAME", data_format="NCHW")
    y = op.AddV2(op.Conv2D(x, noise(2, 2, 3, 4), **first), noise(4, 1, 1))
    yield op.MaxPool(y, ksize=[1, 1, 2, 3], **first)


RUN = """
import sys, numpy as np, tensorflow.compat.v1 as tf
folder, *fetches = sys.argv[1:]
tf.disable_eager_execution()
tf.import_graph_def(tf.GraphDef.FromString(open(folder + "/model.pb", "rb").read()), name="")
config = tf.ConfigProto()
config.graph_options.rewrite_options.disable_meta_optimizer = True
results = tf.Session(config=config).run(fetches, dict(np.load(folder + "/in.npz")))
np.savez(folder + "/out.npz", *results)
"""


@pytest.mark.skipif(not find_spec("tensorflow"), reason="needs TensorFlow")
@pytest.mark.parametrize("onednn", "01")
def test_both_sets_of_tensorflows_kernels_keep_the_answer(onednn, tmp_path):
    module, inputs = model(*special_layers())
    changed, ports = tfopt.optimize(module), signature(module)
    assert {"graph._FusedConv2D", "graph._FusedMatMul"} <= set(op_names(changed))
    tfopt.save(changed, tmp_path / "model.pb")
    np.savez(tmp_path / "in.npz", **{p.name: x for p, x in zip(ports.inputs, inputs, strict=True)})
    command = [sys.executable, "-c", RUN, tmp_path, *(port.name for port in ports.outputs)]
    subprocess.run(command, env=os.environ | {"TF_ENABLE_ONEDNN_OPTS": onednn}, check=True)
    assert_close(list(np.load(tmp_path / "out.npz").values()), tfopt.interpret(module)(*inputs))
