import numpy as np
import pytest

from skyaid.awareness.events import advance, smoothed_level
from skyaid.awareness.levels import TERNARY_BY_LEVEL, level_of
from skyaid.awareness.stage import AwarenessStage
from skyaid.awareness.window import window_at
from skyaid.types import Event, FrameInfo


@pytest.mark.parametrize(
    ("high", "level", "ternary"),
    [([0, 1, 1], 0, 0), ([1, 0, 1], 1, 1), ([1, 1, 0], 2, 1), ([1, 1, 1], 3, 2)],
)
def test_a_level_counts_the_leading_highs(high, level, ternary):
    assert (level_of(np.array(high)), TERNARY_BY_LEVEL[level]) == (level, ternary)


@pytest.mark.parametrize("rate_hz", [3, 5, 60])
def test_the_window_is_in_seconds_whatever_the_frame_rate(rate_hz):
    t_s = np.arange(4 * rate_hz + 1) / rate_hz
    assert window_at(4.0, t_s, 10 * t_s[:, None], 4, 2.0)[:, 0] == pytest.approx([25, 30, 35, 40], abs=1e-4)


def test_a_short_history_repeats_its_first_frame():
    assert window_at(7.5, np.array([7, 7.5]), np.array([[1.0], [2.0]]), 4, 2.0)[:, 0].tolist() == [1, 1, 1, 2]


def test_an_event_ends_where_the_level_returns_to_zero_but_not_at_a_blip_or_before_it_was_understood():
    levels = np.repeat([1, 0, 3, 0, 3, 0, 2], [5, 5, 10, 1, 9, 10, 10])
    t_s = np.arange(len(levels)) / 5
    event, closed = Event("a", 0, 0, 0, "simulation"), []
    for n in range(len(levels)):
        event, ended = advance(event, t_s[n], smoothed_level(t_s[: n + 1], levels[: n + 1]))
        closed += ended
    assert [(one.start_s, one.peak_level) for one in closed] == [(0, 3)]
    assert 6.0 <= closed[0].end_s == event.start_s <= 6.6
    assert (event.end_s, event.peak_level) == (9.8, 2)


@pytest.mark.parametrize(("t_s", "bystander", "restarts"), [(1.4, 7, False), (1.4, 8, True), (5.0, 7, True)])
def test_a_break_or_another_bystander_starts_afresh(assist_stages, t_s, bystander, restarts):
    stage, state, features = assist_stages.assist.awareness, None, np.zeros(121, np.float32)
    for n in range(6):
        state, _ = stage(state, FrameInfo("a", n, n / 5, 9, 9), 7, features)
    state, absent = stage(state, FrameInfo("a", 6, 1.2, 9, 9), None, None)
    state, assessed = stage(state, FrameInfo("a", 7, t_s, 9, 9), bystander, features)
    assert absent.awareness is None
    assert len(state.t_s) == (1 if restarts else 7)
    assert [(event.start_s, event.end_s) for event in assessed.finished] == ([(0, 1.0)] if restarts else [])


@pytest.mark.parametrize(
    ("basis", "asked", "highs", "advisory"),
    [
        ("our drills", None, [0.1, 0.9, 0.9], "perception"),
        ("our drills", None, [0.9, 0.1, 0.9], "comprehension"),
        ("our drills", None, [0.9, 0.9, 0.1], None),
        ("our drills", False, [0.1, 0.1, 0.1], None),
        ("simulation", None, [0.1, 0.1, 0.1], None),
        ("simulation", True, [0.1, 0.1, 0.1], "perception"),
    ],
)
def test_sustained_low_awareness_names_the_weak_level(assist_stages, basis, asked, highs, advisory):
    manifest = assist_stages.models["awareness"].manifest.model_copy(update={"basis": basis})
    stage = AwarenessStage(lambda _: {"binary": np.array([highs]), "ternary": np.ones((1, 3))}, manifest, asked)
    state, raised = None, []
    for n in range(30):
        state, assessed = stage(state, FrameInfo("a", n, n / 5, 9, 9), 7, np.zeros(4))
        raised.append(assessed.awareness.advisory)
    assert raised == [None] * 25 + [advisory] * 5
