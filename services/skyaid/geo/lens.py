"""The direction in which a pixel looks."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

USUAL_FOCAL_35MM, MIN_FOCAL_35MM = 26.0, 10.0
PLAUSIBLE_SIGMAS = 2
# Of the focal length's logarithm. Video is cropped from the sensor by an amount that nothing records.
CALIBRATED_SIGMA, PHOTO_SIGMA, VIDEO_SIGMA, UNKNOWN_SIGMA = 0.003, 0.03, 0.08, 0.3
# For each EXIF orientation, the map from upright to stored coordinates, both about the centre.
TO_STORED = {
    2: ((-1, 0), (0, 1)), 3: ((-1, 0), (0, -1)), 4: ((1, 0), (0, -1)), 5: ((0, 1), (1, 0)),
    6: ((0, 1), (-1, 0)), 7: ((0, -1), (-1, 0)), 8: ((0, -1), (1, 0)),
}  # fmt: skip


@dataclass(frozen=True)
class Lens:
    """Lengths are shares of the picture's longer side, so a downscaled copy has the same lens."""

    focal_xy: tuple[float, float]
    sigma: float
    centre_xy: tuple[float, float] = (0.0, 0.0)  # from the picture's centre
    distortion: tuple[float, ...] = ()  # k1, k2, p1, p2, k3
    orientation: int = 1
    zoom_doubt: float = 1.0  # the focal length may be this many times longer or shorter, by how zoom was recorded
    guessed: bool = False  # nothing recorded the focal length

    @property
    def whole_sigma(self) -> float:
        """Of the focal length's logarithm, with the doubt about zoom."""
        return math.hypot(self.sigma, 0.7 * math.log(self.zoom_doubt))

    @property
    def plausible_ratio(self) -> float:
        """How many times longer or shorter the true focal length may be."""
        return self.zoom_doubt * math.exp(PLAUSIBLE_SIGMAS * self.sigma)

    def tangents(self, pixel_xy: tuple[float, float] | np.ndarray, size_wh: tuple[int, int]) -> np.ndarray:
        """How far right and down a pixel of the upright picture looks, for each unit ahead. [..., 2]."""
        centred = (np.array(pixel_xy) - np.divide(size_wh, 2)) / max(size_wh)
        seen = (centred @ np.array(TO_STORED.get(self.orientation, np.eye(2))).T - self.centre_xy) / self.focal_xy
        if not self.distortion:
            return seen
        until = (cv2.TERM_CRITERIA_COUNT, 50, 0)  # the default of five steps is metres short in the corners
        straight = cv2.undistortPoints(seen.reshape(-1, 1, 2), np.eye(3), np.array(self.distortion), criteria=until)
        return straight.reshape(seen.shape)


def nominal_lens(focal_35mm: float | None, zoom: float | None, size_wh: tuple[int, int], sigma: float) -> Lens:
    """The equivalent focal length refers to the whole sensor's diagonal, and a 16:9 picture spans a 4:3 one's width."""
    sensor_mm = 36.0 if abs(max(size_wh) / min(size_wh) - 1.5) < 0.02 else 34.6
    # Some firmware counts digital zoom into the focal length and some does not, so the truth is at either end.
    # It was not counted if the lens would then be wider than any that flies.
    zoom, recorded = max(zoom or 1, 1), focal_35mm or USUAL_FOCAL_35MM
    zoom_doubt = math.sqrt(zoom) if recorded / zoom >= MIN_FOCAL_35MM else 1.0
    focal = recorded * zoom / zoom_doubt / sensor_mm
    return Lens((focal, focal), sigma if focal_35mm else UNKNOWN_SIGMA, zoom_doubt=zoom_doubt, guessed=not focal_35mm)
