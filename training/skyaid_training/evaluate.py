"""Measures an image model's folder on every data set that has labels for it."""

from pathlib import Path
from typing import Any

from skyaid.errors import InputError, ModelError
from skyaid.models.folders import Model
from skyaid.models.manifest import DetectorManifest, PoseManifest
from skyaid.models.runner import CpuRunner
from skyaid_training.data.coco import read_coco
from skyaid_training.detector.evaluate import evaluate_detector
from skyaid_training.pose.evaluate import evaluate_pose


def evaluate(model: Model[Any], data: Path) -> dict[str, dict[str, float]]:
    """Figures by data set, each on its val.json."""
    sets = {path.parent.name: read_coco(path.parent, "val") for path in sorted(data.glob("*/val.json"))}
    if not sets:
        raise InputError(
            f"{data}: no data set with a val.json. Point --data or SKYAID_DATA at the folder of data sets."
        )
    manifest, runner = model.manifest, CpuRunner(model)
    if isinstance(manifest, DetectorManifest):
        return {name: evaluate_detector(runner, samples).figures(manifest.min_score) for name, samples in sets.items()}
    if isinstance(manifest, PoseManifest):
        posed = {name: samples for name, samples in sets.items() if any(sample.keypoints.any() for sample in samples)}
        return {name: evaluate_pose(runner, manifest.crop_px, samples) for name, samples in posed.items()}
    raise ModelError(f"{model.folder}: only detector and pose models are measured on images.")
