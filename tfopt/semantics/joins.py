"""One description for the values that different trips of a loop, or different branches, give."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any, Self

from tfopt.errors import Error
from tfopt.semantics import lax
from tfopt.semantics.builders import Builder, Tensor
from tfopt.semantics.values import Composite, Hole, Skeleton, Value, transform, unflatten


class Unlike(Error):
    """No one skeleton describes both values."""


class Fact(ABC):
    """A field that says what is known when compiling, and says less where paths meet."""

    @abstractmethod
    def join(self, other: Any) -> Self:
        """`other` is of the same class."""


@dataclass(frozen=True)
class Common(Fact):
    """The bytes that every row has, if they are known to be the same."""

    data: bytes | None = None

    def join(self, other: Self) -> Self:
        return self if self == other else replace(self, data=None)


@dataclass(frozen=True)
class Rows(Composite):
    """Tensors of one shape, stacked. Where paths meet, the shorter buffer is padded."""

    buffer: Value  # in a list of lists, the inner buffer is itself `Rows`
    common: Common = Common()
    depth: int = 1  # how many dimensions count the elements of a list

    def padded(self, *counts: int) -> "Rows":
        x = self.buffer
        edges = [(0, max(0, n - size)) for n, size in zip_longest(counts, x.shape, fillvalue=0)]
        return replace(self, buffer=lax.pad(x, x.scalar(0), edges))


def are_rows(part: Any) -> bool:
    return isinstance(part, Rows) and isinstance(part.buffer, Tensor | Hole)


@dataclass(frozen=True)
class Extent(Fact):
    """What is known of a list's length when compiling."""

    reserved: int = 0  # at most this many elements came from anything but a push
    pushed: int = 0  # a loop multiplies what a trip adds to this by its trips
    ceiling: int | None = None  # a push beyond it fails
    is_exact: bool = True  # the length is `most`
    has_gaps: bool = False  # there may be elements that were never set
    has_leftovers: bool = False  # there may be rows past the end that are not zeros
    is_sealed: bool = False  # compiled code may not push, or a host loop would compile every trip

    @property
    def most(self) -> int:
        total = self.reserved + self.pushed
        return total if self.ceiling is None else min(total, max(self.ceiling, self.reserved))

    def join(self, other: Self) -> Self:
        ceilings = [x.ceiling for x in (self, other) if x.ceiling is not None]
        return type(self)(
            max(self.reserved, other.reserved),
            max(self.pushed, other.pushed),
            max(ceilings) if len(ceilings) == 2 else None,
            self.is_exact and self == other,
            self.has_gaps or other.has_gaps,
            self.has_leftovers or other.has_leftovers,
            self.is_sealed or other.is_sealed,
        )


def join(first: Skeleton, second: Skeleton) -> Skeleton:
    def common(a: Any, b: Any) -> Any:
        if a is None or b is None or a == b:
            return b if a is None else a
        if are_rows(a) and are_rows(b):
            x, y = a.buffer.spec, b.buffer.spec
            if (x.dtype, a.depth, x.shape[a.depth :]) == (y.dtype, b.depth, y.shape[b.depth :]):
                shape = tuple(map(max, x.shape, y.shape))
                return Rows(Hole(x._replace(shape=shape)), a.common.join(b.common), a.depth)
        if isinstance(a, Fact) and type(a) is type(b):
            return a.join(b)
        raise Unlike("a shape or a handle depends on the path that is taken")

    return transform(common, first, second, is_leaf=are_rows)


def widen(builder: Builder, value: Value, skeleton: Skeleton) -> Value:
    """`value` as one of `skeleton`, a join of its own with others. None becomes zeros."""

    def fit(part: Any, model: Any) -> Any:
        if part is None:
            return unflatten(model, lambda spec: lax.full(builder, spec.shape, 0, spec.dtype))
        if are_rows(part):
            return replace(part.padded(*model.buffer.spec.shape), common=model.common)
        return model if isinstance(part, Fact) else part

    return transform(fit, value, skeleton, is_leaf=are_rows)


def sealed(skeleton: Skeleton) -> Skeleton:
    """What compiled code hands to the host."""
    return transform(
        lambda x: replace(x, is_sealed=True) if isinstance(x, Extent) and x.pushed else x, skeleton
    )
