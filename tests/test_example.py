"""The model in examples/, as the README runs it."""

from pathlib import Path

import numpy as np

import tfopt
from tfopt.tools import opt, run

EXAMPLES = Path(__file__).parents[1] / "examples"
MODEL, SAMPLE = EXAMPLES / "shapes.pb", EXAMPLES / "triangle.npy"
SHAPES = ["disc", "square", "triangle", "cross"]


def test_the_commands_optimize_the_model_and_it_names_the_sample(tmp_path):
    optimized, results = tmp_path / "shapes.mlir", tmp_path / "results.npz"
    assert opt.main(["-O", str(MODEL), "-o", str(optimized)]) == 0
    assert run.main([str(optimized), "--input", f"image={SAMPLE}", "-o", str(results)]) == 0

    (probabilities,) = np.load(results)["probabilities:0"]
    assert probabilities[SHAPES.index("triangle")] > 0.99
    (expected,) = tfopt.interpret(tfopt.load(MODEL))(np.load(SAMPLE))
    np.testing.assert_allclose(probabilities, expected[0], rtol=1e-4)
