"""Elementwise arithmetic, reductions and matrix products."""

from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.base import define
from tfopt.dialects.graph.ops.families import INEXACT, NUMBER, REAL, binary, reduction, unary

binary("Add", NUMBER, commutative=True)
binary("AddV2", NUMBER, commutative=True)
binary("Sub", NUMBER)
binary("Mul", NUMBER, commutative=True)
binary("RealDiv", INEXACT)
binary("Maximum", REAL)
binary("Minimum", REAL)
binary("Less", REAL, result="z: bool")
unary("Neg", NUMBER)
unary("Square", NUMBER)
unary("Sqrt", INEXACT)
unary("Rsqrt", INEXACT)
unary("Exp", INEXACT)
unary("Tanh", INEXACT)
unary("Sigmoid", INEXACT)
reduction("Sum", NUMBER)
reduction("Mean", NUMBER)
reduction("Max", REAL)
reduction("Min", REAL)
define(
    "MatMul", "a: T, b: T -> product: T", shapes.matmul,
    T=NUMBER, transpose_a=False, transpose_b=False, grad_a=False, grad_b=False,
)  # fmt: skip
