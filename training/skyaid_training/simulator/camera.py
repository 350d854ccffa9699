"""Films a drill from anywhere between eye level and overhead, with the faults of a detector and a pose model."""

import numpy as np
from numpy.random import Generator

from skyaid.boxes import sizes
from skyaid.depth.stage import depth_from_geometry
from skyaid.graph.nodes import BYSTANDER, DRONE, INSTRUCTOR, PATIENT, node_features
from skyaid.pose.skeleton import JOINTS, MIRRORED
from skyaid_training.simulator.script import Drill

FRAME_WH = (1280, 720)
FLESH_M = np.array([0.11] * 5 + [0.07] * 12)[:, None]  # how far the outline lies beyond each joint


def film(drill: Drill, rng: Generator) -> np.ndarray:
    """The graph's nodes, [T, 4, F], by the code that serving uses."""
    count = len(drill.task)
    pitch, bearing, range_m = np.radians(rng.triangular(3, 20, 88)), rng.uniform(0, 2 * np.pi), rng.uniform(7.5, 18)
    ahead = np.array([np.cos(pitch) * np.cos(bearing), np.cos(pitch) * np.sin(bearing), -np.sin(pitch)])
    right = np.array([np.sin(bearing), -np.cos(bearing), 0])
    axes, eye_m = np.array([right, np.cross(ahead, right), ahead]), rng.normal((0, 0, 0.9), 0.4) - range_m * ahead
    focal_px = range_m * rng.uniform(45, 110)

    def project(points_m: np.ndarray, radius_m: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        local = (points_m - eye_m) @ axes.T
        px_per_m = focal_px / np.maximum(local[..., 2:], 1)
        xy, reach = local[..., :2] * px_per_m + np.divide(FRAME_WH, 2), radius_m * px_per_m
        return xy, np.hstack([(xy - reach).min(axis=1), (xy + reach).max(axis=1)])

    xyxy, keypoints = np.zeros((count, 4, 4)), np.zeros((count, 4, JOINTS, 3))
    error = rng.uniform(0.008, 0.04)  # of a joint, in body lengths
    for node, body_m in ((BYSTANDER, drill.bystander_m), (PATIENT, drill.patient_m), (INSTRUCTOR, drill.instructor_m)):
        if body_m is not None:
            xy, box = project(body_m, FLESH_M)
            size_px = sizes(box)[:, None]
            xyxy[:, node] = box + size_px * (rng.normal(0, 0.015, box.shape) + rng.normal(0, 0.02, 4))
            keypoints[:, node] = _as_estimated(xy, size_px, _face_in_view(body_m, eye_m), error, rng)
    if rng.random() < 0.65:  # else the camera is on the drone
        found = np.isfinite(drill.drone_m[:, 0]) & (rng.random(count) < rng.uniform(0.3, 1))
        xyxy[found, DRONE] = project(drill.drone_m[found, None], 0.3)[1]
    depth = depth_from_geometry(np.zeros((0, 0, 3), np.uint8), FRAME_WH, xyxy)
    depth[:, DRONE] = 0
    return node_features(xyxy, depth, keypoints)


def _face_in_view(body_m: np.ndarray, eye_m: np.ndarray) -> np.ndarray:
    """[T, 5]: a point of the face is seen while it is on the camera's side of the head."""
    outward = body_m[:, :5] - body_m[:, 3:5].mean(axis=1, keepdims=True)
    to_camera = eye_m - body_m[:, :5]
    return (outward * to_camera).sum(axis=2) > -0.25 * np.linalg.norm(outward, axis=2) * np.linalg.norm(
        to_camera, axis=2
    )


def _as_estimated(xy: np.ndarray, size_px: np.ndarray, face: np.ndarray, error: float, rng: Generator) -> np.ndarray:
    """Jitter with a long tail, a steady bias, dropped joints, and left taken for right."""
    looseness = np.array([0.4] * 5 + [0.8, 0.8, 1.2, 1.2, 1.7, 1.7, 1, 1, 1.2, 1.2, 1.5, 1.5])[:, None]
    miss = rng.standard_t(3, xy.shape) * 0.7 + rng.normal(0, 0.6, xy.shape[1:])
    seen = rng.random(xy.shape[:2]) > 3 * error
    seen[:, :5] &= face | (rng.random(face.shape) < 8 * error)
    keypoints = np.dstack([xy + miss * looseness * error * size_px[..., None], seen])
    swapped = rng.random(len(xy)) < 4 * error
    keypoints[swapped] = keypoints[swapped][:, MIRRORED]
    return keypoints
