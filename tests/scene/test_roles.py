from dataclasses import replace

import numpy as np
import pytest

from figures import ALL_FOURS, BENDING, HEAD_DOWN, KNEELING, KNEES_UP, LYING, SITTING, STANDING, person
from skyaid.depth.stage import depth_from_geometry
from skyaid.graph.nodes import node_features
from skyaid.scene.posture import down_evidence
from skyaid.scene.roles import RoleState, assign_roles


def roles_over(*scenes, named=None):
    """Each scene is a duration and the people in view. Returns the roles at the end of each."""
    state, t_s, found = RoleState(), 0.0, []
    for duration_s, people in scenes:
        for _ in range(round(duration_s * 5)):
            state, roles = assign_roles(state, t_s := t_s + 0.2, people, 0.3, 0.38, named or {})
        found.append(roles)
    return found


@pytest.mark.parametrize(
    ("joints", "down"),
    [
        (STANDING, 0),
        (BENDING, 0),
        (ALL_FOURS, 0),
        (KNEELING, 0),
        (SITTING, 0),
        (LYING, 1),
        (KNEES_UP, 1),
        (HEAD_DOWN, 1),
    ],
)
def test_only_lying_counts_as_down(joints, down):
    one = person(1, joints)
    assert down_evidence(one.xyxy, one.keypoints) == pytest.approx(down, abs=0.1)


def test_there_is_no_bystander_without_a_patient():
    assert roles_over((3, [person(1, STANDING), person(2, BENDING, 200)])) == [{}]


def test_someone_is_the_patient_only_while_down():
    up, down = [person(1, STANDING)], [person(1, LYING)]
    assert roles_over((2, up), (0.2, down), (1, down), (0.2, up), (2, up)) == [{}, {}, *[{1: "patient"}] * 2, {}]


def test_the_bystander_is_the_nearest_and_holds_the_role_through_a_passer_by_and_an_occlusion():
    patient, helper, far = person(1, LYING), person(2, STANDING, 300), person(3, STANDING, 900)
    passer_by = person(4, STANDING, 90, score=0.95)
    pair = {1: "patient", 2: "bystander"}
    assert roles_over(
        (2, [patient, helper, far]),
        (1.2, [patient, helper, far, passer_by]),
        (0.6, [patient, far]),
        (0.2, [patient, helper, far]),
        (2, [patient, far]),
    ) == [pair, pair, {1: "patient"}, pair, {1: "patient", 3: "bystander"}]


def test_a_box_that_flickers_up_gets_no_role():
    patient = person(1, LYING)
    assert roles_over((2, [patient]), (0.2, [patient, person(2, STANDING, 250)])) == [{1: "patient"}] * 2


def test_a_smaller_person_higher_in_the_frame_is_further():
    boxes = np.array([[0, 300, 100, 700], [500, 100, 550, 300], [200, 600, 600, 700]], float)
    near, far, lying_near = depth_from_geometry(np.zeros((9, 16, 3), np.uint8), (1280, 720), boxes)
    assert far > 1.5 * near
    assert lying_near == pytest.approx(near)


def test_node_features_ignore_frame_size_and_camera_drift_and_absent_nodes_are_zero():
    bystander, patient = person(1, STANDING, 300), person(2, LYING)

    def features(scale, shift):
        xyxy, keypoints = np.zeros((4, 4)), np.zeros((4, 17, 3))
        for node, one in ((0, bystander), (2, patient)):
            xyxy[node], keypoints[node] = (
                one.xyxy * scale + shift,
                one.keypoints * (scale, scale, 1) + (shift, shift, 0),
            )
        return node_features(xyxy, np.array([2.0, 0, 1, 0]), keypoints)

    plain = features(1, 0)
    assert features(3, 50) == pytest.approx(plain, abs=1e-5)
    assert not plain[[1, 3]].any()
    assert plain[0, :4] == pytest.approx([1, np.arcsinh(220 / 200), np.arcsinh(-80 / 200), np.log(2)])


def test_a_faint_box_without_clear_joints_is_no_bystander():
    curtain = person(2, STANDING, 250, score=0.4)
    curtain.keypoints[:, 2] = 0.3
    assert roles_over((3, [person(1, LYING), curtain])) == [{1: "patient"}]


def test_someone_who_is_down_and_convulsing_stays_the_patient():
    rng = np.random.default_rng(0)
    fits = [(0.2, [person(1, np.add(LYING, rng.normal(0, 9, (7, 2))))]) for _ in range(30)]
    assert roles_over(*fits)[5:] == [{1: "patient"}] * 25


@pytest.mark.parametrize(
    ("named", "roles"),
    [
        ({}, {1: "patient", 2: "bystander"}),
        ({2: "instructor"}, {1: "patient", 2: "instructor", 3: "bystander"}),
        ({3: "bystander"}, {1: "patient", 3: "bystander"}),
        ({9: "bystander"}, {1: "patient"}),
        ({3: "patient"}, {3: "patient", 2: "bystander"}),
        ({1: None}, {}),
    ],
)
def test_the_user_overrules_the_roles(named, roles):
    people = [person(1, LYING), person(2, STANDING, 300), person(3, STANDING, 700)]
    assert roles_over((2, people), named=named) == [roles]


def test_a_box_that_was_never_sure_gets_no_role():
    faint, sure = [person(1, LYING, score=0.33)], [person(1, LYING, score=0.5)]
    assert roles_over((3, faint), (0.2, sure), (3, faint)) == [{}, {1: "patient"}, {1: "patient"}]


@pytest.mark.parametrize(
    ("xyxy", "others", "role"),
    [
        ([-25, 120, 35, 185], [], "patient"),
        ([-25, 85, 35, 185], [], None),
        ([-5, 120, 9, 185], [], None),
        ([-15, -15, 25, 50], [], None),
        ([-25, 120, 35, 185], [person(2, LYING, 100)], "bystander"),
    ],
    ids=["falls", "crouches", "the camera climbs", "is half hidden", "stoops over a patient"],
)
def test_a_fall_straight_away_from_the_camera(xyxy, others, role):
    standing = person(1, STANDING)
    low = replace(standing, xyxy=np.array(xyxy, float))
    assert roles_over((1, [standing, *others]), (6, [low, *others]))[1].get(1) == role
