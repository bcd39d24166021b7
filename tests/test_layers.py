"""Layers against formulas, and each gradient against the slope of its layer."""

import io
import wave

import numpy as np
import pytest
from graphs import fed, model, noise, op
from support import assert_close, module_from

import tfopt

X, IMAGE, VOLUME = (noise(*s, dtype="float64") for s in ((3, 4), (2, 5, 6, 4), (1, 3, 4, 3, 2)))
VECTOR = abs(noise(4, dtype="float64"))


def interpreted(*outputs):
    module, inputs = model(*outputs)
    return tfopt.interpret(module)(*inputs)


def layer(forward, x, backward, *others, **attributes):
    """`backward` takes the input, the result and the result's gradient."""
    return pytest.param(
        lambda x: forward(x, *others, **attributes), x, lambda *xs: backward(*xs, **attributes)
    )


def gradients():
    for forward, backward in (
        (op.Relu, op.ReluGrad),
        (op.Relu6, op.Relu6Grad),
        (op.LeakyRelu, op.LeakyReluGrad),
        (op.Softplus, op.SoftplusGrad),
        (op.Softsign, op.SoftsignGrad),
    ):
        yield layer(forward, X * 5, lambda x, y, g, backward=backward: backward(g, x))
    yield layer(op.Elu, X, lambda x, y, g: op.EluGrad(g, y))
    yield layer(op.Selu, X, lambda x, y, g: op.SeluGrad(g, y))
    yield layer(op.LRN, IMAGE, lambda x, y, g, **a: op.LRNGrad(g, x, y, **a), depth_radius=1)
    yield layer(lambda b: op.BiasAddV1(X, b), VECTOR, lambda x, y, g: op.BiasAddGrad(g))
    plane = dict(strides=[1, 2, 3, 1], padding="SAME")
    space = dict(strides=[1, 1, 2, 1, 1], padding="VALID")
    nchw = dict(strides=[1, 1, 2, 1], dilations=[1, 1, 1, 2], padding="SAME", data_format="NCHW")
    conv2d = op.Conv2D, op.Conv2DBackpropInput, op.Conv2DBackpropFilter
    conv3d = op.Conv3D, op.Conv3DBackpropInputV2, op.Conv3DBackpropFilterV2
    depthwise = (
        op.DepthwiseConv2dNative,
        op.DepthwiseConv2dNativeBackpropInput,
        op.DepthwiseConv2dNativeBackpropFilter,
    )
    yield from convolution(*conv2d, IMAGE, (3, 2, 2, 6), plane)
    yield from convolution(*conv2d, IMAGE, (3, 2, 5, 3), nchw)
    yield from convolution(*depthwise, IMAGE, (3, 2, 4, 2), plane)
    yield from convolution(*conv3d, VOLUME, (2, 3, 2, 2, 3), space)
    plane["ksize"], space["ksize"] = [1, 3, 3, 1], [1, 2, 2, 2, 1]
    yield layer(op.MaxPool, IMAGE, op.MaxPoolGrad, **plane)
    yield layer(op.MaxPool3D, VOLUME, op.MaxPool3DGrad, **space)
    for forward, x, backward, window in (
        (op.AvgPool, IMAGE, op.AvgPoolGrad, plane),
        (op.AvgPool3D, VOLUME, op.AvgPool3DGrad, space),
    ):
        yield layer(forward, x, lambda *xs, b=backward, s=x.shape, **a: b(s, xs[2], **a), **window)


def convolution(forward, by_input, by_filter, x, shape, window):
    w = noise(*shape, dtype="float64")
    yield layer(forward, x, lambda _, y, g, **a: by_input(x.shape, w, g, **a), w, **window)
    yield layer(
        lambda w, **a: forward(x, w, **a),
        w,
        lambda _, y, g, **a: by_filter(x, shape, g, **a),
        **window,
    )


@pytest.mark.parametrize(("forward", "x", "backward"), list(gradients()))
def test_a_gradient_is_the_slope_of_its_layer(forward, x, backward):
    step = np.cos(np.arange(x.size)).reshape(x.shape) * 1e-6
    y, above, below = interpreted(*(forward(fed(x + n * step)) for n in (0, 1, -1)))
    weights = np.sin(np.arange(y.size)).reshape(y.shape)
    (gradient,) = interpreted(backward(fed(x), fed(y), fed(weights)))
    assert (gradient * step).sum() == pytest.approx((weights * (above - below)).sum() / 2, 1e-5)


