"""Every rewrite keeps a model's results. What each leaves in the IR is checked in filecheck/."""

import numpy as np
import pytest
from graphs import fed, model, noise, op
from support import (
    after,
    assert_agrees,
    assert_close,
    assert_identical,
    assert_keeps_results,
    module_from,
    op_names,
)

import tfopt
from tfopt.formats import mlir
from tfopt.transforms.graph.batch_norm import FoldBatchNorm
from tfopt.transforms.numerics import Numerics
from tfopt.transforms.rules import apply_rules

SCALE, BIAS, MEAN, VARIANCE = *noise(3, 6), abs(noise(6))
WINDOW = dict(strides=[1, 1, 1, 1], padding="SAME")
NCHW = dict(data_format="NCHW")

# Each has six channels, and other dimensions of six to mistake for them.
PRODUCTS = {
    "matmul": op.MatMul(fed(noise(6, 6)), noise(6, 6)),
    "transposed": op.MatMul(fed(noise(6, 6)), noise(6, 6), transpose_b=True),
    "convolution": op.Conv2D(fed(noise(1, 6, 6, 2)), noise(3, 3, 2, 6), **WINDOW),
    "depthwise": op.DepthwiseConv2dNative(fed(noise(1, 6, 6, 2)), noise(3, 3, 2, 3), **WINDOW),
    "nchw": op.Conv2D(fed(noise(1, 2, 6, 6)), noise(3, 3, 2, 6), **WINDOW, **NCHW),
}
MATMUL, CONVOLUTION = PRODUCTS["matmul"], PRODUCTS["convolution"]


def norm(y, variance=VARIANCE, **attributes):
    return op.FusedBatchNormV3(y, SCALE, BIAS, MEAN, variance, is_training=False, **attributes)


EXAMPLES = {
    "scale-into-weights": op.Mul(SCALE, MATMUL),
    "scale-into-weights-and-bias": op.Mul(op.AddV2(BIAS, MATMUL), SCALE),
    "offset-into-bias": op.Add(op.BiasAdd(MATMUL, BIAS), MEAN),
    "expand-batch-norm": norm(CONVOLUTION),
    "expand-biased-batch-norm": norm(op.BiasAdd(CONVOLUTION, MEAN)),
}


@pytest.mark.parametrize("rule", FoldBatchNorm.RULES, ids=lambda rule: rule.name)
def test_each_rule_alone_fires_and_keeps_results(rule):
    module, inputs = model(EXAMPLES[rule.name])
    rewritten = module.clone()
    apply_rules([rule], rule.numerics, rewritten.body.block.first_op)
    assert mlir.show(rewritten) != mlir.show(module)
    compare = assert_identical if rule.numerics == Numerics.EXACT else assert_close
    compare(tfopt.interpret(rewritten)(*inputs), tfopt.interpret(module)(*inputs))


@pytest.mark.parametrize("name", PRODUCTS)
def test_a_chain_of_scales_and_offsets_becomes_one_bias(name):
    layout, shape = (NCHW, (6, 1, 1)) if name == "nchw" else ({}, (6,))
    y = op.BiasAdd(op.Mul(PRODUCTS[name], 0.5), BIAS, **layout)
    y = op.AddV2(op.Mul(y, SCALE.reshape(shape)), MEAN.reshape(shape))
    module, inputs = model(y if "MatMul" in PRODUCTS[name].type else norm(y, **layout))
    names = op_names(assert_keeps_results("fold-batch-norm", module, *inputs))
    computing = [name for name in names if name.startswith("graph.") and name != "graph.Const"]
    assert computing == [f"graph.{PRODUCTS[name].type}", "graph.BiasAdd"]


