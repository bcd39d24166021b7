"""Each TensorFlow op in terms of HLO. Importing a family fills the table of meanings."""

from tfopt.semantics.graph import (  # noqa: F401
    arithmetic,
    arrays,
    audio,
    blocks,
    conversions,
    convolutions,
    debugging,
    diagonals,
    fourier,
    functions,
    fused,
    indexing,
    lists,
    matrices,
    mirrors,
    networks,
    pools,
    products,
    quantization,
    queues,
    random,
    reductions,
    resizing,
    saving,
    searching,
    segments,
    slices,
    special,
    strings,
    tensor_arrays,
    training,
    variables,
)
from tfopt.semantics.graph.table import MEANINGS, apply_meaning, truth

__all__ = ["MEANINGS", "apply_meaning", "truth"]
