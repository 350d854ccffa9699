import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skyaid.observation import APPEARANCE_SIZE
from skyaid.tracking.botsort import NO_TRACK, Thresholds, Tracks, update
from skyaid.types import Detections

STILL = np.eye(3)


def follow(frames, motion=STILL):
    """Frames are (t_s, boxes), and a box is (x, y, score[, width, height, clothes]). Returns each frame's ids."""
    tracks, before_s, ids = Tracks(), 0.0, []
    for t_s, boxes in frames:
        rows = np.array([(*box, *(8, 20, 0)[len(box) - 3 :]) for box in boxes], float).reshape(-1, 6)
        people = Detections(np.hstack([rows[:, :2], rows[:, :2] + rows[:, 3:5]]), rows[:, 2])
        clothes = np.eye(APPEARANCE_SIZE, dtype=np.float32)[rows[:, 5].astype(int)]
        tracks, found = update(tracks, people, clothes, t_s - before_s, motion, Thresholds(0.3, 0.5))
        ids.append(found.tolist())
        before_s = t_s
    return ids


@pytest.mark.parametrize("rate_hz", [1, 2, 3, 30])
@pytest.mark.parametrize("size_wh", [(8, 20), (20, 8), (120, 300)], ids=["small", "lying", "large"])
def test_a_faint_walker_keeps_one_id_at_any_rate(rate_hz, size_wh):
    speed = 0.9 * max(size_wh)
    frames = [(t_s, [(speed * t_s, 0, 0.31, *size_wh)]) for t_s in np.arange(0, 6, 1 / rate_hz)]
    assert follow(frames) == [[1]] * len(frames)


def test_prediction_uses_elapsed_time_and_not_frame_count():
    steady = [(n / 10, [(3.0 * n, 0, 0.9)]) for n in range(15)]
    assert follow([*steady, (2.4, [(45, 0, 0.9), (72, 0, 0.9)])])[-1] == [2, 1]


def test_camera_motion_is_compensated():
    pan = np.array([[1, 0, -200], [0, 1, 0], [0, 0, 1.0]])
    frames = [(n / 2, [(1000 - 200 * n, 0, 0.9), (1200 - 200 * n, 0, 0.9)]) for n in range(4)]
    assert follow(frames, pan) == [[1, 2]] * 4


def test_walkers_who_cross_keep_their_ids():
    frames = [(n / 2, [(9 * n, 0, 0.9), (90 - 9 * n, 3, 0.8)]) for n in range(11)]
    assert follow(frames) == [[1, 2]] * 11


def test_someone_else_in_the_same_place_is_a_new_track():
    assert follow([(0, [(0, 0, 0.9, 8, 20, 0)]), (0.5, [(0, 0, 0.9, 8, 20, 1)])]) == [[1], [2]]


def test_a_person_with_and_without_their_shadow_is_one_track_that_keeps_its_size():
    alone, with_shadow = (0, 0, 0.5, 8, 20), (0, 0, 0.6, 20, 26)
    assert follow([(0, [alone]), (0.5, [with_shadow, alone])]) == [[1], [NO_TRACK, 1]]


def test_a_weak_box_continues_a_track_but_starts_none():
    assert follow([(0, [(0, 0, 0.9)]), (0.5, [(2, 0, 0.2), (300, 0, 0.2)])]) == [[1], [1, NO_TRACK]]


@pytest.mark.parametrize(("hidden_s", "track"), [(2.0, 1), (5.0, 2)])
def test_a_track_waits_through_a_short_occlusion(hidden_s, track):
    frames = [(t_s, [(0, 0, 0.9)] if t_s < 2 else []) for t_s in np.arange(0, 2 + hidden_s, 0.5)]
    assert follow([*frames, (2 + hidden_s, [(0, 0, 0.9)])])[-1] == [track]


box = st.tuples(st.floats(0, 60), st.floats(0, 60), st.floats(0.1, 1))


@given(st.lists(st.lists(box, max_size=6), max_size=8))
def test_everyone_reported_gets_an_id_of_their_own(frames):
    frames = [sorted(boxes, key=lambda box: -box[2]) for boxes in frames]
    for boxes, ids in zip(frames, follow([(n / 2, boxes) for n, boxes in enumerate(frames)], None), strict=True):
        tracked = np.array([box[:2] for box, track in zip(boxes, ids, strict=True) if track > 0]).reshape(-1, 2)
        for x, y, score in boxes:  # itself, or another reading of the same person
            assert score < 0.3 or (np.abs(tracked - (x, y)) <= (4.1, 10.1)).all(axis=1).any()
        assert len({track for track in ids if track > 0}) == sum(track > 0 for track in ids)


def test_weak_boxes_do_not_keep_a_track_for_ever():
    frames = [(n / 2, [(0, 0, 0.2 if n else 0.9)]) for n in range(5)]
    assert follow(frames) == [[1], [1], [1], [NO_TRACK], [NO_TRACK]]


@pytest.mark.parametrize("shadow_score", [0.35, 0.7])
def test_a_shadows_track_takes_no_second_reading_of_its_owner(shadow_score):
    walker, shadow, both = (0, 0, 0.8, 40, 90), (0, 80, shadow_score, 100, 40), (0, 0, 0.45, 100, 110)
    assert follow([(0, [walker, shadow]), (0.5, [walker, shadow]), (1, [walker, both])])[-1] == [1, NO_TRACK]


@pytest.mark.parametrize("child_wh", [(30, 60), (22, 50)])
@pytest.mark.parametrize("arrives_s", [0, 0.5])
def test_a_clear_child_in_front_of_an_adult_has_a_track_of_their_own(child_wh, arrives_s):
    adult, child = (0, 0, 0.92, 44, 100), (8, 40, 0.9, *child_wh, 1)
    frames = [(t_s, [adult, child] if t_s >= arrives_s else [adult]) for t_s in (0, 0.5, 1, 1.5)]
    assert follow(frames)[1:] == [[1, 2]] * 3
