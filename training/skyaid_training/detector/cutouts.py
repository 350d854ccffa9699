"""People cut out along their keypoints, to be laid on open ground at any angle, as a search sees them from above."""

from dataclasses import dataclass

import cv2
import numpy as np

from skyaid_training.data.samples import Pixels, Sample

# Joint, joint, and the limb's width as a share of the torso's length.
LIMBS = (
    (5, 7, 0.23), (7, 9, 0.18), (6, 8, 0.23), (8, 10, 0.18), (5, 6, 0.26), (5, 11, 0.26), (6, 12, 0.26),
    (11, 13, 0.34), (13, 15, 0.24), (12, 14, 0.34), (14, 16, 0.24),
)  # fmt: skip
MIN_TORSO_PX = 16


@dataclass
class Cutout:
    rgb: np.ndarray
    mask: np.ndarray  # uint8, 255 on the person


def cutouts(samples: list[Sample], pixels: Pixels) -> list[Cutout]:
    """Everyone whose trunk, knees and head are labelled, and who is large enough to outline."""
    found = []
    for sample in samples:
        for xyxy, joints in zip(sample.xyxy, sample.keypoints, strict=True):
            seen = joints[:, 2] > 0
            torso_px = float(np.linalg.norm(joints[5:7, :2].mean(axis=0) - joints[11:13, :2].mean(axis=0)))
            clear = (joints[5:, 2] == 2).sum() >= 9
            if clear and seen[[5, 6, 11, 12, 13, 14]].all() and seen[:5].any() and torso_px >= MIN_TORSO_PX:
                x1, y1, x2, y2 = np.maximum(xyxy.round(), 0).astype(int)
                rgb = pixels(sample)[y1:y2, x1:x2].copy()
                found.append(Cutout(rgb, _silhouette(rgb.shape[:2], joints[:, :2] - (x1, y1), seen, torso_px)))
    return found


def _silhouette(shape_hw: tuple[int, ...], joints_xy: np.ndarray, seen: np.ndarray, torso_px: float) -> np.ndarray:
    mask = np.zeros(shape_hw, np.uint8)
    points = joints_xy.round().astype(np.int32)
    cv2.fillConvexPoly(mask, cv2.convexHull(points[[5, 6, 11, 12]]), 255)
    for a, b, width in LIMBS:
        if seen[a] and seen[b]:
            cv2.line(mask, points[a].tolist(), points[b].tolist(), 255, round(width * torso_px))
    head, neck = joints_xy[:5][seen[:5]].mean(axis=0), joints_xy[5:7].mean(axis=0)
    cv2.line(mask, head.astype(int).tolist(), neck.astype(int).tolist(), 255, round(0.22 * torso_px))
    cv2.circle(mask, (head + 0.1 * (head - neck)).astype(int).tolist(), round(0.22 * torso_px), 255, -1)
    return mask
