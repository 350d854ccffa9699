"""Geometry of boxes given as [N, 4] xyxy."""

import numpy as np

PART_SHARE = 0.8  # of the smaller box that lies inside the larger
MAX_DOUBLE_RATIO = 3.5  # a box larger still is someone behind, not the same person with their shadow


def centres(xyxy: np.ndarray) -> np.ndarray:
    return (xyxy[..., :2] + xyxy[..., 2:]) / 2


def sides(xyxy: np.ndarray) -> np.ndarray:
    """Width and height."""
    return xyxy[..., 2:] - xyxy[..., :2]


def sizes(xyxy: np.ndarray) -> np.ndarray:
    """The longer side, which is about the same whether a person stands or lies."""
    return sides(xyxy).max(axis=-1)


def areas(xyxy: np.ndarray) -> np.ndarray:
    return (xyxy[..., 2] - xyxy[..., 0]) * (xyxy[..., 3] - xyxy[..., 1])


def intersections(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The area that boxes share, broadcast over the leading axes."""
    width = np.minimum(a[..., 2], b[..., 2]) - np.maximum(a[..., 0], b[..., 0])
    height = np.minimum(a[..., 3], b[..., 3]) - np.maximum(a[..., 1], b[..., 1])
    return np.maximum(width, 0) * np.maximum(height, 0)


def iou(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Broadcast over the leading axes: `iou(a[:, None], b)` compares every pair."""
    shared = intersections(a, b)
    return shared / np.maximum(areas(a) + areas(b) - shared, 1e-9)


def nested(a: np.ndarray, b: np.ndarray, share: float, max_shrink: float, max_growth: float) -> np.ndarray:
    """Whether `share` of the smaller box lies in the larger, and `a` is at most so many times smaller or larger."""
    area_a, area_b = areas(a), areas(b)
    inside = intersections(a, b) >= share * np.minimum(area_a, area_b)
    return inside & (area_b <= max_shrink * area_a) & (area_a <= max_growth * area_b)
