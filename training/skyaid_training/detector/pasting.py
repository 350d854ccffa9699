"""Draws a cut-out on the ground, with its shadow."""

import cv2
import numpy as np
from numpy.random import Generator

from skyaid_training.data.augment import blend, log_uniform, relight, view, warp

Box = tuple[int, int, int, int]


def lay(
    rgb: np.ndarray,
    cutout: tuple[np.ndarray, np.ndarray],
    corner_xy: tuple[int, int],
    side: int,
    at: tuple[float, float],
    size_px: float,
    angle_deg: float | None,
    rng: Generator,
) -> Box:
    """Draws a cut-out in a square of the picture, centred `at` these shares of it. With no angle, it stands."""
    (layer, mask), (x, y), shape_wh = cutout, corner_xy, np.array(cutout[1].shape[::-1])
    turn_deg, stretch = rng.normal(0, 6) if angle_deg is None else angle_deg, log_uniform(rng, 0.95, 1.2)
    matrix = view(shape_wh / 2, np.multiply(at, side), size_px / shape_wh.max(), turn_deg, rng.random() < 0.5, stretch)
    alpha = cv2.GaussianBlur(warp(mask, matrix, (side, side), fill=0) / 255, (0, 0), rng.uniform(0.3, 0.8))
    left, top, width, height = cv2.boundingRect((alpha > 0.4).astype(np.uint8))
    _cast_shadow(rgb, alpha, corner_xy, top + height if angle_deg is None else None, rng)
    blend(rgb[y : y + side, x : x + side], relight(warp(layer, matrix, (side, side)), rng), alpha)
    return x + left, y + top, x + left + width, y + top + height


def _cast_shadow(
    rgb: np.ndarray, alpha: np.ndarray, corner_xy: tuple[int, int], foot_y: int | None, rng: Generator
) -> None:
    """From the feet along the ground for whatever stands; else just beside it."""
    if foot_y is None:
        matrix = np.column_stack([np.eye(2), corner_xy + rng.uniform(-0.05, 0.05, 2) * len(alpha)])
    else:
        angle, length = rng.uniform(0, 2 * np.pi), log_uniform(rng, 0.3, 1.5)
        along, across = np.array([np.cos(angle), np.sin(angle)]), np.array([np.sin(angle), -np.cos(angle)])
        linear, foot = np.column_stack([0.8 * across, length * along]), np.array([len(alpha) / 2, foot_y])
        matrix = np.column_stack([linear, corner_xy + foot - linear @ foot])
    shadow = cv2.warpAffine(alpha.astype(np.float32), matrix, rgb.shape[1::-1])
    blend(rgb, np.zeros_like(rgb), shadow * rng.uniform(0, 0.75))
