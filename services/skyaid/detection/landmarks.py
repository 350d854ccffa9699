"""Points on the background, by which tracking measures the camera's motion without ever seeing a frame."""

import cv2
import numpy as np

from skyaid.observation import Landmarks

MAX_LANDMARKS = 400


def find_landmarks(small_rgb: np.ndarray, frame_wh: tuple[int, int], people_xyxy: np.ndarray) -> Landmarks:
    """ORB, since frames half a second apart can be too far apart or too turned for optical flow."""
    grey = cv2.cvtColor(small_rgb, cv2.COLOR_RGB2GRAY)
    to_frame = np.divide(frame_wh, grey.shape[::-1])
    background = np.full_like(grey, 255)
    for x1, y1, x2, y2 in (people_xyxy / np.tile(to_frame, 2)).astype(int):
        background[y1 : y2 + 1, x1 : x2 + 1] = 0
    orb = cv2.ORB.create(MAX_LANDMARKS, nlevels=3, edgeThreshold=19, fastThreshold=10)
    points, descriptors = orb.detectAndCompute(grey, background) if min(grey.shape) > 40 else ((), None)
    xy = (np.array([point.pt for point in points]).reshape(-1, 2) + 0.5) * to_frame
    return Landmarks(
        frame_wh, xy.astype(np.float32), np.zeros((0, 32), np.uint8) if descriptors is None else descriptors
    )
