"""The front end of speech models. TensorFlow works in float64 here, and so do these."""

import io
import wave
from collections.abc import Sequence

import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.graph import ops
from tfopt.errors import Error, require
from tfopt.semantics import lax
from tfopt.semantics.builders import Tensor
from tfopt.semantics.graph.table import meaning
from tfopt.semantics.run import Run

_QUIETEST = 1e-12  # keeps the logarithm of silence finite
_MEL_BREAK = 700.0  # in Hz


@meaning(ops.DecodeWav)
def decode_wav(
    contents: np.ndarray, *, desired_channels: int, desired_samples: int, run: Run
) -> list[Tensor]:
    """Missing samples are zeros, and missing channels repeat the last."""
    try:
        with wave.open(io.BytesIO(contents.item())) as file:
            channels, width, rate, count, *_ = file.getparams()
            data = file.readframes(count)
    except (wave.Error, EOFError, RuntimeError) as error:
        raise Error(f"this is not a WAV file: {error or 'it ends too soon'}") from None
    require(width == 2, f"Can only read 16-bit WAV files, but received {8 * width}")
    require(len(data) == 2 * count * channels, "the WAV file ends too soon")
    samples = np.frombuffer(data, "<i2").reshape(count, channels) / np.float32(1 << 15)
    if desired_samples >= 0:
        samples = np.pad(samples[:desired_samples], [(0, max(desired_samples - count, 0)), (0, 0)])
    if desired_channels >= 0:
        samples = samples.take(np.arange(desired_channels), 1, mode="clip")
    return [run.builder.constant(samples), run.builder.constant(np.array(rate).astype(np.int32))]


@meaning(ops.AudioSpectrogram)
def spectrogram(
    x: Tensor,
    *,
    window_size: int,
    stride: int,
    magnitude_squared: bool,
    result_shape: Sequence[int],
) -> Tensor:
    if 0 in result_shape:
        return lax.zeros(x.builder, result_shape, x.dtype)
    channels, count, bins = result_shape
    frames = lax.transpose(lax.convert(x, np.float64), (1, 0)).apply(
        hlo.Gather,
        lax.iota(x.builder, [count], 0) * stride,
        dimension_numbers=hlo.GatherDimensions((0, 2), (), (), (), (1,), 1),
        slice_sizes=(channels, window_size),
    )
    length, hann = 2 * (bins - 1), x.builder.constant(np.hanning(window_size + 1)[:-1])
    padded = lax.pad(frames * hann, hann.scalar(0), [(0, 0), (0, 0), (0, length - window_size)])
    spectrum = padded.apply(hlo.Fft, fft_type=hlo.FftType.RFFT, fft_length=[length])
    real, imag = lax.real(spectrum), lax.imag(spectrum)
    power = real * real + imag * imag
    return lax.convert(power if magnitude_squared else lax.sqrt(power), x.dtype)


@meaning(ops.Mfcc)
def cepstrum(
    x: Tensor,
    rate: Tensor,
    *,
    lower_frequency_limit: float,
    upper_frequency_limit: float,
    filterbank_channel_count: int,
    dct_coefficient_count: int,
    run: Run,
) -> Tensor:
    """Each band is a triangle on the mel scale, which reaches to the peaks of its neighbours."""
    run.check(rate > 0, "the sample rate must be positive")
    low, high, bands = lower_frequency_limit, upper_frequency_limit, filterbank_channel_count
    bins = lax.iota(x.builder, (x.shape[2], 1), 0, np.float64)
    step = 0.5 * lax.convert(rate, np.float64) / (x.shape[2] - 1)
    run.check(high / step < x.shape[2], "upper_frequency_limit is above half of the sample rate")
    peaks = np.linspace(np.log1p(low / _MEL_BREAK), np.log1p(high / _MEL_BREAK), bands + 2)
    spacing = float(peaks[1] - peaks[0])
    mels = (bins * step / _MEL_BREAK).apply(hlo.LogPlusOne)
    triangles = lax.maximum(1 - abs(mels - x.builder.constant(peaks[1:-1])) / spacing, 0)
    weights = lax.select((bins > low / step + 0.5) & (bins <= high / step), triangles, 0)
    energies = lax.dot(lax.sqrt(lax.convert(x, np.float64)), weights, 2, 0)
    angles = np.outer(np.arange(bands) + 0.5, np.arange(dct_coefficient_count)) * np.pi / bands
    cosines = x.builder.constant(np.sqrt(2 / bands) * np.cos(angles))
    return lax.convert(
        lax.dot(lax.maximum(energies, _QUIETEST).apply(hlo.Log), cosines, 2, 0), x.dtype
    )
