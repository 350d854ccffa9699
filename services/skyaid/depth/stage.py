"""The depth stage's contract, and the estimate from geometry that needs no weights."""

from typing import Protocol

import numpy as np

from skyaid.boxes import sides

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
