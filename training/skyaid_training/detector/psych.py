"""The psychophysical loss of Russell Bernal, Cleland-Huang and Scheirer (WACV 2025).

psych_er_accuracy.csv holds their Psych-ER figures: how often people found the person, by distance and visibility.
"""

from importlib.resources import files
from typing import Literal

import numpy as np
import torch
from scipy.interpolate import RegularGridInterpolator
from torch import Tensor

BoxLoss = Literal["default", "printed", "stabilised"]
BoxFit = Literal["giou", "smooth_l1"]

A, B = 0.05, 0.95
DISTANCES_M, VISIBILITIES = (10, 30, 50, 70, 90), tuple(range(10, 101, 10))
SIZES_PX = (158, 59, 37, 26, 21)  # NOMAD's median person at each distance


def published_accuracy() -> np.ndarray:
    """In percent, by DISTANCES_M (rows) and VISIBILITIES."""
    lines = (files(__package__) / "psych_er_accuracy.csv").read_text().split()
    return np.loadtxt(lines, delimiter=",", skiprows=1)[:, 1:]


def distances_m(size_px: np.ndarray, recorded_m: np.ndarray | float) -> np.ndarray:
    """A person's longer side in the source frame stands in for a distance that was not recorded."""
    return np.where(np.isnan(recorded_m), np.interp(size_px, SIZES_PX[::-1], DISTANCES_M[::-1]), recorded_m)


def human_sigma_px(accuracy: np.ndarray, distance_m: np.ndarray, visibility: np.ndarray) -> np.ndarray:
    """100 - human accuracy, in pixels of the source frame."""
    conditions = np.column_stack([np.clip(distance_m, 10, 90), np.clip(visibility, 10, 100)])
    return np.maximum(100 - RegularGridInterpolator((DISTANCES_M, VISIBILITIES), accuracy)(conditions), 1)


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
