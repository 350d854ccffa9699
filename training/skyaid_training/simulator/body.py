"""A jointed 3D body with the 17 COCO keypoints. Metres; x and y on the ground, z up."""

import numpy as np
from scipy.spatial.transform import Rotation

# A posture is a row of angles in degrees. Limbs swing forward from hanging straight down.
LEAN, THIGH, SHIN, ARM, FOREARM, SPREAD, HEAD_PITCH = range(7)
POSTURES = {
    "stand": (2, 0, -2, 3, 12, 8, 5),
    "phone": (5, 0, -2, 12, 115, 2, 40),
    "gesture": (0, 0, -2, 35, 130, 35, 0),
    "ready": (12, 10, -12, 30, 75, 10, 10),
    "bend": (65, 18, -12, 15, 20, 8, 65),
    "crouch": (35, 95, -35, 30, 50, 10, 45),
    "kneel": (8, 35, -92, 8, 35, 10, 30),
    "tend": (50, 30, -92, 40, 55, 6, 70),
    "lie": (-90, 92, 88, 88, 88, 20, -90),
    "lie_knees_up": (-90, 135, 40, 88, 110, 30, -90),
}
# Forward, left and up from the neck's base: nose, left and right eye, left and right ear.
FACE_M = np.array([[0.11, 0, 0.16], [0.09, 0.033, 0.195], [0.09, -0.033, 0.195], [0, 0.075, 0.18], [0, -0.075, 0.18]])
SIDES = np.array([1.0, -1.0])


def joints_m(
    xy_m: np.ndarray, heading: np.ndarray, head_turn: np.ndarray, posture_deg: np.ndarray, swing_deg: np.ndarray,
    height_m: float,
) -> np.ndarray:  # fmt: skip
    """[T, 17, 3] for a body whose lowest joint rests on the ground. `swing_deg` is the walk's swing of the left leg."""
    angle, swing = np.radians(posture_deg), np.radians(swing_deg)[:, None] * SIDES
    left = SIDES[:, None] * (0, 1, 0)
    neck = -0.52 * _limb(-angle[:, LEAN, None])
    hips, shoulders = np.broadcast_to(0.1 * left, (len(angle), 2, 3)), neck + 0.18 * left
    knees = hips + 0.43 * _limb(angle[:, THIGH, None] + swing)
    ankles = knees + 0.42 * _limb(angle[:, SHIN, None] + swing - 0.5 * np.abs(swing))
    elbows = shoulders + 0.29 * _limb(angle[:, ARM, None] - 0.7 * swing, angle[:, SPREAD, None] * SIDES)
    wrists = elbows + 0.26 * _limb(angle[:, FOREARM, None] - swing)
    head = Rotation.from_euler("ZY", np.column_stack([head_turn, angle[:, HEAD_PITCH]])).as_matrix()
    face = 1.02 * neck + np.einsum("tij,fj->tfi", head, FACE_M)
    body = np.concatenate([face, shoulders, elbows, wrists, hips, knees, ankles], axis=1) * height_m / 1.7
    body = np.einsum("tij,tfj->tfi", Rotation.from_euler("Z", heading[:, None]).as_matrix(), body)
    return body + np.column_stack([xy_m, 0.07 - body[..., 2].min(axis=1)])[:, None]


def _limb(forward: np.ndarray, outward: np.ndarray | float = 0.0) -> np.ndarray:
    parts = np.sin(forward) * np.cos(outward), np.sin(outward), -np.cos(forward) * np.cos(outward)
    return np.stack(np.broadcast_arrays(*parts), axis=-1)
