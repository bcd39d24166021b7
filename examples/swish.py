"""A new op, and a rule that fuses two of TensorFlow's into it.

tfopt --load examples/swish.py --fuse-swish examples/swish.mlir
tfopt-run --load examples/swish.py examples/swish.mlir --random
tfopt-compile --load examples/swish.py examples/swish.mlir -o swish
"""

from tfopt import lax
from tfopt.graph import define_op
from tfopt.passes import DEFAULT, Op, Rule, RulePass, ops

Swish = define_op(
    "Swish",
    "x: T -> y: T",
    shape=lambda x: x,
    lowering=lambda x: x * lax.logistic(x),
    dtypes={"T": "f"},
)


class FuseSwish(RulePass):
    """Make one op of x * sigmoid(x)."""

    name = "fuse-swish"
    RULES = (Rule("swish", Op(ops.Mul, "x", Op(ops.Sigmoid, "x")), Op(Swish, "x"), {"f": DEFAULT}),)


OPTIMIZERS = [FuseSwish]  # for -O and for compiling
