"""The figures of a result say what was analysed."""

from threading import Event

import pytest
from PIL import Image

from sample.scenes import meadow
from skyaid.geo.geolocator import Geolocator
from skyaid.job import analyze
from skyaid.pipeline.chain import End, Finished, FrameResult, Step
from skyaid.results.builder import ResultBuilder
from skyaid.results.records import Provenance, SourceRecord
from skyaid.results.wording import what_was_analysed
from skyaid.settings import Settings
from skyaid.types import FrameInfo, Gap

NOTHING = Finished([], [])


def result_of(items, **settings):
    """A minute of video. An item is a gap, or the time of an analysed frame."""
    settings, provenance = Settings(**settings), Provenance(models={}, min_score=0.3)
    builder = ResultBuilder(
        [SourceRecord(name="a", kind="video", duration_s=60)], provenance, settings, Geolocator(settings, [], {})
    )
    for item in items:
        frame = (
            item if isinstance(item, Gap) else FrameResult(FrameInfo("a", round(10 * item), item, 64, 64), [], NOTHING)
        )
        builder.enter(Step(frame, NOTHING))
    builder.enter(Step(End("a"), NOTHING))
    return builder.result("unfinished")


@pytest.mark.parametrize(
    ("failed", "spans_s"),
    [(range(1, 120), [(0, 60)]), ([0], [(0, 0.5)]), ([10, 11, 20], [(4.5, 6), (9.5, 10.5)]), ([119], [(59, 60)])],
)
def test_failed_frames_are_gaps_between_their_analysed_neighbours(failed, spans_s):
    result = result_of([Gap("a", n / 2, n / 2, "failed") if n in failed else n / 2 for n in range(120)])
    assert [(gap.start_s, gap.end_s) for gap in result.coverage.gaps] == spans_s
    assert result.coverage.analysed_s == 60 - sum(end - start for start, end in spans_s)


@pytest.mark.parametrize("every_frame", [False, True])
def test_frames_are_said_to_be_as_far_apart_as_they_were(every_frame):
    result = result_of([0, Gap("a", 0, 7, "dropped"), 7, 7.1], every_frame=every_frame)
    assert "(3 frames, at most 7 s apart)" in what_was_analysed(result)


def test_after_a_stop_each_photo_is_analysed_or_a_gap(tmp_path):
    for number in range(3):
        Image.fromarray(meadow(64, 64)).save(tmp_path / f"{number}.png")
    stop = Event()
    result = analyze(
        [tmp_path], tmp_path / "out", stop=stop, progress=lambda phase, *_: phase == "Analysing" and stop.set()
    ).result
    assert [source.frames_analysed for source in result.sources] == [1, 0, 0]
    assert [gap.source for gap in result.coverage.gaps] == ["1.png", "2.png"]
