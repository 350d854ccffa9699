"""Training crops for the pose network: loose boxes, any rotation, and parts of the body hidden."""

from pathlib import Path

import numpy as np
from numpy.random import Generator

from skyaid.crops import MARGIN
from skyaid.skeleton import MIRRORED
from skyaid_training.data.augment import log_uniform, moved, relight, view, warp
from skyaid_training.data.samples import Pixels, Sample
from skyaid_training.data.sets import read_set
from skyaid_training.recipe import PoseRecipe

MIN_JOINTS = 4


def labelled_people(samples: list[Sample], min_joints: int) -> list[tuple[Sample, int]]:
    return [
        (sample, int(row))
        for sample in samples
        for row in np.flatnonzero((sample.keypoints[..., 2] > 0).sum(axis=1) >= min_joints)
    ]


class Crops:
    def __init__(self, recipe: PoseRecipe, data: Path) -> None:
        self.size_px, self.turn, self.pixels = recipe.crop_px, recipe.turn, Pixels()
        samples = [sample for source in recipe.sources for sample in read_set(data / source.name, "fit")]
        self.people = labelled_people(samples, MIN_JOINTS)

    def crop(self, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
        """uint8 RGB [S, S, 3], and joints [17, 3] as x, y, and 1 where labelled and inside the crop."""
        sample, row = self.people[rng.integers(len(self.people))]
        corners, joints, size = sample.xyxy[row].reshape(2, 2), sample.keypoints[row], self.size_px
        angle_deg = rng.normal(0, 14)
        if rng.random() < self.turn:
            angle_deg += rng.choice([90, 270]) if rng.random() < 0.6 else rng.uniform(0, 360)
        scale = size / (max((corners[1] - corners[0]).max(), 1) * MARGIN) * log_uniform(rng, 0.8, 1.3)
        mirror, to_xy = rng.random() < 0.5, size * (0.5 + rng.normal(0, 0.04, 2))
        matrix = view(corners.mean(axis=0), to_xy, scale, angle_deg, mirror, log_uniform(rng, 0.87, 1.15))
        rgb = warp(self.pixels(sample), matrix, (size, size))
        if rng.random() < 0.35:
            height, width = rng.integers(size // 10, size // 3, 2)
            (y, from_y), (x, from_x) = rng.integers(size - height, size=2), rng.integers(size - width, size=2)
            rgb[y : y + height, x : x + width] = rgb[from_y : from_y + height, from_x : from_x + width].mean(
                axis=(0, 1)
            )
        xy = moved(joints[:, :2], matrix)
        seen = (joints[:, 2] > 0) & ((xy >= 0) & (xy < size)).all(axis=1)
        target = np.column_stack([xy, seen]).astype(np.float32)
        return relight(rgb, rng), target[MIRRORED] if mirror else target
