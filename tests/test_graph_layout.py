"""--optimize-layout keeps results, either way, and leaves transposes only at the ends."""

import numpy as np
import pytest
from graphs import fed, model, noise, op
from support import after, assert_close, assert_identical, op_names

import tfopt

IMAGE, VOLUME = (2, 6, 4, 8), (1, 4, 5, 3, 2)
FIRST, LAST = [0, 3, 1, 2], [0, 2, 3, 1]
EDGES = [[0, 0], [1, 2], [0, 1], [2, 0]]


def data(*shape):
    return fed(noise(*shape))


def convolutions():
    explicit = dict(padding="EXPLICIT", explicit_paddings=[0, 0, 3, 0, 1, 2, 0, 0])
    for name, version, image, filter, window in (
        ("Conv2D", "", IMAGE, (3, 2, 8, 5), dict(strides=[1, 2, 3, 1], **explicit)),
        ("DepthwiseConv2dNative", "", IMAGE, (3, 3, 8, 2), dict(strides=[1, 2, 2, 1])),
        ("Conv3D", "V2", VOLUME, (2, 3, 2, 2, 3), dict(strides=[1, 2, 1, 2, 1])),
    ):
        x, w, window = data(*image), data(*filter), {"padding": "SAME"} | window
        y = getattr(op, name)(x, w, **window)
        yield getattr(op, f"{name}BackpropInput{version}")(op.Shape(x), w, y, **window)
        yield getattr(op, f"{name}BackpropFilter{version}")(x, list(filter), y, **window)
    window = dict(strides=[1] * 4, dilations=[1, 2, 1, 1], padding="SAME")
    yield op.Conv2DBackpropInput([6, 4], data(2, 2, 3, 8), data(*IMAGE), **window)
    yield op.Conv2D(fed(noise(*IMAGE), "any"), data(2, 2, 8, 3), **window)


def pools():
    for suffix, x, sizes, strides in (
        ("", data(*IMAGE), [1, 3, 2, 1], [1, 2, 1, 1]),
        ("3D", data(*VOLUME), [1, 2, 3, 2, 1], [1, 1, 2, 2, 1]),
    ):
        window = dict(ksize=sizes, strides=strides, padding="SAME")
        y = getattr(op, f"MaxPool{suffix}")(x, **window)
        yield getattr(op, f"MaxPool{suffix}Grad")(x, y, y, **window)
        y = getattr(op, f"AvgPool{suffix}")(x, **window)
        yield getattr(op, f"AvgPool{suffix}Grad")(list(x.feed.shape), y, **window)
    x, sizes = data(*IMAGE), ([1, 3, 2, 1], fed(np.int32([1, 2, 1, 1])))
    y = op.MaxPoolV2(x, *sizes, padding="SAME")
    yield op.MaxPoolGradV2(x, y, y, *sizes, padding="SAME")
    yield op.DepthToSpace(op.SpaceToDepth(x, block_size=2), block_size=2)


def normalizations():
    x, vector = data(*IMAGE), abs(noise(8))
    y = op.FusedBatchNormV3(op.BiasAdd(x, vector), *[vector] * 4)
    gradients = op.FusedBatchNormGradV3(y, x, vector, y[3], y[4], y[5])
    yield from (y[1], gradients[1], op.BiasAddGrad(gradients))
    yield op.BiasAdd(data(*VOLUME), data(2))


@pytest.mark.parametrize("nodes", [convolutions, pools, normalizations])
def test_every_op_goes_to_either_format(nodes):
    module, inputs = model(*nodes())
    expected = tfopt.interpret(module)(*inputs)
    for wanted in ("NCHW", "NHWC"):
        module = after(f"optimize-layout{{format={wanted}}}", module)
        formats = [
            x.properties["data_format"] for x in module.walk() if "data_format" in x.properties
        ]
        assert {name.data.startswith("NC") for name in formats} == {wanted == "NCHW"}
        assert_close(tfopt.interpret(module)(*inputs), expected)


