"""A person's colours, by which tracking recognises them."""

import cv2
import numpy as np

from skyaid.observation import APPEARANCE_SIZE, COLOUR_BINS

GRID_WH = (6, 12)


def appearance(frame_rgb: np.ndarray, xyxy: np.ndarray) -> np.ndarray:
    """[N, APPEARANCE_SIZE] of unit length: the root of a colour histogram for the upper and the lower half."""
    patches = np.zeros((len(xyxy), *GRID_WH[::-1], 3), np.uint8)
    for patch, (x1, y1, x2, y2) in zip(patches, xyxy, strict=True):
        inset = (x2 - x1) / 5  # the sides of a box are mostly background
        patch[:] = cv2.resize(frame_rgb[int(y1) : int(y2) + 1, int(x1 + inset) : int(x2 - inset) + 1], GRID_WH)
    # Each pixel is shared between its two nearest bins on each channel, so a change of light moves the vector gently.
    level = np.sqrt(patches.reshape(len(xyxy), 2, GRID_WH[0] * GRID_WH[1] // 2, 3, 1) / np.float32(255))
    share = np.maximum(1 - np.abs(level * (COLOUR_BINS - 1) - np.arange(COLOUR_BINS, dtype=np.float32)), 0)
    counts = np.einsum("nhpr,nhpg,nhpb->nhrgb", share[..., 0, :], share[..., 1, :], share[..., 2, :])
    return np.sqrt(counts.reshape(len(xyxy), APPEARANCE_SIZE) / (GRID_WH[0] * GRID_WH[1]))
