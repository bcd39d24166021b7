"""Short names for the terms and levels that the rules are written in."""

from functools import partial

from tfopt.dialects import hlo
from tfopt.transforms.numerics import Numerics
from tfopt.transforms.rules import Op, Splat

EXACT, DEFAULT, FAST = Numerics.EXACT, Numerics.DEFAULT, Numerics.FAST

# Integers wrap, so they obey the laws of a ring exactly. What a rule does to floats is one of:
ROUNDS = {"biu": EXACT, "fc": DEFAULT}  # it changes rounding or the sign of a zero
ROUNDS_REALS = {"biu": EXACT, "f": DEFAULT}  # the same, but complex numbers do not obey it
UNSAFE = {"iu": EXACT, "fc": FAST}  # it regroups, or can hide a NaN or an Inf
# Dropping arithmetic that changes no number, as in x * 1, counts as a change of rounding: compiled
# code would have flushed a subnormal x to zero there.

C, D = Splat("c"), Splat("d")

add = partial(Op, hlo.Add)
sub = partial(Op, hlo.Subtract)
mul = partial(Op, hlo.Multiply)
div = partial(Op, hlo.Divide)
rem = partial(Op, hlo.Remainder)
neg = partial(Op, hlo.Negate)
absolute = partial(Op, hlo.Abs)
power = partial(Op, hlo.Power)
exp = partial(Op, hlo.Exponential)
log = partial(Op, hlo.Log)
sqrt = partial(Op, hlo.Sqrt)
rsqrt = partial(Op, hlo.Rsqrt)
maximum = partial(Op, hlo.Maximum)
minimum = partial(Op, hlo.Minimum)
invert = partial(Op, hlo.Not)
select = partial(Op, hlo.Select)
compare = partial(Op, hlo.Compare)
convert = partial(Op, hlo.Convert)
broadcast = partial(Op, hlo.BroadcastInDim)
reshape = partial(Op, hlo.Reshape)
transpose = partial(Op, hlo.Transpose)
reduce = partial(Op, hlo.Reduce)
