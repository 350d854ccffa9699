"""What is kept of a person's pixels: colours to recognise them by, and a crop for whoever reviews the sighting."""

from dataclasses import dataclass

import cv2
import numpy as np

from skyaid.detection.detector import shrunk

GRID_WH = (6, 12)
COLOUR_BINS = 4
APPEARANCE_SIZE = 2 * COLOUR_BINS**3
CROP_PX = 256
CONTEXT, MIN_CONTEXT_PX = 1.6, 112  # a crop's side: so many times the box's, and at least so many pixels


@dataclass(frozen=True)
class Crop:
    jpeg: bytes
    box: tuple[float, float, float, float]  # the person, as shares of the crop's width and height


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


def review_crop(frame_rgb: np.ndarray, xyxy: np.ndarray) -> Crop:
    """The person with some of their surroundings, and nothing drawn over them."""
    (x1, y1, x2, y2), (frame_height, frame_width) = xyxy.tolist(), frame_rgb.shape[:2]
    side = int(max(CONTEXT * (x2 - x1), CONTEXT * (y2 - y1), MIN_CONTEXT_PX))
    width, height = min(side, frame_width), min(side, frame_height)
    x = int(min(max((x1 + x2 - width) / 2, 0), frame_width - width))
    y = int(min(max((y1 + y2 - height) / 2, 0), frame_height - height))
    rgb = shrunk(frame_rgb[y : y + height, x : x + width], CROP_PX)
    _, jpeg = cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 88])
    return Crop(jpeg.tobytes(), ((x1 - x) / width, (y1 - y) / height, (x2 - x) / width, (y2 - y) / height))
