"""Each TensorFlow op against a formula in NumPy that shares no code with tfopt."""

import numpy as np
import pytest
from graphs import fed, model, noise, op
from support import assert_close, assert_identical

import tfopt

X, ROW, IMAGE = noise(3, 4, 5), noise(5), noise(2, 6, 7, 4)
WHOLE = noise(3, 4, 5, dtype="int32")
NCHW = (0, 3, 1, 2)
NO_PADDING = ((0, 0), (0, 0))


def patches(image, size, strides=(1, 1), padding=NO_PADDING, dilations=(1, 1), fill=0.0):
    """The windows of an NHWC image, indexed by batch, row, column, channel, then the window."""
    padded = np.pad(image, [(0, 0), *padding, (0, 0)], constant_values=fill)
    span = [(n - 1) * dilation + 1 for n, dilation in zip(size, dilations, strict=True)]
    windows = np.lib.stride_tricks.sliding_window_view(padded, span, axis=(1, 2))
    return windows[:, :: strides[0], :: strides[1], :, :: dilations[0], :: dilations[1]]


def convolve(image, filter, **window):
    return np.einsum("nhwcij,ijco->nhwo", patches(image, filter.shape[:2], **window), filter)


def elementwise():
    x, size = fed(X), fed(abs(X))
    for name, formula in {
        "Add": X + ROW,
        "AddV2": X + ROW,
        "Sub": X - ROW,
        "Mul": X * ROW,
        "RealDiv": X / ROW,
        "Maximum": np.where(X > ROW, X, ROW),
        "Minimum": np.where(X < ROW, X, ROW),
        "BiasAdd": X + ROW,
    }.items():
        yield getattr(op, name)(x, fed(ROW)), formula
    yield op.Sub(fed(noise(4, 1)), ROW), noise(4, 1) - ROW
    yield op.BiasAdd(x, noise(4), data_format="NCHW"), X + noise(4)[:, None]
    yield op.Neg(x), -X
    yield op.Square(x), X**2
    yield op.Sqrt(size), abs(X) ** 0.5
    yield op.Rsqrt(size), abs(X) ** -0.5
    yield op.Exp(x), np.exp(X)
    yield op.Tanh(x), np.tanh(X)
    yield op.Sigmoid(x), 1 / (1 + np.exp(-X))
    yield op.Relu(x), X.clip(0, None)
    yield op.Relu6(fed(X * 5)), (X * 5).clip(0, 6)
    yield op.Relu6(fed(WHOLE)), WHOLE.clip(0, 6)
    yield op.LeakyRelu(x), np.where(X > 0, X, X / 5)
    yield op.LeakyRelu(x, alpha=3.0), np.where(X > 0, X, X * 3)


def reductions():
    x = fed(X)
    for name in ("Sum", "Mean", "Max", "Min"):
        reduce, formula = getattr(op, name), getattr(np, name.lower())
        yield reduce(x, 1), formula(X, 1)
        yield reduce(x, [-1, 0], keep_dims=True), formula(X, (0, 2), keepdims=True)
        yield reduce(x, []), X
    yield op.Mean(fed(WHOLE), 2), np.trunc(WHOLE.mean(2)).astype("int32")
    yield op.Mean(fed(np.uint8([200, 250, 255])), 0), np.uint8(235)
    nothing = fed(noise(0, 2))
    for name, identity in {"Sum": 0, "Mean": np.nan, "Max": -np.inf, "Min": np.inf}.items():
        yield getattr(op, name)(nothing, 0), np.float32([identity] * 2)
    yield op.Softmax(x), np.exp(X) / np.exp(X).sum(-1, keepdims=True)
    yield op.Softmax(fed(np.float32([1000, 1000, -np.inf]))), np.float32([0.5, 0.5, 0])


def arrays():
    x, ones = fed(X), fed(noise(1, 3, 1, 2))
    yield op.Identity(x), X
    yield op.StopGradient(x), X
    yield op.Shape(x), np.int32([3, 4, 5])
    yield op.Shape(x, out_type=np.dtype("int64")), np.int64([3, 4, 5])
    yield op.Fill([2, 3], fed(np.float32(7))), np.full((2, 3), 7, "float32")
    yield op.Reshape(x, [-1, 6]), X.reshape(10, 6)
    yield op.Squeeze(ones), ones.feed.reshape(3, 2)
    yield op.Squeeze(ones, squeeze_dims=[-2]), ones.feed.reshape(1, 3, 2)
    yield op.ExpandDims(x, -1), X[..., None]
    yield op.Transpose(x, [2, 0, 1]), np.einsum("abc->cab", X)
    edges = [[0, 1], [2, 0], [1, 3]]
    yield op.Pad(x, edges), np.pad(X, edges)
    yield op.PadV2(x, edges, 2.5), np.pad(X, edges, constant_values=2.5)
    yield op.ConcatV2(x, noise(3, 1, 5), x, -2), np.concatenate([X, noise(3, 1, 5), X], 1)
    deep, wide = noise(1, 2, 3, 8), np.empty((1, 4, 6, 2), "float32")
    for i, j in np.ndindex(2, 2):
        wide[:, i::2, j::2] = deep[..., (2 * i + j) * 2 :][..., :2]
    yield op.DepthToSpace(fed(deep), block_size=2), wide
    channels_first = fed(deep.transpose(NCHW))
    yield op.DepthToSpace(channels_first, block_size=2, data_format="NCHW"), wide.transpose(NCHW)


