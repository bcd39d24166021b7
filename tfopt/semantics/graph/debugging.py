"""Ops that watch a computation and do not change it."""

from collections.abc import Iterator, Sequence

from tfopt.dialects.graph import ops
from tfopt.errors import require
from tfopt.semantics import lax
from tfopt.semantics.builders import Tensor
from tfopt.semantics.graph.table import meaning
from tfopt.semantics.run import Run


@meaning(ops.Assert)
def assertion(condition: Tensor, data: Sequence[Tensor], *, summarize: int, run: Run) -> None:
    def message() -> Iterator[str | Tensor]:
        yield "assertion failed:"
        for x in data:
            count = x.spec.size if summarize < 0 else min(x.spec.size, summarize)
            yield from (
                " [",
                lax.reshape(x, [x.spec.size])[:count],
                "..." * (count < x.spec.size),
                "]",
            )

    require(not condition.rank, "the condition must be a scalar")
    run.check(condition, lambda: list(message()))


@meaning(ops.CheckNumerics)
def check_numerics(x: Tensor, *, message: str, run: Run) -> Tensor:
    has_nan, has_inf = (lax.any(found) for found in (x.ne(x), abs(x).eq(float("inf"))))
    for fault, words in ((has_nan & has_inf, "Inf and NaN"), (has_nan, "NaN"), (has_inf, "Inf")):
        run.check(~fault, f"{message} : Tensor had {words} values")
    return x
