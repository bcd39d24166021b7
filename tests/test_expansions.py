"""--expand-ops, --expand-scans, --expand-random and --expand-batch-norm keep results."""

import numpy as np
import pytest
from stablehlo import (
    BATCH_NORM,
    COMPOSITE,
    COMPOUND,
    RANDOM_BITS,
    expanded,
    generic,
    padding,
    program,
    random_bits,
    region,
    unpool,
)
from support import (
    after,
    assert_agrees,
    assert_close,
    assert_identical,
    assert_keeps_results,
    module_from,
    op_names,
    random_array,
    random_inputs,
    traced,
)

import tfopt
from tfopt.dialects import hlo

NAN, INF = np.nan, np.inf
NEAR_CARRY = np.array([0x0123456789ABCDEF, 2**64 - 2, 5], np.uint64)


def interpreted(source, *inputs):
    return tfopt.interpret(module_from(source))(*inputs)


def each(cases):
    return pytest.mark.parametrize("source", cases.values(), ids=list(cases))


def state_for(source):
    return NEAR_CARRY[: len(random_inputs(source)[0])]


@each(COMPOUND)
def test_compound_ops_become_primitives(source):
    for op in assert_keeps_results("expand-ops", source).walk():
        assert not isinstance(
            op, hlo.Alias | hlo.Summation | hlo.Map | hlo.TopK | hlo.SelectAndScatter
        )
        if isinstance(op, hlo.HloOp):
            assert not {"dtypes", "window_reversal"} & op.params.keys()
            assert op.params.get("batch_group_count", 1) == 1
        if isinstance(op, hlo.Contraction):
            assert len({x.element_type for x in op.operand_types}) == 1


INVOLVED = ("einsum", "batch groups", "reversed", "map", "top_k", "abutting", "overlapping")


@each({name: text for name, text in COMPOUND.items() if name.startswith(INVOLVED)} | BATCH_NORM)
def test_compiled(source):
    assert_agrees(source)


def test_a_composite_runs_its_decomposition():
    assert_identical(assert_agrees(COMPOSITE, np.float32([1, 2, 3])), [np.float32([1, 4, 9])])


def test_promotion_comes_before_the_arithmetic():
    (product,) = interpreted(COMPOUND["promoted reduce"], np.full((2, 9), 9, np.int8))
    assert product.tolist() == [9**9] * 2


def test_einsum_sums_an_axis_of_one_operand_before_it_multiplies():
    source = program(
        'stablehlo.einsum %a, %b, config = "a,za->a"', "(<1xf32>, <2x1xf32>) -> <1xf32>"
    )
    found = assert_agrees(source, np.float32([INF]), np.float32([[2], [-1]]))
    assert_identical(found, [np.float32([INF])])


def test_the_simplifiers_do_not_take_a_promoting_reduce_for_a_simple_one():
    transposed = "%a = stablehlo.transpose %t, dims = [1, 0] : (<9x2xi8>) -> <2x9xi8>\n%r:1 ="
    source = COMPOUND["promoted reduce"].replace("%a: tensor<2x9", "%t: tensor<9x2")
    assert_agrees(source.replace("%r:1 =", expanded(transposed)), np.full((9, 2), 9, np.int8))


def test_dynamic_ops_check_their_operands():
    reshape = "stablehlo.dynamic_reshape %a, %b", "(<6xf32>, <2xi32>) -> <2x3xf32>"
    with pytest.raises(tfopt.Error, match=r"dynamic_reshape.* gives float32\[3, 2\], not"):
        after("expand-ops", program(*reshape, b=[3, 2]))
    with pytest.raises(tfopt.Error, match=r"dynamic_reshape.* depends on the value of an input"):
        after("expand-ops", program(*reshape))


def test_top_k_follows_the_total_order_and_puts_the_first_of_equals_first():
    types = "<8xf32>", "(<8xf32>, <8xi32>)"
    source = program("chlo.top_k(%a, k = 8) : {} -> {}".format(*types), "({}) -> {}".format(*types))
    x = np.float32([-0.0, 1, -NAN, 0, INF, NAN, 1, -INF])
    _, indices = assert_agrees(source, x, compare=assert_identical)
    assert indices.tolist() == [5, 4, 1, 6, 3, 0, 7, 2]