def formulas():
    x, image = X.astype("float32"), IMAGE.astype("float32")
    vector, labels = VECTOR.astype("float32"), np.eye(4, dtype="float32")[[3, 0, 1]]
    logs = x - np.log(np.exp(x).sum(1, keepdims=True))
    yield op.LogSoftmax(fed(x)), logs
    yield op.SoftmaxCrossEntropyWithLogits(fed(x), labels), -(logs * labels).sum(1)
    yield op.SparseSoftmaxCrossEntropyWithLogits(fed(x), [3, 0, 1])[1], np.exp(logs) - labels
    normal = (image - vector) / np.sqrt(vector + 0.5) * vector + vector
    scaled = dict(variance_epsilon=0.5, scale_after_normalization=True)
    yield op.BatchNormWithGlobalNormalization(fed(image), *[vector] * 4, **scaled), normal
    frozen = dict(epsilon=0.5, is_training=False)
    fused = op._FusedBatchNormEx(fed(image), *[vector] * 4, image, activation_mode="Relu", **frozen)
    yield fused, (normal + image).clip(0)
    for norm in (op.FusedBatchNormGrad, op.FusedBatchNormGradV2):
        yield (
            norm(fed(image), image, *[vector] * 3, **frozen),
            image * vector / np.sqrt(vector + 0.5),
        )
    window, steps = dict(strides=[1] * 4, padding="SAME"), ["BiasAdd", "Relu6"]
    operands = fed(image), vector.reshape(1, 1, 4, 1), vector
    yield (
        op._FusedDepthwiseConv2dNative(*operands, fused_ops=steps, **window),
        (image * vector + vector).clip(0, 6),
    )
    yield (
        op._FusedMatMul(fed(x), x, vector[:3], transpose_b=True, fused_ops=["BiasAdd", "Tanh"]),
        np.tanh(x @ x.T + vector[:3]),
    )
    yield (
        op.Conv2D(fed(noise(1, 2, 2, 0)), noise(1, 1, 1, 3), **window),
        np.zeros((1, 2, 2, 3), "float32"),
    )
    yield op.ResizeNearestNeighbor(fed(image), [10, 3]), image.repeat(2, 1)[:, :, ::2]
    yield op.ResizeArea(fed(image), [5, 3]), image.reshape(2, 5, 3, 2, 4).mean(3)


def test_compiled_layers_follow_their_formulas():
    outputs, expected = zip(*formulas(), strict=True)
    module, inputs = model(*outputs)
    program = tfopt.compile(module)
    assert_close(program(*inputs), expected)
    assert not program.host_ops


def test_a_label_must_name_a_class():
    module, inputs = model(op.SparseSoftmaxCrossEntropyWithLogits(X, fed([1, 4, 0])))
    with pytest.raises(tfopt.Error, match=r"label value of 4 which is outside .* \[0, 4\)"):
        tfopt.compile(module)(*inputs)


def test_overlapping_boxes_are_suppressed_or_marked_down():
    boxes = fed(np.float32([[0, 0, 2, 2], [2, 3, 0, 0], [5, 5, 6, 6]])), [0.8, 0.9, 0.3], 4
    padded = op.NonMaxSuppressionV4(*boxes, 0.7, 0.5, pad_to_max_output_size=True)
    soft = op.NonMaxSuppressionV5(*boxes, 0.5, 0.0, 0.5)
    results = interpreted(
        op.NonMaxSuppression(*boxes),
        op.NonMaxSuppressionV2(*boxes, 0.7),
        op.NonMaxSuppressionV3(*boxes, 0.5, 0.4),
        *(padded[0], padded[1], soft[0], soft[1]),
    )
    assert [x.tolist() for x in results[:-1]] == [
        [1, 2],
        [1, 0, 2],
        [1],
        [1, 0, 0, 0],
        2,
        [1, 0, 2],
    ]
    assert results[-1] == pytest.approx([0.9, 0.8 * np.exp(-4 / 9), 0.3])


def test_a_wav_file_is_decoded_and_padded():
    with wave.open(contents := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(np.array([16384, -32768], "<i2").tobytes())
    program = tfopt.compile(
        module_from("""
        func.func @main(%wav: tensor<!graph.type<"string">>) -> (tensor<3x2xf32>, tensor<i32>) {
          %audio, %rate = graph.DecodeWav %wav {desired_samples = 3, desired_channels = 2}
            : (tensor<!graph.type<"string">>) -> (tensor<3x2xf32>, tensor<i32>)
          func.return %audio, %rate : tensor<3x2xf32>, tensor<i32>
        }""")
    )
    audio, rate = program(np.array(contents.getvalue(), object))
    assert (audio.tolist(), rate) == ([[0.5, 0.5], [-1, -1], [0, 0]], 8000)
    assert program.host_ops == ("DecodeWav",)
    for damaged in (contents.getvalue()[:-1], contents.getvalue()[:20], b"not a sound"):
        with pytest.raises(tfopt.Error, match="WAV file"):
            program(np.array(damaged, object))
