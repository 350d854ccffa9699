"""From video files and a ratings CSV to a model that is served."""

import numpy as np
import pytest

from jobs import frames_in, skyaid, train
from loadtests import servers
from sample import scenes
from served import or_skip
from skyaid.errors import InputError
from skyaid.job import analyze
from skyaid.models.folders import read_models
from skyaid.models.runner import cpu_runner
from skyaid.models.triton import TritonRunner
from skyaid.settings import Settings
from skyaid_training.awareness.rated import folds_of
from skyaid_training.awareness.videos import rated_recordings
from skyaid_training.ratings.files import read_ratings

pytestmark = pytest.mark.slow

HEADER = "video,participant,rater,start_s,end_s,perception,comprehension,projection\n"
SPANS = ("0,3,1,1,1", "3,6,4,4,2", "6,9,5,5,5")  # waits, comes over, stays


@pytest.fixture(scope="module")
def drills(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("drills"), []
    for number in range(4):
        scenes.save(folder / f"{number}.mp4", scenes.first_aid(45, (480 + 64 * number, 288 + 32 * number), 5), 5)
        rows += [f"{number}.mp4,p{number},{rater},{span}\n" for rater in "ab" for span in SPANS]
    (folder / "ratings.csv").write_text(HEADER + "".join(rows))
    (folder / "quick.toml").write_text('role = "awareness"\nname = "ours"\ngraph_epochs = 2\nepochs = 12')
    return folder


@pytest.mark.long
def test_videos_and_ratings_become_a_model_that_analyze_and_triton_serve(drills, first_aid, tmp_path):
    flags = "--videos", drills, "--cache", drills / ".cache", "--recipe", drills / "quick.toml"
    train("awareness", drills / "ratings.csv", "--out", out := tmp_path / "models", *flags)
    report = (out / "awareness/report.md").read_text()
    for phrase in (
        "| perception | 1.00 | 1.00 | 1.00 |",
        "in 4 folds",
        "| f1 | auc |",
        "predicted 2",
        "| confidence |",
    ):
        assert phrase in report
    model = read_models(str(out)).awareness
    assert model.manifest.accuracy["cross-validation by participant"]["ternary_balanced_accuracy"] > 0.7

    analyze([first_aid], tmp_path / "out", Settings(mode="assist", models=str(out)))
    assessed = [frame["awareness"] for frame in frames_in(tmp_path / "out") if frame["awareness"]]
    assert {one["basis"] for one in assessed} == {"rated videos of 4 participants"}
    assert (assessed[4]["level"], assessed[-1]["level"]) == (0, 3)

    assert skyaid("models", "triton", tmp_path / "repository", "--models", out).returncode == 0
    window = np.random.default_rng(0).normal(size=(1, 15, 121)).astype(np.float32)
    with or_skip(), servers.triton(tmp_path / "repository", tmp_path) as (_, url):
        assert TritonRunner(model, url)(window)["binary"] == pytest.approx(
            cpu_runner(model)(window)["binary"], abs=1e-4
        )


@pytest.mark.long
def test_each_participant_is_checked_once_and_never_trained_on_meanwhile(drills):
    recordings = rated_recordings(read_ratings([drills / "ratings.csv"]), [drills], None, drills / ".cache")
    folds = [
        [[one.participant for one in part.recordings] for part in (split.fit, split.tune, split.check)]
        for split in folds_of(recordings, 10, 0)
    ]
    assert sorted(check[0] for *_, check in folds) == ["p0", "p1", "p2", "p3"]
    assert all(sorted([*fit, *tune, *check]) == ["p0", "p1", "p2", "p3"] for fit, tune, check in folds)


def test_ratings_in_a_jobs_folder_use_its_frames(drills, tmp_path):
    analyze([drills / "0.mp4"], tmp_path, Settings(mode="assist"))
    (path := tmp_path / "ratings.csv").write_text(f"{HEADER}0.mp4,p,a,3,6,4,4,2\n")
    [recording] = rated_recordings(read_ratings([path]), [], None, tmp_path / "unused")
    assert recording.high[np.isfinite(recording.high[:, 0])].tolist() == [[1, 1, 0]] * 15
    for row, cause in (("0.mp4,p,a,1:30:00,1:40:00", "after the end"), ("9.mp4,p,a,0,1", "9.mp4 is not there")):
        path.write_text(f"{HEADER}{row},4,4,2\n")
        with pytest.raises(InputError, match=cause):
            rated_recordings(read_ratings([path]), [], None, tmp_path / "unused")
