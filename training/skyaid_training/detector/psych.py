"""The psychophysical loss of Russell Bernal, Cleland-Huang and Scheirer (WACV 2025).

psych_er_accuracy.csv holds their Psych-ER figures: how often people found the person, by distance and visibility.
"""

from functools import cache
from importlib.resources import files
from typing import Literal

import numpy as np
import torch
from scipy.interpolate import RegularGridInterpolator
from torch import Tensor

BoxLoss = Literal["default", "printed", "stabilised"]

A, B = 0.05, 0.95
# NOMAD's median person at each distance stands in for a distance that was not recorded.
SIZE_PX = (21, 26, 37, 59, 158)
DISTANCE_M = (90, 70, 50, 30, 10)


@cache
def _human_accuracy() -> RegularGridInterpolator:
    rows = [line.split(",") for line in (files(__package__) / "psych_er_accuracy.csv").read_text().split()]
    table = np.array(rows[1:], float)
    return RegularGridInterpolator((table[:, 0], np.array(rows[0][1:], float)), table[:, 1:])


def human_sigma_px(size_px: np.ndarray, visibility: np.ndarray) -> np.ndarray:
    """100 - human accuracy, in pixels of the source frame, for people whose longer side there is `size_px`."""
    distance_m = np.interp(size_px, SIZE_PX, DISTANCE_M)
    return 100 - _human_accuracy()(np.column_stack([distance_m, np.clip(visibility, 10, 100)]))


def psych_loss(kind: BoxLoss, box_loss: Tensor, xyxy: Tensor, true_xyxy: Tensor, sigma_px: Tensor) -> Tensor:
    """`A p + B (1 - p) box_loss` for each box, where p grows with the centre's error. A sigma of 0 means no p."""
    if kind == "default":
        return box_loss
    error_sq = ((xyxy[:, :2] + xyxy[:, 2:] - true_xyxy[:, :2] - true_xyxy[:, 2:]) / 2).square().sum(dim=1)
    surveyed = sigma_px > 0
    if kind == "stabilised":  # with a sigma far under the box's size, a near miss gets no gradient from either term
        sigma_px = torch.maximum(sigma_px, (true_xyxy[:, 2:] - true_xyxy[:, :2]).amax(dim=1) / 2)
    p = surveyed * (1 - torch.exp(-error_sq / (2 * sigma_px.clamp(min=1e-3).square())))
    # As printed, a box with a loss above A / B is paid for moving away, since that raises p.
    keep = (1 - p).detach() if kind == "stabilised" else 1 - p
    return A * p + B * keep * box_loss
