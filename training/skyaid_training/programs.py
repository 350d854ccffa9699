"""Adds a `torch.export` program to an exported model, from the float weights that it keeps."""

import shutil
from pathlib import Path
from typing import Any

import torch
from torch import nn

from skyaid.models.folders import read_models
from skyaid.models.importing.writing import any_size, whole_or_nothing, write_program
from skyaid_training.detector import export as detector
from skyaid_training.detector.train import network_for
from skyaid_training.fit import load_start
from skyaid_training.pose import export as pose
from skyaid_training.pose.network import PoseNet
from skyaid_training.recipe import DetectorRecipe, PoseRecipe, TrainedOnImages
from skyaid_training.verifier import export as verifier
from skyaid_training.verifier.network import VerifierNet


def write_for_gpu(recipe: TrainedOnImages, models: str, out: Path) -> None:
    model, recipe = getattr(read_models(models), recipe.role), recipe.model_copy(update={"start_from": models})
    served: nn.Module
    axes: dict[int, Any] | None = None
    if isinstance(recipe, DetectorRecipe):
        load_start(retinanet := network_for(recipe).eval(), recipe)
        served, shape, names, axes = detector.Served(retinanet), (96, 128, 3), ["pixels", "boxes", "scores"], any_size()
    elif isinstance(recipe, PoseRecipe):
        load_start(network := PoseNet(recipe.backbone, recipe.width), recipe)
        served, shape, names = pose.Served(network), (recipe.crop_px, recipe.crop_px, 3), ["pixels", "keypoints"]
    else:
        load_start(encoder := VerifierNet(recipe), recipe)
        served, shape, names = verifier.Served(encoder), (recipe.crop_px, recipe.crop_px, 4), verifier.NAMES
    with whole_or_nothing(out / recipe.role, model.folder.resolve() == (out / recipe.role).resolve()) as folder:
        shutil.copytree(model.folder, folder, dirs_exist_ok=True)
        example = torch.zeros(2, *shape, dtype=torch.uint8)
        write_program(served, example, names, axes, folder, model.manifest.sha256)
