"""Cuts people out of a frame for the models and for review, in training and in serving alike."""

import cv2
import numpy as np

from skyaid.boxes import centres, sizes
from skyaid.observation import Crop, PoseCrops

MARGIN = 1.25  # the side of a pose crop, in the box's longer side
CROP_PX = 256
CONTEXT, MIN_CONTEXT_PX = 1.6, 112  # a review crop's side: so many times the box's, and at least so many pixels
PAD_RGB = (114, 114, 114)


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


def shrunk(rgb: np.ndarray, long_side_px: float) -> np.ndarray:
    """Never enlarged. Halving is OpenCV's fast case of averaging, and what remains is too little to alias."""
    height, width = rgb.shape[:2]
    scale = long_side_px / max(width, height)
    if scale >= 1:
        return rgb
    size_wh = max(round(width * scale), 1), max(round(height * scale), 1)
    while rgb.shape[1] >= 2 * size_wh[0] and rgb.shape[0] >= 2 * size_wh[1]:
        rgb = cv2.resize(rgb, (rgb.shape[1] // 2, rgb.shape[0] // 2))
    return cv2.resize(rgb, size_wh)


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
