"""The camera's motion between two analysed frames, from their landmarks."""

import cv2
import numpy as np

from skyaid.observation import LANDMARK_IMAGE_PX, Landmarks

MIN_INLIERS = 12
MAX_ZOOM = 2.0


def camera_motion(before: Landmarks, after: Landmarks) -> np.ndarray | None:
    """The 3x3 map from one frame's pixels to the next. None over snow, water or fog, at a cut, or at a new size."""
    if before.frame_wh != after.frame_wh or min(len(before.xy), len(after.xy)) < MIN_INLIERS:
        return None
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(before.descriptors, after.descriptors)
    pairs = np.array([(match.queryIdx, match.trainIdx) for match in matches if match.distance < 56]).reshape(-1, 2)
    if len(pairs) < MIN_INLIERS:
        return None
    source, target = before.xy[pairs[:, 0]], after.xy[pairs[:, 1]]
    tolerance_px = 2 * max(max(after.frame_wh) / LANDMARK_IMAGE_PX, 1)
    similarity, inliers = cv2.estimateAffinePartial2D(source, target, ransacReprojThreshold=tolerance_px)
    agreed = 0 if similarity is None else int(inliers.sum())
    # An oblique camera that flies forward needs perspective. That extrapolates badly, so it must earn its place.
    if agreed < 0.8 * len(pairs):
        homography, inliers = cv2.findHomography(source, target, cv2.RANSAC, tolerance_px, maxIters=500)
        earned = homography is not None and inliers.sum() >= max(1.25 * agreed, 2 * MIN_INLIERS)
        if earned and _plausible(homography, after.frame_wh):
            return homography
    motion = np.vstack([similarity, [0, 0, 1]]) if agreed >= MIN_INLIERS else None
    return motion if motion is not None and _plausible(motion, after.frame_wh) else None


def carried(xy: np.ndarray, motion: np.ndarray) -> np.ndarray:
    """Points [..., 2] after the camera's motion."""
    projected = xy @ motion[:, :2].T + motion[:, 2]
    return projected[..., :2] / np.maximum(projected[..., 2:], 1e-3)


def local_zoom(xy: np.ndarray, motion: np.ndarray) -> np.ndarray:
    """How much larger things at these points have become."""
    return np.sqrt(np.maximum(np.linalg.det(motion), 0) / np.maximum(xy @ motion[2, :2] + motion[2, 2], 1e-3) ** 3)


def _plausible(motion: np.ndarray, frame_wh: tuple[int, int]) -> bool:
    zoom = local_zoom(np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * frame_wh, motion)
    return bool(((zoom > 1 / MAX_ZOOM) & (zoom < MAX_ZOOM)).all())
