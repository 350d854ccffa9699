"""Training crops for the verifier: whatever a detector takes for people in a detector recipe's own tiles."""

from pathlib import Path

import numpy as np
from numpy.random import Generator

from skyaid.boxes import areas, intersections, iou
from skyaid.crops import review_crop
from skyaid.detection.detector import Detector
from skyaid.errors import InputError
from skyaid.models.classes import DRONE, PERSON
from skyaid.models.folders import read_models
from skyaid.models.runner import cpu_runner
from skyaid.verification.crops import verifier_input
from skyaid_training.detector.evaluate import FLOOR
from skyaid_training.detector.scenes import KIND, Scenes
from skyaid_training.recipe import VerifierRecipe

CROPS = 4  # in one example
FROM_A_TILE = 1, 2  # true boxes and false ones, at most; people are the commoner
IOU_RANGE = 0.15, 0.5  # over which a box's label rises from 0 to 1
MAX_BARE_TILES = 1000


class Candidates:
    def __init__(self, recipe: VerifierRecipe, data: Path, run: Path) -> None:
        self._size_px, self.scenes = recipe.crop_px, Scenes(recipe.detector_recipe(), data, run)
        self._detector = Detector(cpu_runner(read_models(recipe.candidates_from).detector), FLOOR)

    def drawn(self, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """So many crops, and their labels."""
        rng = np.random.default_rng(seed)
        crops, labels = zip(*(self.example(rng) for _ in range(count // CROPS)), strict=True)
        return np.concatenate(crops), np.concatenate(labels)

    def example(self, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
        """uint8 [CROPS, S, S, 4], and for each crop how far its box is a person's."""
        crops, labels = [], []
        for _ in range(MAX_BARE_TILES):
            rgb, truth = self.scenes.tile(rng)
            found = self._detector([rgb], (rgb.shape[1], rgb.shape[0]))[PERSON]
            label = _labels(found.xyxy, truth)
            # People are drawn evenly, so that the faint ones count. False boxes are drawn by how convincing they are.
            for weight, count in zip((label >= 0.5, (label < 0.5) * found.score**2), FROM_A_TILE, strict=True):
                drawn = np.argsort(weight / -rng.exponential(size=len(weight)))[: min(count, np.count_nonzero(weight))]
                crops += [verifier_input(review_crop(rgb, box), self._size_px) for box in found.xyxy[drawn]]
                labels += label[drawn].tolist()
            if len(crops) >= CROPS:
                return np.array(crops[:CROPS]), np.array(labels[:CROPS], np.float32)
        raise InputError("The detector finds almost nothing in these sets, so a verifier has nothing to learn from.")


def _labels(xyxy: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """NaN for a box that is on nobody, where people may be unlabelled."""
    overlap = iou(xyxy[:, None], truth[truth[:, KIND] == PERSON, :4]).max(axis=1, initial=0)
    label = np.interp(overlap, IOU_RANGE, (0, 1))
    unlabelled = intersections(xyxy[:, None], truth[truth[:, KIND] > DRONE, :4]).sum(axis=1) > 0.2 * areas(xyxy)
    return np.where(unlabelled & (label < 0.5), np.nan, label)
