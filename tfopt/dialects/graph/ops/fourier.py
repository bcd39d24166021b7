"""Fourier transforms over the last one, two or three dimensions."""

import numpy as np

from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.base import define
from tfopt.dialects.graph.ops.conversions import require_parts
from tfopt.dialects.graph.ops.families import COMPLEX, FLOAT
from tfopt.dialects.graph.row import Operand
from tfopt.errors import require
from tfopt.runtime.signature import Shape, show

SUFFIXES = {1: "", 2: "2D", 3: "3D"}


def halved(lengths: list[int]) -> list[int]:
    """The shape of the spectrum of a real signal."""
    return [*lengths[:-1], lengths[-1] and lengths[-1] // 2 + 1]


def _resized(x: Operand, count: int, lengths: Operand, is_inverse: bool) -> Shape:
    (given,) = shapes.with_rank(lengths, 1, "fft_length")
    shapes.agree(given, count, "the numbers of lengths and of dimensions")
    if (shape := _unchanged(x, count)) is None:
        return None
    if lengths.value is None:
        return *shape[:-count], *[None] * count
    whole = shapes.integers(lengths.value)
    require(min(whole) >= 0, f"fft_length {whole} is negative")
    taken, result = (halved(whole), whole) if is_inverse else (whole, halved(whole))
    for size, least in zip(shape[-count:], taken, strict=True):
        require(not size or size >= least, f"{show(shape)} is too short for fft_length {whole}")
    return *shape[:-count], *result


def _unchanged(x: Operand, count: int) -> Shape:
    fits = x.shape is None or len(x.shape) >= count
    require(fits, f"cannot transform {count} dimension(s) of shape {show(x.shape)}")
    return x.shape


def _define(count: int, suffix: str) -> None:
    def forwards(x: Operand, lengths: Operand, *, Tcomplex: np.dtype) -> Shape:
        require_parts(x.dtype, Tcomplex)
        return _resized(x, count, lengths, is_inverse=False)

    def backwards(x: Operand, lengths: Operand, *, Treal: np.dtype) -> Shape:
        require_parts(Treal, x.dtype)
        return _resized(x, count, lengths, is_inverse=True)

    def unchanged(x: Operand) -> Shape:
        return _unchanged(x, count)

    define(f"FFT{suffix}", "x: Tcomplex -> Tcomplex", unchanged, Tcomplex=COMPLEX)
    define(f"IFFT{suffix}", "x: Tcomplex -> Tcomplex", unchanged, Tcomplex=COMPLEX)
    define(
        f"RFFT{suffix}", "x: Treal, fft_length: const int32 -> Tcomplex", forwards,
        Treal=FLOAT, Tcomplex=np.dtype("complex64"),
    )  # fmt: skip
    define(
        f"IRFFT{suffix}", "x: Tcomplex, fft_length: const int32 -> Treal", backwards,
        Tcomplex=COMPLEX, Treal=np.dtype("float32"),
    )  # fmt: skip


for _count, _suffix in SUFFIXES.items():
    _define(_count, _suffix)
