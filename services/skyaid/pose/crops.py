"""The square window round a person that the pose model sees, in training and in serving alike."""

from dataclasses import dataclass

import cv2
import numpy as np

from skyaid.boxes import centres, sizes
from skyaid.types import Array

MARGIN = 1.25
PAD_RGB = (114, 114, 114)


@dataclass(frozen=True)
class PoseCrops:
    rows: Array  # which of the frame's people these are
    xyxy: Array
    pixels: Array  # uint8 RGB [N, S, S, 3]

    def __getitem__(self, keep: np.ndarray) -> PoseCrops:
        return PoseCrops(self.rows[keep], self.xyxy[keep], self.pixels[keep])


def cut_people(frame_rgb: np.ndarray, xyxy: np.ndarray, rows: np.ndarray, size_px: int) -> PoseCrops:
    pixels = np.array([cut(frame_rgb, square, size_px) for square in windows(xyxy[rows])], np.uint8)
    return PoseCrops(rows, xyxy[rows], pixels.reshape(-1, size_px, size_px, 3))


def windows(xyxy: np.ndarray) -> np.ndarray:
    """Boxes [N, 4] -> squares [N, 3] as left, top and side, in the same pixels."""
    side = np.maximum(sizes(xyxy) * MARGIN, 1)[:, None]
    return np.hstack([centres(xyxy) - side / 2, side])


def cut(frame_rgb: np.ndarray, window: np.ndarray, size_px: int) -> np.ndarray:
    """One window of a frame as [size_px, size_px, 3], grey where it leaves the frame."""
    left, top, side = (float(value) for value in window)
    shrink = int(side / size_px)
    if shrink >= 2:  # warpAffine samples without averaging, so a large person would alias
        x, y = max(int(left), 0), max(int(top), 0)
        region = frame_rgb[y : int(top + side) + 1, x : int(left + side) + 1]
        if min(region.shape[:2]) >= shrink:
            frame_rgb = cv2.resize(region, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
            left, top, side = (left - x) / shrink, (top - y) / shrink, side / shrink
    scale = size_px / side
    matrix = np.array([[scale, 0, (0.5 - left) * scale - 0.5], [0, scale, (0.5 - top) * scale - 0.5]])
    return cv2.warpAffine(frame_rgb, matrix, (size_px, size_px), borderValue=PAD_RGB)
