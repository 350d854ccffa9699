"""Whom a dispatcher should look at: someone slumped and unmoving, and a patient who has been left alone."""

import math
from dataclasses import dataclass, field

import numpy as np

from skyaid.boxes import centres, sizes
from skyaid.scene.posture import is_slumped
from skyaid.skeleton import MIN_JOINT_SCORE
from skyaid.types import Array, Flag, Person, Role

STILL_S, ALONE_S, FORGET_S, SETTLES_S = 8.0, 5.0, 2.0, 0.6
STIRRED = 0.06  # of the box, on average over the joints
NEAR_LENGTHS = 2.0


@dataclass(frozen=True)
class Slump:
    since_s: float
    last_s: float
    first_pose: Array
    pose: Array  # a running mean, so that the pose model's jitter is not movement


@dataclass(frozen=True)
class FlagState:
    slumps: dict[int, Slump] = field(default_factory=dict)
    alone_since_s: float | None = None


def raise_flags(
    state: FlagState, t_s: float, people: list[Person], roles: dict[int, Role]
) -> tuple[FlagState, dict[int, Flag]]:
    slumps = {track: slump for track, slump in state.slumps.items() if t_s - slump.last_s <= FORGET_S}
    flags: dict[int, Flag] = {}
    for person in people:
        if person.keypoints is not None and roles.get(person.track) != "patient" and is_slumped(person.keypoints):
            slumps[person.track] = slump = _continued(slumps.get(person.track), t_s, person.xyxy, person.keypoints)
            if t_s - slump.since_s >= STILL_S:
                flags[person.track] = "possible_patient"
    alone_since_s = state.alone_since_s
    if patient := next((person for person in people if roles.get(person.track) == "patient"), None):
        helpers = (
            one for one in people if roles.get(one.track) in ("bystander", "instructor") and one.track not in flags
        )
        reach_px = NEAR_LENGTHS * sizes(patient.xyxy)
        if any(np.linalg.norm(centres(one.xyxy) - centres(patient.xyxy)) <= reach_px for one in helpers):
            alone_since_s = None
        elif t_s - (alone_since_s := t_s if alone_since_s is None else alone_since_s) >= ALONE_S:
            flags[patient.track] = "unattended"
    return FlagState(slumps, alone_since_s), flags


def _continued(slump: Slump | None, t_s: float, xyxy: np.ndarray, keypoints: np.ndarray) -> Slump:
    pose = (keypoints[:, :2] - centres(xyxy)) / sizes(xyxy)
    if slump is not None:
        pose = slump.pose + (1 - math.exp(-(t_s - slump.last_s) / SETTLES_S)) * (pose - slump.pose)
        if np.linalg.norm(pose - slump.first_pose, axis=1)[keypoints[:, 2] >= MIN_JOINT_SCORE].mean() < STIRRED:
            return Slump(slump.since_s, t_s, slump.first_pose, pose)
    return Slump(t_s, t_s, pose, pose)
