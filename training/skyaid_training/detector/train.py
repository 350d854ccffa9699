"""Trains the detector from a recipe."""

from pathlib import Path

from skyaid_training.detector.loss import DetectorLoss
from skyaid_training.detector.retinanet import RetinaNet
from skyaid_training.detector.scenes import Scenes
from skyaid_training.fit import fit
from skyaid_training.recipe import DetectorRecipe


def train_detector(recipe: DetectorRecipe, data: Path, run: Path) -> None:
    scenes = Scenes(recipe, data)
    model = RetinaNet(recipe.backbone, recipe.width, recipe.pretrained)
    fit(model, scenes.tile, DetectorLoss(recipe.tile_px, recipe.box_loss), recipe.schedule, run)
