"""Ops that watch a computation and do not change it."""

import functools
import itertools
import math
import operator
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tfopt.dialects.graph import GraphOp, ops
from tfopt.dialects.types import STRING
from tfopt.errors import require, unknown
from tfopt.runtime.checks import STATUS_SIZE
from tfopt.runtime.signature import show
from tfopt.semantics import lax
from tfopt.semantics.builders import Tensor
from tfopt.semantics.graph.table import meaning
from tfopt.semantics.run import Run, quoted, spelled
from tfopt.semantics.values import Handle

# A graph may also name a file, but no model gets to write to one that way.
_STREAMS = ("stdout", "stderr", "log(info)", "log(warning)", "log(error)")


@dataclass(frozen=True)
class TimesPrinted(Handle):
    LASTS: ClassVar[bool] = True


def _shown(x: Tensor, limit: int) -> int:
    return x.spec.size if limit < 0 else min(x.spec.size, limit)


def _first_elements(x: Tensor, limit: int) -> list[str | Tensor]:
    """As in "[[1 2][3...]...]"."""
    size, count, flat = x.spec.size, _shown(x, limit), lax.reshape(x, [x.spec.size])

    def part(start: int, shape: Sequence[int]) -> Iterator[str | Tensor]:
        stop = min(start + math.prod(shape), count)
        if len(shape) <= 1:
            yield flat[start:stop]
            yield "..." * (x.rank > 1 and stop - start < shape[0])
            return
        for first in range(start, stop, math.prod(shape[1:]) or 1):
            yield from ("[", *part(first, shape[1:]), "]")

    return ["[", *part(0, x.shape), "..." * (count < size), "]"]


def _both_ends(array: np.ndarray, limit: int, depth: int = 0) -> str:
    """As in "[1 2 ... 8 9]", with a line for each row."""
    if not array.ndim:
        return f'"{quoted(array)}"' if array.dtype == STRING else quoted(array)
    size = len(array)
    shown = range(size) if size <= 2 * limit else [*range(limit), None, *range(-limit, 0)]
    gap = "\n" * (array.ndim - 1) + " " * (depth + 1) if array.ndim > 1 else " "
    parts = ("..." if n is None else _both_ends(array[n, ...], limit, depth + 1) for n in shown)
    return f"[{gap * (size > limit == 0)}{gap.join(parts)}]"


@meaning(ops.Assert)
def assertion(condition: Tensor, data: Sequence[Tensor], *, summarize: int, run: Run) -> None:
    has_room = run.IS_EAGER or 0 <= summarize < STATUS_SIZE
    limit = summarize if has_room else STATUS_SIZE - 1  # all that compiled code can report

    def message() -> list[str | Tensor]:
        return [
            "assertion failed:",
            *(p for x in data for p in (" ", *_first_elements(x, limit))),
        ]

    require(not condition.rank, f"In[0] should be a scalar: {show(condition.shape)}")
    run.check(condition, message)


@meaning(ops.CheckNumerics)
def check_numerics(x: Tensor, *, message: str, run: Run) -> Tensor:
    return _refuse(run, x, message, {"Inf": abs(x).eq(np.inf), "NaN": x.ne(x)})


@meaning(ops.CheckNumericsV2)
def check_numerics_by_sign(x: Tensor, *, message: str, run: Run) -> Tensor:
    return _refuse(run, x, message, {"-Inf": x.eq(-np.inf), "+Inf": x.eq(np.inf), "NaN": x.ne(x)})


def _refuse(run: Run, x: Tensor, message: str, faults: dict[str, Tensor]) -> Tensor:
    found = {word: lax.any(where) for word, where in faults.items()}
    for count in range(len(found), 0, -1):
        for words in itertools.combinations(found, count):
            listed = " and ".join(words) if count < 3 else "{}, {}, and {}".format(*words)
            has_all = functools.reduce(operator.and_, map(found.__getitem__, words))
            run.check(~has_all, f"{message} : Tensor had {listed} values")
    return x


@meaning(ops.Print)
def print_in_passing(
    x: Tensor,
    data: Sequence[Tensor],
    *,
    message: str,
    first_n: int,
    summarize: int,
    op: GraphOp,
    run: Run,
) -> Tensor:
    if first_n < 0 or next(run.read(TimesPrinted(op), itertools.count)) < first_n:
        parts = (part for each in data for part in _first_elements(each, summarize))
        sys.stderr.write(f"{message}{spelled(parts)}\n")
    return x


@meaning(ops.PrintV2)
def print_text(text: Tensor, *, output_stream: str, end: str) -> None:
    require(not text.rank, f"Input is expected to be scalar, but got {show(text.shape)}")
    if output_stream not in _STREAMS:
        raise unknown("output stream", output_stream, _STREAMS)
    line = text.value.item().decode(errors="replace") + end
    (sys.stdout if output_stream == "stdout" else sys.stderr).write(line)


@meaning(ops.StringFormat)
def string_format(
    inputs: Sequence[Tensor], *, template: str, placeholder: str, summarize: int, run: Run
) -> Tensor:
    first, *rest = template.split(placeholder) if placeholder else [template]
    require(
        len(rest) == len(inputs),
        f"num placeholders in template and num inputs must match: {len(rest)} vs. {len(inputs)}",
    )
    texts = (_both_ends(run.builder.known(x), _shown(x, summarize)) for x in inputs)
    text = first + "".join(filling + after for filling, after in zip(texts, rest, strict=True))
    return run.builder.constant(np.array(text.encode(), STRING))