def products():
    a, b = noise(3, 4), noise(4, 5)
    yield op.MatMul(fed(a), b), a @ b
    yield op.MatMul(fed(a.T), b, transpose_a=True), a @ b
    yield op.MatMul(fed(a), b.T, transpose_b=True), a @ b


def convolutions():
    image, filter = fed(IMAGE), noise(3, 2, 4, 6)
    plain = dict(strides=[1, 1, 1, 1], padding="VALID")
    yield op.Conv2D(image, filter, **plain), convolve(IMAGE, filter)
    dilated = convolve(IMAGE, filter, dilations=(2, 3))
    yield op.Conv2D(image, filter, dilations=[1, 2, 3, 1], **plain), dilated
    # SAME puts the odd element of padding at the end.
    same = convolve(IMAGE, filter, strides=(2, 1), padding=((0, 1), (0, 1)))
    yield op.Conv2D(image, filter, strides=[1, 2, 1, 1], padding="SAME"), same
    nchw = dict(strides=[1, 1, 2, 1], padding="SAME", data_format="NCHW")
    yield op.Conv2D(fed(IMAGE.transpose(NCHW)), filter, **nchw), same.transpose(NCHW)
    explicit = plain | dict(padding="EXPLICIT", explicit_paddings=[0, 0, 2, 0, 1, 3, 0, 0])
    yield op.Conv2D(image, filter, **explicit), convolve(IMAGE, filter, padding=((2, 0), (1, 3)))
    half = filter[:, :, :2]
    groups = convolve(IMAGE[..., :2], half[..., :3]), convolve(IMAGE[..., 2:], half[..., 3:])
    yield op.Conv2D(image, half, **plain), np.concatenate(groups, -1)
    each = [convolve(IMAGE[..., [c]], filter[:, :, [c]]) for c in range(4)]
    yield op.DepthwiseConv2dNative(image, filter, **plain), np.concatenate(each, -1)
    no_channels = fed(IMAGE[..., :0]), filter[:, :, :0]
    yield op.DepthwiseConv2dNative(*no_channels, **plain), noise(2, 4, 6, 0)


def pools():
    windows = patches(IMAGE, (3, 2), (2, 2), ((0, 1), (0, 1)), fill=np.nan)
    nhwc = dict(ksize=[1, 3, 2, 1], strides=[1, 2, 2, 1], padding="SAME")
    nchw = dict(ksize=[1, 1, 3, 2], strides=[1, 1, 2, 2], padding="SAME", data_format="NCHW")
    for pool, formula in ((op.MaxPool, np.nanmax), (op.AvgPool, np.nanmean)):
        yield pool(fed(IMAGE), **nhwc), formula(windows, (4, 5))
        yield pool(fed(IMAGE.transpose(NCHW)), **nchw), formula(windows, (4, 5)).transpose(NCHW)
    too_tall = dict(ksize=[1, 9, 1, 1], strides=[1, 2, 1, 1], padding="VALID")
    yield op.MaxPool(fed(IMAGE), **too_tall), IMAGE[:, :0]


def batch_norms():
    scale, offset, mean, variance = statistics = abs(noise(4, 4))
    inferred = (IMAGE - mean) / np.sqrt(variance + 1e-4) * scale + offset
    for norm in (op.FusedBatchNorm, op.FusedBatchNormV2, op.FusedBatchNormV3):
        yield norm(fed(IMAGE), *statistics, is_training=False), inferred
    nchw = dict(is_training=False, data_format="NCHW")
    yield norm(fed(IMAGE.transpose(NCHW)), *statistics, **nchw), inferred.transpose(NCHW)
    pixels = IMAGE.reshape(-1, 4)
    training = norm(fed(IMAGE), *statistics, epsilon=0.5, exponential_avg_factor=0.25)
    yield training[0], (IMAGE - pixels.mean(0)) / np.sqrt(pixels.var(0) + 0.5) * scale + offset
    yield training[1], 0.75 * mean + 0.25 * pixels.mean(0)
    yield training[2], 0.75 * variance + 0.25 * pixels.var(0, ddof=1)


FAMILIES = [elementwise, reductions, arrays, products, convolutions, pools, batch_norms]


@pytest.mark.parametrize("runner", [tfopt.interpret, tfopt.compile])
@pytest.mark.parametrize("family", FAMILIES)
def test_ops_follow_their_formulas(family, runner):
    outputs, expected = zip(*family(), strict=True)
    module, inputs = model(*outputs)
    assert_close(runner(module)(*inputs), expected)


@pytest.mark.parametrize("runner", [tfopt.interpret, tfopt.compile])
def test_max_pool_skips_nan_and_never_gives_minus_infinity(runner):
    pairs = fed(np.float32([np.nan, 1, 2, np.nan, -np.inf, np.nan]).reshape(3, 1, 2, 1))
    module, inputs = model(op.MaxPool(pairs, ksize=[1, 1, 2, 1], strides=[1] * 4, padding="VALID"))
    expected = np.float32([1, 2, np.finfo("float32").min]).reshape(3, 1, 1, 1)
    assert_identical(runner(module)(*inputs), [expected])


@pytest.mark.parametrize("family", FAMILIES)
def test_imported_shapes_are_the_actual_ones(family):
    outputs, expected = zip(*family(), strict=True)
    ports = tfopt.interpret(model(*outputs)[0]).outputs
    assert [(port.dtype, port.shape) for port in ports] == [(x.dtype, x.shape) for x in expected]