@pytest.mark.parametrize(
    "shape, dtype, k",
    [((3, 2, 1003), "float32", 7), ((97,), "bfloat16", 1), ((4, 333), "uint8", 20)],
)
def test_top_k_of_a_long_row_agrees_on_ties_nans_and_the_least_value(shape, dtype, k):
    x = np.round(random_array(shape, dtype)).astype(dtype)
    if dtype == "uint8":
        x[0], x[1, :-3] = 0, 0  # equal to the padding
    else:
        x[..., [5, 50, 60, -1]] = [-NAN, NAN, INF, NAN]
    module = traced(lambda x: x.builder.apply_all(hlo.TopK, x, k=k), x)
    assert_agrees(module, x, compare=assert_identical)


@pytest.mark.parametrize(
    "x, window, expected",
    [
        ([5, 5, 1, 1, 9], dict(window_strides=(2,)), [1, 0, 2, 0, 0]),
        ([1, 7, 7, 2], {}, [0, 3, 4, 0]),
        ([-INF, -INF], dict(padding=padding((2, 1))), [6, 8]),
        ([NAN, 1, NAN], {}, [0, 1, 2]),
        ([], dict(padding=padding((1, 1))), []),
    ],
)
def test_select_and_scatter_with_ties_overlaps_and_padding(x, window, expected):
    count = {5: 2, 4: 3, 2: 4, 3: 2, 0: 1}[len(x)]
    type = f"(<{len(x)}xf32>, <{count}xf32>, <f32>) -> <{len(x)}xf32>"
    source = program(unpool(window_dimensions=(2,), **window), type, c=0.0)
    gradients = np.float32([1, 2, 4, 8][:count])
    assert assert_agrees(source, np.float32(x), gradients)[0].tolist() == expected


def scan(body, shape, axis, backwards=False, dtype="i32", extent=None, **constants):
    extent = extent or shape[axis]
    extents = tuple(extent if d == axis else 1 for d in range(len(shape)))
    edges = [(0, n - 1) if backwards else (n - 1, 0) for n in extents]
    op = generic("reduce_window", 2, body, window_dimensions=extents, padding=padding(*edges))
    type = f"<{'x'.join(map(str, shape))}x{dtype}>"
    return program(op, f"({type}, <{dtype}>) -> {type}", **constants)


ADD = region("add", "i32")
# x -> p x + q, with p in the high half of a word. Composing these does not commute.
COMPOSE = """{ ^bb0(%x: <ui32>, %y: <ui32>):
  %half = stablehlo.constant dense<16> : <ui32>
  %mask = stablehlo.constant dense<65535> : <ui32>
  %one = stablehlo.constant dense<1> : <ui32>
  %xp = stablehlo.shift_right_logical %x, %half : <ui32>
  %yp = stablehlo.shift_right_logical %y, %half : <ui32>
  %p = stablehlo.multiply %xp, %yp : <ui32>
  %scaled = stablehlo.multiply %x, %yp : <ui32>
  %q = stablehlo.add %scaled, %y : <ui32>
  %high = stablehlo.shift_left %p, %half : <ui32>
  %low = stablehlo.and %q, %mask : <ui32>
  %z = stablehlo.or %high, %low : <ui32>
  stablehlo.return %z : <ui32> }"""


