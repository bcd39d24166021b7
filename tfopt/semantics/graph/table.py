"""The table of meanings.

A meaning takes a `Tensor` per operand (a list for a list, an array for a `const` one). By keyword
it may ask for any attribute, and for `result_shape`. The op's shape rule has already passed.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from tfopt.dialects.graph import GraphOp

F = TypeVar("F", bound=Callable[..., Any])

MEANINGS: dict[type[GraphOp], Callable[..., Any]] = {}


def meaning(*ops: type[GraphOp]) -> Callable[[F], F]:
    def register(function: F) -> F:
        MEANINGS.update(dict.fromkeys(ops, function))
        return function

    return register
