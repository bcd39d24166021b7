"""What a process has to import and to collect before its first result."""

import gc
import subprocess
import sys
import textwrap

import numpy as np
import pytest

import tfopt
from tfopt.dialects.elements import Elements

NEGATE = """
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = stablehlo.negate %x : tensor<4xf32>
  return %y : tensor<4xf32>
}
"""


@pytest.fixture
def model(tmp_path):
    (path := tmp_path / "negate.mlir").write_text(NEGATE)
    return path


def test_stablehlo_imports_only_what_it_needs(model):
    script = textwrap.dedent("""
        import sys, tfopt, tfopt.tools.opt
        tfopt.compile(tfopt.load(sys.argv[1]), cache=False)
        assert tfopt.tools.opt.main(["--numerics=fast", "--prune", "--fuse", sys.argv[1]]) == 0
        print(*sys.modules)
    """)
    result = subprocess.run([sys.executable, "-c", script, model], capture_output=True, check=True)
    needless = (
        "ml_dtypes",
        "google.protobuf",
        "tfopt.dialects.graph.ops",
        "tfopt.semantics.graph",
        "tfopt.transforms.graph",
        "tfopt.lowering.graph_to_hlo",
    )
    assert [name for name in result.stdout.decode().split() if name.startswith(needless)] == []


@pytest.mark.parametrize("is_on", [True, False])
def test_the_collector_is_left_as_it_was(model, is_on):
    (gc.enable if is_on else gc.disable)()
    try:
        tfopt.compile(tfopt.load(model))
        with pytest.raises(tfopt.Error):
            tfopt.load(model.with_name("absent.mlir"))
        assert gc.isenabled() == is_on
    finally:
        gc.enable()


def test_a_literal_shares_its_bytes_only_with_a_view_of_all_of_them_in_order():
    literal = Elements.of(matrix := np.arange(6, dtype=np.float32).reshape(2, 3))
    assert Elements.of(literal.array.reshape(3, 2)).raw.data is literal.raw.data
    for view in (np.transpose, np.flip, lambda x: x[:1], lambda x: np.broadcast_to(x[0], (2, 3))):
        np.testing.assert_array_equal(Elements.of(view(literal.array)).array, view(matrix))
