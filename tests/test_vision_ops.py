"""Warps, colours, detections, histograms and sparse tensors, on values worked out by hand."""

import colorsys

import numpy as np
import pytest
from graphs import fed, model, op
from support import assert_agrees, assert_close

import tfopt

SHIFTED = {  # the row 1, 2, 3, 4, read from two pixels to the left
    "CONSTANT": [9, 9, 1, 2],
    "NEAREST": [1, 1, 1, 2],
    "REFLECT": [2, 1, 1, 2],
    "WRAP": [3, 4, 1, 2],
}


def floats(values):
    return np.array(values, np.float32)


def test_warps():
    x = fed(floats([1, 2, 3, 4]).reshape(1, 1, 4, 1))
    far, near = (fed(floats([[1, 0, shift, 0, 1, 0, 0, 0]])) for shift in (-2, 0.25))
    warps = [
        op.ImageProjectiveTransformV3(x, far, [1, 4], 9.0, interpolation="NEAREST", fill_mode=mode)
        for mode in SHIFTED
    ]
    blend = op.ImageProjectiveTransformV2(x, near, [1, 4], interpolation="BILINEAR")
    module, feeds = model(*warps, blend)
    expected = [*SHIFTED.values(), [1.25, 2.25, 3.25, 3]]
    assert_close([y.ravel() for y in assert_agrees(module, *feeds)], list(floats(expected)))


def test_boxes_suppress_only_their_own_class():
    boxes = floats([[0, 0, 1, 1], [0, 0, 1, 0.75], [0.5, 2, 1, 3]]).reshape(1, 3, 1, 4)
    scores = floats([[[0.9, 0.1], [0.8, 0.7], [0.3, 0]]])
    found = op.CombinedNonMaxSuppression(
        fed(boxes), fed(scores), 2, 9, 0.5, 0.2, pad_per_class=True
    )
    module, feeds = model(*(found[n] for n in range(4)))
    corners = [[0, 0, 1, 1], [0, 0, 1, 0.75], [0.5, 1, 1, 1], [0, 0, 0, 0]]
    expected = [floats([x]) for x in (corners, [0.9, 0.7, 0.3, 0], [0, 1, 0, 0])]
    assert_close(assert_agrees(module, *feeds), [*expected, np.array([3], np.int32)])


def test_a_histogram_and_a_sparse_product():
    places, b = np.array([[0, 1], [2, 0], [0, 1]]), floats([[1, 2], [3, 4]])
    module, feeds = model(
        op.HistogramFixedWidth(fed(floats([[-5, 0.5], [1, 7]])), [0.0, 4.0], 4),
        op.SparseTensorDenseMatMul(
            fed(places), [1.0, 2.0, 3.0], np.array([3, 2]), b, adjoint_b=True
        ),
    )
    expected = np.array([2, 1, 0, 1], np.int32), floats([[8, 16], [0, 0], [2, 6]])
    assert_close(assert_agrees(module, *feeds), expected)
    with pytest.raises(tfopt.Error, match="out of bounds"):
        tfopt.interpret(module)(feeds[0], places + 1)


def test_colors():
    rgb = floats(
        [[1, 0.5, 0.25], [0.25, 1, 0.5], [0.5, 0.25, 1], [1, 0.25, 0.5], [0.5] * 3, [0] * 3]
    )
    hsv, x = floats([colorsys.rgb_to_hsv(*pixel) for pixel in rgb]), fed(rgb[None])
    module, feeds = model(
        op.RGBToHSV(x),
        op.HSVToRGB(fed(hsv[None])),
        op.AdjustHue(x, -0.25),
        op.AdjustSaturation(x, 2.0),
        op.AdjustContrastv2(x, 3.0),
    )
    turned = [colorsys.hsv_to_rgb((h - 0.25) % 1, s, v) for h, s, v in hsv]
    vivid = [colorsys.hsv_to_rgb(h, min(2 * s, 1), v) for h, s, v in hsv]
    expected = hsv, rgb, turned, vivid, 3 * rgb - 2 * rgb.mean(0)
    assert_close(assert_agrees(module, *feeds), [floats([y]) for y in expected])


def test_sparse_ids_are_reshaped_and_filled():
    places, size = fed(np.array([[2, 1], [0, 3]])), np.array([3, 4])
    moved = op.SparseReshape(places, size, np.array([-1, 2]))
    filled = op.SparseFillEmptyRows(places, [5, 6], size, 9)
    module, feeds = model(moved[0], moved[1], *(filled[n] for n in range(4)))
    assert [y.tolist() for y in assert_agrees(module, *feeds)] == [
        [[4, 1], [1, 1]], [6, 2], [[0, 3], [1, 0], [2, 1]], [6, 9, 5], [False, True, False], [2, 0],
    ]  # fmt: skip
