"""Whether a person is down, kneeling or slumped, from one frame's box and keypoints."""

from dataclasses import dataclass, replace

import numpy as np

from skyaid.boxes import sides
from skyaid.skeleton import ANKLES, HEAD, HIPS, KNEES, MIN_JOINT_SCORE, SHOULDERS

FALL_S = 3.0
FELL_TO, ROSE_TO = 0.38, 0.5  # of the standing height; a crouch keeps about half


@dataclass(frozen=True)
class Stature:
    """The tallest that someone has lately been. A fall straight away from the camera shows only as its loss."""

    t_s: float
    width: float
    height: float
    bottom: float
    fallen: bool = False

    @classmethod
    def of(cls, t_s: float, xyxy: np.ndarray) -> Stature:
        width, height = sides(xyxy).tolist()
        return cls(t_s, width, height, float(xyxy[3]))

    def after(self, t_s: float, xyxy: np.ndarray) -> Stature:
        now = Stature.of(t_s, xyxy)
        # A camera that draws back narrows the box too, and something in front raises its foot.
        in_place = now.width >= 0.8 * self.width and abs(now.bottom - self.bottom) <= 0.15 * self.height
        if now.height < ROSE_TO * self.height if self.fallen else in_place and now.height < FELL_TO * self.height:
            return replace(self, fallen=True)
        return now if now.height >= self.height or t_s - self.t_s > FALL_S else replace(self, fallen=False)


def down_evidence(xyxy: np.ndarray, keypoints: np.ndarray | None) -> float:
    """0 for someone standing, sitting, kneeling or bending over; 1 for someone lying in any direction but one.

    Someone who lies with their head straight up the picture looks like someone who stands.
    """
    width, height = sides(xyxy)
    aspect = width / max(height, 1)
    by_box = _ramp(aspect, 1.1, 1.9)
    if keypoints is None:
        return by_box
    head, shoulders, hips, knees, ankles = (_place(keypoints[part]) for part in (HEAD, SHOULDERS, HIPS, KNEES, ANKLES))
    top = head if shoulders is None else shoulders
    if top is None or hips is None:
        # The bust of someone close to the camera is wide too.
        return 0.0 if head is not None and shoulders is not None and _tilt_deg(shoulders, head) < 40 else by_box
    by_pose = _ramp(_tilt_deg(hips, top), 45, 70)
    if (leg := ankles if knees is None else knees) is not None:
        by_pose *= _ramp(_tilt_deg(leg, hips), 35, 60)  # thighs that carry the hips: bent over or on all fours
    trust = _ramp(float(keypoints[SHOULDERS.start :, 2].mean()), 0.15, 0.45)
    return max(trust * by_pose + (1 - trust) * by_box, _ramp(aspect, 2.0, 2.6))


def is_kneeling(keypoints: np.ndarray) -> bool | None:
    """Or crouching: the hips are nearer the feet's level than straight legs allow."""
    shoulders, hips, knees, ankles = (_place(keypoints[part]) for part in (SHOULDERS, HIPS, KNEES, ANKLES))
    if shoulders is None or hips is None or knees is None or ankles is None:
        return None
    return bool(max(knees[1], ankles[1]) - hips[1] < 1.05 * np.linalg.norm(shoulders - hips))


def is_slumped(keypoints: np.ndarray) -> bool:
    """Sitting, with the trunk fallen to a side or the head hanging."""
    head, shoulders, hips, knees = (_place(keypoints[part]) for part in (HEAD, SHOULDERS, HIPS, KNEES))
    if shoulders is None or hips is None or knees is None or _tilt_deg(knees, hips) < 60:
        return False
    return _tilt_deg(hips, shoulders) > 30 or (head is not None and _tilt_deg(shoulders, head) > 65)


def _place(joints: np.ndarray) -> np.ndarray | None:
    seen = joints[joints[:, 2] >= MIN_JOINT_SCORE]
    return np.average(seen[:, :2], axis=0, weights=seen[:, 2]) if len(seen) else None


def _tilt_deg(lower_xy: np.ndarray, upper_xy: np.ndarray) -> float:
    """0 when `upper_xy` is straight above in the picture, and 180 when it is straight below."""
    dx, dy = upper_xy - lower_xy
    return float(np.degrees(np.arctan2(abs(dx), -dy)))


def _ramp(value: float, low: float, high: float) -> float:
    return float(min(max((value - low) / (high - low), 0), 1))
