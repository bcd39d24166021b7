"""Inputs made up to show what a rewrite does to ordinary values and to special ones."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from tfopt.dialects.types import finfo, kind
from tfopt.errors import Error
from tfopt.runtime.signature import Port, show

Sample = list[np.ndarray]

_SMALL = 1000  # elements in all. A few draws would not bring each pair of special values together.


def ordinary(ports: Sequence[Port], size: Callable[[], int] = lambda: 3, seed: int = 0) -> Sample:
    """Normal floats and small integers. Unknown dimensions get a `size`; an unknown rank is 2."""
    generator, sample = np.random.default_rng(seed), Sample()
    for port in ports:
        dimensions = (None, None) if port.shape is None else port.shape
        shape = [size() if known is None else known for known in dimensions]
        try:
            sample.append(np.asarray(_draw(generator, port.dtype, shape), port.dtype))
        except (MemoryError, ValueError):
            raise Error(f"input {port.name!r} of shape {show(port.shape)} is too large") from None
    return sample


def _draw(generator: np.random.Generator, dtype: np.dtype, shape: Sequence[int]) -> np.ndarray:
    match kind(dtype):
        case "f":
            return generator.standard_normal(shape)
        case "c":
            return generator.standard_normal(shape) + 1j * generator.standard_normal(shape)
        case "b" | "i" | "u" as letter:
            return generator.integers(*{"b": (0, 2), "i": (-9, 10), "u": (0, 10)}[letter], shape)
        case _:
            return generator.choice([b"a", b"bc"], shape)


def special_values(dtype: np.dtype, extremes: bool) -> np.ndarray:
    """With `extremes`, also the ends of the range, at which the order of a sum matters."""
    match kind(dtype):
        case "b":
            values = [False, True]
        case "i" | "u":
            low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
            values = [0, 1, max(low, -1), 7, 8, *[low, low + 1, high - 1, high] * extremes]
        case "f" | "c":
            limits = finfo(dtype)
            sizes = [0, 1, np.inf, np.nan]
            sizes += [limits.max, limits.tiny, limits.smallest_subnormal] * extremes
            reals = [sign * float(size) for size in sizes for sign in (1, -1)]
            values = [complex(x, y) for x in reals for y in reals] if dtype.kind == "c" else reals
        case _:
            values = [b""]
    return np.array(values, dtype)


def special(sample: Sample, extremes: str = "", seed: int = 0, share: float = 0.5) -> Sample:
    """`sample` with special values in a `share` of its places. `extremes` lists kinds of dtype."""
    generator = np.random.default_rng(seed)

    def mixed(x: np.ndarray) -> np.ndarray:
        values = generator.choice(special_values(x.dtype, kind(x.dtype) in extremes), x.shape)
        return np.where(generator.random(x.shape) < share, values, x).astype(x.dtype)

    return list(map(mixed, sample))


def samples(ports: Sequence[Port]) -> Iterator[tuple[str, Sample]]:
    """Inputs for a whole model, each with words for it. Its integers may be indices or sizes."""

    def each(floats: Callable[[np.ndarray], np.ndarray]) -> Sample:
        changes = {"f": floats, "c": floats, "i": lambda x: x % 2, "u": lambda x: x % 2}
        return [np.asarray(changes.get(kind(x.dtype), np.asarray)(x), x.dtype) for x in plain]

    plain = ordinary(ports, lambda: 2)
    yield "ordinary inputs", each(lambda x: x)
    if not (count := sum(x.size for x in plain)):
        return
    yield "inputs that are all 1", each(np.ones_like)
    yield "inputs with a few special values", special(each(lambda x: x), share=2 / count)
    if count <= _SMALL:
        yield "inputs that are all 0", each(np.zeros_like)
        yield "inputs that are all NaN", each(lambda x: np.full_like(x, np.nan))
        yield "inputs that are all infinite", each(lambda x: np.full_like(x, np.inf))
        yield "large inputs", each(lambda x: x * 100)
        for seed in range(1, 5):
            yield "inputs with special values", special(ordinary(ports, lambda: 2, seed), seed=seed)
