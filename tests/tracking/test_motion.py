import cv2
import numpy as np
import pytest

from footage import texture
from skyaid.detection.landmarks import find_landmarks
from skyaid.tracking.motion import camera_motion, carried

GROUND = texture(480, 270)
POINTS = np.array([[400, 300], [1500, 800], [960, 540.0]])


def landmarks(rgb, frame_wh=(1920, 1080)):
    return find_landmarks(rgb, frame_wh, np.zeros((0, 4)))


@pytest.mark.parametrize(
    "truth",
    [
        np.eye(3),
        np.array([[1, 0, -130], [0, 1, 40], [0, 0, 1.0]]),
        np.vstack([cv2.getRotationMatrix2D((240, 135), 25, 1.1), [0, 0, 1]]),
        np.array([[1.05, -0.1, 0], [0, 0.98, 10], [0, -0.0005, 1]]),
    ],
    ids=["still", "a quarter of the frame", "turning", "oblique"],
)
def test_motion_is_measured_in_full_size_pixels(truth):
    motion = camera_motion(landmarks(GROUND), landmarks(cv2.warpPerspective(GROUND, truth, (480, 270))))
    assert carried(POINTS, motion) == pytest.approx(4 * carried(POINTS / 4, truth), abs=5)


def speckle(seed, mean, spread):
    return np.random.default_rng(seed).normal(mean, spread, (270, 480, 1)).clip(0, 255).astype(np.uint8).repeat(3, 2)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (speckle(0, 0, 0), speckle(1, 0, 0)),
        (speckle(0, 245, 2), speckle(1, 245, 2)),
        (speckle(0, 90, 30), speckle(1, 90, 30)),
        (GROUND, texture(480, 270, seed=1)),
        (GROUND, speckle(0, 180, 1)),
    ],
    ids=["black", "snow", "water", "a cut", "into fog"],
)
def test_no_estimate_and_no_error_without_shared_ground(before, after):
    assert camera_motion(landmarks(before), landmarks(after)) is None


def test_no_estimate_across_a_change_of_size():
    assert camera_motion(landmarks(GROUND), landmarks(GROUND, (1280, 720))) is None
