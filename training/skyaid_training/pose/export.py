"""Exports a trained pose network to the `pose/1` contract."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from skyaid.models.folders import Model
from skyaid.models.importing.writing import check_parity, to_onnx, write_manifest
from skyaid.models.manifest import PoseManifest
from skyaid.skeleton import MIRRORED
from skyaid_training.export import CALIBRATION_IMAGES, image_model, to_int8
from skyaid_training.fit import load_average
from skyaid_training.pose.crops import Crops
from skyaid_training.pose.network import PoseNet
from skyaid_training.recipe import PoseRecipe

PEAK_CELLS = 2.5


class Served(nn.Module):
    """A joint is the mean of its map near the peak. Its score is the probability held there, if it is in view.

    The crop and its mirror image are averaged, so that left and right fare alike.
    """

    def __init__(self, network: PoseNet) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: Tensor) -> Tensor:
        count, (maps, in_view) = pixels.shape[0], self.network(torch.cat([pixels, pixels.flip(2)]))
        maps = (maps[:count] + maps[count:, MIRRORED].flip(3)) / 2
        in_view = (in_view[:count] + in_view[count:, MIRRORED]) / 2
        side, p = maps.shape[3], maps.flatten(2).softmax(dim=2)
        cell, peak = torch.arange(side * side), p.argmax(dim=2, keepdim=True)
        x, y = (cell % side).float(), (cell // side).float()
        near = p * (((x - x[peak]).abs() <= PEAK_CELLS) & ((y - y[peak]).abs() <= PEAK_CELLS))
        mass = near.sum(dim=2)
        xy = [((near * along).sum(dim=2) / mass + 0.5) / side for along in (x, y)]
        return torch.stack([*xy, mass * in_view.sigmoid()], dim=2)


def export_pose(recipe: PoseRecipe, data: Path, run: Path, folder: Path, int8: bool) -> Model[PoseManifest]:
    network = PoseNet(recipe.backbone, recipe.width)
    load_average(network, run)
    example = torch.zeros(2, recipe.crop_px, recipe.crop_px, 3, dtype=torch.uint8)
    graph = to_onnx(Served(network), example, ["pixels", "keypoints"])
    crops, rng = Crops(recipe, data), np.random.default_rng(recipe.schedule.seed)
    calibration = [crops.crop(rng)[0] for _ in range(CALIBRATION_IMAGES)] if int8 else None
    check_parity(Served(network), graph, crops.crop(rng)[0][None])
    common = image_model(recipe, network, to_int8(graph, calibration) if calibration else graph, int8, folder)
    return write_manifest(Model(PoseManifest(**common, crop_px=recipe.crop_px), folder))
