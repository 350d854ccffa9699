import numpy as np
import pytest

from figures import KNEELING, LYING, SITTING, SLUMPED, STANDING, person
from skyaid.scene.cues import measure_cues
from skyaid.scene.flags import FlagState, raise_flags

PATIENT = person(1, LYING)


def cues_after(steps, drone_xyxy=None):
    trail = []
    for n, bystander in enumerate(steps):
        trail, cues = measure_cues(trail, n / 5, bystander, PATIENT, drone_xyxy)
    return cues


def looking(one, dx):
    one.keypoints[:5, 0] += dx
    return one


def flags_at(seconds, people_at, roles):
    state = FlagState()
    for n in range(round(5 * seconds) + 1):
        state, flags = raise_flags(state, n / 5, people_at(n), roles)
    return flags


@pytest.mark.parametrize(("dx", "to_patient"), [(-10, True), (10, False)])
def test_facing_follows_the_face(dx, to_patient):
    cues = cues_after([looking(person(2, STANDING, 485), dx)], np.array([900, 150, 960, 180]))
    assert (cues.facing_patient, cues.facing_drone, cues.distance) == (
        to_patient,
        not to_patient,
        pytest.approx(2, 0.03),
    )
    assert cues.approaching is cues.standing_idle is None


@pytest.mark.parametrize(("step_px", "approaching", "idle"), [(-20, True, False), (0, False, True), (20, False, False)])
def test_approaching_and_standing_idle(step_px, approaching, idle):
    cues = cues_after([person(2, STANDING, 500 + step_px * n) for n in range(8)])
    assert (cues.approaching, cues.standing_idle, cues.kneeling, cues.facing_drone) == (approaching, idle, False, None)


@pytest.mark.parametrize(("x", "hands"), [(20, True), (400, False)])
def test_kneeling_with_hands_at_the_patient(x, hands):
    helper = person(2, [*KNEELING[:3], (50, 150), *KNEELING[4:]], x)
    cues = cues_after([helper] * 8)
    assert (cues.kneeling, cues.hands_at_patient, cues.standing_idle) == (True, hands, False)


def test_only_someone_slumped_who_stays_unmoving_is_a_possible_patient():
    def stirring(n):
        return [person(2, [*SLUMPED[:2], *np.add(SLUMPED[2:4], (0, -70 * (n // 10 % 2))), *SLUMPED[4:]])]

    assert flags_at(9, lambda _: [person(2, SLUMPED)], {}) == {2: "possible_patient"}
    assert flags_at(4, lambda _: [person(2, SLUMPED)], {}) == {}
    assert flags_at(9, lambda _: [person(2, SITTING)], {}) == flags_at(12, stirring, {}) == {}


@pytest.mark.parametrize(("seconds", "x", "flags"), [(6, 900, {1: "unattended"}), (3, 900, {}), (6, 250, {})])
def test_a_patient_left_alone_is_unattended(seconds, x, flags):
    assert flags_at(seconds, lambda _: [PATIENT, person(2, STANDING, x)], {1: "patient", 2: "bystander"}) == flags
