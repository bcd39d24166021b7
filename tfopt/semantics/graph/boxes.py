"""Non-maximum suppression: the choice among boxes that overlap."""

import heapq
from collections.abc import Sequence

import numpy as np

from tfopt.dialects.graph import GraphOp, ops
from tfopt.errors import require
from tfopt.semantics.builders import Builder, Tensor
from tfopt.semantics.graph.table import meaning


def _overlaps(box: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Intersection over union. A box is its lowest corner and its highest."""
    area, areas = (np.prod(b[..., 1, :] - b[..., 0, :], -1) for b in (box, others))
    sides = np.minimum(box[1], others[:, 1]) - np.maximum(box[0], others[:, 0])
    shared = sides.clip(0).prod(-1)
    return np.divide(shared, area + areas - shared, np.zeros_like(shared), where=shared > 0)


def _choose(
    boxes: np.ndarray,
    scores: np.ndarray,
    most: np.ndarray,
    limit: np.ndarray,
    floor: np.ndarray | float,
    sigma: np.ndarray | float = 0.0,
) -> dict[int, np.floating]:
    """With a `sigma`, an overlap lowers a box's score, and the box waits for its turn again."""
    require(bool(0 <= limit <= 1), "iou_threshold must be in [0, 1]")
    require(bool(sigma >= 0), "soft_nms_sigma must be >= 0")
    require(bool(most >= 0), "max_output_size must not be negative")
    corners = np.sort(boxes.astype(np.float32).reshape(-1, 2, 2), axis=1)
    waiting = [(-scores[box], box, 0) for box in np.flatnonzero(scores > floor).tolist()]
    heapq.heapify(waiting)
    chosen: dict[int, np.floating] = {}
    while waiting and len(chosen) < most:
        key, box, compared = heapq.heappop(waiting)
        overlaps, score = _overlaps(corners[box], corners[list(chosen)[compared:]]), -key
        if sigma > 0:
            factors = np.exp(-0.5 / sigma * overlaps[::-1] ** 2).astype(scores.dtype)
            score = factors.prod(initial=score)
        elif (overlaps > limit).any():
            continue
        if score == -key:
            chosen[box] = score
        elif score > floor:
            heapq.heappush(waiting, (-score, box, len(chosen)))
    return chosen


@meaning(*(getattr(ops, f"NonMaxSuppression{v}") for v in ("", "V2", "V3", "V4", "V5")))
def suppress(
    boxes: np.ndarray,
    scores: np.ndarray,
    most: np.ndarray,
    overlap: np.ndarray | None = None,
    floor: np.ndarray | float = -np.inf,
    sigma: np.ndarray | float = 0.0,
    *,
    op: GraphOp,
    builder: Builder,
    iou_threshold: float = 0.5,
    pad_to_max_output_size: bool = False,
) -> list[Tensor]:
    limit = np.array(iou_threshold if overlap is None else overlap, scores.dtype)
    chosen = _choose(boxes, scores, most, limit, floor, sigma)
    spare = int(most) - len(chosen) if pad_to_max_output_size else 0
    vectors = np.array(list(chosen), np.int32), np.array(list(chosen.values()), scores.dtype)
    results = [np.pad(vector, (0, spare)) for vector in vectors[: max(len(op.results) - 1, 1)]]
    return list(map(builder.constant, [*results, np.array(len(chosen), np.int32)]))


@meaning(ops.CombinedNonMaxSuppression)
def suppress_by_class(
    boxes: np.ndarray,
    scores: np.ndarray,
    each: np.ndarray,
    _: np.ndarray,
    overlap: np.ndarray,
    floor: np.ndarray,
    *,
    clip_boxes: bool,
    result_shape: Sequence[int],
    builder: Builder,
) -> list[Tensor]:
    batch, size, _corners = result_shape
    boxes = np.broadcast_to(boxes, (*scores.shape, 4))
    table, counts = np.zeros((batch, size, 6), np.float32), np.zeros(batch, np.int32)
    for image in range(batch):
        found = [
            (*boxes[image, box, label], score, label)
            for label, column in enumerate(scores[image].T)
            for box, score in _choose(boxes[image, :, label], column, each, overlap, floor).items()
        ]
        best = sorted(found, key=lambda row: -row[4])[:size]
        table[image, : len(best)], counts[image] = np.array(best).reshape(-1, 6), len(best)
    corners = table[..., :4].clip(0, 1) if clip_boxes else table[..., :4]
    return [builder.constant(x.copy()) for x in (corners, table[..., 4], table[..., 5], counts)]
