"""Ops that resample images, and that choose among boxes."""

from typing import Any

from tfopt.dialects.graph.base import HOST, MAY_FAIL, define
from tfopt.dialects.graph.images import sizes_in
from tfopt.dialects.graph.ops.families import FLOAT, REAL
from tfopt.dialects.graph.row import Operand
from tfopt.dialects.graph.shapes import agree, with_rank
from tfopt.errors import require, unknown
from tfopt.runtime.signature import Shape

_METHODS = ("bilinear", "nearest")
_FILL_MODES = ("CONSTANT", "NEAREST", "REFLECT", "WRAP")


def _resized(
    x: Operand, size: Operand, *, align_corners: bool = False, half_pixel_centers: bool = False
) -> Shape:
    both = align_corners and half_pixel_centers
    require(not both, "If half_pixel_centers is True, align_corners must be False.")
    (batch, *area, channels), sizes = with_rank(x, 4, "the images"), sizes_in(size, 2)
    require(0 not in sizes, "output dimensions must be positive")
    require(0 not in area, "input image must be of non-zero size")
    return batch, *sizes, channels


def _original(gradient: Operand, x: Operand) -> Shape:
    given, dims = with_rank(gradient, 4, "the gradient"), with_rank(x, 4, "the images")
    require(0 not in (*given[1:3], *dims[1:3]), "input image must be of non-zero size")
    batch, channels = (agree(given[d], dims[d], "the gradient and the images") for d in (0, 3))
    return batch, *dims[1:3], channels


def _box_count(boxes: Operand, each: Operand) -> int | None:
    count, corners = with_rank(boxes, 2, "the boxes")
    require(corners in (4, None), "boxes must have 4 columns")
    (length,) = with_rank(each, 1, "what goes with the boxes")
    return agree(count, length, "the numbers of boxes")


def _crops(x: Operand, boxes: Operand, owners: Operand, size: Operand, *, method: str) -> Shape:
    if method not in _METHODS:
        raise unknown("method", method, _METHODS)
    return _box_count(boxes, owners), *(_resized(x, size) or ())[1:]


def _warped(
    x: Operand,
    transforms: Operand,
    size: Operand,
    fill: Operand | None = None,
    *,
    interpolation: str,
    fill_mode: str,
) -> Shape:
    if interpolation not in (methods := [method.upper() for method in _METHODS]):
        raise unknown("interpolation", interpolation, methods)
    if fill_mode not in _FILL_MODES:
        raise unknown("fill_mode", fill_mode, _FILL_MODES)
    (batch, *_, channels), sizes = with_rank(x, 4, "the images"), sizes_in(size, 2)
    require(0 not in sizes, "output dimensions must be positive")
    with_rank(fill or Operand(()), 0, "fill_value")
    count, width = with_rank(transforms, 2, "the transforms")
    fits = width in (8, None) and (batch is None or count in (1, batch, None))
    require(fits, "Input transform should be num_images x 8 or 1 x 8")
    return batch, *sizes, channels


def _detections(
    boxes: Operand, scores: Operand, *limits: Operand, pad_per_class: bool
) -> list[Shape]:
    batch, count, shared, corners = with_rank(boxes, 4, "the boxes")
    images, length, classes = with_rank(scores, 3, "the scores")
    batch = agree(batch, images, "the batch sizes")
    agree(count, length, "the numbers of boxes")
    require(corners in (4, None), "boxes must have 4 columns")
    fits = classes is None or shared in (1, classes, None)
    require(fits, "third dimension of boxes must be either 1 or num classes")
    for limit in limits:
        with_rank(limit, 0, "a limit")
    each, size = (None if limit.value is None else int(limit.value) for limit in limits[:2])
    require(each is None or each > 0, "max_size_per_class must be positive")
    require(size is None or size > 0, "max_total_size must be > 0")
    if pad_per_class:
        size = min(size, each * classes) if size and each and classes is not None else None
    return [(batch, size, 4), (batch, size), (batch, size), (batch,)]


def _chosen(boxes: Operand, scores: Operand, *limits: Operand) -> Shape:
    _box_count(boxes, scores)
    for limit in limits:
        with_rank(limit, 0, "a limit")
    return (None,)


def _counted(vectors: int) -> Any:
    def shapes(*operands: Operand, pad_to_max_output_size: bool) -> list[Shape]:
        shape, most = _chosen(*operands), operands[2].value
        if pad_to_max_output_size and most is not None:
            shape = (max(int(most), 0),)
        return [*[shape] * vectors, ()]

    return shapes


_GRID: dict[str, Any] = dict(T=REAL, align_corners=False, half_pixel_centers=False)
_RESIZE = "x: T, size: const int32 -> resized_images:"
for _name in ("ResizeBilinear", "ResizeBicubic"):
    define(_name, f"{_RESIZE} float32", _resized, **_GRID)
    define(f"{_name}Grad", "gradient: float32, x: T -> T", _original, **_GRID)
define("ResizeNearestNeighbor", f"{_RESIZE} T", _resized, **_GRID)
define("ResizeNearestNeighborGrad", "gradient: T, size: const int32 -> T", _resized, **_GRID)
define("ResizeArea", f"{_RESIZE} float32", _resized, T=REAL, align_corners=False)
define(
    "CropAndResize",
    "x: T, boxes: float32, owners: int32, size: const int32 -> crops: float32",
    _crops,
    MAY_FAIL,
    T=REAL,
    method="bilinear",
    extrapolation_value=0.0,
)
for _name, _fill in (("V2", ""), ("V3", ", fill: float32")):
    define(
        f"ImageProjectiveTransform{_name}",
        f"x: dtype, transforms: float32, size: const int32{_fill} -> transformed_images: dtype",
        _warped,
        dtype=REAL,
        interpolation=str,
        fill_mode="CONSTANT",
    )


def _suppression(
    version: str, boxes: str, limits: dict[str, str], results: str, rule: Any, **facts: Any
) -> None:
    operands = {"boxes": boxes, "scores": boxes, "most": "int32", **limits}
    listed = ", ".join(f"{name}: const {type}" for name, type in operands.items())
    kinds: dict[str, Any] = {type: FLOAT for type in operands.values() if type.startswith("T")}
    signature = f"{listed} -> selected_indices: int32{results}"
    define(f"NonMaxSuppression{version}", signature, rule, HOST, MAY_FAIL, **kinds, **facts)


_LIMITS = dict.fromkeys(["overlap", "floor"], "T_threshold")
_VALID = ", valid_outputs: int32"
_suppression("", "float32", {}, "", _chosen, iou_threshold=0.5)
_suppression("V2", "T", {"overlap": "T_threshold"}, "", _chosen)
_suppression("V3", "T", _LIMITS, "", _chosen)
_suppression("V4", "T", _LIMITS, _VALID, _counted(1), pad_to_max_output_size=False)
_suppression(
    "V5",
    "T",
    dict.fromkeys([*_LIMITS, "sigma"], "T"),
    f", selected_scores: T{_VALID}",
    _counted(2),
    pad_to_max_output_size=False,
)
define(
    "CombinedNonMaxSuppression",
    "boxes: const float32, scores: const float32, each: const int32, most: const int32, "
    "overlap: const float32, floor: const float32 -> nmsed_boxes: float32, "
    "nmsed_scores: float32, nmsed_classes: float32, valid_detections: int32",
    _detections,
    HOST,
    MAY_FAIL,
    pad_per_class=False,
    clip_boxes=True,
)
