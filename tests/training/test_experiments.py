import json

import numpy as np
import pytest

from jobs import train
from skyaid_training.awareness.scores import Answers
from skyaid_training.awareness.segments import finch, overlap

pytestmark = pytest.mark.slow


def test_scores_worked_out_by_hand():
    answers = Answers(np.array([0, 0, 0, 1]), np.array([[0.95, 0.05], [0.95, 0.05], [0.25, 0.75], [0.35, 0.65]]))
    assert answers.confusion().tolist() == [[2, 1], [0, 1]]
    expected = {"accuracy": 0.75, "balanced_accuracy": 5 / 6, "f1": (0.8 + 2 / 3) / 2, "auc": 2 / 3}
    assert answers.figures() == pytest.approx(expected | {"calibration_error": (0.1 + 0.75 + 0.35) / 4}, abs=1e-3)


def test_mof_and_iou_match_events_one_to_one():
    assert overlap(np.array([0, 0, 0, 1, 1, 1, -1]), np.array([7, 7, 3, 3, 3, 5, 5])) == pytest.approx((4 / 6, 7 / 12))


def test_finch_joins_what_looks_alike_and_tw_finch_what_is_also_near_in_time():
    truth = np.repeat([0, 1, 2], 30)
    features = np.eye(8)[truth % 2] + np.random.default_rng(0).normal(0, 0.05, (90, 8))
    assert overlap(truth % 2, finch(features, 2))[0] == 1
    assert overlap(truth, finch(features, 3, np.arange(90.0)))[0] > 0.9 > overlap(truth, finch(features, 3))[0]


def test_every_study_runs_says_simulation_and_is_not_run_twice(tmp_path):
    (recipe := tmp_path / "a.toml").write_text(
        'role = "awareness"\nname = "a"\nparticipants = 10\nwidth = 4\ngraph_epochs = 1\nepochs = 1'
    )
    printed = train("experiments", "--run", tmp_path, "--recipe", recipe)
    rows = json.loads((tmp_path / "experiments.json").read_bytes())
    assert printed.count(", on simulation |") == 5
    assert [len(rows[study]) for study in ("networks", "features", "graph", "shuffled", "events")] == [5, 7, 2, 1, 4]
    assert rows["networks"]["majority"]["ternary balanced_accuracy"] == 0.333
    rows["graph"]["ours"]["perception"] = "kept"
    (tmp_path / "experiments.json").write_text(json.dumps(rows))
    assert "kept" in train("experiments", "graph", "--run", tmp_path, "--recipe", recipe)
