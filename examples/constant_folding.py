"""Multiply a constant 2000x2000 matrix 50 times, then take `reduce_mean(c + x)`.

With `constant_folding` off, every call does the products. With it on, compiling does them, once.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import tfopt

PRODUCTS = 50


def graph(size: int) -> str:
    products = "\n".join(
        f"  %c{n + 1} = graph.MatMul %c{n}, %c0 : (!matrix, !matrix) -> !matrix"
        for n in range(PRODUCTS)
    )
    return f"""
!matrix = tensor<{size}x{size}xf32>
!axes = tensor<2xi32>
func.func @main(%c0: !matrix, %x: tensor<f32>) -> tensor<f32> {{
{products}
  %sum = graph.AddV2 %c{PRODUCTS}, %x : (!matrix, tensor<f32>) -> !matrix
  %axes = graph.Const {{value = dense<[0, 1]> : !axes}} : () -> !axes
  %mean = graph.Mean %sum, %axes : (!matrix, !axes) -> tensor<f32>
  func.return %mean : tensor<f32>
}}"""


def main(size: int = 2000) -> None:
    matrix = np.random.default_rng(0).random((size, size), np.float32)
    matrix /= matrix.sum(axis=1, keepdims=True)  # so that its powers do not overflow
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "products.mlir")).write_text(graph(size))
        module = tfopt.load(path, bind={"arg0": matrix})

    for is_on in (False, True):
        start = time.perf_counter()
        program = tfopt.compile(module, options={"constant_folding": is_on}, cache=False)
        compiled = time.perf_counter()
        (mean,) = program(2.2)
        print(
            f"constant_folding={is_on!s:5}  result {mean:.4f}  compiling {compiled - start:6.2f} s"
            f"  one call {(time.perf_counter() - compiled) * 1000:9.2f} ms"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
