"""Exports a trained detector to the `detector/1` contract, with thresholds chosen on the `tune` slice."""

import copy
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from skyaid.detection.detector import Detector
from skyaid.errors import InputError
from skyaid.models.classes import PERSON
from skyaid.models.folders import Model
from skyaid.models.importing.writing import any_size, check_parity, to_onnx, write_manifest
from skyaid.models.manifest import DetectorManifest
from skyaid.models.runner import cpu_runner
from skyaid_training.detector.evaluate import FLOOR, Curve, evaluate_detector
from skyaid_training.detector.retinanet import RetinaNet
from skyaid_training.detector.scenes import Scenes, source_samples
from skyaid_training.detector.train import network_for
from skyaid_training.export import CALIBRATION_IMAGES, image_model, to_int8
from skyaid_training.fit import load_average
from skyaid_training.recipe import DetectorRecipe

RECALL_WEIGHT = 2.0  # the beta of the F-score that sets min_score: a missed person is the worst fault


class Served(nn.Module):
    def __init__(self, network: RetinaNet) -> None:
        super().__init__()
        self.network = copy.deepcopy(network)
        self.network.untie()

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        boxes, logits = self.network(pixels)
        return boxes, logits.sigmoid()


def export_detector(recipe: DetectorRecipe, data: Path, run: Path, folder: Path, int8: bool) -> Model[DetectorManifest]:
    network = network_for(recipe)
    load_average(network, run)
    served = Served(network)
    graph = to_onnx(served, torch.zeros(2, 96, 128, 3, dtype=torch.uint8), ["pixels", "boxes", "scores"], any_size())
    scenes, rng = Scenes(recipe, data, run), np.random.default_rng(recipe.schedule.seed)
    calibration = [scenes.tile(rng)[0] for _ in range(CALIBRATION_IMAGES)] if int8 else None
    check_parity(served, graph, scenes.tile(rng)[0][None])
    common = image_model(recipe, network, to_int8(graph, calibration) if calibration else graph, int8, folder)
    model = Model(DetectorManifest(**common, min_score=FLOOR, follow_score=FLOOR, sure_score=FLOOR), folder)

    detector = Detector(cpu_runner(model), FLOOR)
    # Where labels leave people out, false boxes cannot be counted; and mere empty ground would raise the threshold.
    slices = [source_samples(source, data, "tune") for source in recipe.sources if source.mine]
    peopled = [samples for samples in slices if any((~one.ignore & (one.class_id == PERSON)).any() for one in samples)]
    curves = [evaluate_detector(detector, samples) for samples in peopled]
    if not any(curve.targets for curve in curves):
        raise InputError(f"{data}: nobody is in the images kept back for choosing a threshold. Add images with people.")
    min_score = best_threshold(curves, RECALL_WEIGHT)
    return write_manifest(
        model, min_score=min_score, follow_score=round(0.6 * min_score, 2), sure_score=best_threshold(curves, 0.7)
    )


def best_threshold(curves: list[Curve], beta: float) -> float:
    """The score with the best F-beta over all the sets' boxes."""

    def f_score(threshold: float) -> float:
        hits = sum(int(curve.hit[curve.score >= threshold].sum()) for curve in curves)
        kept = sum(int((curve.score >= threshold).sum()) for curve in curves)
        return hits / max(beta**2 * sum(curve.targets for curve in curves) + kept, 1)

    return max((np.arange(10, 91) / 100).tolist(), key=f_score)
