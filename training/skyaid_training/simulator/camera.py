"""Films a drill from anywhere between eye level and overhead, with the measured faults of the served models."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter
from scipy.special import ndtr

from skyaid.boxes import sizes
from skyaid.depth.stage import depth_from_geometry
from skyaid.graph.nodes import BYSTANDER, DRONE, INSTRUCTOR, PATIENT, node_features
from skyaid.skeleton import HEAD, JOINTS, MIRRORED
from skyaid_training.simulator.faults import Faults
from skyaid_training.simulator.script import RATE_HZ, Drill

FRAME_WH = (1280, 720)
FLESH_M = np.array([0.11] * 5 + [0.07] * 12)[:, None]  # how far the outline lies beyond each joint
BAND_DEG = 5  # of pitch; every fourth band is kept for the check
BIAS_LASTS_S = 3.0


@dataclass(frozen=True)
class Camera:
    eye_m: np.ndarray
    axes: np.ndarray  # right, down and ahead
    focal_px: float

    @classmethod
    def placed(cls, rng: Generator, held_out: bool) -> Self:
        while ((pitch_deg := rng.triangular(3, 20, 88)) // BAND_DEG % 4 == 2) != held_out:
            pass
        pitch, bearing, range_m = np.radians(pitch_deg), rng.uniform(0, 2 * np.pi), rng.uniform(7.5, 18)
        ahead = np.array([np.cos(pitch) * np.cos(bearing), np.cos(pitch) * np.sin(bearing), -np.sin(pitch)])
        right = np.array([np.sin(bearing), -np.cos(bearing), 0])
        eye_m = rng.normal((0, 0, 0.9), 0.4) - range_m * ahead
        return cls(eye_m, np.array([right, np.cross(ahead, right), ahead]), range_m * rng.uniform(45, 110))

    def project(self, points_m: np.ndarray, radius_m: np.ndarray | float = 0) -> tuple[np.ndarray, np.ndarray]:
        """Points [T, N, 3] -> pixels [T, N, 2], and the box [T, 4] round them."""
        local = (points_m - self.eye_m) @ self.axes.T
        px_per_m = self.focal_px / np.maximum(local[..., 2:], 1)
        xy, reach = local[..., :2] * px_per_m + np.divide(FRAME_WH, 2), radius_m * px_per_m
        return xy, np.hstack([(xy - reach).min(axis=1), (xy + reach).max(axis=1)])


@dataclass(frozen=True)
class Film:
    """What the detector and the pose model would give. Whoever they miss has an empty box."""

    xyxy: np.ndarray  # [T, 4, 4]
    keypoints: np.ndarray  # [T, 4, 17, 3]

    def assessed(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows with the pair in view, and their nodes, by the code that serving uses."""
        rows = np.flatnonzero(sizes(self.xyxy)[:, [BYSTANDER, PATIENT]].all(axis=1))
        depth = depth_from_geometry(np.zeros((0, 0, 3), np.uint8), FRAME_WH, self.xyxy[rows])
        depth[:, DRONE] = 0
        return rows, node_features(self.xyxy[rows], depth * (sizes(self.xyxy[rows]) > 0), self.keypoints[rows])


def film(drill: Drill, camera: Camera, faults: Faults, rng: Generator) -> Film:
    count = len(drill.task)
    xyxy, keypoints = np.zeros((count, 4, 4)), np.zeros((count, 4, JOINTS, 3))
    severity = rng.uniform(0.1, 1.6)  # some footage is clearer than those photos, and some is worse
    for node, body_m in ((BYSTANDER, drill.bystander_m), (PATIENT, drill.patient_m), (INSTRUCTOR, drill.instructor_m)):
        if body_m is not None:
            xy, box = camera.project(body_m, FLESH_M)
            scale_px = severity * sizes(box)[:, None]
            xyxy[:, node] = box + scale_px * _error(box.shape, faults.box_bias, faults.box_jitter, rng)
            xyxy[rng.random(count) < severity * faults.missed, node] = 0

            bias, jitter = (np.array(one)[:, None] for one in (faults.joint_bias, faults.joint_jitter))
            seen = rng.random(xy.shape[:2]) > severity * faults.dropped
            seen[:, HEAD] &= _face_in_view(body_m, camera.eye_m) | (rng.random((count, HEAD.stop)) < faults.imagined)
            joints = np.dstack([xy + scale_px[..., None] * _error(xy.shape, bias, jitter, rng), seen])
            swapped = ndtr(_drift((count,), rng)) < severity * faults.swapped
            joints[swapped] = joints[swapped][:, MIRRORED]
            keypoints[:, node] = joints
    if rng.random() < 0.65:  # else the camera is on the drone
        found = np.isfinite(drill.drone_m[:, 0]) & (rng.random(count) < rng.uniform(0.3, 1))
        xyxy[found, DRONE] = camera.project(drill.drone_m[found, None], 0.3)[1]
    return Film(xyxy, keypoints)


def _error(shape: tuple[int, ...], bias: np.ndarray | float, jitter: np.ndarray | float, rng: Generator) -> np.ndarray:
    """A bias that drifts, and jitter with a long tail."""
    return bias * _drift(shape, rng) + jitter * 0.83 * rng.standard_t(2, shape).clip(-20, 20)


def _drift(shape: tuple[int, ...], rng: Generator) -> np.ndarray:
    """Standard normal, and slow along the first axis."""
    keep = np.exp(-1 / (BIAS_LASTS_S * RATE_HZ))
    start = keep * rng.standard_normal((1, *shape[1:]))
    return lfilter([np.sqrt(1 - keep**2)], [1, -keep], rng.standard_normal(shape), axis=0, zi=start)[0]


def _face_in_view(body_m: np.ndarray, eye_m: np.ndarray) -> np.ndarray:
    """[T, 5]: a point of the face is seen while it is on the camera's side of the head."""
    outward = body_m[:, HEAD] - body_m[:, 3:5].mean(axis=1, keepdims=True)
    to_camera = eye_m - body_m[:, HEAD]
    lengths = np.linalg.norm(outward, axis=2) * np.linalg.norm(to_camera, axis=2)
    return (outward * to_camera).sum(axis=2) > -0.25 * lengths
