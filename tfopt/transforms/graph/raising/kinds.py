"""The ops to be raised, each with its twin for references."""

from tfopt.dialects.graph import GraphOp, ops

Kinds = tuple[type[GraphOp], ...]

SWITCH: Kinds = ops.Switch, ops.RefSwitch
MERGE: Kinds = ops.Merge, ops.RefMerge
ENTER: Kinds = ops.Enter, ops.RefEnter
EXIT: Kinds = ops.Exit, ops.RefExit
NEXT: Kinds = ops.NextIteration, ops.RefNextIteration
FRAME_OPS: Kinds = *SWITCH, *MERGE, *ENTER, *EXIT, *NEXT, ops.LoopCond, ops.ControlTrigger
