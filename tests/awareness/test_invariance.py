"""One scene, filmed in other ways."""

import cv2
import numpy as np
import pytest

from jobs import frames_in
from sample import scenes
from skyaid.awareness.levels import LEVELS
from skyaid.job import analyze
from skyaid.media.excerpts import pictures
from skyaid.media.sources import Source
from skyaid.media.timeline import read_timeline
from skyaid.settings import Settings

pytestmark = pytest.mark.slow

TIMES_S = np.arange(1, 11.5, 0.2)
CHANGES = {
    "60 fps": (60, lambda rgb: rgb),
    "mirrored": (15, lambda rgb: rgb[:, ::-1].copy()),
    "smaller": (15, lambda rgb: cv2.resize(rgb, None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA)),
}


def probabilities(film, fps, change, folder):
    folder.mkdir(exist_ok=True)
    path = scenes.save(
        folder / "a.mp4", map(change, film(fps)), fps, {"preset": "ultrafast", "crf": "18", "threads": "1"}
    )
    analyze([path], folder / "out", Settings(mode="assist", models="starter"))
    frames = [frame for frame in frames_in(folder / "out") if frame["awareness"]]
    t_s = [frame["t_s"] for frame in frames]
    return np.array([np.interp(TIMES_S, t_s, [frame["awareness"][level] for frame in frames]) for level in LEVELS])


@pytest.fixture(scope="module", params=["composed", pytest.param("real", marks=pytest.mark.long)])
def scene(request, tmp_path_factory):
    def composed(fps):
        return scenes.first_aid(12 * fps, (960, 540), fps)

    def real(fps):
        timeline = read_timeline(Source("a", path))
        shown = timeline.t_s.searchsorted(np.arange(12 * fps) / fps + 1e-4, "right") - 1
        for picture in pictures(timeline, np.unique(shown).tolist()):
            yield from [picture.rgb()] * (shown == picture.index).sum()

    path = request.getfixturevalue("data") / "video/patient_and_bystander.mp4" if request.param == "real" else None
    film = real if path else composed
    return film, probabilities(film, 15, lambda rgb: rgb, tmp_path_factory.mktemp("plain"))


@pytest.mark.parametrize("change", CHANGES)
def test_each_probability_moves_by_under_a_tenth(scene, change, tmp_path, record_property):
    film, plain = scene
    moved = np.abs(probabilities(film, *CHANGES[change], tmp_path) - plain).mean(axis=1)
    record_property("moved", moved.round(3).tolist())
    assert moved.max() < 0.1
