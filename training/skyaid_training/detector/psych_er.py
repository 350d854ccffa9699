"""Reads Psych-ER, the survey in which people searched NOMAD's images (Russell Bernal, Cleland-Huang and Scheirer)."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import cv2
import numpy as np

from skyaid.errors import InputError
from skyaid_training.data.nomad import actor_and_distance_m
from skyaid_training.detector.psych import DISTANCES_M, VISIBILITIES, published_accuracy

HEATMAP_SCALE = 8


@dataclass(frozen=True)
class Answer:
    image: str
    image_id: str
    distance_m: float
    visibility: float
    latency_s: float
    iou: float  # of the circle that was drawn with the true box


def read_answers(folder: Path) -> list[Answer]:
    path = folder / "results.json"
    try:
        return [
            Answer(
                PureWindowsPath(entry["name"]).stem,
                str(entry["imageid"]),
                actor_and_distance_m(entry["name"])[1],
                float(entry["visibility"]),
                float(entry["latency"]) / 1000,
                circle_iou(entry["circle"], entry["bbox"]) if entry.get("circle") else 0.0,
            )
            for survey in json.loads(path.read_bytes())
            for entry in survey["data"]
        ]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: not Psych-ER's results ({type(error).__name__}: {error}).") from error


def circle_iou(circle: list[float], xywh: list[float]) -> float:
    (cx, cy, radius), (x, y, width, height) = map(float, circle), map(float, xywh)
    left, right = max(x, cx - radius), min(x + width, cx + radius)
    if left >= right:
        return 0.0
    across = np.linspace(left, right, 501)
    half = np.sqrt(np.maximum(radius**2 - (across - cx) ** 2, 0))
    shared = float(np.trapezoid(np.maximum(np.minimum(cy + half, y + height) - np.maximum(cy - half, y), 0), across))
    return shared / (np.pi * radius**2 + width * height - shared)


def table(answers: list[Answer], measure: Callable[[Answer], float]) -> np.ndarray:
    """The mean by distance (rows) and visibility; NaN where nobody was asked.

    Each image counts once, or the few easy controls that every survey repeats would fill their cells.
    """
    cells: dict[tuple[float, float], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for answer in answers:
        cells[answer.distance_m, answer.visibility][answer.image].append(measure(answer))
    means = {cell: np.mean([np.mean(values) for values in images.values()]) for cell, images in cells.items()}
    return np.array([[means.get((d, v), np.nan) for v in VISIBILITIES] for d in DISTANCES_M])


def accuracy(answers: list[Answer]) -> np.ndarray:
    """In percent at IoU > 0, with the published figure in any cell that these answers leave empty."""
    measured = table(answers, lambda answer: 100.0 * (answer.iou > 0))
    return np.where(np.isnan(measured), published_accuracy(), measured)


def heatmap(folder: Path, image_id: str, size_wh: tuple[int, int]) -> np.ndarray:
    """How long the searchers' magnifiers rested on each place, summed over the surveys, at an eighth of the size."""
    total = np.zeros((size_wh[1] // HEATMAP_SCALE, size_wh[0] // HEATMAP_SCALE), np.float32)
    paths = [path for survey in sorted(folder.glob("heatmaps/*")) if (path := survey / f"{image_id}.json").is_file()]
    if not paths:
        raise InputError(f"{folder}: no heatmaps of image {image_id}.")
    for path in paths:
        for x, y, radius, time in json.loads(path.read_bytes()):
            centre, size = (round(x / HEATMAP_SCALE), round(y / HEATMAP_SCALE)), round(radius / HEATMAP_SCALE)
            total += cv2.circle(np.zeros_like(total), centre, size, float(time), -1)
    return total
