"""A failing case for each check of the HLO ops that have regions, indices or aliases."""

import pytest
from stablehlo import (
    SQUARE,
    M,
    S,
    V,
    batch_norm,
    comparing,
    convolve,
    generic,
    padding,
    program,
    region,
    rows,
    unpool,
)
from support import module_from

import tfopt

ADD, LESS, TOKEN = region("add"), comparing("LT"), "!stablehlo.token"
KEEP = "{ stablehlo.return %a : <i1> }"
ROWS, IMAGE = "<2x1xi32>", "(<4x5x2xf32>, <3x2x4xf32>) -> <4x3x4xf32>"
TUPLE = f"tuple<tensor{V}>"


def reduce(count=2, body=ADD):
    return generic("reduce", count, body, dimensions=(0,))


def pool(**window):
    op = generic("reduce_window", 2, ADD, **{"window_dimensions": (1,), **window})
    return op, f"({V}, {S}) -> {V}"


def gather(old="", new="", sizes=(1, 3), indices=ROWS):
    op = generic("gather", 2, dimension_numbers=rows("gather").replace(old, new), slice_sizes=sizes)
    return op, f"(<4x3xf32>, {indices}) -> {M}"


def batched(dims, operand="[0]"):
    batch = f"operand_batching_dims = {operand}, start_indices_batching_dims = {dims}"
    return gather(
        "collapsed_slice_dims = [0], start_index_map = [0]", f"{batch}, start_index_map = [1]"
    )


def scatter(count=3):
    return generic("scatter", count, ADD, scatter_dimension_numbers=rows("scatter"))


def loop(condition, body, results="<i1>"):
    regions = (f"{{ ^bb0(%x: <i1>): stablehlo.return {given} }}" for given in (condition, body))
    return generic("while", 1, *regions) + f" : (<i1>) -> {results}", f"(<i1>, {S}) -> {results}"


def top_k(k, dtype="f32"):
    results = f"(<{k}x{dtype}>, <{k}xi32>)"
    return f"chlo.top_k(%a, k = {k}) : <3x{dtype}> -> {results}", f"(<3x{dtype}>) -> {results}"


def einsum(config):
    return f'stablehlo.einsum %a, %b, config = "{config}"', f"({M}, {V}) -> <2xf32>"


def bits(algorithm, state, result=V):
    op = f"stablehlo.rng_bit_generator %a, algorithm = {algorithm}"
    return op, f"({state}) -> ({state}, {result})"


def composite(callee):
    return f'stablehlo.composite "c" %a {{decomposition = @{callee}}}'


RNG = "stablehlo.rng %a, %b, %c, distribution = NORMAL"
DRAWING = f"""{{ ^bb0(%x: {S}): %n = stablehlo.constant dense<> : <0xi64>
  %z = stablehlo.rng %x, %x, %n, distribution = NORMAL : ({S}, {S}, <0xi64>) -> {S}
  stablehlo.return %z : {S} }}"""

