"""Elementwise arithmetic, reductions and matrix products."""



from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.base import define
from tfopt.dialects.graph.ops.families import INEXACT, NUMBER, REAL, binary, reduction, unary

Add = binary("Add", NUMBER, commutative=True)
AddV2 = binary("AddV2", NUMBER, commutative=True)
Sub = binary("Sub", NUMBER)
Mul = binary("Mul", NUMBER, commutative=True)
RealDiv = binary("RealDiv", INEXACT)
Maximum = binary("Maximum", REAL)
Minimum = binary("Minimum", REAL)
Neg = unary("Neg", NUMBER)
Square = unary("Square", NUMBER)
Sqrt = unary("Sqrt", INEXACT)
Rsqrt = unary("Rsqrt", INEXACT)
Exp = unary("Exp", INEXACT)
Tanh = unary("Tanh", INEXACT)
Sigmoid = unary("Sigmoid", INEXACT)
Sum = reduction("Sum", NUMBER)
Mean = reduction("Mean", NUMBER)
Max = reduction("Max", REAL)
Min = reduction("Min", REAL)
MatMul = define(
    "MatMul", "a: T, b: T -> product: T", shapes.matmul,
    T=NUMBER, transpose_a=False, transpose_b=False, grad_a=False, grad_b=False,
)  # fmt: skip
