"""Checks on real footage that no model was trained or tuned on."""

from threading import Event

import motmetrics
import numpy as np
import pytest

from jobs import frames_in, result_in
from skyaid.boxes import iou
from skyaid.job import analyze
from skyaid.settings import Settings

CLUTTER = pytest.mark.xfail(
    strict=True, raises=AssertionError, reason="the detector takes cones and clothes on grass for people"
)


def xyxy(xywh):
    return np.concatenate([xywh[..., :2], xywh[..., :2] + xywh[..., 2:]], axis=-1)


def boxes_in(frame):
    return np.array([person["box"] for person in frame["people"]]).reshape(-1, 4)


def test_the_patient_and_the_bystander_are_told_apart_and_assessed(data, tmp_path, record_property):
    analyze([data / "video/patient_and_bystander.mp4"], tmp_path, Settings(mode="assist"))

    def right(frame):
        cast = {person["role"]: person for person in frame["people"] if person["keypoints"] and person["depth"]}
        if not (frame["awareness"] and {"patient", "bystander"} <= cast.keys()):
            return False
        (x1, y1, x2, y2), (_, top, _, bottom) = cast["patient"]["box"], cast["bystander"]["box"]
        lying, standing = (y1 + y2) / 2 > 360 and x2 - x1 > 250, (top + bottom) / 2 < 300 and bottom - top > 150
        return lying and standing and cast["patient"]["depth"] < cast["bystander"]["depth"]

    record_property("share", share := np.mean([right(frame) for frame in frames_in(tmp_path) if frame["t_s"] > 3]))
    assert share >= 0.8


def test_the_walker_is_one_sighting_in_the_top_three(data, tmp_path, record_property):
    analyze([data / "video/drone_walker.mp4"], tmp_path)
    truth, frames = xyxy(np.loadtxt(data / "video/drone_walker.gt.txt", delimiter=",")), frames_in(tmp_path)
    hits = [{p["track"] for p in f["people"] if iou(np.array(p["box"]), truth[f["index"]]) >= 0.3} for f in frames]
    ranking = [sighting["id"] for sighting in result_in(tmp_path)["sightings"]]
    record_property("share", share := np.mean([bool(tracks) for tracks in hits]))
    record_property("ranks", ranks := [ranking.index(track) + 1 for track in set().union(*hits)])
    assert share >= 0.9
    assert len(ranks) == 1
    assert ranks[0] <= 3


@CLUTTER
@pytest.mark.long
def test_identities_on_pets09(data, tmp_path, record_property):
    analyze([data / "video/pets09.avi"], tmp_path, Settings(every_frame=True))
    truth, frames = np.loadtxt(data / "video/pets09.gt.txt", delimiter=","), frames_in(tmp_path)
    accumulator = motmetrics.MOTAccumulator(auto_id=True)
    for frame in frames:
        rows = truth[(truth[:, 0] == frame["index"] + 1) & (truth[:, 6] == 1)]
        overlap = iou(xyxy(rows[:, 2:6])[:, None], boxes_in(frame))
        tracks = [person["track"] for person in frame["people"]]
        accumulator.update(rows[:, 1].astype(int), tracks, np.where(overlap >= 0.5, 1 - overlap, np.nan))
    scores = motmetrics.metrics.create().compute(accumulator, metrics=["idf1", "mota"]).iloc[0]
    record_property("scores", scores.round(3).to_dict())
    assert len(frames) == 795
    assert scores["idf1"] >= 0.7


@pytest.mark.parametrize("name", [pytest.param("pets09.avi", marks=CLUTTER), "fall_side.mp4", "fall_backward.mp4"])
def test_awareness_is_null_without_both_a_patient_and_a_bystander(data, tmp_path, name):
    def check(out, **options):
        analyze([data / "video" / name], out, Settings(mode="assist"), **options)
        frames = frames_in(out)
        assert [frame["t_s"] for frame in frames if frame["awareness"] or not frame["awareness_reason"]] == []
        assert result_in(out)["events"] == []

    if name == "pets09.avi":  # it takes minutes, so a fault in its first tenth is reported at once
        stop = Event()
        check(tmp_path / "start", stop=stop, progress=lambda _, done, total: done > total / 10 and stop.set())
    check(tmp_path / "whole")


def test_the_rider_on_the_water_is_the_first_of_a_few_likely_sightings(data, tmp_path, record_property):
    sightings = analyze([data / "video/drone_water.mp4"], tmp_path).result.sightings
    truth = xyxy(np.loadtxt(data / "video/drone_water.gt.txt", delimiter=","))
    ranks = [rank for rank, s in enumerate(sightings, 1) if iou(np.array(s.box), truth[s.best_index]) >= 0.25]
    record_property("ranks", [ranks, likely := sum(one.likely for one in sightings), len(sightings)])
    assert ranks[0] == 1
    assert likely <= 30


@pytest.mark.xfail(strict=True, raises=AssertionError, reason="the three photos give four")
def test_photos_of_open_ground_give_at_most_one_likely_sighting_each(data, tmp_path, record_property):
    result = analyze([data / "stills"], tmp_path).result
    record_property("likely", [likely := sum(one.likely for one in result.sightings), len(result.sightings)])
    assert likely <= len(result.sources)


@pytest.mark.parametrize(("name", "upright_s", "down_s"), [("fall_side.mp4", 3, 6), ("fall_backward.mp4", 1.2, 3)])
def test_someone_who_falls_is_the_patient_only_once_down(data, tmp_path, name, upright_s, down_s, record_property):
    analyze([data / "video" / name], tmp_path, Settings(mode="assist"))
    has_patient = {f["t_s"]: any(one["role"] == "patient" for one in f["people"]) for f in frames_in(tmp_path)}
    record_property("from_s", min(t_s for t_s, has in has_patient.items() if has))
    assert not any(has for t_s, has in has_patient.items() if t_s <= upright_s)
    assert all(has for t_s, has in has_patient.items() if t_s >= down_s)
