import threading
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from footage import X264, write_video
from sample import scenes
from sample.people import place
from skyaid.boxes import iou
from skyaid.media.sources import Source
from skyaid.models.folders import read_models
from skyaid.pipeline.chain import FrameResult, StreamState, advance
from skyaid.pipeline.footage import probe
from skyaid.pipeline.local import run
from skyaid.pipeline.stages import build_stages
from skyaid.results.records import frame_record
from skyaid.settings import Settings
from skyaid.types import Detections

FRAME = next(scenes.fly_over(1, (640, 360)))


@pytest.fixture(scope="module")
def streams(assist_stages):
    footage = scenes.first_aid(20, (640, 360), fps=2), scenes.fly_over(20, (640, 360))
    return [[assist_stages.detection("a", n, n / 5, rgb) for n, rgb in enumerate(frames)] for frames in footage]


def chain(stages, observations, between=lambda state: state):
    state = StreamState()
    for seen in observations:
        state, result = advance(stages, between(state), seen)
        yield frame_record(result), result.finished, state.save()


def results(stages, *paths, threads=2):
    steps = run(stages, [probe(Source(path.name, path), 0.5) for path in paths], threads)
    return [step.item for step in steps if isinstance(step.item, FrameResult)]


def test_state_saved_and_restored_at_every_frame_changes_nothing(assist_stages, streams):
    plain = list(chain(assist_stages, streams[0]))
    assert plain[-1][0]["awareness"]
    assert list(chain(assist_stages, streams[0], lambda state: StreamState.restore(state.save()))) == plain


def test_two_streams_interleaved_equal_separate_runs(assist_stages, streams):
    separate = [list(chain(assist_stages, stream)) for stream in streams]
    interleaved = zip(*(chain(assist_stages, stream) for stream in streams), strict=True)
    assert [list(stream) for stream in zip(*interleaved, strict=True)] == separate


@pytest.mark.long
def test_state_stays_flat_over_hours(assist_stages, streams):
    state, sizes = StreamState(), []
    for n in range(600):  # each 4 s scene is followed by a jump, so tracks and events keep ending
        seen = streams[0][n % 20]
        seen = replace(seen, frame=replace(seen.frame, index=n, t_s=n // 20 * 600 + n % 20 / 5))
        state, _ = advance(assist_stages, state, seen)
        sizes.append(len(state.save()))
    assert state.tracking.tracks.next_id > 60
    assert max(sizes[-20:]) < 1.02 * max(sizes[20:40])


def test_results_do_not_depend_on_the_number_of_threads(search_stages, fly_over):
    one, four = ([frame_record(r) for r in results(search_stages, fly_over, threads=n)] for n in (1, 4))
    assert one == four
    assert any(frame["people"] for frame in one)


def test_the_same_pixels_by_photo_and_by_video_give_the_same_boxes(search_stages, tmp_path):
    Image.fromarray(FRAME).save(tmp_path / "a.png")
    write_video(tmp_path / "a.mov", [FRAME], codec="png", pix_fmt="rgb24")
    photo, video = results(search_stages, tmp_path / "a.png", tmp_path / "a.mov")
    assert len(photo.people) == 3
    assert [(p.xyxy.tolist(), p.score) for p in photo.people] == [(p.xyxy.tolist(), p.score) for p in video.people]
    assert [p.track for p in photo.people + video.people] == [1, 2, 3, 4, 5, 6]


def test_a_turned_video_gives_the_same_people_at_the_upright_size(search_stages, tmp_path):
    write_video(tmp_path / "a.mp4", [FRAME], **X264)
    write_video(tmp_path / "b.mp4", [np.rot90(FRAME)], prepare=lambda _, s: s.set_display_rotation(-90), **X264)
    plain, turned = results(search_stages, tmp_path / "a.mp4", tmp_path / "b.mp4")
    overlap = iou(np.array([p.xyxy for p in plain.people])[:, None], np.array([p.xyxy for p in turned.people]))
    assert (turned.frame.width, turned.frame.height, overlap.shape) == (640, 360, (3, 3))
    assert overlap.max(axis=1).min() > 0.8


def test_analysis_goes_on_when_the_size_changes(search_stages, tmp_path):
    frames = FRAME, cv2.resize(FRAME, (1280, 720))
    parts = [write_video(tmp_path / "part.ts", [rgb] * 10, **X264).read_bytes() for rgb in frames]
    (tmp_path / "a.ts").write_bytes(b"".join(parts))
    found = results(search_stages, tmp_path / "a.ts")
    assert [result.frame.width for result in found] == [640, 640, 1280, 1280, 1280]
    assert [sorted(person.track for person in result.people) for result in found] == [[1, 2, 3]] * 5


def test_stopping_early_leaves_no_thread_behind(search_stages, fly_over):
    before = threading.active_count()
    steps = run(search_stages, [probe(Source("a", fly_over), 0)], 2)
    next(steps)
    steps.close()
    assert threading.active_count() == before


def test_in_assist_someone_who_leaves_and_returns_keeps_their_id(assist_stages, people):
    def seen(t_s, *placed):
        rgb = scenes.meadow(640, 360)
        for who, x in placed:
            place(rgb, people[who], (x, 180), 200, 0)
        return assist_stages.detection("a", round(5 * t_s), t_s, rgb)

    observations = [seen(n / 5, (0, 100)) for n in range(8)] + [seen(t_s) for t_s in range(2, 30, 2)]
    observations += [seen(30 + n / 5, (1, 100), (0, 520)) for n in range(3)]
    frames = [frame["people"] for frame, *_ in chain(assist_stages, observations)]
    stranger, returned = (
        max((p for p in frames[-1] if (p["box"][0] > 320) == right), key=lambda p: p["score"])
        for right in (False, True)
    )
    assert returned["track"] == frames[0][0]["track"] != stranger["track"]


@pytest.mark.parametrize(
    ("step_s", "settings", "found"), [(None, {}, 1), (0.5, {}, 1), (0.04, {}, 0), (0.5, {"min_score": 0.28}, 0)]
)
def test_a_fainter_box_starts_a_sighting_in_a_photo_or_frames_far_apart(search_stages, step_s, settings, found):
    stages, state = build_stages(read_models("starter"), Settings(**settings)), StreamState()
    if step_s:
        state = advance(stages, state, search_stages.detection("a", 0, 0.0, np.zeros_like(FRAME)))[0]
    seen = search_stages.detection("a", 1, step_s or 0.0, FRAME)
    faint = Detections(seen.people.xyxy[:1], np.array([0.9 * stages.min_score]))
    assert len(advance(stages, state, replace(seen, people=faint, appearance=seen.appearance[:1]))[1].people) == found
