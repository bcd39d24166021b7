"""The front end of speech models."""

from tfopt.dialects.graph.base import HOST, MAY_FAIL, define
from tfopt.dialects.graph.row import Operand
from tfopt.dialects.graph.shapes import with_rank
from tfopt.errors import require
from tfopt.runtime.signature import Shape


def _decoded(contents: Operand, *, desired_channels: int, desired_samples: int) -> list[Shape]:
    with_rank(contents, 0, "the contents")
    sizes = desired_samples, desired_channels
    require(min(sizes) >= -1, "the numbers of samples and channels cannot be negative")
    return [tuple(None if size == -1 else size for size in sizes), ()]


def _spectrogram(x: Operand, *, window_size: int, stride: int) -> Shape:
    samples, channels = with_rank(x, 2, "the input")
    require(window_size > 1 and stride > 0, "window_size must be above 1, and stride above 0")
    frames = None if samples is None else max((samples - window_size) // stride + 1, 0)
    return channels, frames, (1 << (window_size - 1).bit_length()) // 2 + 1


def _cepstrum(
    x: Operand,
    rate: Operand,
    *,
    lower_frequency_limit: float,
    upper_frequency_limit: float,
    dct_coefficient_count: int,
    filterbank_channel_count: int,
) -> Shape:
    *frames, bins = with_rank(x, 3, "the spectrogram")
    with_rank(rate, 0, "the sample rate")
    require(bins is None or bins > 1, "the spectrogram needs at least 2 frequencies")
    low, high = lower_frequency_limit, upper_frequency_limit
    require(0 <= low < high, f"the frequencies cannot range from {low} to {high}")
    count, bands = dct_coefficient_count, filterbank_channel_count
    require(0 < count <= bands, f"{bands} channels cannot give {count} coefficients")
    return *frames, count


define(
    "DecodeWav",
    "contents: const string -> audio: float32, sample_rate: int32",
    _decoded,
    HOST,
    MAY_FAIL,
    desired_channels=-1,
    desired_samples=-1,
)
define(
    "AudioSpectrogram",
    "x: float32 -> spectrogram: float32",
    _spectrogram,
    window_size=int,
    stride=int,
    magnitude_squared=False,
)
define(
    "Mfcc",
    "x: float32, rate: int32 -> float32",
    _cepstrum,
    MAY_FAIL,
    upper_frequency_limit=4000.0,
    lower_frequency_limit=20.0,
    filterbank_channel_count=40,
    dct_coefficient_count=13,
)
