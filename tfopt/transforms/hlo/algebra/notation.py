"""Short names for the terms that the rules are written in."""

from functools import partial

from tfopt.dialects import hlo
from tfopt.transforms.rules import Op, Splat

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
