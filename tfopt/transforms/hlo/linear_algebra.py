"""Matrix factors and solves as loops."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from xdsl.ir import Operation

from tfopt.dialects import hlo
from tfopt.semantics.algorithms import lu, qr, triangles
from tfopt.transforms.hlo.expansion import Expansion, ExpansionPass


@dataclass(frozen=True)
class ExpandLinearAlgebra(ExpansionPass):
    """Restate factors and solves as loops of dots (XLA: CholeskyExpander and its kin)."""

    name = "expand-linear-algebra"
    EXPANSIONS: ClassVar[Mapping[type[Operation], Expansion]] = {
        hlo.Cholesky: triangles.cholesky,
        hlo.HouseholderProduct: qr.householder_product,
        hlo.Lu: lu.lu,
        hlo.Qr: qr.qr,
        hlo.TriangularSolve: triangles.triangular_solve,
        hlo.TryCholesky: triangles.try_cholesky,
    }
