"""What a release wrote opens in every later one. Never regenerate these files; add a folder.

Each holds one model: n times over, it squares x, checks the square and adds it to the variable v.
"""

from pathlib import Path

import numpy as np
import pytest
from support import RUNNABLE_TARGETS, assert_identical

import tfopt

STORED = Path(__file__).with_name("stored")
FILES = sorted(path.relative_to(STORED).as_posix() for path in STORED.glob("*/*.mlir"))


@pytest.mark.parametrize("file", FILES)
def test_a_stored_module_and_its_checkpoint_still_run(file):
    if file.endswith("llvm.mlir") and "sse2" not in RUNNABLE_TARGETS:
        pytest.skip("it was lowered for x86-64")
    program, x = tfopt.compile(STORED / file), np.float32([1, 2, 3])
    program.variables.restore((STORED / file).with_name("checkpoint"))
    assert_identical([*program(x, 2), program.variables["v"]], [x**4, x + x**2 + x**4])
    with pytest.raises(tfopt.Error, match="Tensor had Inf values"):
        program(x, 9)