@pytest.mark.parametrize("shape, axis", [((17,), 0), ((2, 33, 3), 1), ((2, 1100), 1)])
@pytest.mark.parametrize("backwards", [False, True])
def test_cumulative_sums(shape, axis, backwards):
    source, x = scan(ADD, shape, axis, backwards, b=0), random_array(shape, "int32")
    flip = (lambda x: np.flip(x, axis)) if backwards else np.asarray
    assert "stablehlo.reduce_window" not in op_names(after("expand-scans", source))
    assert_identical(assert_agrees(source, x), [flip(np.cumsum(flip(x), axis, np.int32))])


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("extent, initial", [(40, {}), (45, {}), (40, {"b": 7})])
def test_scans_keep_the_order_and_count_every_initial_value(backwards, extent, initial):
    source = scan(COMPOSE, (40,), 0, backwards, "ui32", extent, **initial)
    x = np.random.default_rng(0).integers(0, 2**32, 40, np.uint32) | np.uint32(1 << 16)
    start = initial.get("b", 0x30005)
    fill = [start] * (extent - 1)
    padded, expected = [*x.tolist(), *fill] if backwards else [*fill, *x.tolist()], []
    for first in range(len(x)):
        p, q = divmod(start, 2**16)
        for word in padded[first : first + extent]:
            p, q = p * (word >> 16) % 2**16, (q * (word >> 16) + word) % 2**16
        expected.append(p << 16 | q)
    inputs = [x] if initial else [x, np.uint32(start)]
    for module in (source, after("expand-scans", source)):
        assert interpreted(module, *inputs)[0].tolist() == expected


def test_a_scan_of_pairs():
    running_argmax = """{ ^bb0(%x: <f32>, %i: <i32>, %y: <f32>, %j: <i32>):
      %stays = stablehlo.compare GE, %x, %y : (<f32>, <f32>) -> <i1>
      %z = stablehlo.select %stays, %x, %y : <i1>, <f32>
      %k = stablehlo.select %stays, %i, %j : <i1>, <i32>
      stablehlo.return %z, %k : <f32>, <i32> }"""
    op = generic(
        "reduce_window", 4, running_argmax, window_dimensions=(70,), padding=padding((69, 0))
    )
    type = "(<70xf32>, <70xi32>, <f32>, <i32>) -> (<70xf32>, <70xi32>)"
    x = random_array(70)
    _, places = assert_agrees(
        program(op, type, c="0xFF800000", d=-1), x, np.arange(70, dtype=np.int32)
    )
    assert places.tolist() == [x[: n + 1].argmax() for n in range(70)]


def test_a_scan_of_narrow_floats_is_rounded_once():
    source = scan(region("add", "f16"), (5000,), 0, dtype="f16", b=0.0)
    (sums,) = assert_agrees(source, np.ones(5000, np.float16), compare=assert_identical)
    assert sums[-1] == 5000


def test_a_scan_of_a_million_is_linear_even_at_exact():
    source = scan(ADD, (10**6,), 0, b=0)
    x = random_array(10**6, "int32")
    assert_identical(assert_agrees(source, x, numerics="exact"), [np.cumsum(x, dtype=np.int32)])


@each(RANDOM_BITS)
def test_random_bits(source):
    changed = assert_keeps_results("expand-random", source, state_for(source), numerics="exact")
    assert "stablehlo.rng_bit_generator" not in op_names(changed)


@pytest.mark.parametrize(
    "algorithm, state, expected",
    [  # known answers from the generators' authors, for a key and a counter of zeros and of ones
        ("THREE_FRY", [0] * 2, [0x6B200159, 0x99BA4EFE]),
        ("THREE_FRY", [2**64 - 1] * 2, [0x1CB996FC, 0xBB002BE7]),
        ("PHILOX", [0] * 3, [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]),
        ("PHILOX", [2**64 - 1] * 3, [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD]),
    ],
)
def test_generators_give_the_published_bits(algorithm, state, expected):
    source = random_bits(algorithm, f"{len(expected)}xui32", len(state))
    following, bits = assert_agrees(source, np.array(state, np.uint64))
    assert bits.tolist() == expected
    assert following[1] == (state[1] + 1) % 2**64


def rng(distribution, dtype, size=4000):
    op = f"stablehlo.rng %a, %b, %c, distribution = {distribution}"
    return program(op, f"(<{dtype}>, <{dtype}>, <1xi64>) -> <{size}x{dtype}>", c=size)


