"""Turns overlapping candidates into one box for each person."""

import numpy as np

from skyaid.boxes import areas, intersections
from skyaid.types import Detections

SAME_IOU = 0.5
VOTE_IOU = 0.65
PART_SHARE = 0.8  # of the smaller box that lies inside the larger
MAX_PART_RATIO = 30  # in area; a box smaller still is someone further off, not a limb
MAX_DOUBLE_RATIO = 3  # a box larger still is someone behind, not the same person with their shadow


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


def discount_parts(found: Detections) -> Detections:
    """Lowers each box that lies inside a better one, or round it: most are a half or a double of the same person.

    They are not removed, since a bystander who kneels over a patient looks the same, and a box that is
    nearly as clear as the other loses nearly nothing.
    """
    area, score = areas(found.xyxy), found.score.copy()
    for row in range(1, len(found)):
        nested = intersections(found.xyxy[row], found.xyxy[:row]) >= PART_SHARE * np.minimum(area[row], area[:row])
        nested &= (area[:row] <= MAX_PART_RATIO * area[row]) & (area[row] <= MAX_DOUBLE_RATIO * area[:row])
        if nested.any():
            score[row] *= score[row] / found.score[nested.argmax()]
    return Detections(found.xyxy, score)[np.argsort(-score, kind="stable")]
