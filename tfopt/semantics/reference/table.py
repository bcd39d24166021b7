"""The table of kernels.

A kernel takes an array per operand, and by keyword the parameters that it names, or `params` for
all. Its `regions` are functions on arrays, which apply a scalar region to every element at once.
So an elementwise kernel must broadcast its operands.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.base import call_with
from tfopt.dialects.types import kind

Array = np.ndarray
Ints = Sequence[int]
Regions = Sequence[Callable[..., list[Array]]]
F = TypeVar("F", bound=Callable[..., Any])

KERNELS: dict[type[hlo.HloOp], Callable[..., Any]] = {}
_BY_KIND: dict[tuple[type[hlo.HloOp], str], Callable[..., Any]] = {}


def kernel(*ops: type[hlo.HloOp], kinds: str = "") -> Callable[[F], F]:
    """With `kinds`, it overrides the general kernel where the first operand is of one of them."""

    def register(function: F) -> F:
        if not kinds:
            KERNELS.update(dict.fromkeys(ops, function))
        _BY_KIND.update(dict.fromkeys(itertools.product(ops, kinds), function))
        return function

    return register


def positional(function: Callable[..., Any]) -> Callable[..., Array]:
    """A NumPy function as a kernel that names no parameter."""
    return lambda *operands: function(*operands)


def evaluate(
    op: type[hlo.HloOp], operands: Sequence[Array], params: Mapping[str, Any]
) -> list[Array]:
    special = _BY_KIND.get((op, kind(operands[0].dtype))) if operands else None
    with np.errstate(all="ignore"):
        if issubclass(op, hlo.Promoting) and (wider := params.get("dtypes")):
            dtypes = op.operand_dtypes([x.dtype for x in operands], wider)
            operands = [x.astype(dtype) for x, dtype in zip(operands, dtypes, strict=True)]
        results = call_with(special or KERNELS[op], operands, {**params, "params": params})
    return [np.asarray(result) for result in (results if isinstance(results, list) else [results])]
