"""Trains the pose network from a recipe."""

from pathlib import Path

from skyaid_training.fit import fit
from skyaid_training.pose.crops import Crops
from skyaid_training.pose.loss import pose_loss
from skyaid_training.pose.network import PoseNet
from skyaid_training.recipe import PoseRecipe


def train_pose(recipe: PoseRecipe, data: Path, run: Path) -> None:
    crops = Crops(recipe, data)
    fit(PoseNet(recipe.backbone, recipe.width, recipe.pretrained), crops.crop, pose_loss, recipe.schedule, run)