def test_rng_follows_its_distribution():
    (x,) = assert_agrees(rng("NORMAL", "f32"), np.float32(3), np.float32(2))
    np.testing.assert_allclose([x.mean(), x.std(), np.mean(abs(x - 3) < 2)], [3, 2, 0.683], 0.04)
    (x,) = interpreted(rng("UNIFORM", "f16"), np.float16(100), np.float16(101))
    assert (x.min(), x.max()) == (100, np.nextafter(np.float16(101), np.float16(0)))
    (x,) = interpreted(rng("UNIFORM", "i8"), np.int8(-100), np.int8(100))
    assert set(x.tolist()) == set(range(-100, 100))


def test_each_draw_of_an_rng_is_new():
    source = expanded("""
    func.func private @draw() -> <1xf64> {
      %a = stablehlo.constant dense<0.0> : <f64>
      %b = stablehlo.constant dense<1.0> : <f64>
      %shape = stablehlo.constant dense<1> : <1xi64>
      %x = stablehlo.rng %a, %b, %shape, distribution = UNIFORM : (<f64>, <f64>, <1xi64>) -> <1xf64>
      func.return %x : <1xf64>
    }
    func.func @main(%p: <i1>) -> (<1xf64>, <4xf64>, <1xf64>) {
      %zero = stablehlo.constant dense<0> : <i32>
      %one = stablehlo.constant dense<1> : <i32>
      %four = stablehlo.constant dense<4> : <i32>
      %empty = stablehlo.constant dense<0.0> : <4xf64>
      %first = func.call @draw() : () -> <1xf64>
      %loop:2 = stablehlo.while(%i = %zero, %list = %empty) : <i32>, <4xf64> cond {
        %more = stablehlo.compare LT, %i, %four : (<i32>, <i32>) -> <i1>
        stablehlo.return %more : <i1>
      } do {
        %x = "stablehlo.if"(%p) ({
          %y = func.call @draw() : () -> <1xf64>
          stablehlo.return %y : <1xf64>
        }, { stablehlo.return %first : <1xf64> }) : (<i1>) -> <1xf64>
        %new = stablehlo.dynamic_update_slice %list, %x, %i : (<4xf64>, <1xf64>, <i32>) -> <4xf64>
        %next = stablehlo.add %i, %one : <i32>
        stablehlo.return %next, %new : <i32>, <4xf64>
      }
      %last = func.call @draw() : () -> <1xf64>
      func.return %first, %loop#1, %last : <1xf64>, <4xf64>, <1xf64>
    }""")
    assert len(set(np.concatenate(assert_agrees(source, np.True_, compare=assert_identical)))) == 6


@each(BATCH_NORM)
@pytest.mark.parametrize("dtype", ["f32", "bf16"])
def test_batch_norm(source, dtype):
    changed = assert_keeps_results("expand-batch-norm", source.replace("xf32", f"x{dtype}"))
    assert not any("batch_norm" in name for name in op_names(changed))


def test_batch_norm_grad_is_the_gradient_of_training():
    x, scale, offset = random_inputs(BATCH_NORM["training"])
    dy, nudge = random_array(x.shape, seed=1), random_array(x.shape, seed=2) / 100
    _, mean, variance = interpreted(BATCH_NORM["training"], x, scale, offset)
    source = BATCH_NORM["grad"].replace("3x7", "4x3x5").replace("index = 0", "index = 1")
    dx, *_ = interpreted(source, x, scale, mean, variance, dy)
    high, low = (
        interpreted(BATCH_NORM["training"], x + d, scale, offset)[0] for d in (nudge, -nudge)
    )
    np.testing.assert_allclose(np.sum((high - low) * dy) / 2, np.sum(dx * nudge), 1e-3)


NOT_IN_XLA = ("unary_einsum", "dynamic_conv", "mixed convolution", "promoted")
IN_XLA = {name: text for name, text in COMPOUND.items() if not name.startswith(NOT_IN_XLA)}


@each(IN_XLA | BATCH_NORM | RANDOM_BITS)
def test_xla_agrees(source):
    jax = pytest.importorskip("jax")
    from jax._src import compiler

    inputs = [state_for(source)] if "rng_bit" in source else random_inputs(source)
    device = jax.devices("cpu")[0]
    options = compiler.get_compile_options(1, 1)
    with jax.enable_x64():
        executable = device.client.compile_and_load(source, [device], options)
        results = executable.execute([jax.device_put(x, device) for x in inputs])
    assert_close(interpreted(source, *inputs), results)


