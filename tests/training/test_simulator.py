import av
import numpy as np
import pytest
import torch

from jobs import train
from skyaid.graph.nodes import BYSTANDER, PATIENT, node_features
from skyaid.models.folders import read_models
from skyaid.models.runner import cpu_runner
from skyaid.skeleton import MIRRORED
from skyaid_training.awareness.drills import simulate
from skyaid_training.awareness.graph import mirrored
from skyaid_training.recipe import AwarenessRecipe
from skyaid_training.simulator.body import POSTURES, joints_m
from skyaid_training.simulator.camera import Camera, film
from skyaid_training.simulator.faults import Faults
from skyaid_training.simulator.script import play


def recording(seed):
    rng = np.random.default_rng(seed)
    drill = play(rng)
    return drill, film(drill, Camera.placed(rng, False), Faults.bundled(), rng).assessed()[1]


@pytest.mark.parametrize(("posture", "nose_m"), [("stand", 1.6), ("kneel", 1.05), ("lie", 0.2)])
def test_a_body_has_human_proportions_and_rests_on_the_ground(posture, nose_m):
    zero = np.zeros(1)
    body = joints_m(np.zeros((1, 2)), zero, zero, np.array([POSTURES[posture]], float), zero, 1.7)[0]
    assert body[0, 2] == pytest.approx(nose_m, abs=0.1)
    assert body[:, 2].min() == pytest.approx(0.07)


def test_a_drill_is_seeded_and_passes_through_every_task_and_level():
    (drill, nodes), (_, again), (_, other) = recording(3), recording(3), recording(4)
    assert np.array_equal(nodes, again)
    assert not np.array_equal(nodes[:9], other[:9])
    assert np.isfinite(nodes).all()
    assert set(drill.task) == {0, 1, 2, 3, 4}
    assert set(drill.high.sum(axis=1)) == {0, 1, 2, 3}


def test_splits_share_no_participant_and_no_window_spans_two():
    recipe = AwarenessRecipe(role="awareness", name="test", participants=20)
    splits = [*vars(simulate(recipe)).values()]
    frames = [{row.tobytes() for row in split.nodes} for split in splits]
    assert len(set.union(*frames)) == sum(map(len, frames))
    windows = splits[2].windows
    assert (windows[:, -1] == np.arange(len(windows))).all()
    assert (windows[:, 0] == windows[:, -1]).sum() == 2  # each of its two participants starts with no past


def test_swapping_bystander_and_patient_changes_the_bundled_embedding():
    nodes = recording(0)[1][:1]
    swapped = nodes.copy()
    swapped[:, [BYSTANDER, PATIENT]] = nodes[:, [PATIENT, BYSTANDER]]
    plain, other = cpu_runner(read_models("starter").graph)(np.vstack([nodes, swapped]))["embedding"]
    assert np.abs(plain - other).max() > 0.1
    assert np.abs(plain[BYSTANDER] - other[PATIENT]).max() > 0.1


def test_the_check_has_camera_pitches_of_its_own():
    rng = np.random.default_rng(0)
    trained, checked = (
        {np.degrees(np.arcsin(-Camera.placed(rng, held_out).axes[2, 2])) // 5 for _ in range(300)}
        for held_out in (False, True)
    )
    assert not trained & checked
    assert (min(trained), max(trained), len(checked)) == (pytest.approx(0, abs=1), pytest.approx(16, abs=1), 4)


def test_mirrored_nodes_are_those_of_the_mirrored_picture():
    rng = np.random.default_rng(0)
    filmed, depth = film(play(rng), Camera.placed(rng, False), Faults.bundled(), rng), np.ones((9, 4))
    xyxy, keypoints = filmed.xyxy[filmed.assessed()[0][:9]], filmed.keypoints[:9]
    other = node_features(xyxy[..., [2, 1, 0, 3]] * (-1, 1, -1, 1), depth, keypoints[:, :, MIRRORED] * (-1, 1, 1))
    assert mirrored(torch.from_numpy(node_features(xyxy, depth, keypoints))).numpy() == pytest.approx(other)


def test_a_drill_is_drawn(tmp_path):
    train("draw-drill", tmp_path / "a.mp4", "--seed", 3)
    with av.open(tmp_path / "a.mp4") as video:
        assert video.streams.video[0].frames == len(recording(3)[0].task)
