"""Each TensorFlow op in terms of HLO."""

from tfopt.semantics.graph import arithmetic, arrays, networks
from tfopt.semantics.graph.table import MEANINGS

__all__ = ["MEANINGS", "arithmetic", "arrays", "networks"]
