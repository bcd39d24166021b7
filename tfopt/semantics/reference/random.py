"""Threefry-2x32-20 and Philox-4x32-10 (Salmon et al., 2011), laid out as XLA lays them out."""

import math

import numpy as np

from tfopt.dialects import hlo
from tfopt.semantics.reference.table import Array, Ints, kernel

THREEFRY_PARITY = 0x1BD11BDA
THREEFRY_ROTATIONS = ((13, 15, 26, 6), (17, 29, 16, 24))
PHILOX_MULTIPLIERS = (0xD2511F53, 0xCD9E8D57)
PHILOX_KEY_STEPS = (0x9E3779B9, 0xBB67AE85)


def threefry_axis(shape: Ints) -> int:
    """The dimension along which the two words of a block are neighbours."""
    even = (d for d, size in enumerate(shape) if size % 2 == 0)
    return next(even, list(shape).index(max(shape)))


@kernel(hlo.RngBitGenerator)
def _rng_bit_generator(
    state: Array, *, rng_algorithm: hlo.RngAlgorithm, dtype: np.dtype, shape: Ints
) -> list[Array]:
    generate = _threefry if rng_algorithm is hlo.RngAlgorithm.THREE_FRY else _philox
    counter, bits = generate(state.tolist(), shape or (1,), np.dtype(f"u{max(dtype.itemsize, 4)}"))
    state = np.array([int(state[0]), counter % 2**64, counter >> 64][: len(state)], np.uint64)
    return [state, bits.astype(f"u{dtype.itemsize}").view(dtype).reshape(shape)]


def _words(x: Array) -> list[Array]:
    return [x.astype(np.uint32), (x >> 32).astype(np.uint32)]


def _threefry(state: list[int], shape: Ints, word: np.dtype) -> tuple[int, Array]:
    key, counter = state
    axis, blocks = threefry_axis(shape), list(shape)
    if word.itemsize == 4:
        blocks[axis] = -(-shape[axis] // 2)
    count = math.prod(blocks)
    keys = _words(np.array([key], np.uint64))
    keys.append(keys[0] ^ keys[1] ^ THREEFRY_PARITY)
    x, y = _words(np.arange(count, dtype=np.uint64).reshape(blocks) + counter)
    x, y = x + keys[0], y + keys[1]
    for group in range(1, 6):
        for rotation in THREEFRY_ROTATIONS[(group - 1) % 2]:
            x = x + y
            y = x ^ (y << rotation | y >> (32 - rotation))
        x, y = x + keys[group % 3], y + keys[(group + 1) % 3] + group
    if word.itemsize == 8:
        bits = np.stack([x, y], -1).view(word)
    else:
        blocks[axis] *= 2
        bits = np.stack([x, y], axis + 1).reshape(blocks)[tuple(map(slice, shape))]
    return (counter + count) % 2**64, bits


def _philox(state: list[int], shape: Ints, word: np.dtype) -> tuple[int, Array]:
    key, low, high = [*state, state[0]][:3]  # a short state's counter borrows the key
    size = math.prod(shape)
    count = -(-size * word.itemsize // 16)
    lows = np.arange(count, dtype=np.uint64) + low
    x = [*_words(lows), *_words((lows < low).astype(np.uint64) + high)]
    keys = _words(np.array([key], np.uint64))
    for _ in range(10):
        (low0, high0), (low2, high2) = (
            _words(part.astype(np.uint64) * factor)
            for part, factor in zip(x[::2], PHILOX_MULTIPLIERS, strict=True)
        )
        x = [high2 ^ x[1] ^ keys[0], low2, high0 ^ x[3] ^ keys[1], low0]
        keys = [part + step for part, step in zip(keys, PHILOX_KEY_STEPS, strict=True)]
    return ((high << 64) + low + count) % 2**128, np.stack(x, -1).ravel().view(word)[:size]
