"""Layers, their gradients, images and audio, compiled and interpreted, against TensorFlow."""

import functools
import importlib
from importlib.util import find_spec

import numpy as np
import pytest
from graphs import Node, fed, model, noise, op
from support import assert_close

import tfopt
from tfopt.dialects import graph

pytestmark = pytest.mark.skipif(not find_spec("tensorflow"), reason="needs TensorFlow")

IMAGE, VOLUME = (2, 7, 6, 4), (1, 4, 5, 3, 2)


def data(*shape):
    return fed(noise(*shape))


def convolutions():
    explicit = dict(padding="EXPLICIT", explicit_paddings=[0, 0, 3, 0, 1, 2, 0, 0])
    for name, version, image, filter, window in (
        ("Conv2D", "", IMAGE, (3, 2, 4, 5), dict(strides=[1, 2, 3, 1], padding="SAME")),
        ("Conv2D", "", IMAGE, (2, 2, 4, 5), dict(strides=[1, 2, 2, 1], **explicit)),
        (
            "DepthwiseConv2dNative",
            "",
            IMAGE,
            (3, 3, 4, 2),
            dict(strides=[1, 2, 2, 1], padding="VALID"),
        ),
        ("Conv3D", "V2", VOLUME, (2, 3, 2, 2, 3), dict(strides=[1, 2, 1, 2, 1], padding="SAME")),
    ):
        x, w = data(*image), data(*filter)
        yield (y := getattr(op, name)(x, w, **window))
        yield getattr(op, f"{name}BackpropInput{version}")(list(image), w, y, **window)
        yield getattr(op, f"{name}BackpropFilter{version}")(x, list(filter), y, **window)


def pools():
    x, volume = fed(noise(*IMAGE).round()), fed(noise(*VOLUME).round())
    for side, padding in ((2, "VALID"), (2, "SAME"), (3, "SAME")):
        window = dict(ksize=[1, side, side, 1], strides=[1, 2, 2, 1], padding=padding)
        y, sizes = op.MaxPool(x, **window), (window["ksize"], window["strides"])
        yield op.MaxPoolGrad(x, y, y, **window)
        yield op.MaxPoolGradV2(
            x, op.MaxPoolV2(x, *sizes, padding=padding), y, *sizes, padding=padding
        )
        yield op.MaxPoolWithArgmax(x, include_batch_in_index=side == 2, **window)[1]
        yield op.AvgPoolGrad(list(IMAGE), op.AvgPool(x, **window), **window)
    window = dict(ksize=[1, 2, 3, 2, 1], strides=[1, 1, 2, 2, 1], padding="SAME")
    y = op.MaxPool3D(volume, **window)
    yield op.MaxPool3DGrad(volume, y, y, **window)
    yield op.AvgPool3DGrad(list(VOLUME), op.AvgPool3D(volume, **window), **window)
    yield op.ExtractVolumePatches(volume, ksizes=window.pop("ksize"), **window)
    window = dict(strides=[1, 2, 1, 1], rates=[1, 1, 2, 1], padding="SAME")
    yield op.ExtractImagePatches(x, ksizes=[1, 3, 2, 1], **window)
    yield op.Dilation2D(x, data(3, 2, 4), **window)
    yield op.AvgPool(
        fed(noise(*IMAGE, dtype="float16")), ksize=[1, 5, 5, 1], strides=[1] * 4, padding="SAME"
    )


def resizes():
    x = data(*IMAGE)
    for size, grid in (
        ([14, 3], {}),
        ([4, 11], {"align_corners": True}),
        ([9, 4], {"half_pixel_centers": True}),
    ):
        yield (y := op.ResizeBilinear(x, size, **grid))
        yield op.ResizeBilinearGrad(y, x, **grid)
        yield op.ResizeBicubic(x, size, **grid)
        yield op.ResizeBicubicGrad(y, x, **grid)
        yield op.ResizeNearestNeighbor(x, size, **grid)
        yield op.ResizeNearestNeighborGrad(y, [7, 6], **grid)
        yield op.ResizeArea(x, size, align_corners="align_corners" in grid)
    boxes = fed(noise(3, 4) / 3 + 0.5)
    for method in ("bilinear", "nearest"):
        yield op.CropAndResize(x, boxes, [1, 0, 1], [3, 4], method=method, extrapolation_value=2.0)


def normalizations():
    x, slope, vector = data(*IMAGE), fed(noise(*IMAGE)[::-1]), fed(abs(noise(4)))
    for training in (True, False):
        y = op.FusedBatchNormV3(x, *[vector] * 4, is_training=training)
        saved = (y[3], y[4]) if training else (vector, vector)  # as TensorFlow's gradient does
        by = op.FusedBatchNormGradV3(slope, x, vector, *saved, y[5], is_training=training)
        yield from (by[0], by[1], by[2])
    local = dict(depth_radius=1, alpha=0.3, beta=0.75)
    yield op.LRNGrad(slope, x, op.LRN(x, **local), **local)


def fused_and_audio():
    for last in ("Relu", "Relu6", "Elu", "LeakyRelu"):
        yield op._FusedMatMul(data(3, 4), data(4, 5), data(5), fused_ops=["BiasAdd", last])
    operands = data(*IMAGE), data(2, 2, 4, 3), *[fed(abs(noise(3)))] * 4
    window = dict(strides=[1] * 4, padding="SAME")
    yield op._FusedConv2D(*operands, num_args=4, fused_ops=["FusedBatchNorm", "Relu"], **window)
    yield (power := op.AudioSpectrogram(data(400, 2), window_size=200, stride=90))
    yield op.Mfcc(power, fed(np.int32(16000)), filterbank_channel_count=20)


def tensorflow_results(outputs):
    tf = importlib.import_module("tensorflow")
    library = importlib.import_module("tensorflow.python.framework.op_def_library")
    registry = importlib.import_module("tensorflow.python.framework.op_def_registry")

    @functools.cache
    def build(node):
        if node.type in ("Placeholder", "Const"):
            return [tf.constant(node.attributes.get("value", node.feed))]
        inputs, definition = list(map(tensor, node.inputs)), registry.get(node.type)
        row = graph.OPS[node.type].ROW
        operands = dict.fromkeys(row.attributes | row.result_dtypes)  # None asks for the default
        operands.pop("num_host_args", None)
        for arg in definition.input_arg:
            count = len(inputs) if arg.number_attr or arg.type_list_attr else None
            operands[arg.name] = (
                inputs.pop(0) if count is None else [inputs.pop(0) for _ in range(count)]
            )
        return tf.nest.flatten(library.apply_op(node.type, node.name, **operands | node.attributes))

    def tensor(value):
        return build(value)[0] if isinstance(value, Node) else build(value.node)[value.index]

    config = tf.compat.v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    with tf.Graph().as_default(), tf.compat.v1.Session(config=config) as session:
        return session.run(list(map(tensor, outputs)))


@pytest.mark.parametrize("family", [convolutions, pools, resizes, normalizations, fused_and_audio])
def test_results_are_tensorflows(family):
    outputs = list(family())
    (module, inputs), expected = model(*outputs), tensorflow_results(outputs)
    assert_close(tfopt.interpret(module)(*inputs), expected)
    program = tfopt.compile(module)
    assert_close(program(*inputs), expected)
    assert not program.host_ops
