"""Trains one recipe under each box loss and several seeds, and sets the results side by side."""

from collections import defaultdict
from pathlib import Path
from typing import get_args

import numpy as np
import torch

from skyaid.detection.detector import Detector
from skyaid_training.data.sets import read_set
from skyaid_training.detector.evaluate import FLOOR, HALF, TOUCH, Curve, evaluate_detector
from skyaid_training.detector.export import Served
from skyaid_training.detector.psych import BoxLoss
from skyaid_training.detector.train import network_for
from skyaid_training.fit import load_average
from skyaid_training.pyramid import STRIDES
from skyaid_training.recipe import DetectorRecipe
from skyaid_training.runs import train

FALSE_PER_MEGAPIXEL = 20  # recall is compared where every model raises this many false boxes


def compare_losses(recipe: DetectorRecipe, data: Path, folder: Path, seeds: int) -> str:
    """A Markdown table of mean and standard deviation over the seeds, on the first source's check images."""
    samples = read_set(data / recipe.sources[0].name, "val")
    rows: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for seed in range(seeds):
        for loss in get_args(BoxLoss):
            plan = recipe.model_copy(
                update={"box_loss": loss, "schedule": recipe.schedule.model_copy(update={"seed": seed})}
            )
            train(plan, data, run := folder / f"{loss}-{seed}")
            load_average(network := network_for(plan), run)
            for name, value in _measures(evaluate_detector(_detector(Served(network)), samples)).items():
                rows[name][loss].append(100 * value)
    lines = [["%", *get_args(BoxLoss)], ["---"] * 4]
    for name, by_loss in rows.items():
        lines.append([name, *(f"{np.mean(v):.1f} ± {np.std(v, ddof=len(v) > 1):.1f}" for v in by_loss.values())])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _detector(served: Served) -> Detector:
    @torch.no_grad()
    def runner(batch: np.ndarray) -> dict[str, np.ndarray]:
        boxes, scores = served(torch.from_numpy(batch))
        # The finest level alone: a short run on small people leaves the others untrained, and their boxes are noise.
        finest = batch.shape[1] * batch.shape[2] // STRIDES[0] ** 2
        return {"boxes": boxes[:, :finest].numpy(), "scores": scores[:, :finest].numpy()}

    return Detector(runner, FLOOR)


def _measures(curve: Curve) -> dict[str, float]:
    threshold, cells = curve.score_for(FALSE_PER_MEGAPIXEL), curve.cells()
    measures = {"AP at IoU > 0": curve.ap[TOUCH], "AP50": curve.ap[HALF], "AP50:95": curve.ap[HALF:].mean()}
    for axis, label in enumerate(("at {} m", "{}% visible")):
        for value in sorted({cell[axis] for cell in cells}):
            among = np.any([targets for cell, targets in cells.items() if cell[axis] == value], axis=0)
            measures[f"Recall {label.format(value)} (n = {among.sum()})"] = curve.recall(threshold, HALF, among)
    return measures
