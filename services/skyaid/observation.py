"""What detection passes on from one frame. The later stages see this, and never the frame itself."""

from dataclasses import dataclass

import numpy as np

from skyaid.types import Array, Detections, FrameInfo

COLOUR_BINS = 4  # on each channel
APPEARANCE_SIZE = 2 * COLOUR_BINS**3  # a histogram for the upper half of a box, and one for the lower
LANDMARK_IMAGE_PX = 480  # the longer side of the picture in which landmarks are found


@dataclass(frozen=True)
class Crop:
    jpeg: bytes
    box: tuple[float, float, float, float]  # the person, as shares of the crop's width and height


@dataclass(frozen=True)
class PoseCrops:
    rows: Array  # which of the frame's people these are
    xyxy: Array
    pixels: Array  # uint8 RGB [N, S, S, 3]

    def __getitem__(self, keep: np.ndarray) -> PoseCrops:
        return PoseCrops(self.rows[keep], self.xyxy[keep], self.pixels[keep])


@dataclass(frozen=True)
class Landmarks:
    frame_wh: tuple[int, int]
    xy: Array  # in pixels of the full-size frame
    descriptors: Array


@dataclass(frozen=True)
class Closeup:
    """What depth, pose and the graph need besides the boxes."""

    pose_crops: PoseCrops
    thumbnail_rgb: Array
    drones: Detections


@dataclass(frozen=True)
class Observation:
    frame: FrameInfo
    people: Detections
    appearance: Array
    crops: list[Crop]
    landmarks: Landmarks
    closeup: Closeup | None  # None in search
    scale: float = 1.0  # of the largest picture that was searched, to the frame
    damage: str | None = None  # why some of the frame's pixels are not what the camera saw
