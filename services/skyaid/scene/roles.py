"""Gives the patient's and the bystander's roles to tracks, and holds them steady."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from skyaid.boxes import areas, centres, intersections, sizes
from skyaid.scene.posture import Stature, down_evidence
from skyaid.types import Named, Person, Role

SETTLES_S = 0.5
GOES_DOWN, GETS_UP = 0.6, 0.3
MIN_SEEN_S = 0.35  # a box that flickers up gets no role
MIN_BYSTANDER_CLARITY = 0.6  # at the lowest score; a better score needs less
HOLD_S = 1.0  # a role waits this long for its holder before it passes to someone else
FORGET_S = 5.0
RIVAL_ADVANTAGE, RIVAL_S = 1.5, 1.5  # how much better, and for how long, someone must fit a role to take it over


@dataclass(frozen=True)
class History:
    """Running means over one track."""

    first_s: float
    last_s: float
    score: float
    clarity: float  # of the pose: furniture that the detector takes for a person has no clear joints
    down: float
    stature: Stature
    best_score: float
    is_down: bool = False

    def after(self, t_s: float, score: float, clarity: float, down: float) -> History:
        weight = 1 - math.exp(-(t_s - self.last_s) / SETTLES_S)
        down = self.down + weight * (down - self.down)
        is_down = down > (GETS_UP if self.is_down else GOES_DOWN)
        best_score = max(self.best_score, score)
        score, clarity = self.score + weight * (score - self.score), self.clarity + weight * (clarity - self.clarity)
        return History(self.first_s, t_s, score, clarity, down, self.stature, best_score, is_down)


@dataclass(frozen=True)
class Holder:
    track: int
    rival_since_s: float | None = None


@dataclass(frozen=True)
class RoleState:
    histories: dict[int, History] = field(default_factory=dict)
    patient: Holder | None = None
    bystander: Holder | None = None


def assign_roles(
    state: RoleState, t_s: float, people: list[Person], min_score: float, sure_score: float, named: Named
) -> tuple[RoleState, dict[int, Role]]:
    """The patient is the clearest and largest who is down. The bystander is the clearest near them who is not.

    A role that the user has named is nobody else's, even while its holder is out of view.
    """
    given: dict[Role, Person] = {role: one for one in reversed(people) if (role := named.get(one.track))}
    roles: dict[int, Role] = {person.track: role for role, person in given.items()}
    histories = {track: past for track, past in state.histories.items() if t_s - past.last_s <= FORGET_S}
    for person in people:
        down = down_evidence(person.xyxy, person.keypoints)
        clarity = 0.0 if person.keypoints is None else float(np.sort(person.keypoints[:, 2])[-8:].mean())
        past = histories.get(
            person.track, History(t_s, t_s, person.score, clarity, down, Stature.of(t_s, person.xyxy), 0)
        )
        stature = past.stature.after(t_s, person.xyxy)
        if stature.fallen and (state.patient is None or state.patient.track == person.track):  # a helper stoops as low
            down = 1.0
        histories[person.track] = replace(past.after(t_s, person.score, clarity, down), stature=stature)

    def suits(person: Person, holder: Holder | None, is_down: bool) -> bool:
        past = histories[person.track]
        established = t_s - past.first_s >= MIN_SEEN_S and past.score >= min_score and past.best_score >= sure_score
        established &= person.likely is not False
        established &= is_down or past.score * past.clarity >= MIN_BYSTANDER_CLARITY * min_score
        is_open = person.track not in named and ("patient" if is_down else "bystander") not in named.values()
        return (
            is_open
            and past.is_down == is_down
            and (established or (holder is not None and holder.track == person.track))
        )

    # By size too, so that the whole of a person wins over a box round their head.
    fits = {
        person.track: histories[person.track].score * float(sizes(person.xyxy))
        for person in people
        if suits(person, state.patient, True)
    }
    patient = _holder(state.patient, fits, histories, t_s)
    lying = next((person for person in people if patient is not None and person.track == patient.track), None)
    if "patient" in named.values() or (lying and lying.track in named):
        lying = given.get("patient")
    if lying is None:
        return RoleState(histories, patient, state.bystander if patient else None), roles

    fits = {
        person.track: histories[person.track].score * _nearness(person.xyxy, lying.xyxy)
        for person in people
        if suits(person, state.bystander, False) and not _is_part(person.xyxy, lying.xyxy)
    }
    bystander = _holder(state.bystander, fits, histories, t_s)
    roles[lying.track] = "patient"
    if bystander is not None and bystander.track in fits:
        roles[bystander.track] = "bystander"
    return RoleState(histories, patient, bystander), roles


def _holder(holder: Holder | None, fits: dict[int, float], histories: dict[int, History], t_s: float) -> Holder | None:
    best = max(fits, key=lambda track: fits[track], default=None)
    if holder is not None and holder.track not in fits:
        past = histories.get(holder.track)
        if past is not None and 0 < t_s - past.last_s <= HOLD_S:
            return holder
        holder = None
    if holder is None or best is None:
        return None if best is None else Holder(best)
    if fits[best] < RIVAL_ADVANTAGE * fits[holder.track]:
        return Holder(holder.track)
    since_s = t_s if holder.rival_since_s is None else holder.rival_since_s
    return Holder(best) if t_s - since_s >= RIVAL_S else Holder(holder.track, since_s)


def _nearness(xyxy: np.ndarray, patient_xyxy: np.ndarray) -> float:
    """Falls with distance in the picture, and with a size that puts the person at another depth."""
    lengths = np.linalg.norm(centres(xyxy) - centres(patient_xyxy)) / sizes(patient_xyxy)
    return float(min(2 * sizes(xyxy) / sizes(patient_xyxy), 1) / (1 + lengths / 2))


def _is_part(xyxy: np.ndarray, patient_xyxy: np.ndarray) -> bool:
    """Someone who kneels over the patient rises out of the patient's box; the patient's own raised knee does not."""
    return bool(intersections(xyxy, patient_xyxy) > 0.9 * areas(xyxy))
