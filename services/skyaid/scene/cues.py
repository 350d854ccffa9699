"""What the bystander can be seen to do, measured in the picture with no model, to show beside the prediction."""

from dataclasses import dataclass

import numpy as np

from skyaid.boxes import centres, sizes
from skyaid.scene.posture import is_kneeling
from skyaid.skeleton import MIN_JOINT_SCORE, SHOULDERS, WRISTS
from skyaid.types import Cues, Person

LOOK_BACK_S = 1.0
APPROACH_LENGTHS_S, IDLE_LENGTHS_S = 0.15, 0.08
FACING_COSINE = 0.5
FORESHORTENING = 0.5  # of the ground, up the picture; the camera's pitch is unknown
REACH = 0.05  # beyond the patient's box, in its lengths


@dataclass(frozen=True)
class TrailPoint:
    """Where the bystander stood, from the patient and in the patient's lengths, so that a drifting camera cancels."""

    t_s: float
    track: int
    x: float
    y: float


def measure_cues(
    trail: list[TrailPoint], t_s: float, bystander: Person, patient: Person, drone_xyxy: np.ndarray | None
) -> tuple[list[TrailPoint], Cues]:
    assert bystander.keypoints is not None
    length_px, feet_xy = float(sizes(patient.xyxy)), np.array([centres(bystander.xyxy)[0], bystander.xyxy[3]])
    place = (feet_xy - centres(patient.xyxy)) / length_px
    trail = [step for step in trail if step.track == bystander.track and t_s - step.t_s <= LOOK_BACK_S + 1e-6]
    closing = speed = None
    if trail and (span_s := t_s - trail[0].t_s) >= LOOK_BACK_S / 2:
        earlier = np.array([trail[0].x, trail[0].y])
        closing = float(np.linalg.norm(earlier) - np.linalg.norm(place)) / span_s
        speed = float(np.linalg.norm(place - earlier)) / span_s
    wrists, reach_px = bystander.keypoints[WRISTS], REACH * length_px
    inside = ((wrists[:, :2] >= patient.xyxy[:2] - reach_px) & (wrists[:, :2] <= patient.xyxy[2:] + reach_px)).all(
        axis=1
    )
    seen, kneeling, gaze = wrists[:, 2] >= MIN_JOINT_SCORE, is_kneeling(bystander.keypoints), _gaze(bystander)
    hands = bool((inside & seen).any()) if seen.any() else None
    cues = Cues(
        facing_patient=_faces(gaze, centres(patient.xyxy) - feet_xy),
        facing_drone=None if drone_xyxy is None else _faces(gaze, centres(drone_xyxy) - feet_xy),
        distance=round(float(np.linalg.norm(place)), 2),
        approaching=None if closing is None else closing > APPROACH_LENGTHS_S,
        kneeling=kneeling,
        hands_at_patient=hands,
        standing_idle=None if speed is None else speed < IDLE_LENGTHS_S and not kneeling and not hands,
    )
    return [*trail, TrailPoint(t_s, bystander.track, *place.tolist())], cues


def _gaze(person: Person) -> np.ndarray | None:
    """On the ground: to the right, and towards the camera. The face leads the shoulders, whose order tells the rest."""
    assert person.keypoints is not None
    (left, right), face = person.keypoints[SHOULDERS], person.keypoints[:3][person.keypoints[:3, 2] >= MIN_JOINT_SCORE]
    if min(left[2], right[2]) < MIN_JOINT_SCORE:
        return None
    sideways = (
        3 * (face[:, 0].mean() - (left[0] + right[0]) / 2) if len(face) else (right[1] - left[1]) / FORESHORTENING
    )
    gaze = np.array([sideways, left[0] - right[0]])
    return gaze if np.linalg.norm(gaze) > 0.05 * sizes(person.xyxy) else None


def _faces(gaze: np.ndarray | None, towards_px: np.ndarray) -> bool | None:
    if gaze is None:
        return None
    towards = towards_px / (1, FORESHORTENING)
    return bool(gaze @ towards > FACING_COSINE * np.linalg.norm(gaze) * np.linalg.norm(towards))
