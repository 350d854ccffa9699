"""The only stage that sees whole frames. It holds no state, so frames may pass through it in any order."""

import numpy as np

from skyaid.boxes import sizes
from skyaid.crops import cut_people, review_crop, shrunk
from skyaid.detection.appearance import appearance
from skyaid.detection.detector import Detector, zoom_for
from skyaid.detection.landmarks import find_landmarks
from skyaid.observation import LANDMARK_IMAGE_PX, Closeup, Observation
from skyaid.types import FrameInfo

ASSIST_FRAME_PX = 640
ASSIST_LEVEL_STEP = 1.6  # its people are large, and its levels cheap
MAX_POSED_PEOPLE = 24
THUMBNAIL_PX = 384


class DetectionStage:
    def __init__(self, detector: Detector, pose_crop_px: int | None, for_drones: Detector | None = None) -> None:
        """With `pose_crop_px`, for assist, it detects on a reduced frame and cuts crops of that size for pose.

        `for_drones` looks for drones where `detector` does not know them.
        """
        self._for_drones = for_drones
        self._detector, self._pose_crop_px = detector, pose_crop_px

    def __call__(
        self, source: str, index: int, t_s: float, frame_rgb: np.ndarray, person_share: float = 0
    ) -> Observation:
        """`person_share` is what the telemetry expects of a person's length, as a share of the longer side."""
        height, width = frame_rgb.shape[:2]
        if self._pose_crop_px is None:
            levels = self._detector.pyramid(frame_rgb, zoom=zoom_for(person_share, (width, height)))
        else:
            reduced = shrunk(frame_rgb, max(ASSIST_FRAME_PX, self._detector.view.whole_frame_px))
            levels = self._detector.pyramid(reduced, ASSIST_LEVEL_STEP)
        people, drones = self._detector(levels, (width, height), flip_augment=self._pose_crop_px is not None)
        nearest = [levels[0], *(level for level in levels if max(level.shape) >= LANDMARK_IMAGE_PX)][-1]
        closeup = None
        if self._pose_crop_px is not None:
            if self._for_drones is not None:
                drones = self._for_drones([shrunk(levels[0], ASSIST_FRAME_PX)], (width, height))[1]
            rows = np.argsort(-people.score * sizes(people.xyxy), kind="stable")[:MAX_POSED_PEOPLE]
            thumbnail = shrunk(levels[-1], THUMBNAIL_PX)
            closeup = Closeup(cut_people(frame_rgb, people.xyxy, rows, self._pose_crop_px), thumbnail, drones)
        return Observation(
            FrameInfo(source, index, t_s, width, height),
            people,
            appearance(frame_rgb, people.xyxy),
            [review_crop(frame_rgb, box) for box in people.xyxy],
            find_landmarks(shrunk(nearest, LANDMARK_IMAGE_PX), (width, height), people.xyxy),
            closeup,
            max(levels[0].shape[:2]) / max(width, height),
        )
