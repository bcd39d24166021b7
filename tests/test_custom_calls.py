"""Custom calls: LAPACK's conventions, and the refusal of calls that tfopt does not know."""

import numpy as np
import pytest
from support import after, assert_agrees, assert_close, assert_identical, module_from, random_array

import tfopt
from tfopt.formats import mlir

TYPES = """!m = tensor<2x2xf32> !v = tensor<2xf32> !pivots = tensor<2xi32> !info = tensor<i32>
"""
TRSM = "lapack_strsm_ffi(%a, %a) {{mhlo.backend_config = {{{}}}}}"


def calling(call, results, taken="!m"):
    """A module that gives the results of one call on its input %a."""
    values = ", ".join(f"%y{n}" for n in range(results.count(",") + 1))
    return module_from(f"""{TYPES}func.func @main(%a: !m) -> ({results}) {{
      {values} = stablehlo.custom_call @{call} : ({taken}) -> ({results})
      return {values} : {results}
    }}""")


def flags(**letters):
    return ", ".join(f"{name} = {ord(letter)} : ui8" for name, letter in letters.items())


def test_getrf_counts_pivots_from_one():
    module = calling("lapack_sgetrf_ffi(%a)", "!m, !pivots, !info")
    results = assert_agrees(module, np.float32([[1, 2], [2, 4]]))
    assert [x.tolist() for x in results] == [[[2, 4], [0.5, 0]], [2, 2], 2]


@pytest.mark.parametrize(
    ("uplo", "expected"), [("L", [[2, 4], [1, 7**0.5]]), ("U", [[2, 2], [2, 2]])]
)
def test_potrf_keeps_the_other_triangle(uplo, expected):
    call = f"lapack_spotrf_ffi(%a) {{backend_config = {{{flags(uplo=uplo)}}}}}"
    program = tfopt.interpret(calling(call, "!m, !info"))
    assert_close(program(np.float32([[4, 4], [2, 8]])), [np.float32(expected), np.int32(0)])
    assert program(np.float32([[1, 2], [2, 1]]))[1] == 2


def test_trsm_reads_each_flag():
    a = np.float32([[2, 3], [5, 4]])
    for letters, expected in [
        ("LLNN", np.linalg.inv(np.tril(a)) @ a),
        ("RUTU", a @ np.linalg.inv(np.float32([[1, 0], [3, 1]]))),
    ]:
        config = flags(**dict(zip(("side", "uplo", "trans_x", "diag"), letters, strict=True)))
        assert_close(tfopt.interpret(calling(TRSM.format(config), "!m", "!m, !m"))(a), [expected])


def test_qr():
    a = random_array((2, 2))
    module = f"""{TYPES}func.func @main(%a: !m) -> !m {{
      %r:2 = stablehlo.custom_call @lapack_sgeqrf_ffi(%a) : (!m) -> (!m, !v)
      %q = stablehlo.custom_call @lapack_sorgqr_ffi(%r#0, %r#1) : (!m, !v) -> !m
      return %q : !m
    }}"""
    assert_close(assert_agrees(module, a), [np.linalg.qr(a)[0]])


TOP_K = """
!f = tensor<f32> !i = tensor<i32> !values = tensor<5xf32> !indices = tensor<5xi32>
func.func @greater(%x: !f, %y: !f, %i: !i, %j: !i) -> tensor<i1> {
  %first = stablehlo.compare GT, %x, %y : (!f, !f) -> tensor<i1>
  stablehlo.return %first : tensor<i1>
}
func.func @main(%x: !values, %f: !f, %i: !i) -> (tensor<2xf32>, tensor<2xi32>) {
  %all = stablehlo.iota dim = 0 : !indices
  %y:2 = stablehlo.custom_call @ApproxTopK(%x, %all, %f, %i) {called_computations = [@greater],
    mhlo.backend_config = {reduction_dim = 0 : i64, top_k = 2 : i64}}
    : (!values, !indices, !f, !i) -> (tensor<2xf32>, tensor<2xi32>)
  return %y#0, %y#1 : tensor<2xf32>, tensor<2xi32>
}"""


def test_approx_top_k_is_exact():
    results = assert_agrees(TOP_K, np.float32([3, 1, 9, 2, 4]), np.float32(0), np.int32(0))
    assert [x.tolist() for x in results] == [[9, 4], [2, 4]]


@pytest.mark.parametrize(
    ("comparison", "places"),
    [("GT, %x, %y", [7, 300]), ("LT, %x, %y", [5, 6]), ("GT, %y, %x", [5, 6])],
)
def test_approx_top_k_of_a_long_row_keeps_the_first_of_equals(comparison, places):
    module = TOP_K.replace("<5x", "<400x").replace("GT, %x, %y", comparison)
    x = np.ones(400, np.float32)
    x[[5, 6, 200, 7, 300, 399]] = 0.0, -0.0, -0.0, 9, 9, 9
    results = assert_agrees(module, x, np.float32(0), np.int32(0))
    assert_identical(results, [x[places], np.int32(places)])


