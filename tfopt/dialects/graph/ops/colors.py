"""Ops that convert and adjust the colours of images."""

from tfopt.dialects.graph.base import define
from tfopt.dialects.graph.ops.families import FLOAT
from tfopt.dialects.graph.row import Operand
from tfopt.dialects.graph.shapes import with_rank
from tfopt.errors import require
from tfopt.runtime.signature import Shape, show


def _pixels(x: Operand) -> Shape:
    fits = x.shape is None or x.shape[-1:] in ((3,), (None,))
    require(fits, f"input must have 3 channels, but has shape {show(x.shape)}")
    return x.shape


def _images(x: Operand, amount: Operand) -> Shape:
    with_rank(amount, 0, "the adjustment")
    fits = x.shape is None or len(x.shape) >= 3
    require(fits, f"input must be at least 3-D, got shape {show(x.shape)}")
    return x.shape


def _color_images(x: Operand, amount: Operand) -> Shape:
    return _pixels(Operand(_images(x, amount)))


for name in ("RGBToHSV", "HSVToRGB"):
    define(name, "x: T -> T", _pixels, T=FLOAT)
for name in ("AdjustHue", "AdjustSaturation"):
    define(name, "x: T, amount: float32 -> T", _color_images, T=FLOAT)
define("AdjustContrastv2", "x: T, amount: float32 -> T", _images, T=FLOAT)
