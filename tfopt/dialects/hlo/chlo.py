"""The functions that JAX leaves for the compiler to spell out."""

from xdsl.printer import Printer

from tfopt.dialects.base import derive
from tfopt.dialects.hlo.elementwise import Elementwise, Predicate, Uniform


class Function(Uniform):
    """`chlo.erf %x : tensor<4xf32> -> tensor<4xf32>`"""

    def print_types(self, printer: Printer) -> None:
        printer.print_list(self.operand_types, printer.print_attribute)
        printer.print_string(f" -> {self.result.type}")


class Test(Function, Predicate):
    pass


def define(
    name: str, arity: int, kinds: str, family: type[Function] = Function
) -> type[Elementwise]:
    return derive(family, f"chlo.{name}", ARITY=arity, KINDS=kinds)


Asin = define("asin", 1, "fc")
Acos = define("acos", 1, "fc")
Atan = define("atan", 1, "fc")
Sinh = define("sinh", 1, "fc")
Cosh = define("cosh", 1, "fc")
Asinh = define("asinh", 1, "fc")
Acosh = define("acosh", 1, "fc")
Atanh = define("atanh", 1, "fc")
ChloTan = define("tan", 1, "fc")
Erf = define("erf", 1, "f")
Erfc = define("erfc", 1, "f")
ErfInv = define("erf_inv", 1, "f")
Lgamma = define("lgamma", 1, "f")
Digamma = define("digamma", 1, "f")
BesselI1e = define("bessel_i1e", 1, "f")
Polygamma = define("polygamma", 2, "f")
Zeta = define("zeta", 2, "f")
NextAfter = define("next_after", 2, "f")
Square = define("square", 1, "iufc")
Conj = define("conj", 1, "fc")
MulHi = define("mulhi", 2, "iu")  # the high half of the product
IsInf = define("is_inf", 1, "f", Test)
IsPosInf = define("is_pos_inf", 1, "f", Test)
IsNegInf = define("is_neg_inf", 1, "f", Test)
