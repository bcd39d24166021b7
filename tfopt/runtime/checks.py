"""How compiled code reports a failed check.

It gives a status: the number of the check that failed first, counted from 1, and then the values
that the message quotes. In a message, "{i3}" and "{f1}" stand for that many integers and
floats.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from string import Formatter

import numpy as np

from tfopt.errors import Error

STATUS_SIZE = 32  # of int64


def quote(values: Iterable[np.generic]) -> str:
    """Numbers as TensorFlow prints them."""
    return " ".join(f"{x:g}" if isinstance(x, np.inexact) else str(int(x)) for x in values)


def failure(status: np.ndarray, messages: Sequence[str]) -> Error:
    def pieces(numbers: Iterator[np.int64]) -> Iterator[str]:
        for text, field, *_ in Formatter().parse(messages[int(status[0]) - 1]):
            yield text
            if field:
                bits = np.array(list(itertools.islice(numbers, int(field[1:]))), np.int64)
                yield quote(bits.view(np.float64) if field[0] == "f" else bits)

    return Error("".join(pieces(iter(status[1:]))))