UNFOLDABLE = {
    "a scale per row": op.Mul(MATMUL, SCALE[:, None]),
    "a scale that adds a dimension": op.Mul(MATMUL, SCALE.reshape(1, 1, 6)),
    "a scale per column of the image": op.Mul(PRODUCTS["nchw"], SCALE),
    "a bias in another layout": op.Mul(op.BiasAdd(CONVOLUTION, BIAS, **NCHW), SCALE),
    "a norm in another layout": norm(CONVOLUTION, **NCHW),
    "a negative variance": norm(CONVOLUTION, variance=-VARIANCE),
    "an infinite scale": op.Mul(MATMUL, np.inf),
    "weights that would overflow": op.Mul(op.MatMul(fed(noise(2, 1) / 1e30), [[1e30]]), 1e30),
    "weights that would underflow": op.Mul(op.MatMul(fed(noise(2, 1) * 1e30), [[1e-30]]), 1e-30),
    "a product with another user": op.AddV2(op.Mul(MATMUL, SCALE), MATMUL),
    "offsets after no product": op.AddV2(op.AddV2(fed(noise(6)), 1.0), 1e-8),
}


@pytest.mark.parametrize("name", UNFOLDABLE)
def test_folding_declines(name):
    module, _ = model(UNFOLDABLE[name])
    assert mlir.show(after("fold-batch-norm", module)) == mlir.show(module)


def test_optimizing_at_exact_changes_no_bit_and_leaves_the_original():
    x = fed(np.float32([np.nan, np.inf, -0.0, 0.0, 1, -2]))
    twice = op.AddV2(op.Mul(x, op.Exp(SCALE)), op.Mul(x, op.Exp(SCALE)))
    module, inputs = model(twice, op.Mul(x, 0.0), op.Mul(x, -0.0), *EXAMPLES.values())
    text, optimized = mlir.show(module), tfopt.optimize(module, numerics="exact")
    assert mlir.show(module) == text
    assert not {"graph.Exp", "graph.Identity"} & set(op_names(optimized))
    assert_identical(tfopt.interpret(optimized)(*inputs), tfopt.interpret(module)(*inputs))


@pytest.mark.parametrize(
    "option, kept",
    [
        ({"constant_folding": False}, "graph.Exp"),
        ({"disable_model_pruning": True}, "graph.StopGradient"),
        ({"remapping": False}, "graph.Mul"),
        ({"disable_meta_optimizer": True}, "graph.Exp"),
    ],
)
def test_an_option_turns_its_pass_off(option, kept):
    module, inputs = model(op.StopGradient(op.Mul(MATMUL, op.Exp(SCALE))))
    assert kept not in op_names(tfopt.optimize(module))
    assert kept in op_names(tfopt.optimize(module, option))
    assert_agrees(module, *inputs, options=option)


def test_every_pass_on_hlo_keeps_results():
    image = op.Relu(op.BiasAdd(CONVOLUTION, op.Neg(BIAS)))
    pooled = op.AvgPool(image, ksize=[1, 3, 3, 1], **WINDOW)
    module, inputs = model(op.Softmax(op.MatMul(op.Reshape(pooled, [6, 36]), noise(36, 19))))
    for step in ("lower-graph-to-hlo", "constant-fold", "separate-padding", "cse", "fuse"):
        module = assert_keeps_results(step, module, *inputs, numerics="exact")
    assert_keeps_results("pack-weights,assign-buffers", module, *inputs)


def test_inlining_keeps_results():
    module = module_from("""
        func.func private @minus(%a: tensor<3xf32>, %b: tensor<3xf32>) -> tensor<3xf32> {
          %c = stablehlo.subtract %a, %b : tensor<3xf32>
          func.return %c : tensor<3xf32>
        }
        func.func @main(%x: tensor<3xf32>, %y: tensor<3xf32>) -> tensor<3xf32> {
          %d = func.call @minus(%y, %x) : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
          %e = func.call @minus(%d, %x) : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
          func.return %e : tensor<3xf32>
        }""")
    assert "func.call" not in op_names(
        assert_keeps_results("inline-calls", module, numerics="exact")
    )
