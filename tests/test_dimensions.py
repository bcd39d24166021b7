"""Symbolic dimensions say that sizes are equal where they are, and nowhere else."""

import numpy as np
import pytest
from xdsl.ir import Block

from tfopt.dialects.graph import ops
from tfopt.dialects.types import element_type, tensor_type
from tfopt.transforms.graph.dimensions import dimensions_of, elements_of, fits_in, same_shape


def tensors(*shapes, dtype="float32"):
    element = element_type(np.dtype(dtype))
    return Block(arg_types=[tensor_type(element, shape) for shape in shapes]).args


def op(name, *inputs, **params):
    values = [constant(x) if isinstance(x, int | list) else x for x in inputs]
    return getattr(ops, name).make(*values, **params).results[0]


def constant(numbers):
    return ops.Const.constant(np.array(numbers, "int32")).results[0]


def size(x, axis):
    return op("StridedSlice", op("Shape", x), [axis], [axis + 1], [1], shrink_axis_mask=1)


X, Y, FILTER, MATRIX = tensors((None, None, None, 3), (None, None, None, 3), (2, 2, 3, 4), (3, 5))
(INDICES,) = tensors((None,), dtype="int32")
SYMBOLS = dict(zip([*dimensions_of(X)[:3], *dimensions_of(INDICES)], "nhwi", strict=True))


def conv(padding, stride):
    return op("Conv2D", X, FILTER, strides=(1, 1, stride, 1), padding=padding)


def pool(ksize):
    return op("MaxPool", X, ksize=ksize, strides=(1, 1, 1, 1), padding="VALID")


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (op("Mul", op("Tanh", X), X), "nhw3"),
        (op("Mul", X, Y), "???3"),
        (op("Sub", X, op("Mean", X, [1, -2], keep_dims=True)), "nhw3"),
        (op("Sum", X, [-3]), "nw3"),
        (op("Transpose", X, [2, 3, 0, 1]), "w3nh"),
        (op("BatchMatMulV2", X, MATRIX), "nhw5"),
        (op("BatchMatMulV2", X, X, adj_y=True), "nhww"),
        (op("Einsum", X, MATRIX, equation="...ab,bc->c...a"), "5nhw"),
        (conv("SAME", 1), "nhw4"),
        (conv("SAME", 2), "nh?4"),
        (conv("VALID", 1), "n??4"),
        (pool((1, 2, 2, 1)), "n??3"),
        (op("ExpandDims", X, -2), "nhw13"),
        (op("Squeeze", X, squeeze_dims=(1,)), "nw3"),
        (op("Pack", X, X, axis=1), "n2hw3"),
        (op("ConcatV2", X, X, 1), "n?w3"),
        (op("Split", 2, X, num_split=2), "nh?3"),
        (op("Tile", X, [1, 2, 1, 2]), "n?w6"),
        (op("Pad", X, [[0, 0], [0, 1], [0, 0], [0, 0]]), "n?w3"),
        (op("Slice", X, [0, 1, 0, 0], [-1, -1, 2, -1]), "n?23"),
        (op("StridedSlice", X, [0, 1], [0, 0], [1, 1], end_mask=3), "n?w3"),
        (op("GatherV2", X, INDICES, 1, batch_dims=0), "niw3"),
        (op("BroadcastTo", MATRIX, op("Pack", size(X, 2), 3, 5)), "w35"),
        (op("Reshape", op("Reshape", X, [-1, 3]), op("Shape", X)), "nhw3"),
        (op("Reshape", op("Sum", X, [1, 2]), [-1, 1, 3]), "n13"),
        # With n = 0 and h = 0, TensorFlow makes the -1 a 3.
        (op("Reshape", op("Sum", X, [2]), op("Pack", size(X, 0), -1, 3)), "n?3"),
    ],
)
def test_an_op_passes_dimensions_on(value, expected):
    found = [str(n) if isinstance(n, int) else SYMBOLS.get(n, "?") for n in dimensions_of(value)]
    assert "".join(found) == expected


def test_what_was_broadcast_fits_in_the_result():
    both = op("AddV2", X, Y)
    assert fits_in(X, both) and same_shape(op("Mul", Y, both), both)
    assert not fits_in(both, X) and not fits_in(X, Y)


def test_shapes_of_unknown_rank_can_be_the_same():
    x, y, scalar = tensors(None, None, ())
    assert same_shape(op("Mul", scalar, op("Exp", x)), x)
    assert not same_shape(op("Mul", x, y), x) and not same_shape(x, y)


def test_products_of_sizes_are_equal_in_any_order():
    total = op("Mul", op("Mul", size(X, 2), 3), op("Prod", op("Gather", op("Shape", X), [1, 0]), 0))
    assert elements_of(total) == elements_of(op("Size", X)) != elements_of(op("Size", Y))


def test_a_product_that_overflows_is_not_known():
    assert elements_of(op("Mul", 2**30, 4)) == (None,)


def test_a_long_chain_needs_no_recursion():
    value = X
    for _ in range(2000):
        value = op("Neg", value)
    assert same_shape(value, X)
