"""Constants, and ops that rearrange tensors."""

import numpy as np
from xdsl.traits import ConstantLike

from tfopt.dialects.graph import images, shapes
from tfopt.dialects.graph.base import HOST, define
from tfopt.dialects.graph.row import Kinds

define("Const", "-> dtype", shapes.literal, ConstantLike(), value=np.ndarray)
define("NoOp", "->", shapes.no_results)
define("Identity", "x: T -> T", shapes.unchanged)
define("StopGradient", "x: T -> T", shapes.unchanged)
define("Snapshot", "x: T -> T", shapes.unchanged)
define("PreventGradient", "x: T -> T", shapes.unchanged, message="")

define("IdentityN", "values: *T -> *T", shapes.each_unchanged)

define("ZerosLike", "x: T -> y: T", shapes.unchanged)
define("OnesLike", "x: T -> y: T", shapes.unchanged, T=Kinds("biufc"))
define("Fill", "dims: const index_type, value: T -> T", shapes.fill)
define("Reshape", "x: T, shape: const Tshape -> T", shapes.reshape)
define("Squeeze", "x: T -> T", shapes.squeeze, squeeze_dims=())
define("ExpandDims", "x: T, axis: const Tdim -> T", shapes.expand_dims)
define("Transpose", "x: T, perm: const Tperm -> T", shapes.transpose)
define("Pad", "x: T, paddings: const Tpaddings -> T", shapes.pad)
define("PadV2", "x: T, paddings: const Tpaddings, value: T -> T", shapes.pad)
define("ConcatV2", "values: N*T, axis: const Tidx -> T", shapes.concat)
define("DepthToSpace", "x: T -> T", images.depth_to_space, block_size=int, data_format="NHWC")

define("Tile", "x: T, multiples: const Tmultiples -> T", shapes.tile)
define("BroadcastTo", "x: T, shape: const Tidx -> T", shapes.broadcast_to)
define("Pack", "values: N*T -> T", shapes.pack, axis=0)
define("Unpack", "x: T -> num*T", shapes.unpack, num=int, axis=0)
define("Where", "condition: const T -> index: int64", shapes.where, HOST, T=Kinds("biufc"))
