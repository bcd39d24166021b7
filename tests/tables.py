"""Many ops in one module, and the values on which ops go wrong."""

import ml_dtypes
import numpy as np
from support import module_from

from tfopt.dialects.types import BOOL, Spec, bfloat16, bit_width, kind

INTEGERS = [np.dtype(f"{family}{size}") for family in "iu" for size in (1, 2, 4, 8)]
HALVES = [np.dtype("f2"), bfloat16()]
FLOATS = [np.dtype("f4"), np.dtype("f8")]
COMPLEXES = [np.dtype("c8"), np.dtype("c16")]
REALS = [BOOL, *INTEGERS, *HALVES, *FLOATS]


def edge_values(dtype):
    if dtype == BOOL:
        return np.array([False, True])
    if kind(dtype) in "iu":
        info, width = np.iinfo(dtype), bit_width(dtype)
        numbers = [0, 1, 2, 3, 7, width - 1, width, width + 1, 100, info.max // 3, info.max]
        numbers += [-1, -2, -3, -100, info.min + 1, info.min] if info.min else [info.max - 1]
        return np.array(numbers, dtype)
    info = ml_dtypes.finfo(dtype)
    whole, below_half = 2.0**info.nmant, 0.5 - float(info.eps) / 4
    sizes = [0, 0.1, below_half, 0.5, 1, 1.5, 2.5, 3, 6, 255.5, whole - 0.5, whole + 1, 60000]
    sizes += [float(info.smallest_normal), float(info.max), np.inf, np.nan]
    return np.array([*sizes, *(-float(size) for size in sizes)]).astype(dtype)


def batch(inputs, ops):
    """One module for many ops, each given as its text and the spec of its result."""
    types = [Spec(x.dtype, x.shape).type for x in inputs]
    arguments = ", ".join(f"%{name}: {type}" for name, type in zip("xyz", types, strict=False))
    lines = [
        f"%r{n} = {text} : ({', '.join([str(types[0])] * text.count('%'))}) -> {result.type}"
        for n, (text, result) in enumerate(ops)
    ]
    results = ", ".join(str(result.type) for _, result in ops)
    return module_from(f"""func.func @main({arguments}) -> ({results}) {{
        {chr(10).join(lines)}
        return {", ".join(f"%r{n}" for n in range(len(ops)))} : {results}
    }}""")


def pairs_of(values):
    """Each value with each. There is one pair more, so that the last vector is ragged."""
    return [np.append(v, v[0, :1]) for v in np.meshgrid(values, values)]


def conversions(x, dtypes):
    return batch([x], [("stablehlo.convert %x", Spec(dtype, x.shape)) for dtype in dtypes])