NEUTRAL = {
    "shared": lambda x: op.AddN(op.Relu(x), op.Mul(x, x)),
    "constants": lambda x: op.Sub(op.Mul(op.AddV2(x, noise(4, 1)), noise(*IMAGE)), data()),
    "vector": lambda x: op.AddV2(x, data(8)),
    "select": lambda x: op.SelectV2(op.Less(x, 0.0), x, op.Fill(op.Shape(x), 2.0)),
    "pads": lambda x: op.MirrorPad(op.PadV2(op.Pad(x, EDGES), EDGES, 3.0), EDGES, mode="REFLECT"),
    "slice": lambda x: op.Tile(op.Slice(x, [0, 1, 2, 3], [1, -1, 2, 4]), [2, 1, 3, 1]),
    "strides": lambda x: op.StridedSlice(
        x, [1, 2, 1, 6], [2, 5, 3, 2], [1, 2, 1, -1], begin_mask=2, end_mask=8
    ),
    "split": lambda x: op.ConcatV2(
        op.Split(2, x, num_split=2)[1], op.SplitV(x, [2, -1], -2, num_split=2), -1
    ),
    "reverse": lambda x: op.ReverseV2(x, [1, -1]),
    "maximum": lambda x: op.Sub(x, op.Max(x, [1, 2], keep_dims=True)),
}


@pytest.mark.parametrize("name", NEUTRAL)
def test_transposes_cancel_around_neutral_ops(name):
    x = fed(noise(*IMAGE).transpose(FIRST))
    module, inputs = model(op.Transpose(NEUTRAL[name](op.Transpose(x, LAST)), FIRST))
    changed = after("optimize-layout", module)
    assert "graph.Transpose" not in op_names(changed)
    assert_identical(tfopt.interpret(changed)(*inputs), tfopt.interpret(module)(*inputs))


@pytest.mark.parametrize(
    "last, numerics, transposes",
    [
        (lambda x: op.Mean(x, [1, 2]), "default", 0),
        (lambda x: op.Mean(x, [1, 2]), "exact", 1),
        (lambda x: op.Mean(x, [1]), "default", 1),  # the axes that are left would change places
        (
            lambda x: op.Squeeze(op.Slice(x, [0] * 4, [2, 1, 1, 8]), squeeze_dims=[1, -2]),
            "exact",
            0,
        ),
        (lambda x: op.StridedSlice(x, [0] * 4, [2] * 4, [1] * 4, shrink_axis_mask=2), "exact", 1),
    ],
)
def test_a_transpose_ends_where_its_axes_do(last, numerics, transposes):
    module, inputs = model(last(op.Transpose(fed(noise(*IMAGE).transpose(FIRST)), LAST)))
    changed = after("optimize-layout", module, numerics)
    assert op_names(changed).count("graph.Transpose") == transposes
    assert_close(tfopt.interpret(changed)(*inputs), tfopt.interpret(module)(*inputs))


def test_tangles_of_transposes_settle_and_never_grow():
    generator, orders = np.random.default_rng(0), [[0, 2, 1], [1, 2, 0], [2, 0, 1]]
    for _ in range(40):
        values = [data(2, 2, 2)]
        for _ in range(9):
            a, b = (values[n] for n in generator.integers(-min(len(values), 3), 0, 2))
            turned = op.Transpose(a, orders[generator.integers(3)])
            values.append([turned, turned, op.Sub(a, b), op.Tanh(a)][generator.integers(4)])
        module, inputs = model(values[-1], values[-3])
        expected = tfopt.interpret(module)(*inputs)
        while str(changed := after("optimize-layout", module, "exact")) != str(module):
            before, now = (op_names(m).count("graph.Transpose") for m in (module, changed))
            assert now < before
            module = changed
        assert_identical(tfopt.interpret(module)(*inputs), expected)


def test_an_unknown_format_is_refused():
    with pytest.raises(tfopt.Error, match="unknown format 'NCWH'"):
        after("optimize-layout{format=NCWH}", model(op.Relu(data(2)))[0])
