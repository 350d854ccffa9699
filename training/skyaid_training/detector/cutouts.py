"""People and other things cut out of photos, to be laid on open ground at any angle, as a search sees them."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from skyaid.boxes import intersections, sides
from skyaid_training.data.samples import Pixels, Sample

# Joint, joint, and the limb's width as a share of the torso's length.
LIMBS = (
    (5, 7, 0.23), (7, 9, 0.18), (6, 8, 0.23), (8, 10, 0.18), (5, 6, 0.26), (5, 11, 0.26), (6, 12, 0.26),
    (11, 13, 0.34), (13, 15, 0.24), (12, 14, 0.34), (14, 16, 0.24),
)  # fmt: skip
MIN_TORSO_PX = 16
MIN_THING_PX = 24
MAX_SIDE_PX = 112  # about the largest that is pasted


@dataclass
class Cutout:
    """A box in a photo. Its outline is found by GrabCut when first used."""

    sample: Sample
    pixels: Pixels
    xyxy: np.ndarray
    joints: np.ndarray | None = None  # None for a thing

    @cached_property
    def layer(self) -> tuple[np.ndarray, np.ndarray]:
        """RGB, and a uint8 mask that is 255 on the person or thing."""
        margin = 0.15 * sides(self.xyxy).min() + 2
        x1, y1, x2, y2 = np.maximum(self.xyxy + margin * np.array([-1, -1, 1, 1]), 0).astype(int)
        rgb = self.pixels(self.sample)[y1:y2, x1:x2]
        scale = min(MAX_SIDE_PX / max(rgb.shape), 1)
        rgb = cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        if self.joints is None:
            guess = _ragged(rgb.shape[:2], np.random.default_rng([x1, y1, x2, y2]))
            return rgb, _outline(rgb, guess, core=np.zeros_like(guess))
        joints_xy, seen = (self.joints[:, :2] - (x1, y1)) * scale, self.joints[:, 2] > 0
        guess, core = (_silhouette(rgb.shape[:2], joints_xy, seen, girth) for girth in (1.0, 0.45))
        return rgb, _outline(rgb, guess, core)


def people(samples: list[Sample], pixels: Pixels) -> list[Cutout]:
    """Everyone whose trunk, knees and head are labelled, and who is large enough to outline."""
    found = []
    for sample in samples:
        for xyxy, joints in zip(sample.xyxy, sample.keypoints, strict=True):
            seen, clear = joints[:, 2] > 0, (joints[5:, 2] == 2).sum() >= 9
            if clear and seen[[5, 6, 11, 12, 13, 14]].all() and seen[:5].any() and _torso_px(joints) >= MIN_TORSO_PX:
                found.append(Cutout(sample, pixels, xyxy, joints))
    return found


def things(samples: list[Sample], pixels: Pixels) -> list[Cutout]:
    """What the detector took for people, and from each photo a patch that holds nobody."""
    found = [Cutout(s, pixels, box) for s in samples for box in s.false_xyxy if sides(box).max() >= MIN_THING_PX]
    rng = np.random.default_rng(0)
    for sample in samples:
        corner, size_wh = rng.uniform(0, 0.6, 2), rng.uniform(0.1, 0.4, 2)
        if sample.people_labelled:
            xyxy = np.concatenate([corner, corner + size_wh]) * np.tile(pixels(sample).shape[1::-1], 2)
            if not intersections(xyxy, sample.xyxy).any():
                found.append(Cutout(sample, pixels, xyxy))
    return found


def _outline(rgb: np.ndarray, guess: np.ndarray, core: np.ndarray) -> np.ndarray:
    """The guess, moved to the nearest change of colour. It stands where there is none."""
    reach = max(round(0.07 * max(guess.shape)), 1)
    near = cv2.dilate(guess, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1,) * 2))
    kinds = [cv2.GC_FGD, cv2.GC_PR_FGD, cv2.GC_PR_BGD]
    marks = np.select([core > 0, guess > 0, near > 0], kinds, cv2.GC_BGD).astype(np.uint8)
    if min((guess > 0).sum(), (guess == 0).sum()) < 20:
        return guess
    cv2.setRNGSeed(0)
    cv2.grabCut(rgb, marks, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 1, cv2.GC_INIT_WITH_MASK)
    mask = np.isin(marks, kinds[:2]).astype(np.uint8) * 255
    return mask if mask.sum() > 0.25 * guess.sum() else guess


def _ragged(shape_hw: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """A shape of 3 to 14 corners. With one smooth outline for all things, any other outline would pass for a person."""
    corners = rng.integers(3, 15)
    angle = (np.arange(corners) + rng.uniform(0, 0.7, corners)) * 2 * np.pi / corners + rng.uniform(0, 2 * np.pi)
    reach = rng.uniform(0.35 if corners > 5 else 0.7, 0.9, (corners, 1)) * np.column_stack(
        [np.cos(angle), np.sin(angle)]
    )
    return cv2.fillPoly(np.zeros(shape_hw, np.uint8), [((1 + reach) * shape_hw[::-1] / 2).astype(np.int32)], 255)


def _torso_px(joints: np.ndarray) -> float:
    return float(np.linalg.norm(joints[5:7, :2].mean(axis=0) - joints[11:13, :2].mean(axis=0)))


def _silhouette(shape_hw: tuple[int, ...], joints_xy: np.ndarray, seen: np.ndarray, girth: float) -> np.ndarray:
    mask, unit_px = np.zeros(shape_hw, np.uint8), girth * _torso_px(joints_xy)
    points = joints_xy.round().astype(np.int32)
    cv2.fillConvexPoly(mask, cv2.convexHull(points[[5, 6, 11, 12]]), 255)
    for a, b, width in LIMBS:
        if seen[a] and seen[b]:
            cv2.line(mask, points[a].tolist(), points[b].tolist(), 255, max(round(width * unit_px), 1))
    head, neck = joints_xy[:5][seen[:5]].mean(axis=0), joints_xy[5:7].mean(axis=0)
    cv2.line(mask, head.astype(int).tolist(), neck.astype(int).tolist(), 255, max(round(0.22 * unit_px), 1))
    cv2.circle(mask, (head + 0.1 * (head - neck)).astype(int).tolist(), round(0.22 * unit_px), 255, -1)
    return mask