def test_approx_top_k_does_not_sort_a_long_row():
    module = after("expand-custom-calls,expand-ops", TOP_K.replace("<5x", "<4000x"))
    sorts = [op for op in module.walk() if op.name == "stablehlo.sort"]
    assert 0 < sum(op.spec.size for op in sorts) < 400


@pytest.mark.parametrize("which", ["operand", "result"])
def test_a_lapack_call_by_rows_is_refused(which):
    layouts = f"{which}_layouts = [dense<[1, 0]> : tensor<2xindex>]"
    with pytest.raises(tfopt.Error, match=r"line 3: .*matrices by columns"):
        calling(f"lapack_sgetrf_ffi(%a) {{{layouts}}}", "!m, !pivots, !info")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[@greater]", "[]", "needs a comparator"),
        ("[@greater]", "[@lesser]", "@lesser needs a body"),
        ("%j: !i)", "%j: !f)", "its comparator must take"),
        ("reduction_dim = 0", "reduction_dim = 1", "has no dimension 1"),
    ],
)
def test_malformed_top_k(old, new, cause):
    with pytest.raises(tfopt.Error, match=f"@ApproxTopK.*{cause}"):
        tfopt.compile(module_from(TOP_K.replace(old, new)))


@pytest.mark.parametrize(
    ("call", "results", "taken", "cause"),
    [
        ("lapack_dgetrf_ffi(%a)", "!m, !pivots, !info", "!m", "takes float64 values, not float32"),
        ("lapack_sgetrf_ffi(%a)", "!m, !pivots", "!m", "it gives tensor<2x2xf32>, tensor<2xi32>, "),
        ("lapack_sgetrf_ffi()", "!m", "", r"takes 1 operand\(s\), not 0"),
        ("lapack_spotrf_ffi(%a)", "!m, !info", "!m", "uplo must be the code of 'L' or 'U'"),
        (TRSM.format(flags(side="X")), "!m", "!m, !m", "side must be the code of"),
    ],
)
def test_malformed_calls(call, results, taken, cause):
    module = calling(call, results, taken)
    for build in (tfopt.compile, tfopt.interpret):
        with pytest.raises(tfopt.Error, match=f"line 3 .*@lapack_.*{cause}"):
            build(module)(random_array((2, 2)))


@pytest.mark.parametrize(
    ("target", "advice"),
    [
        ("lapack_ssyevd_ffi", "compute it outside the compiled function"),
        ("lapack_sgetrf", "a newer JAX"),
        ("cusolver_getrf_ffi", "for a CPU"),
        ("xla_ffi_python_cpu_callback", "remove callbacks"),
        ("mine", "outside the compiled function"),
    ],
)
def test_other_calls_load_but_are_refused_with_advice(target, advice):
    module = calling(f"{target}(%a)", "!m")
    for build in (tfopt.compile, tfopt.interpret):
        with pytest.raises(tfopt.Error, match=rf"not supported: .*@{target} \(line 3\);.*{advice}"):
            build(module)


# No result needs any of the prints.
PRINTS = f"""{TYPES}
func.func private @show(%a: !m) {{
  stablehlo.custom_call @callback(%a) {{has_side_effect = true}} : (!m) -> ()
  return
}}
func.func @main(%a: !m, %p: tensor<i1>) -> !m {{
  %t = stablehlo.create_token : !stablehlo.token
  %u = stablehlo.custom_call @callback(%t) {{has_side_effect = true}}
    : (!stablehlo.token) -> !stablehlo.token
  %b = stablehlo.while(%x = %a) : !m cond {{
    stablehlo.return %p : tensor<i1>
  }} do {{
    stablehlo.custom_call @callback(%a) {{has_side_effect = true}} : (!m) -> ()
    stablehlo.custom_call @callback(%a) {{has_side_effect = true}} : (!m) -> ()
    stablehlo.return %x : !m
  }}
  call @show(%a) : (!m) -> ()
  %c = "stablehlo.if"(%p) ({{
    %d = stablehlo.custom_call @mine(%a) : (!m) -> !m
    stablehlo.return %d : !m
  }}, {{
    stablehlo.return %a : !m
  }}) : (tensor<i1>) -> !m
  return %c : !m
}}"""


def test_side_effects_survive_optimization():
    module = module_from(PRINTS)
    assert mlir.show(tfopt.optimize(module, numerics="fast")) == mlir.show(module)


@pytest.mark.parametrize("build", [tfopt.compile, tfopt.interpret])
def test_all_calls_are_named_at_once(build):
    named = r"@callback \(line 4 and 3 more\), stablehlo.custom_call @mine \(line 20\); .*; remove"
    with pytest.raises(tfopt.Error, match=named):
        build(module_from(PRINTS))


def test_an_unused_call_without_side_effects_is_ignored():
    module = f"""{TYPES}func.func @main(%a: !m) -> !m {{
      %b = stablehlo.custom_call @mine(%a) : (!m) -> !m
      return %a : !m
    }}"""
    a = random_array((2, 2))
    assert_close(assert_agrees(module, a), [a])
