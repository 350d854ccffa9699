"""Finds what a detector takes for people in the training images, so that the next run dwells on it."""

import logging
from pathlib import Path

import numpy as np

from skyaid.boxes import intersections
from skyaid.detection.detector import Detector
from skyaid.models.folders import read_models
from skyaid.models.runner import cpu_runner
from skyaid_training.data.samples import Pixels, Sample

log = logging.getLogger(__name__)

FILE = "mined_boxes.npy"
SCORES = (0.2, 0.65)  # a surer box is more often someone whom the labels lack
BOXES_PER_IMAGE = 12


def mark_false_boxes(samples: list[Sample], pixels: Pixels, models: str, run: Path) -> None:
    """Fills each sample's `false_xyxy`. The run keeps them, so that it resumes with the same."""
    if not (run / FILE).exists():
        log.info(f"looking for false boxes in {len(samples)} images")
        detector, rows = Detector(cpu_runner(read_models(models).detector), SCORES[0]), [np.zeros((0, 6))]
        for number, sample in enumerate(samples):
            if sample.people_labelled:
                rgb = pixels(sample)
                found = detector([rgb], (rgb.shape[1], rgb.shape[0]))[0]
                rows.append(np.column_stack([np.full(len(found), number), found.xyxy, found.score]))
        np.save(run / FILE, np.vstack(rows))
    table = np.load(run / FILE)
    for sample, mined in zip(samples, np.split(table, table[:, 0].searchsorted(range(1, len(samples)))), strict=True):
        alone = ~intersections(mined[:, None, 1:5], sample.xyxy).any(axis=1)
        sample.false_xyxy = mined[alone & (mined[:, 5] <= SCORES[1]), 1:5][:BOXES_PER_IMAGE]
