import numpy as np
import pytest

from skyaid.graph.nodes import BYSTANDER, PATIENT
from skyaid.models.folders import read_models
from skyaid.models.runner import cpu_runner
from skyaid_training.awareness.drills import simulate
from skyaid_training.recipe import AwarenessRecipe
from skyaid_training.simulator.body import POSTURES, joints_m
from skyaid_training.simulator.camera import film
from skyaid_training.simulator.script import play


def recording(seed):
    rng = np.random.default_rng(seed)
    drill = play(rng)
    return drill, film(drill, rng)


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
    splits = [simulate(recipe, split) for split in ("fit", "tune", "val")]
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
