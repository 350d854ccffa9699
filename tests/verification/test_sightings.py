"""The evidence over a track's frames, with a made-up verifier."""

from types import SimpleNamespace

import numpy as np
import pytest

from skyaid.observation import Crop, Observation
from skyaid.types import Detections, FrameInfo
from skyaid.verification.scoring import Scoring, logit, sized
from skyaid.verification.sightings import updated
from skyaid.verification.stage import Opinion

SUM = Scoring(SimpleNamespace(sure_score=0.5), SimpleNamespace(verifier_weight=1, detector_weight=1, bias=0))


def followed(scores, step_s=0.5, opinion=lambda index: 0.0):
    """The sighting, and the frames whose box was verified. A logit of 0 leaves the detector's score as it is."""
    sightings, asked = {}, []

    def verify(crops):
        asked.extend(int(crop.jpeg) for crop in crops)
        return [Opinion(opinion(asked[-1]), np.ones(1))]

    for index, score in enumerate(scores):
        people, crop = Detections(np.array([[0, 0, 1, 1.0]]), np.array([score])), Crop(b"%d" % index, (0, 0, 1, 1))
        seen = Observation(FrameInfo("a", index, index * step_s, 9, 9), people, np.ones((1, 1)), [crop], None, None)
        sightings = updated(sightings, seen, {7: 0}, verify, SUM)
    return sightings[7], asked


def score_of(*arguments, **options):
    return followed(*arguments, **options)[0].score


def test_sightings_rank_by_evidence_over_all_frames():
    assert score_of([0.6]) == pytest.approx(0.6)
    assert score_of([0.6] * 5) == pytest.approx(0.6 + 0.4 * 0.6 * (1 - np.exp(-1)))
    assert score_of([0.6] * 61, step_s=1 / 30) == pytest.approx(score_of([0.6] * 5))
    assert score_of([0.6] * 5 + [0.2] * 20) >= score_of([0.6] * 5)
    assert score_of([0.3] * 200) < score_of([0.6])
    assert followed([0.4, 0.7, 0.5])[0].best.frame.index == 1


def test_a_rock_that_fools_the_detector_for_a_minute_ranks_below_a_faint_person():
    assert score_of([0.7] * 120, opinion=lambda _: -4) < 0.1
    assert score_of([0.25], opinion=lambda _: logit(0.9)) == pytest.approx(0.75)


@pytest.mark.parametrize("rate_hz", [2, 30])
def test_a_long_track_is_verified_ever_less_often_at_any_rate(rate_hz):
    _, asked = followed([0.5] * 30 * rate_hz, 1 / rate_hz)
    assert [index / rate_hz for index in asked] == pytest.approx([0, 0.5, 1, 2, 4, 8, 16, 24], rel=0.1)


def test_someone_who_comes_out_of_cover_is_verified_at_once():
    sighting, asked = followed([0.3] * 20 + [0.45], opinion=lambda index: 3 if index == 20 else -3)
    assert (asked[-2:], sighting.best.frame.index) == ([16, 20], 20)
    assert sighting.score > 0.9


@pytest.mark.parametrize(("size_m", "odds"), [(0, 9), (1.8, 9), (3, 9), (6, 9 / 4), (18, 0.9), (500, 0.9)])
def test_size_on_the_ground_lowers_a_score_tenfold_at_most(size_m, odds):
    assert sized(0.9, size_m) == pytest.approx(odds / (1 + odds))
