"""Changes of type that cancel. A rule declines where its replacement has another type."""

import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.types import finfo, kind
from tfopt.transforms.hlo.algebra.notation import convert
from tfopt.transforms.numerics import EXACT, ROUNDS
from tfopt.transforms.rules import Op, Rule


def _survives(narrow: np.dtype, wide: np.dtype) -> bool:
    """Whether every value of type `narrow` comes back from a conversion to `wide`."""
    match kind(narrow), kind(wide):
        case "b", _:
            return True
        case "i" | "u", "i" | "u":
            return narrow.itemsize <= wide.itemsize
        case "i" | "u", "f" | "c":
            return 8 * narrow.itemsize <= finfo(wide).nmant + 1
        case ("f", "f" | "c") | ("c", "c"):
            old, new = finfo(narrow), finfo(wide)
            return old.nmant <= new.nmant and old.nexp <= new.nexp
    return False


RULES = [
    Rule("convert-to-same", Op((hlo.Convert, hlo.BitcastConvert, hlo.Real), "x"), "x", EXACT),
    Rule(
        "convert-and-back",
        convert(convert("x", name="inner")),
        "x",
        ROUNDS,
        when=lambda x, inner: _survives(x.dtype, inner.spec.dtype),
    ),
    Rule("bitcast-and-back", Op(hlo.BitcastConvert, Op(hlo.BitcastConvert, "x")), "x", EXACT),
    Rule("real-of-complex", Op(hlo.Real, Op(hlo.Complex, "x", "y")), "x", EXACT),
    Rule("imag-of-complex", Op(hlo.Imag, Op(hlo.Complex, "x", "y")), "y", EXACT),
    Rule("complex-of-parts", Op(hlo.Complex, Op(hlo.Real, "z"), Op(hlo.Imag, "z")), "z", EXACT),
]
