"""What is in examples/, as the README runs it."""

import runpy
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


def printed_by(script, capsys, *arguments):
    runpy.run_path(str(EXAMPLES / script))["main"](*arguments)
    return capsys.readouterr().out.splitlines()


def test_folding_the_products_keeps_the_mean(capsys):
    off, on = printed_by("constant_folding.py", capsys, 20)
    assert "result 2.2500" in off and "result 2.2500" in on  # each row of a power sums to 1


def test_the_debug_stripper_lets_an_infinity_pass(capsys):
    off, on = printed_by("debug_stripper.py", capsys)
    assert off.endswith("Bad! : Tensor had Inf values") and on.endswith("returns inf")
