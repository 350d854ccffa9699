"""The depth stage's contract, filled from geometry or by a depth network."""

from typing import Protocol

import numpy as np

from skyaid.boxes import sides
from skyaid.models.runner import Runner

HORIZON_ABOVE_FRAME = 0.5  # in frame heights; the camera's pitch is unknown, and a drone looks down
GROUND_WEIGHT = 0.6


class DepthStage(Protocol):
    def __call__(self, thumbnail_rgb: np.ndarray, frame_wh: tuple[int, int], xyxy: np.ndarray) -> np.ndarray:
        """For each box, a positive number that grows with distance. Only ratios within one frame have a meaning."""


def depth_from_geometry(thumbnail_rgb: np.ndarray, frame_wh: tuple[int, int], xyxy: np.ndarray) -> np.ndarray:
    """Further people are smaller, and touch the ground higher in the frame. The pixels are not used.

    Ground contact counts for more, since kneeling shrinks a person without moving them away.
    """
    by_size = frame_wh[1] / np.maximum(np.linalg.norm(sides(xyxy), axis=-1), 1)
    by_ground = (1 + HORIZON_ABOVE_FRAME) / (np.maximum(xyxy[..., 3], 0) / frame_wh[1] + HORIZON_ABOVE_FRAME)
    return by_size ** (1 - GROUND_WEIGHT) * by_ground**GROUND_WEIGHT


class ModelDepth:
    """From a depth network's map: the median over the middle of each box, against that of the whole picture."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def __call__(self, thumbnail_rgb: np.ndarray, frame_wh: tuple[int, int], xyxy: np.ndarray) -> np.ndarray:
        if not len(xyxy):
            return np.zeros(0)
        disparity = np.maximum(self._runner(thumbnail_rgb[None])["disparity"][0], 0)
        last_xy, quarter = np.array(disparity.shape[::-1]) - 1, sides(xyxy) / 4
        middles = np.stack([xyxy[:, :2] + quarter, xyxy[:, 2:] - quarter], axis=1) / frame_wh * (last_xy + 1)
        near = [
            np.median(disparity[y1 : y2 + 1, x1 : x2 + 1])
            for (x1, y1), (x2, y2) in middles.astype(int).clip(0, last_xy)
        ]
        floor = disparity.max() / 100 + 1e-6  # a relative model puts the furthest things at 0
        return (np.median(disparity) + floor) / (np.array(near) + floor)
