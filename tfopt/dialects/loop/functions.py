"""Functions that no instruction computes, and two ops that their formulas need.

Each function means what the HLO op of its name does. `--expand-math` replaces it by arithmetic.
"""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.dialects.builtin import i1
from xdsl.ir import Attribute
from xdsl.irdl import irdl_op_definition

from tfopt.dialects.loop.arithmetic import Arithmetic, define, lanes_of, vector_of

FUNCTIONS: dict[str, type[Arithmetic]] = {
    name: define(name, arity, "f")
    for arity, names in [
        (1, "exp expm1 logistic sinh cosh tanh"),
        (1, "log log1p asinh acosh atanh cbrt"),
        (1, "sin cos tan asin acos atan"),
        (1, "erf erfc erf_inv bessel_i1e lgamma digamma"),
        (2, "atan2 pow zeta polygamma"),
    ]
    for name in names.split()
}

ExactFma = define("exact_fma", 3, "f")  # a * b + c for finite numbers; no target rounds the product


@irdl_op_definition
class Rarely(Arithmetic):
    """A select whose condition seldom holds.

    What only its first choice needs is computed only when some lane makes that choice.
    """

    name = "loop.rarely"
    ARITY: ClassVar[int] = 3

    def operand_types_for(self, result: Attribute) -> Sequence[Attribute]:
        return [vector_of(i1, lanes_of(result)), result, result]
