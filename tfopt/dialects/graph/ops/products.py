"""Products of matrices, and sums of products by an equation."""

import re
from collections.abc import Sequence

from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.base import define
from tfopt.dialects.graph.ops.families import FLOAT, NUMBER
from tfopt.dialects.graph.row import Operand
from tfopt.errors import require
from tfopt.runtime.signature import Shape, show

Label = str | int
"""A letter, or for a dimension of the ellipsis its distance from the last of them, from -1."""

_TERM = r"[^.,>-]*(?:\.\.\.)?[^.,>-]*"


def split_matrices(x: Operand) -> tuple[Operand, Operand]:
    """The batch dimensions, and the last two."""
    if x.shape is None:
        return x, x
    require(len(x.shape) >= 2, f"takes matrices, not shape {show(x.shape)}")
    return Operand(x.shape[:-2]), Operand(x.shape[-2:])


def _batch_matmul(x: Operand, y: Operand, *, adj_x: bool, adj_y: bool) -> Shape:
    (left, a), (right, b) = split_matrices(x), split_matrices(y)
    batch = shapes.broadcast(left, right)
    matrix = shapes.matmul(a, b, transpose_a=adj_x, transpose_b=adj_y)
    return None if batch is None else (*batch, *matrix)


def _equal_batches(x: Operand, y: Operand, *, adj_x: bool, adj_y: bool) -> Shape:
    shapes.all_same([split_matrices(x)[0], split_matrices(y)[0]])
    return _batch_matmul(x, y, adj_x=adj_x, adj_y=adj_y)


def _terms(equation: str, count: int) -> list[str]:
    """Those of the inputs, and then the result's."""
    is_valid = re.fullmatch(f"{_TERM}(,{_TERM})?->{_TERM}", equation)
    require(is_valid, f"{equation!r} is not an equation for one or two inputs")
    terms = re.split(",|->", equation.replace(" ", ""))
    require(len(terms) == count + 1, f"{equation!r} is not an equation for {count} input(s)")
    return terms


def _spelled_out(term: str, spare: int) -> list[Label]:
    before, ellipsis, after = term.partition("...")
    return [*before, *range(-spare if ellipsis else 0, 0), *after]


def einsum_labels(equation: str, ranks: Sequence[int]) -> list[list[Label]]:
    """A label for each dimension of each input, and then of the result."""
    *terms, result = _terms(equation, len(ranks))
    spares = [rank - len(term.replace("...", "")) for term, rank in zip(terms, ranks, strict=True)]
    inputs = list(map(_spelled_out, terms, spares))
    require(list(map(len, inputs)) == list(ranks), f"{equation!r} does not fit ranks {ranks}")
    require("..." in result or not any(spares), f"{equation!r} needs an ellipsis in its result")
    labels = _spelled_out(result, max(spares))
    is_given = all(any(label in term for term in inputs) for label in labels)
    require(is_given, f"the result of {equation!r} has a label that no input has")
    return [*inputs, labels]


def _einsum(inputs: Sequence[Operand], *, equation: str) -> Shape:
    *terms, _ = _terms(equation, len(inputs))
    if any(x.shape is None and "..." in term for x, term in zip(inputs, terms, strict=True)):
        return None
    dims = [
        (None,) * len(term) if x.shape is None else x.shape
        for x, term in zip(inputs, terms, strict=True)
    ]
    *labels, result = einsum_labels(equation, list(map(len, dims)))
    sizes: dict[Label, int | None] = {}
    for term, shape in zip(labels, dims, strict=True):
        for label, size in zip(term, shape, strict=True):
            other = sizes.get(label, size)
            if isinstance(label, int) and 1 in (size, other):  # only an ellipsis broadcasts
                sizes[label] = other if size == 1 else size
            else:
                what = repr(label) if isinstance(label, str) else "the ellipsis"
                sizes[label] = shapes.agree(other, size, f"the sizes of {what}")
    return tuple(sizes[label] for label in result)


_BATCHED = {"adj_x": False, "adj_y": False, "grad_x": False, "grad_y": False}

define(
    "MatMul", "a: T, b: T -> product: T", shapes.matmul,
    T=NUMBER, transpose_a=False, transpose_b=False, grad_a=False, grad_b=False,
)  # fmt: skip
define(
    "SparseMatMul", "a: Ta, b: Tb -> product: float32", shapes.matmul,
    Ta=FLOAT, Tb=FLOAT, transpose_a=False, transpose_b=False, a_is_sparse=False, b_is_sparse=False,
)  # fmt: skip
define("BatchMatMul", "x: T, y: T -> T", _equal_batches, T=NUMBER, **_BATCHED)
define("BatchMatMulV2", "x: T, y: T -> T", _batch_matmul, T=NUMBER, **_BATCHED)
define(
    "BatchMatMulV3", "x: Ta, y: Tb -> Tout", _batch_matmul,
    Ta=NUMBER, Tb=NUMBER, Tout=NUMBER, **_BATCHED,
)  # fmt: skip
define("Einsum", "inputs: N*T -> T", _einsum, T=NUMBER, equation=str)
