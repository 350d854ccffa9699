"""Measures an image model's folder on every data set that has labels for it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from skyaid.detection.detector import Detector
from skyaid.errors import InputError, ModelError
from skyaid.models.folders import MANIFEST_FILE, STARTER, Model, read_model, read_models
from skyaid.models.manifest import DetectorManifest, PoseManifest, VerifierManifest
from skyaid.models.runner import cpu_runner
from skyaid.pipeline.local import default_threads
from skyaid.pipeline.stages import Stages, build_stages
from skyaid.settings import Options
from skyaid_training.data.sets import is_set, read_set
from skyaid_training.detector.evaluate import FLOOR, evaluate_detector
from skyaid_training.detector.plots import plot_evaluation
from skyaid_training.pose.evaluate import evaluate_pose
from skyaid_training.verifier.evaluate import search_photos


def detector_in(models: Path) -> Model[DetectorManifest]:
    """That of a set's folder, or else the starter's."""
    return read_model((models if (models / "detector" / MANIFEST_FILE).exists() else STARTER) / "detector")


def search_stages(detector: Model[DetectorManifest], verifier: Model[VerifierManifest]) -> Stages:
    return build_stages(
        replace(read_models("starter"), detector=detector, verifier=verifier), Options(), default_threads()
    )


def evaluate(model: Model[Any], data: Path, models: Path, plots: Path | None = None) -> dict[str, dict[str, float]]:
    """Figures by data set, each on its check images. `data` is one set, or a folder of them.

    A verifier is measured behind the detector of the set in `models`.
    """
    folders = [data] if is_set(data) else sorted(filter(is_set, data.glob("*")))
    sets = {folder.resolve().name: samples for folder in folders if (samples := read_set(folder, "val"))}
    if not sets:
        raise InputError(f"{data}: no data set with check images. Point --data or SKYAID_DATA at the sets' folder.")
    manifest = model.manifest
    if isinstance(manifest, PoseManifest):
        runner = cpu_runner(model)
        posed = {name: samples for name, samples in sets.items() if any(sample.keypoints.any() for sample in samples)}
        return {name: evaluate_pose(runner, manifest.crop_px, samples) for name, samples in posed.items()}
    if isinstance(manifest, VerifierManifest):
        stages, threshold = search_stages(detector_in(models), model), manifest.likely_score
        curves = {name: search_photos(stages, some).curve for name, some in sets.items() if some[0].people_labelled}
    elif isinstance(manifest, DetectorManifest):
        threshold = manifest.min_score
        detector = Detector(cpu_runner(model), min(FLOOR, threshold), manifest.view)
        curves = {name: evaluate_detector(detector, samples) for name, samples in sets.items()}
    else:
        raise ModelError(f"{model.folder}: only detector, verifier and pose models are measured on images.")
    for name, curve in curves.items():
        if plots is not None and curve.targets:
            plots.mkdir(parents=True, exist_ok=True)
            plot_evaluation(curve, threshold, f"{manifest.name} on {name}", plots / f"{name}.png")
    return {name: curve.figures(threshold) for name, curve in curves.items()}