CASES = [
    # Regions, reductions and windows
    (reduce(1), f"({M}) -> {V}", "an initial value for each"),
    (reduce(0), f"() -> {V}", "cannot take 0 operand"),
    (reduce(4), f"({M}, {V}, {S}, {S}) -> ({V}, {V})", "one shape"),
    (reduce(), f"({M}, <i32>) -> {V}", "from an initial value of int32"),
    (reduce(), f"({M}, {S}) -> ({V}, {V})", "it gives"),
    (reduce(), f"({M}, {S}) -> <3xf16>", "cannot promote .* to float16"),
    (reduce(), f"(<2x3xi32>, <i32>) -> {V}", "cannot promote .* to float32"),
    (reduce(body=region("add", "f64")), f"({M}, {S}) -> {V}", "region must take"),
    (reduce(body=LESS), f"({M}, {S}) -> {V}", "region must give"),
    (reduce(body=ADD.replace("stablehlo.return", "func.return")), f"({M}, {S}) -> {V}", "func"),
    (*pool(window_dimensions=(1, 1)), "window_dimensions needs 1"),
    (*pool(window_dimensions=(0,)), "window is empty"),
    (*pool(window_strides=(1, 1)), "strides needs 1"),
    (*pool(base_dilations=(0,)), "must be positive"),
    (*pool(padding=padding((0, 0), (0, 0))), "1 pairs of integers"),
    (*pool(padding=padding((-4, 0))), "negative size"),
    (unpool(window_dimensions=(2,)), f"({V}, {V}, {S}) -> {V}", r"source must be float32\[2\]"),
    (unpool("f64", "f32", window_dimensions=(1,)), f"({V}, {V}, {S}) -> {V}", "region must take"),
    # Indexing
    ("stablehlo.dynamic_slice %a, sizes = [1]", f"({V}) -> <1xf32>", "needs 1 start"),
    ("stablehlo.dynamic_slice %a, %b, sizes = [1]", f"({V}, <1xi32>) -> <1xf32>", "a scalar"),
    ("stablehlo.dynamic_slice %a, %b, sizes = [1]", f"({V}, {S}) -> <1xf32>", "not float32"),
    ("stablehlo.dynamic_slice %a, %b, sizes = [4]", f"({V}, <i8>) -> <4xf32>", "does not fit"),
    ("stablehlo.dynamic_slice %a, %b, %c, sizes = [2, 3]", f"({M}, <i8>, <i32>) -> {M}", "dtype"),
    ("stablehlo.dynamic_update_slice %a", f"({V}) -> {V}", "needs an update"),
    ("stablehlo.dynamic_update_slice %a, %b, %c", f"({V}, <1xi8>, <i8>) -> {V}", "one dtype"),
    ("stablehlo.dynamic_update_slice %a, %b, %c", f"({V}, {M}, <i8>) -> {V}", "sizes needs 1"),
    (*gather(indices="<2x1xf32>"), "not float32"),
    (*gather("vector_dim = 1", "vector_dim = 3"), "index_vector_dim 3"),
    (*gather(indices="<2x2xi32>"), "index vectors of 2"),
    (*gather("slice_dims = [0]", "slice_dims = [2]"), "collapsed and batching dims"),
    (*gather("map = [0]", "map = [2]"), "indexed and batching dims"),
    (*gather("offset_dims = [1]", "offset_dims = [2]"), r"window dims \[2\] must be distinct"),
    (*gather("offset_dims = [1]", "offset_dims = [1, 2]"), "1 in rising order"),
    (*gather(sizes=(2, 3)), "slice size of 1"),
    (*gather(sizes=(1, 4)), "does not fit"),
    (*batched("[2]"), r"batching dims \[2\]"),
    (*batched("[1]"), "cannot be a batch"),
    (*batched("[0]"), "batching dims of .* differ"),
    (scatter(2), f"({M}, {ROWS}) -> {M}", "updates for each tensor"),
    (scatter(), f"({M}, {ROWS}, <2x3xf64>) -> {M}", "one dtype"),
    (scatter(), f"({M}, {ROWS}, {V}) -> {M}", "do not suit"),
    (scatter(), f"({M}, {ROWS}, <1x3xf32>) -> {M}", "do not suit"),
    (scatter(), f"({M}, {ROWS}, <2x4xf32>) -> {M}", "do not suit"),
    (scatter(5), f"({M}, {V}, {ROWS}, {M}, {M}) -> ({M}, {V})", "one shape"),
    (generic("sort", 1, LESS, dimension=1), f"({V}) -> {V}", "no dimension 1"),
    (generic("sort", 2, LESS), f"({V}, {M}) -> ({V}, {M})", "one shape"),
    (generic("sort", 1, ADD), f"({V}) -> {V}", "region must give"),
    # Control flow and tuples
    (*loop("%x : <i1>", "%x : <i1>", S), "it gives"),
    (*loop(f"%b : {S}", "%x : <i1>"), "region must give"),
    (*loop("%x : <i1>", f"%b : {S}"), "region must give"),
    (generic("if", 1, KEEP), "(<i1>) -> <i1>", "two branches"),
    (generic("if", 2, KEEP, KEEP), "(<i1>, <i1>) -> <i1>", "it takes"),
    (generic("if", 1, KEEP, KEEP), f"(<i1>) -> {S}", "region must give"),
    (generic("case", 1, KEEP), "(<i1>) -> <i1>", "it takes"),
    (generic("case", 1), "(<i32>) -> <i1>", "needs a branch"),
    (generic("after_all", 1), f"({V}) -> {TOKEN}", "it takes"),
    (generic("create_token", 0), f"() -> {V}", "it gives"),
    (generic("tuple", 1), f"({V}) -> {V}", "gives a tuple"),
    (generic("tuple", 1), f"({M}) -> {TUPLE}", "it takes"),
    ("stablehlo.get_tuple_element %a[1]", f"({TUPLE}) -> {V}", "no element 1"),
    ("stablehlo.get_tuple_element %a[0]", f"({TUPLE}) -> {M}", "it gives"),
    (composite("missing"), f"({V}) -> {V}", "no function @missing"),
    (composite("square"), f"({M}) -> {V}", "it takes"),
    (composite("square"), f"({V}) -> {M}", "it gives"),
    # Contractions
    (convolve(batches=3), IMAGE, "do not form 3 group"),
    (convolve(batches=0), IMAGE, "do not form 0 group"),
    (convolve(batches=2, features=2), IMAGE.replace("3x2x4", "3x1x4"), "both feature groups and"),
    (convolve("reverse = true"), IMAGE, "expected a list"),
    (convolve("reverse = [true, true]"), IMAGE, "reverse needs 1"),
    (convolve(dims="[b, f]x[i, o]->[b, f]"), IMAGE, "does not fit"),
    (convolve(dims="[b, b, f]x[0, i, o]->[b, 0, f]"), IMAGE, "expected each of"),
    ("stablehlo.dot_general %a, %b, contracting_dims = [2] x [0]", f"({M}, {V}) -> {V}", "below 2"),
    ("stablehlo.dot %a, %b", f"({S}, {V}) -> {V}", "matrices or vectors"),
    ("stablehlo.dot %a, %b", f"({M}, {M}) -> {M}", "differ"),
    *(
        (*einsum(config), "does not fit")
        for config in ("ij,j", "i,j->i", "ii,j->i", "ij,j->k", "ij,i->i")
    ),
    # Aliases and compound ops
    ("stablehlo.broadcast %a, sizes = [3]", f"({V}) -> {M}", "it gives"),
    ("stablehlo.get_dimension_size %a, dim = 1", f"({V}) -> <i32>", "dim"),
    ("stablehlo.replica_id : <i32>", "() -> <i32>", "it gives"),
    (
        generic("torch_index_select", 2, dim=0, batch_dims=1),
        f"({M}, {ROWS}) -> {M}",
        "cannot index",
    ),
    ("stablehlo.dynamic_reshape %a, %b", f"({V}, <1xf32>) -> {V}", "not float32"),
    ("stablehlo.dynamic_reshape %a, %b", f"({V}, <i32>) -> {V}", "cannot hold shape"),
    (generic("map", 2, ADD, dimensions=(0,)), f"({V}, {M}) -> {V}", "one shape"),
    (generic("map", 2, ADD, dimensions=(1, 0)), f"({M}, {M}) -> {M}", r"must be \[0, 1\]"),
    (generic("map", 1, ADD, dimensions=(0,)), f"({V}) -> {V}", "region must take"),
    (*top_k(4), "cannot take 4"),
    (*top_k(1, "complex<f32>"), "not complex64"),
    (batch_norm("training", 3, 2), f"({M}, {V}, {V}) -> ({M}, {V}, {V})", "feature_index"),
    (batch_norm("training", 3, 0), f"({M}, {V}, {V}) -> ({M}, {V}, {V})", r"need float32\[2\]"),
    (batch_norm("training", 3), f"(<2x3xi8>, {V}, {V}) -> ({M}, {V}, {V})", "not int8"),
    (batch_norm("grad", 5), f"({M}, {V}, {V}, {V}, {V}) -> ({M}, {V}, {V})", "gradient must be"),
    # Random numbers
    (*bits("THREE_FRY", "<3xui64>"), r"must be uint64\[2\], not"),
    (*bits("PHILOX", "<4xui32>"), "state must be"),
    (*bits("PHILOX", "<2xui64>", "<i1>"), "not bool"),
    (RNG, "(<i8>, <i8>, <1xi64>) -> <3xi8>", "not int8"),
    (RNG, f"({S}, {S}, <2xi64>) -> {V}", "it takes"),
    (generic("map", 1, DRAWING, dimensions=(0,)), f"({V}) -> {V}", "inside a region of scalars"),
    # Elementwise ops and views
    ("stablehlo.complex %a, %b", f"(<f16>, <f16>) -> {S}", "no complex type"),
    ("stablehlo.bitcast_convert %a", f"({V}) -> <f64>", "is not float64"),
    ("stablehlo.clamp %a, %b, %c", f"({V}, {M}, {S}) -> {M}", "cannot bound"),
    ("stablehlo.compare LT, %a, %b, SIGNED", f"({S}, {S}) -> <i1>", "cannot be compared"),
    ("stablehlo.reverse %a, dims = [0, 0]", f"({V}) -> {V}", "distinct"),
    ("stablehlo.iota dim = 0 : <3xi1>", "() -> <3xi1>", "not bool"),
    (f"stablehlo.iota dim = 1 : {V}", f"() -> {V}", "below 1"),
    (
        "stablehlo.pad %a, %b, low = [-4], high = [0], interior = [0]",
        f"({V}, {S}) -> {V}",
        "negative",
    ),
]


@pytest.mark.parametrize("op, type, cause", CASES, ids=[case[-1] for case in CASES])
def test_ill_formed_ops_are_refused(op, type, cause):
    with pytest.raises(tfopt.Error, match=rf"^line \d.*({cause})"):
        module_from(program(op, type, SQUARE * ("composite" in op)))
