"""The conditions of loops and branches."""

from tfopt.dialects.graph import ops
from tfopt.semantics.builders import Tensor
from tfopt.semantics.graph.table import meaning, truth
from tfopt.semantics.run import Run


@meaning(ops.ToBool)
def to_bool(x: Tensor, *, run: Run) -> Tensor:
    return truth(run, x)
