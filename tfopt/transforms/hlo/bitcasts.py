"""Bitcasts between types of different widths."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from xdsl.ir import Operation

from tfopt.dialects import hlo
from tfopt.dialects.types import BOOL, bit_width, kind, part_dtype
from tfopt.semantics import lax
from tfopt.semantics.builders import Tensor
from tfopt.transforms.hlo.expansion import Expansion, ExpansionPass


def _unsigned(dtype: np.dtype) -> np.dtype:
    return dtype if dtype == BOOL else np.dtype(f"u{dtype.itemsize}")


def _places(wide: np.dtype, narrow: np.dtype, x: Tensor) -> Tensor:
    """The bit at which each narrow value starts in a wide one."""
    count = bit_width(wide) // bit_width(narrow)
    return lax.iota(x.builder, [count], 0, _unsigned(wide)) * bit_width(narrow)


def _split(x: Tensor, dtype: np.dtype) -> Tensor:
    pieces = lax.bitcast(x, _unsigned(x.dtype))[..., None] >> _places(x.dtype, dtype, x)
    return lax.bitcast(
        lax.convert(pieces & 1 if dtype == BOOL else pieces, _unsigned(dtype)), dtype
    )


def _join(x: Tensor, dtype: np.dtype) -> Tensor:
    pieces = lax.convert(lax.bitcast(x, _unsigned(x.dtype)), _unsigned(dtype))
    return lax.bitcast(lax.reduce(hlo.Add, pieces << _places(dtype, x.dtype, x), [-1]), dtype)


def _bitcast(x: Tensor, *, dtype: np.dtype) -> Tensor | None:
    if x.dtype == dtype:
        return x
    if kind(dtype) == "c":
        parts = lax.concatenate([lax.real(x)[..., None], lax.imag(x)[..., None]], -1)
        parts = lax.bitcast(parts, part_dtype(dtype))
        return lax.complex(parts[..., 0], parts[..., 1])
    if bit_width(x.dtype) == bit_width(dtype):
        return None
    return _split(x, dtype) if bit_width(x.dtype) > bit_width(dtype) else _join(x, dtype)


@dataclass(frozen=True)
class ExpandBitcasts(ExpansionPass):
    """Restate a bitcast that changes the width with shifts (XLA: BitcastDtypesExpander)."""

    name = "expand-bitcasts"
    EXPANSIONS: ClassVar[Mapping[type[Operation], Expansion]] = {hlo.BitcastConvert: _bitcast}
