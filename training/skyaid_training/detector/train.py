"""Trains the detector from a recipe."""

from pathlib import Path

from skyaid_training.detector.loss import DetectorLoss
from skyaid_training.detector.retinanet import RetinaNet
from skyaid_training.detector.scenes import Scenes
from skyaid_training.fit import fit, load_start
from skyaid_training.recipe import DetectorRecipe


def network_for(recipe: DetectorRecipe, pretrained: bool = False) -> RetinaNet:
    return RetinaNet(recipe.backbone, recipe.width, pretrained, recipe.tower_depth)


def train_detector(recipe: DetectorRecipe, data: Path, run: Path) -> None:
    scenes = Scenes(recipe, data, run)
    network = network_for(recipe, recipe.pretrained and not recipe.start_from)
    load_start(network, recipe)
    loss = DetectorLoss(recipe.tile_px, recipe.box_loss, recipe.box_fit)
    fit(network, scenes.tile, loss, recipe.schedule, sum(map(len, scenes.samples)), run)
