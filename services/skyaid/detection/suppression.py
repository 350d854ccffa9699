"""Turns overlapping candidates into one box for each person."""

import numpy as np

from skyaid.boxes import MAX_DOUBLE_RATIO, PART_SHARE, areas, intersections, nested, sides, sizes
from skyaid.types import Detections

SAME_IOU = 0.5
VOTE_IOU = 0.65
MIN_PAIR_PX = 100
MAX_PART_RATIO = 30  # in area; a box smaller still is someone further off, not a limb


def merge(candidates: Detections) -> Detections:
    """Best first. A box takes the weighted mean of its close twins, which steadies it from frame to frame."""
    candidates = candidates[np.argsort(-candidates.score, kind="stable")]
    xyxy, score, area = candidates.xyxy, candidates.score, areas(candidates.xyxy)
    boxes, scores = [], []
    while len(score):
        shared = intersections(xyxy[0], xyxy)
        overlap = shared / np.maximum(area[0] + area - shared, 1e-9)
        overlap[0] = 1
        votes = (overlap >= VOTE_IOU) * score**2
        boxes.append(votes @ xyxy / votes.sum())
        scores.append(score[0])
        rest = overlap < SAME_IOU
        xyxy, score, area = xyxy[rest], score[rest], area[rest]
    return Detections(np.array(boxes, np.float32).reshape(-1, 4), np.array(scores, np.float32))


def split_pairs(found: Detections) -> Detections:
    """A box round both a patient and whoever kneels over them is cut down to the patient, or it would hide the other.

    It is known by a wide box in its lower half, and a tall one that starts at its top.
    """
    xyxy, (width, height), area = found.xyxy.copy(), sides(found.xyxy).T, areas(found.xyxy)
    for row in np.flatnonzero((height >= MIN_PAIR_PX) & (width >= height)):
        inside = (intersections(found.xyxy[row], found.xyxy) >= PART_SHARE * area) & (
            found.score >= 0.45 * found.score[row]
        )
        top = (found.xyxy[:, 1] - found.xyxy[row, 1]) / height[row]
        lying = inside & (width >= 1.5 * height) & (width >= 0.4 * width[row]) & (top >= 0.35)
        upright = inside & (height >= 1.5 * width) & (height >= 0.6 * height[row]) & (top <= 0.1)
        if lying.any() and upright.any():
            xyxy[row, 1] = found.xyxy[lying.argmax(), 1]
    return Detections(xyxy, found.score)


def discount_parts(found: Detections, max_seen_px: float = np.inf) -> Detections:
    """Lowers each box inside or round a better one by how much worse it is: most are a limb or a double.

    The finest level sees someone larger than `max_seen_px` only limb by limb, so their parts are lowered twice.
    """
    score, area, unseen = found.score.copy(), areas(found.xyxy), sizes(found.xyxy) > max_seen_px
    for row in range(1, len(found)):
        if (whole := nested(found.xyxy[row], found.xyxy[:row], PART_SHARE, MAX_PART_RATIO, MAX_DOUBLE_RATIO)).any():
            best = whole.argmax()
            is_limb = unseen[best] and area[best] > MAX_DOUBLE_RATIO * area[row]
            score[row] *= (score[row] / found.score[best]) ** (2 if is_limb else 1)
    return Detections(found.xyxy, score)[np.argsort(-score, kind="stable")]
