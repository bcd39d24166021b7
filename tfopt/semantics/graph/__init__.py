"""Each TensorFlow op in terms of HLO. Importing a family fills the table of meanings."""

from tfopt.semantics.graph import (  # noqa: F401
    arithmetic,
    arrays,
    conversions,
    debugging,
    fourier,
    functions,
    indexing,
    matrices,
    networks,
    products,
    quantization,
    reductions,
    saving,
    slices,
    special,
    variables,
)
from tfopt.semantics.graph.table import MEANINGS, apply_meaning, truth

__all__ = ["MEANINGS", "apply_meaning", "truth"]
