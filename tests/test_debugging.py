"""What Assert, CheckNumerics and the printing ops say, and doing without them."""

import re

import numpy as np
import pytest
from effects import module_of, then
from graphs import fed, op
from support import assert_identical

import tfopt

WAYS = pytest.mark.parametrize("way", [tfopt.interpret, tfopt.compile])
TABLE = np.arange(6, dtype="int32").reshape(2, 3)


@WAYS
def test_an_assertion_shows_rows_and_all_the_digits_that_matter(way):
    data = [TABLE, np.float32([1 / 3, 0.1]), np.float64(1 / 3)]
    feeds = [fed(x, name=name) for name, x in zip("abcd", [False, *data], strict=True)]
    with pytest.raises(tfopt.Error) as failure:
        way(module_of([op.Assert(*feeds, summarize=4)]))(False, *data)
    assert str(failure.value).endswith(
        "assertion failed: [[0 1 2][3...]...] [0.333333343 0.1] [0.33333333333333331]"
    )


@WAYS
def test_a_check_names_each_kind_of_fault(way):
    run = way(module_of([op.CheckNumericsV2(fed(np.zeros(3)), message="x")]))
    assert_identical(run([1.0, 2, 3]), [np.float64([1, 2, 3])])
    for values, words in (
        ([0, 0, -np.inf], "-Inf"),
        ([0, np.nan, np.inf], "+Inf and NaN"),
        ([-np.inf, np.nan, np.inf], "-Inf, +Inf, and NaN"),
    ):
        with pytest.raises(tfopt.Error, match=re.escape(f"x : Tensor had {words} values")):
            run(values)


@WAYS
def test_printing(way, capsys):
    x = fed(TABLE)
    text = op.StringFormat(x, True, template="{} and {}", placeholder="{}", summarize=1)
    shown = op.Print(x, x, 1.5, message="x: ", first_n=1)
    run = way(module_of([then(op.Neg(shown), op.PrintV2(text, output_stream="stdout", end="!"))]))
    for _ in range(2):
        assert_identical(run(TABLE), [-TABLE])
    assert capsys.readouterr() == ("[[0 ... 2]\n [3 ... 5]] and 1!" * 2, "x: [[0 1 2]...][1.5]\n")


def test_a_graph_cannot_print_to_a_file(tmp_path):
    node = op.PrintV2(op.StringFormat(1), output_stream=f"file://{tmp_path}/log")
    with pytest.raises(tfopt.Error, match="unknown output stream"):
        tfopt.interpret(module_of([node]))()
    assert not list(tmp_path.iterdir())


@WAYS
def test_the_debug_stripper(way, capsys):
    x = fed(np.float32([np.nan]))
    checked = op.CheckNumerics(op.Print(x, x), message="x")
    module = module_of([then(op.Neg(checked), op.Assert(np.False_, x))])
    run = way(module, options={"debug_stripper": True})
    assert np.isnan(run([np.nan])) and not run.host_ops and not capsys.readouterr().err