CONVOLUTION = """
func.func @main(%x: tensor<2x1x5xf32>, %w: tensor<2x1x3xf32>) -> tensor<{0}x2x3xf32> {{
  %y = stablehlo.convolution(%x, %w) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0], window = {{{1}}}
    {{batch_group_count = {2} : i64, feature_group_count = 1 : i64}}
    : (tensor<2x1x5xf32>, tensor<2x1x3xf32>) -> tensor<{0}x2x3xf32>
  return %y : tensor<{0}x2x3xf32>
}}"""
RARE_CONVOLUTIONS = [CONVOLUTION.format(1, "", 2), CONVOLUTION.format(2, "reverse = [true]", 1)]
SQUARES = [traced(lambda x: [x * x + x], random_array([5], dtype)) for dtype in ("f2", "c8")]


@pytest.mark.parametrize("module", RARE_CONVOLUTIONS + SQUARES, ids=range(4))
def test_a_kernel_that_was_fused_too_early_is_taken_apart(module):
    assert_agrees(after("fuse", module))


@pytest.mark.parametrize("module", RARE_CONVOLUTIONS, ids=range(2))
def test_lowering_refuses_the_options_that_it_would_miss(module):
    with pytest.raises(tfopt.Error, match="run --expand-ops before --fuse"):
        after("fuse,insert-copies,assign-buffers,lower-hlo-to-loop", module)


def test_a_reducer_may_call_a_function_that_was_fused():
    source = """!i = tensor<i32>
    func.func private @merge(%a: !i, %b: !i) -> !i {
      %c = stablehlo.xor %a, %b : !i
      return %c : !i
    }
    func.func @main(%x: tensor<9xi32>, %start: !i) -> !i {
      %y = "stablehlo.reduce"(%x, %start) <{dimensions = array<i64: 0>}> ({
      ^bb0(%a: !i, %b: !i):
        %c = func.call @merge(%a, %b) : (!i, !i) -> !i
        stablehlo.return %c : !i
      }) : (tensor<9xi32>, !i) -> !i
      return %y : !i
    }"""
    assert_agrees(after("fuse", source))


CHOOSING = """
    %y = "stablehlo.if"(%p) ({ stablehlo.return %b : tensor<f32> },
      { %n = stablehlo.negate %b : tensor<f32>
        stablehlo.return %n : tensor<f32> }) : (tensor<i1>) -> tensor<f32>"""
REPEATING = """
    %y = stablehlo.while(%v = %b) : tensor<f32>
    cond { %more = stablehlo.compare LT, %v, %s : (tensor<f32>, tensor<f32>) -> tensor<i1>
           stablehlo.return %more : tensor<i1> }
    do { stablehlo.return %s : tensor<f32> }"""


def mapping(flow, source):
    return module_from(f"""
    func.func @main(%x: tensor<3xf32>, %s: tensor<f32>, %p: tensor<i1>) -> tensor<3xf32> {{
      %r = "stablehlo.map"(%x) ({{
      ^bb0(%a: tensor<f32>):
        %b = stablehlo.multiply {source}, %s : tensor<f32>
        {flow}
        %z = stablehlo.add %y, %a : tensor<f32>
        stablehlo.return %z : tensor<f32>
      }}) {{dimensions = array<i64: 0>}} : (tensor<3xf32>) -> tensor<3xf32>
      func.return %r : tensor<3xf32>
    }}""")


@pytest.mark.parametrize("flow", [CHOOSING, REPEATING], ids=["if", "while"])
def test_control_flow_in_a_map_must_be_the_same_for_all_elements(flow):
    inputs = np.float32([1, -1, 2]), np.float32(0.5), np.array(False)
    assert_keeps_results("expand-ops", mapping(flow, "%s"), *inputs)
    with pytest.raises(tfopt.Error, match="only elementwise ops on scalars"):
        after("expand-ops", mapping(flow, "%a"))
