"""The steps of --constant-fold and --optimize-shapes that are not rules keep results and errors."""

import pytest
from test_rules import FOLDER, check, functions_in, rule_of

from tfopt.tools.pipelines import PASSES

FILES = {
    "constant-fold/shapes": "constant-fold",
    "constant-fold/structure": "constant-fold",
    "optimize-shapes": "optimize-shapes",
}
STEPS = ("materialize", "drop", "merge", "settle", "reshape", "share")
CASES = {
    case: (PASSES[name], text)
    for file, name in FILES.items()
    for case, text in functions_in(FOLDER / f"graph/{file}.mlir").items()
    if rule_of(case).startswith(STEPS)
}


@pytest.mark.parametrize("case", CASES)
def test_a_step(case):
    levels, ran = check(*CASES[case], case)
    if case.startswith("no_"):
        assert rule_of(case) not in levels
    else:
        assert rule_of(case) in levels and ran
