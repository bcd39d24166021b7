"""What the custom calls that JAX writes for a CPU mean, and what to do about the others."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from xdsl.ir import Block, Operation

from tfopt.dialects import hlo
from tfopt.dialects.hlo.base import require_types
from tfopt.dialects.module import terminator
from tfopt.dialects.types import BOOL, Spec, kind
from tfopt.errors import Error, require
from tfopt.semantics import lax
from tfopt.semantics.algorithms import selection
from tfopt.semantics.builders import Function, Tensor

T = TypeVar("T")


class Call(NamedTuple):
    op: hlo.CustomCall
    computations: Sequence[Block]
    trace: Callable[[Block], Function]

    def flag(self, name: str, meanings: Mapping[str, T]) -> T:
        """LAPACK's flags are letters, which JAX writes as their codes."""
        for letter, meaning in meanings.items():
            if self.op.config.get(name) == ord(letter):
                return meaning
        raise Error(f"{name} must be the code of {' or '.join(map(repr, meanings))}")

    @property
    def lower(self) -> bool:
        return self.flag("uplo", {"L": True, "U": False})


def _getrf(call: Call, a: Tensor) -> list[Tensor]:
    factors, pivots, info = a.builder.apply_all(hlo.Lu, a)
    return [factors, pivots + 1, info]


def _potrf(call: Call, a: Tensor) -> list[Tensor]:
    factor, info = a.builder.apply_all(hlo.TryCholesky, a, lower=call.lower)
    row, column = (lax.iota(a.builder, a.shape, axis) for axis in (-2, -1))
    return [lax.select(row >= column if call.lower else row <= column, factor, a), info]


def _trsm(call: Call, a: Tensor, b: Tensor) -> list[Tensor]:
    return a.builder.apply_all(
        hlo.TriangularSolve,
        a,
        b,
        left_side=call.flag("side", {"L": True, "R": False}),
        lower=call.lower,
        transpose_a=call.flag("trans_x", dict(zip("NTC", hlo.Transposition, strict=True))),
        unit_diagonal=call.flag("diag", {"U": True, "N": False}),
    )


def _geqrf(call: Call, a: Tensor) -> list[Tensor]:
    return a.builder.apply_all(hlo.Qr, a)


def _orgqr(call: Call, reflectors: Tensor, scales: Tensor) -> list[Tensor]:
    return [reflectors.apply(hlo.HouseholderProduct, scales)]


def _approx_top_k(call: Call, values: Tensor, indices: Tensor, *_: Tensor) -> list[Tensor]:
    """Exact, as it is in XLA on a CPU."""
    axis, bodies = call.op.config.get("reduction_dim"), call.computations
    if len(bodies) != 1 or not isinstance(axis, int):
        raise Error("needs a comparator and a reduction_dim")
    scalars = [Spec(x.dtype, ()).type for x in (values, values, indices, indices)]
    require_types("its comparator must take", scalars, bodies[0].arg_types)
    given = terminator(bodies[0]).operand_types
    require_types("its comparator must give", [Spec(BOOL, ()).type], given)
    require(values.shape == indices.shape, "needs an index for each value")
    require(0 <= axis < values.rank, f"{values.spec} has no dimension {axis}")
    shape, keys = Spec.of(call.op.results[0]).shape, _keys(bodies[0], values)
    if keys is None or len(shape) != values.rank:
        ordered = values.builder.apply_all(
            hlo.Sort, values, indices, dimension=axis, regions=[call.trace(bodies[0])]
        )
    else:
        ordered = selection.at_top_k(keys, shape[axis], axis, [values, indices])
    return [lax.crop(x, shape) for x in ordered]


def _keys(comparator: Block, values: Tensor) -> Tensor | None:
    """Floats whose largest come first, if the comparator is a plain `>` or `<` as JAX's are."""
    op = terminator(comparator).operands[0].owner
    if not (isinstance(op, hlo.Compare) and tuple(op.operands) == comparator.args[:2]):
        return None
    sign = {hlo.Direction.GT: 1, hlo.Direction.LT: -1}.get(op.params["comparison_direction"])
    is_total = op.params.get("compare_type") == hlo.Ordering.TOTALORDER
    if not sign or is_total or kind(values.dtype) != "f":
        return None
    return lax.select(values.eq(0), 0, values if sign > 0 else -values)  # -0 ties with 0


class _Target(NamedTuple):
    meaning: Callable[..., list[Tensor]]
    arity: int
    dtype: str | None = None  # of the first operand


_PRECISIONS = {"s": "float32", "d": "float64", "c": "complex64", "z": "complex128"}
_ROUTINES = [  # the precisions, name, meaning and arity of each
    ("sdcz", "getrf", _getrf, 1),
    ("sdcz", "potrf", _potrf, 1),
    ("sdcz", "trsm", _trsm, 2),
    ("sdcz", "geqrf", _geqrf, 1),
    ("sd", "orgqr", _orgqr, 2),
    ("cz", "ungqr", _orgqr, 2),
]
_TARGETS = {"ApproxTopK": _Target(_approx_top_k, 4)} | {
    f"lapack_{letter}{name}_ffi": _Target(meaning, arity, _PRECISIONS[letter])
    for letters, name, meaning, arity in _ROUTINES
    for letter in letters
}

_ADVICE = {  # the first that fits
    r".*callback.*": "remove callbacks and debug prints",
    r"(cu|hip|magma|tpu_|mosaic|__gpu).*": "lower the program for a CPU",
    r"(lapack|blas)_.(getrf|potrf|trsm|geqrf|orgqr|ungqr)": "lower the program with a newer JAX",
    r"lapack_.*": "compute it outside the compiled function: eigh, svd and their like are missing",
    r".*": "compute what a custom call does outside the compiled function",
}


USERS: dict[str, Callable[..., list[Tensor]] | None] = {}
"""The ops that users have defined, each with its meaning as a custom call, if it can be one."""


def is_built_in(target: str) -> bool:
    return target in _TARGETS


def has_users_code(module: Operation) -> bool:
    """Whether what the module computes depends on more than its text and tfopt's source."""

    def is_users(op: Operation) -> bool:
        name = op.target if isinstance(op, hlo.CustomCall) else op.name.removeprefix("graph.")
        return isinstance(op, hlo.CCall) or name in USERS

    return any(map(is_users, module.walk()))


def is_supported(op: hlo.CustomCall) -> bool:
    return bool(op.target in _TARGETS or USERS.get(op.target)) and not hlo.has_side_effect(op)


def advice(op: hlo.CustomCall) -> str:
    return next(text for pattern, text in _ADVICE.items() if re.fullmatch(pattern, op.target, re.S))


def results_of(call: Call, operands: Sequence[Tensor]) -> list[Tensor]:
    op = call.op
    require(is_supported(op), f"this call is not supported; {advice(op)}")
    theirs = USERS.get(op.target)
    meaning, arity, dtype = _Target(theirs, len(operands) or 1) if theirs else _TARGETS[op.target]
    require(len(operands) == arity, f"takes {arity} operand(s), not {len(operands)}")
    require(op.results, "must give a result")
    taken = operands[0].dtype
    require(dtype in (None, taken.name), f"takes {dtype} values, not {taken}")
    results = meaning(call, *operands)
    require_types("it gives", [x.spec.type for x in results], op.result_types)
    return results
