"""Shapes in which two unknown dimensions can be known to be equal."""

from collections.abc import Hashable

from xdsl.ir import SSAValue

from tfopt.dialects.types import shape_of

Dimension = int | Hashable
"""A size, or a symbol that stands for one. Equal symbols are equal sizes."""


def dimensions_of(value: SSAValue) -> tuple[Dimension, ...] | None:
    """None if the rank is unknown."""
    if (shape := shape_of(value.type)) is None:
        return None
    return tuple((value, axis) if size is None else size for axis, size in enumerate(shape))


def same_shape(a: SSAValue, b: SSAValue) -> bool:
    """Whether they have equal shapes on every run."""
    return a is b or dimensions_of(a) == dimensions_of(b) is not None


def fits_in(small: SSAValue, large: SSAValue) -> bool:
    """Whether broadcasting them together succeeds on every run, and gives the shape of `large`."""
    inner, outer = dimensions_of(small), dimensions_of(large)
    if small is large or inner == ():
        return True
    if inner is None or outer is None or len(inner) > len(outer):
        return False
    return all(m in (1, n) for m, n in zip(inner[::-1], outer[::-1], strict=False))
