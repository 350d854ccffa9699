"""Scores a detector's model folder through the serving code."""

from dataclasses import dataclass

import numpy as np

from skyaid.boxes import sides
from skyaid.detection.detector import Detector, pyramid
from skyaid.models.runner import Runner
from skyaid.types import Detections
from skyaid_training.data.coco import CLASS_IDS, Sample
from skyaid_training.data.scoring import coco_evaluation

FLOOR = 0.05
IOUS = (0.25, *np.arange(10, 20) / 20)  # recall and false boxes are counted at the first
MAX_BOXES = 100  # for each image in AP, as COCO counts it


@dataclass(frozen=True)
class Curve:
    """One data set's boxes, and which of them were right."""

    score: np.ndarray
    hit: np.ndarray
    targets: int
    megapixels: float
    ap: np.ndarray  # at each of IOUS

    def recall(self, min_score: float) -> float:
        return float((self.hit & (self.score >= min_score)).sum() / max(self.targets, 1))

    def false_per_megapixel(self, min_score: float) -> float:
        return float((~self.hit & (self.score >= min_score)).sum() / self.megapixels)

    def figures(self, min_score: float) -> dict[str, float]:
        figures = {"false_per_megapixel": self.false_per_megapixel(min_score)}
        if self.targets:
            ap = {"ap25": self.ap[0], "ap50": self.ap[1], "ap50_95": self.ap[1:].mean()}
            figures = ap | {"recall": self.recall(min_score)} | figures
        return {name: round(float(value), 3) for name, value in figures.items()}


def evaluate_detector(runner: Runner, samples: list[Sample]) -> Curve:
    """For people; for drones where the set labels no people."""
    class_id = CLASS_IDS["person" if samples[0].people_labelled else "drone"]
    detector, truth, found, pixels = Detector(runner, FLOOR), [], [], 0
    for sample in samples:
        rgb = sample.read()
        pixels += rgb.shape[0] * rgb.shape[1]
        found += _records(sample.image_id, detector(pyramid(rgb), (rgb.shape[1], rgb.shape[0]))[class_id])
        ours = sample.class_id == class_id
        truth += _records(sample.image_id, Detections(sample.xyxy[ours], np.ones(ours.sum())), sample.ignore[ours])

    evaluation = coco_evaluation(truth, found, "bbox", IOUS, [MAX_BOXES, 10 * MAX_BOXES])
    images = [image for image in evaluation.evalImgs if image is not None]
    score, hit, ignored = (
        np.concatenate([np.zeros(0), *(np.atleast_2d(image[key])[0] for image in images)])
        for key in ("dtScores", "dtMatches", "dtIgnore")
    )
    targets = sum(not record["iscrowd"] for record in truth)
    ap = evaluation.eval["precision"][:, :, 0, 0, 0].mean(axis=1)
    return Curve(score[ignored == 0], hit[ignored == 0] > 0, targets, pixels / 1e6, ap)


def _records(image_id: int, boxes: Detections, ignore: np.ndarray | None = None) -> list[dict]:
    crowd = np.zeros(len(boxes), bool) if ignore is None else ignore
    return [
        {
            "image_id": image_id,
            "bbox": [*xyxy[:2], *wh],
            "area": wh[0] * wh[1],
            "score": score,
            "iscrowd": int(is_crowd),
        }
        for xyxy, wh, score, is_crowd in zip(
            boxes.xyxy.tolist(), sides(boxes.xyxy).tolist(), boxes.score.tolist(), crowd, strict=True
        )
    ]
