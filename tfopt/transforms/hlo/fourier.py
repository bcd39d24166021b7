"""Fourier transforms as dots."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from xdsl.ir import Operation

from tfopt.dialects import hlo
from tfopt.semantics.algorithms.fourier import fft
from tfopt.transforms.hlo.expansion import Expansion, ExpansionPass


@dataclass(frozen=True)
class ExpandFft(ExpansionPass):
    """Restate each fft as a real dot for each small factor of its length."""

    name = "expand-fft"
    EXPANSIONS: ClassVar[Mapping[type[Operation], Expansion]] = {hlo.Fft: fft}
