"""TensorFlow's ops, a row each. What each one computes is in tfopt/semantics/graph."""

# ruff: noqa: F403 (each family's rows are this package's names)

from tfopt.dialects.graph.ops.arithmetic import *
from tfopt.dialects.graph.ops.arrays import *
from tfopt.dialects.graph.ops.debugging import *
from tfopt.dialects.graph.ops.networks import *
from tfopt.dialects.graph.ops.variables import *
