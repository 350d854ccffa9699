"""Measures an image model's folder on every data set that has labels for it."""

from pathlib import Path
from typing import Any

from skyaid.detection.detector import Detector
from skyaid.errors import InputError, ModelError
from skyaid.models.folders import Model
from skyaid.models.manifest import DetectorManifest, PoseManifest
from skyaid.models.runner import cpu_runner
from skyaid_training.data.sets import is_set, read_set
from skyaid_training.detector.evaluate import FLOOR, evaluate_detector
from skyaid_training.detector.plots import plot_evaluation
from skyaid_training.pose.evaluate import evaluate_pose


def evaluate(model: Model[Any], data: Path, plots: Path | None = None) -> dict[str, dict[str, float]]:
    """Figures by data set, each on its check images. `data` is one set, or a folder of them."""
    folders = [data] if is_set(data) else sorted(filter(is_set, data.glob("*")))
    sets = {folder.resolve().name: samples for folder in folders if (samples := read_set(folder, "val"))}
    if not sets:
        raise InputError(f"{data}: no data set with check images. Point --data or SKYAID_DATA at the sets' folder.")
    manifest, runner = model.manifest, cpu_runner(model)
    if isinstance(manifest, PoseManifest):
        posed = {name: samples for name, samples in sets.items() if any(sample.keypoints.any() for sample in samples)}
        return {name: evaluate_pose(runner, manifest.crop_px, samples) for name, samples in posed.items()}
    if not isinstance(manifest, DetectorManifest):
        raise ModelError(f"{model.folder}: only detector and pose models are measured on images.")
    figures = {}
    for name, samples in sets.items():
        curve = evaluate_detector(Detector(runner, min(FLOOR, manifest.min_score), manifest.view), samples)
        figures[name] = curve.figures(manifest.min_score)
        if plots is not None and curve.targets:
            plots.mkdir(parents=True, exist_ok=True)
            plot_evaluation(curve, manifest.min_score, f"{manifest.name} on {name}", plots / f"{name}.png")
    return figures
