"""Scores a detector through the serving code."""

from dataclasses import dataclass

import numpy as np

from skyaid.boxes import sides, sizes
from skyaid.detection.detector import Detector
from skyaid.models.classes import DRONE, PERSON
from skyaid.types import Detections
from skyaid_training.data.samples import Sample
from skyaid_training.data.scoring import coco_evaluation
from skyaid_training.detector.psych import DISTANCES_M, distances_m

FLOOR = 0.1
IOUS = (1e-6, 0.25, *np.arange(10, 20) / 20)
TOUCH, QUARTER, HALF = 0, 1, 2  # rows of IOUS; recall and false boxes are counted at a quarter
MAX_BOXES = 100  # for each image in AP, as COCO counts it
FALSE_RATES = (0.1, 1, 10)  # per megapixel
MOST = 0.9  # of the people who are found at any score
RESAMPLES = 200


@dataclass(frozen=True)
class Curve:
    """One data set's boxes and targets."""

    score: np.ndarray
    hit: np.ndarray
    photo: np.ndarray  # which of the set's images each box is in
    counted: np.ndarray  # which of the given boxes these are; the rest lie in regions to ignore
    photos: int
    found_at: np.ndarray  # [IOUS, targets]: the score of the box that found each target, or 0
    distance_m: np.ndarray
    visibility: np.ndarray
    megapixels: float
    ap: np.ndarray  # at each of IOUS

    @property
    def targets(self) -> int:
        return len(self.visibility)

    def recall(self, min_score: float, iou: int = QUARTER, among: np.ndarray | None = None) -> float:
        found = self.found_at[iou, slice(None) if among is None else among] >= min_score
        return float(found.mean()) if len(found) else np.nan

    def false_per_megapixel(self, min_score: float) -> float:
        return float((~self.hit & (self.score >= min_score)).sum() / self.megapixels)

    def score_for(self, false_per_megapixel: float) -> float:
        """The lowest threshold that gives no more false boxes than this."""
        false, allowed = np.sort(self.score[~self.hit])[::-1], int(false_per_megapixel * self.megapixels)
        return float(np.nextafter(false[allowed], 1)) if allowed < len(false) else 1e-9

    def false_before_most(self, weights: np.ndarray) -> float:
        """The false boxes that a reviewer passes before most people, with each photo counted `weights` times."""
        order = np.argsort(-self.score, kind="stable")
        hit, weight = self.hit[order], weights[self.photo[order]]
        reached = np.cumsum(hit * weight)
        return float((~hit * weight)[reached < MOST * (hit @ weight)].sum())

    def workload(self, min_score: float) -> dict[str, float]:
        """What a team feels. `_low` and `_high` bound 90% of the figures that resampled sets of photos give."""
        false = np.bincount(self.photo[~self.hit & (self.score >= min_score)], minlength=self.photos)
        measures = {"false_per_photo": lambda weights: false @ weights / self.photos}
        measures |= {"false_before_90_percent": self.false_before_most} if self.hit.any() else {}
        resampled = np.random.default_rng(0).multinomial(self.photos, np.full(self.photos, 1 / self.photos), RESAMPLES)
        figures: dict[str, float] = {}
        for name, measure in measures.items():
            low, high = np.quantile([*map(measure, resampled)], (0.05, 0.95))
            figures |= {name: measure(np.ones(self.photos)), f"{name}_low": low, f"{name}_high": high}
        return figures

    def cells(self) -> dict[tuple[int, int], np.ndarray]:
        """The targets in each cell of the survey's grid of distance and visibility."""
        distance = np.array(DISTANCES_M)[np.abs(self.distance_m[:, None] - DISTANCES_M).argmin(axis=1)].tolist()
        keys = list(zip(distance, (5 * np.round(self.visibility / 5)).astype(int).tolist(), strict=True))
        return {cell: np.array([key == cell for key in keys]) for cell in sorted(set(keys))}

    def figures(self, min_score: float) -> dict[str, float]:
        figures = {"photos": self.photos} | self.workload(min_score)
        if self.targets:
            figures |= {"ap0": self.ap[TOUCH], "ap25": self.ap[QUARTER], "ap50": self.ap[HALF]}
            figures |= {"ap50_95": self.ap[HALF:].mean(), "recall": self.recall(min_score)}
            figures["recall_at_any_score"] = self.recall(1e-9)
        figures["false_per_megapixel"] = self.false_per_megapixel(min_score)
        if self.targets:
            figures |= {f"recall_at_{rate:g}_false": self.recall(self.score_for(rate)) for rate in FALSE_RATES}
        return {name: round(float(value), 3) for name, value in figures.items()}


def evaluate_detector(detector: Detector, samples: list[Sample]) -> Curve:
    """For people; for drones where the set labels no people."""
    class_id = PERSON if samples[0].people_labelled else DRONE
    found, pixels = [], 0
    for sample in samples:
        rgb = sample.read()
        pixels += rgb.shape[0] * rgb.shape[1]
        found.append(detector(detector.pyramid(rgb), (rgb.shape[1], rgb.shape[0]))[class_id])
    return curve_of(samples, found, pixels / 1e6, class_id)


def curve_of(samples: list[Sample], boxes: list[Detections], megapixels: float, class_id: int = PERSON) -> Curve:
    truth, found, conditions = [], [], []
    for sample, in_sample in zip(samples, boxes, strict=True):
        ours = sample.class_id == class_id
        found += _records(sample.image_id, in_sample)
        truth += _records(sample.image_id, Detections(sample.xyxy[ours], np.ones(ours.sum())), sample.ignore[ours])
        conditions.append(
            np.column_stack([distances_m(sizes(sample.xyxy), sample.distance_m), sample.visibility])[ours]
        )

    evaluation = coco_evaluation(truth, found, "bbox", IOUS, [MAX_BOXES, 10 * MAX_BOXES])
    scores = np.array([0, *(record["score"] for record in found)])  # by id, which counts from 1
    found_at, hit, counted = np.zeros((len(IOUS), len(truth))), np.zeros(len(scores), bool), np.zeros(len(scores), bool)
    for image in filter(None, evaluation.evalImgs):
        found_at[:, np.array(image["gtIds"], int) - 1] = scores[image["gtMatches"].astype(int)]
        hit[image["dtIds"]], counted[image["dtIds"]] = image["dtMatches"][QUARTER] > 0, ~image["dtIgnore"][QUARTER]
    real = np.array([not record["iscrowd"] for record in truth], bool)
    distance_m, visibility = np.vstack(conditions)[real].T
    ap = evaluation.eval["precision"][:, :, 0, 0, 0].mean(axis=1)
    photo = np.repeat(np.arange(len(samples)), [*map(len, boxes)])[counted[1:]]
    of_boxes = scores[counted], hit[counted], photo, counted[1:], len(samples)
    return Curve(*of_boxes, found_at[:, real], distance_m, visibility, megapixels, ap)


def _records(image_id: int, boxes: Detections, ignore: np.ndarray | None = None) -> list[dict]:
    crowd = np.zeros(len(boxes), bool) if ignore is None else ignore
    rows = zip(boxes.xyxy.tolist(), sides(boxes.xyxy).tolist(), boxes.score.tolist(), crowd.tolist(), strict=True)
    return [
        {"image_id": image_id, "bbox": [*xyxy[:2], *wh], "area": wh[0] * wh[1], "score": score, "iscrowd": is_crowd}
        for xyxy, wh, score, is_crowd in rows
    ]
