"""Trains the pose network from a recipe."""

from pathlib import Path

from skyaid_training.fit import fit, load_start
from skyaid_training.pose.crops import Crops
from skyaid_training.pose.loss import pose_loss
from skyaid_training.pose.network import PoseNet
from skyaid_training.recipe import PoseRecipe


def train_pose(recipe: PoseRecipe, data: Path, run: Path) -> None:
    crops, network = (
        Crops(recipe, data),
        PoseNet(recipe.backbone, recipe.width, recipe.pretrained and not recipe.start_from),
    )
    load_start(network, recipe)
    fit(network, crops.crop, pose_loss, recipe.schedule, len(crops.people), run)
