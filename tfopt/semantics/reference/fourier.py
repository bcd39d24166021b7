"""Fourier transforms."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.types import Spec
from tfopt.semantics.reference.table import Array, Ints, kernel

_TRANSFORMS = {
    hlo.FftType.FFT: np.fft.fftn,
    hlo.FftType.IFFT: np.fft.ifftn,
    hlo.FftType.RFFT: np.fft.rfftn,
    hlo.FftType.IRFFT: np.fft.irfftn,
}


@kernel(hlo.Fft)
def _fft(x: Array, *, params: Mapping[str, Any], fft_type: hlo.FftType, fft_length: Ints) -> Array:
    (result,) = hlo.Fft.infer([Spec(x.dtype, x.shape)], params)
    if not result.size:
        return np.empty(result.shape, result.dtype)
    wide, axes = x.astype(np.result_type(x, np.float64)), range(-len(fft_length), 0)
    return _TRANSFORMS[fft_type](wide, fft_length, axes).astype(result.dtype)
