"""Ops on complex tensors as ops on their real and imaginary parts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from xdsl.dialects.builtin import ComplexType
from xdsl.ir import Attribute, Operation

from tfopt.dialects import hlo
from tfopt.dialects.base import call_with
from tfopt.dialects.types import Spec, kind, part_dtype
from tfopt.semantics import lax
from tfopt.semantics.builders import Builder, Tensor
from tfopt.semantics.complex import FORMULAS, Pair, choose, product
from tfopt.transforms.hlo.expansion import Expansion, ExpansionPass


def _is_complex(dtype: np.dtype) -> bool:
    return kind(dtype) == "c"


def _made_from(x: Tensor) -> Pair | None:
    """The parts that `x` was put together from. Taking these keeps a chain of ops split."""
    if not isinstance(op := x.value.owner, hlo.Complex):
        return None
    return Pair(*(Tensor(x.builder, part, Spec.of(part)) for part in op.operands))


def _split(x: Tensor) -> Pair:
    return _made_from(x) or Pair(lax.real(x), lax.imag(x))


def _join(z: Pair | Tensor) -> Tensor:
    return lax.complex(z.re, z.im) if isinstance(z, Pair) else z


def _formula(*operands: Tensor, op: hlo.HloOp, params: Mapping[str, Any]) -> Tensor | None:
    if _sums(op.parent_op()):
        return None
    pairs = [_split(x).map(lambda part: part.broadcast_to(op.spec.shape)) for x in operands]
    return _join(call_with(FORMULAS[type(op)], pairs, params))


def _part(x: Tensor, *, op: hlo.HloOp) -> Tensor | None:
    z = _made_from(x)
    return z and (z.re if isinstance(op, hlo.Real) else z.im)


def _view(x: Tensor, *, op: hlo.HloOp, params: Mapping[str, Any]) -> Tensor | None:
    z = _made_from(x)
    return z and _join(z.map(lambda part: part.apply(type(op), **params)))


def _select(condition: Tensor, x: Tensor, y: Tensor) -> Tensor | None:
    if not _made_from(x) and not _made_from(y):
        return None
    return _join(choose(condition, _split(x), _split(y)))


def _convert(x: Tensor, *, dtype: np.dtype) -> Tensor:
    part = part_dtype(dtype)
    if not _is_complex(x.dtype):
        return lax.complex(lax.convert(x, part), 0)
    if _is_complex(dtype):
        return _join(_split(x).convert(part))
    return lax.convert(_split(x).re, dtype)


def _iota(*, builder: Builder, dtype: np.dtype, params: Mapping[str, Any]) -> Tensor:
    return lax.complex(builder.apply(hlo.Iota, **{**params, "dtype": part_dtype(dtype)}), 0)


def _contraction(
    lhs: Tensor, rhs: Tensor, *, op: hlo.HloOp, params: Mapping[str, Any], dtype: np.dtype
) -> Tensor:
    def contract(x: Tensor, y: Tensor) -> Tensor:
        return x.apply(type(op), y, **{**params, "dtype": part_dtype(dtype)})

    if lhs.dtype != dtype:
        return lax.convert(lhs, dtype).apply(type(op), lax.convert(rhs, dtype), **params)
    return _join(product(contract, _split(lhs), _split(rhs)))


def _sums(op: Operation | None) -> bool:
    return isinstance(op, hlo.Reduction) and op.combiners == [hlo.Add]


def _sum(*operands: Tensor, op: hlo.HloOp, params: Mapping[str, Any]) -> Tensor | None:
    if not _sums(op):
        return None
    (z, start), real = map(_split, operands), {**params, "regions": [lax.applying(hlo.Add)]}
    return lax.complex(
        z.re.apply(type(op), start.re, **real), z.im.apply(type(op), start.im, **real)
    )


@dataclass(frozen=True)
class ExpandComplex(ExpansionPass):
    """Restate arithmetic on complex values in real ops, which leaves them only to be moved."""

    name = "expand-complex"
    ELEMENTS: ClassVar[tuple[type[Attribute], ...]] = (ComplexType,)
    EXPANSIONS: ClassVar[Mapping[type[Operation], Expansion]] = {
        **dict.fromkeys(FORMULAS, _formula),
        hlo.Real: _part,
        hlo.Imag: _part,
        hlo.View: _view,
        hlo.Select: _select,
        hlo.Convert: _convert,
        hlo.Iota: _iota,
        hlo.Contraction: _contraction,
        hlo.Reduction: _sum,
    }
