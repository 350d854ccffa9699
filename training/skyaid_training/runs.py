"""A run's folder: its recipe, its checkpoint and its curves."""

from functools import partial
from pathlib import Path

import cv2
import torch

from skyaid.errors import OutputError
from skyaid_training.awareness.train import train_awareness
from skyaid_training.detector.train import train_detector
from skyaid_training.fit import CHECKPOINT
from skyaid_training.pose.train import train_pose
from skyaid_training.recipe import (
    RECIPE,
    AwarenessRecipe,
    DetectorRecipe,
    PoseRecipe,
    Recipe,
    TrainedOnImages,
    VerifierRecipe,
)
from skyaid_training.verifier.train import train_verifier

RECIPE_FILE = "recipe.json"


def recipe_of(run: Path) -> Recipe:
    if not (run / CHECKPOINT).exists():
        raise OutputError(f"{run}: no {CHECKPOINT} here. Run `skyaid-train fit` first.")
    return RECIPE.validate_json((run / RECIPE_FILE).read_bytes())


def train(recipe: Recipe, data: Path, run: Path, workers: int = 1, ray_address: str | None = None) -> None:
    """Starts the run, or resumes it."""
    if (run / CHECKPOINT).exists() and recipe_of(run) != recipe:
        raise OutputError(f"{run}: holds a run of another recipe. Give another --run.")
    run.mkdir(parents=True, exist_ok=True)
    (run / RECIPE_FILE).write_bytes(RECIPE.dump_json(recipe, indent=2))
    if isinstance(recipe, TrainedOnImages) and (workers > 1 or ray_address):
        from skyaid_training.cluster import on_ray

        on_ray(partial(_train_here, recipe, data.absolute(), run.absolute()), run, workers, ray_address)
    else:
        _train_here(recipe, data, run)


def _train_here(recipe: Recipe, data: Path, run: Path) -> None:
    cv2.setNumThreads(1)
    torch.manual_seed(recipe.schedule.seed if isinstance(recipe, TrainedOnImages) else recipe.seed)
    if isinstance(recipe, DetectorRecipe):
        train_detector(recipe, data, run)
    elif isinstance(recipe, PoseRecipe):
        train_pose(recipe, data, run)
    elif isinstance(recipe, VerifierRecipe):
        train_verifier(recipe, data, run)
    elif isinstance(recipe, AwarenessRecipe):
        train_awareness(recipe, run)
    else:
        from skyaid_training.yolo import train_yolo  # Ultralytics is an extra

        train_yolo(recipe, data, run)
