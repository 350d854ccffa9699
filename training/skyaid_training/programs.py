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
from skyaid_training.recipe import DetectorRecipe, PoseRecipe


def write_for_gpu(recipe: DetectorRecipe | PoseRecipe, models: str, out: Path) -> None:
    model, recipe = getattr(read_models(models), recipe.role), recipe.model_copy(update={"start_from": models})
    served: nn.Module
    axes: dict[int, Any] | None
    if isinstance(recipe, DetectorRecipe):
        load_start(retinanet := network_for(recipe).eval(), recipe)
        served, size_hw, names, axes = detector.Served(retinanet), (96, 128), ["pixels", "boxes", "scores"], any_size()
    else:
        load_start(network := PoseNet(recipe.backbone, recipe.width), recipe)
        served, size_hw, names, axes = (
            pose.Served(network),
            (recipe.crop_px, recipe.crop_px),
            ["pixels", "keypoints"],
            None,
        )
    with whole_or_nothing(out / recipe.role, model.folder.resolve() == (out / recipe.role).resolve()) as folder:
        shutil.copytree(model.folder, folder, dirs_exist_ok=True)
        example = torch.zeros(2, *size_hw, 3, dtype=torch.uint8)
        write_program(served, example, names, axes, folder, model.manifest.sha256)
