"""A constant-velocity Kalman filter in real time, with its noise in body lengths.

The same settings then hold for a person of 15 px or of 500 px, and at 1 or 60 frames a second.
"""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from skyaid.boxes import centres, sides
from skyaid.tracking.motion import carried, local_zoom
from skyaid.types import Array

MEASUREMENT_SIGMA = 0.07
MIN_MEASUREMENT_SIGMA_PX = 2.0
START_SPEED_SIGMA = 1.2  # per second; a walk is about 0.8, and a run 2.5
ACCELERATION_SIGMA = 0.55  # per second^1.5
DRIFT_SIGMA = 0.1  # per root second: sway, and error in the camera's motion
UNKNOWN_CAMERA_SIGMA = 1.0  # per second, when the camera's motion could not be measured
SIZE_SETTLES_S = 0.3


@dataclass(frozen=True)
class Filters:
    """A row for each track. Both axes share one covariance of position and velocity."""

    xy: Array
    velocity: Array
    covariance: Array  # [N, 2, 2]
    wh: Array

    @classmethod
    def start(cls, xyxy: np.ndarray) -> Self:
        wh = sides(xyxy).astype(float)
        variances = np.column_stack([_measurement_variance(wh), (START_SPEED_SIGMA * wh.max(axis=1)) ** 2])
        return cls(centres(xyxy).astype(float), np.zeros_like(wh), variances[:, None] * np.eye(2), wh)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __add__(self, other: Self) -> Self:
        return type(self)(*(np.concatenate([getattr(f, field.name) for f in (self, other)]) for field in fields(self)))

    @property
    def xyxy(self) -> np.ndarray:
        return np.hstack([self.xy - self.wh / 2, self.xy + self.wh / 2])

    @property
    def variance_px2(self) -> np.ndarray:
        """Of where the next box's centre will be, along each axis."""
        return self.covariance[:, 0, 0] + _measurement_variance(self.wh)

    def predict(self, dt_s: float, motion: np.ndarray | None) -> Self:
        step = np.array([[1, dt_s], [0, 1]])
        noise = ACCELERATION_SIGMA**2 * np.array([[dt_s**3 / 3, dt_s**2 / 2], [dt_s**2 / 2, dt_s]])
        noise[0, 0] += DRIFT_SIGMA**2 * dt_s + (motion is None) * (UNKNOWN_CAMERA_SIGMA * dt_s) ** 2
        covariance = step @ self.covariance @ step.T + noise * self.wh.max(axis=1)[:, None, None] ** 2
        xy = self.xy + self.velocity * dt_s
        if motion is None:
            return replace(self, xy=xy, covariance=covariance)
        zoom, moved_xy = local_zoom(xy, motion).clip(0.5, 2)[:, None], carried(xy, motion)
        velocity = (carried(xy + self.velocity / 100, motion) - moved_xy) * 100
        return type(self)(moved_xy, velocity, covariance * zoom[..., None] ** 2, self.wh * zoom)

    def correct(self, xyxy: np.ndarray, unseen_s: np.ndarray) -> Self:
        """With one box for each row."""
        gain = self.covariance[:, :, 0] / self.variance_px2[:, None]
        surprise = centres(xyxy) - self.xy
        settle = 1 - np.exp(-unseen_s / SIZE_SETTLES_S)[:, None]
        return type(self)(
            self.xy + gain[:, :1] * surprise,
            self.velocity + gain[:, 1:] * surprise,
            self.covariance - gain[:, :, None] * self.covariance[:, None, 0],
            self.wh + settle * (sides(xyxy) - self.wh),
        )


def _measurement_variance(wh: np.ndarray) -> np.ndarray:
    return np.maximum(MEASUREMENT_SIGMA * wh.max(axis=1), MIN_MEASUREMENT_SIGMA_PX) ** 2
