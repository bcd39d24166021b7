"""What flows along a graph's edges besides tensors, and how such values are taken apart."""

import dataclasses
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

from tfopt.dialects.strings import Strings
from tfopt.dialects.types import STRING, Spec
from tfopt.runtime import HIDDEN
from tfopt.semantics.builders import Evaluator, Tensor

Value = Any
"""A tensor, a `Handle`, a `Composite`, or a tuple of values."""

Skeleton = Hashable
"""A value with the `Hole` of each numeric tensor: all that compiled code takes for granted."""


@dataclass(frozen=True)
class Handle:
    """Names an entry of a run's state. It is always known when compiling."""

    LASTS: ClassVar[bool] = False  # whether the entry is kept from one call to the next
    name: Hashable


@dataclass(frozen=True)
class Variable(Handle):
    """Its entry is a tensor, which compiled code updates in place."""

    LASTS: ClassVar[bool] = True
    is_resource: bool = dataclasses.field(default=False, compare=False)  # only messages differ

    @staticmethod
    def hidden(name: str) -> "Variable":
        """One that an op keeps for itself."""
        return Variable(f"{HIDDEN}{name}")

    @property
    def is_hidden(self) -> bool:
        return str(self.name).startswith(HIDDEN)


@dataclass(frozen=True)
class Composite:
    """The base of dataclasses, such as a list, whose fields are values or hashable facts.

    A field of None stands for zeros of whatever shape a loop or another branch puts there.
    """


@dataclass(frozen=True)
class Hole:
    spec: Spec


class Hosted:
    """A part that compiled code cannot hold. An op that is given one runs on the host."""


HOSTED = Hosted()  # stands for any of them in a skeleton


def transform(
    function: Callable[..., Any],
    value: Value,
    *others: Value,
    is_leaf: Callable[[Any], bool] = lambda _: False,
) -> Value:
    """Apply `function` to corresponding parts, going as deep as all the values are alike."""
    if all(type(other) is type(value) for other in others) and not is_leaf(value):
        if type(value) is tuple and all(len(other) == len(value) for other in others):
            columns = zip(value, *others, strict=True)
            return tuple(transform(function, *column, is_leaf=is_leaf) for column in columns)
        if isinstance(value, Composite):
            names = [field.name for field in dataclasses.fields(value)]
            fields = (tuple(getattr(x, name) for name in names) for x in (value, *others))
            return type(value)(*transform(function, *fields, is_leaf=is_leaf))
    return function(value, *others)


def parts(value: Value) -> list[Any]:
    found: list[Any] = []
    transform(found.append, value)
    return found


def is_hosted(value: Value) -> bool:
    return any(isinstance(part, Hosted) for part in parts(value))


def flatten(value: Value) -> tuple[list[Tensor], Skeleton]:
    tensors: list[Tensor] = []

    def take(part: Any) -> Any:
        if not isinstance(part, Tensor):
            return HOSTED if isinstance(part, Hosted) else part
        if part.dtype == STRING:
            return Strings.of(part.value)
        tensors.append(part)
        return Hole(part.spec)

    return tensors, transform(take, value)


def unflatten(skeleton: Skeleton, fill: Callable[[Spec], Tensor]) -> Value:
    """The value whose tensors `fill` gives, in order."""

    def put(part: Any) -> Any:
        if isinstance(part, Strings):
            return Evaluator().constant(part.array)
        return fill(part.spec) if isinstance(part, Hole) else part

    return transform(put, skeleton)


def rebuild(skeleton: Skeleton, tensors: Iterable[Tensor]) -> Value:
    remaining = iter(tensors)
    return unflatten(skeleton, lambda _: next(remaining))
