"""Likely sightings, size on the ground, joining by the pictures, and learning from review."""

import csv
import json

import cv2
import numpy as np
import pytest
from PIL import Image

from flights import write_photo
from footage import texture
from sample.people import place
from sample.scenes import meadow
from skyaid.job import analyze
from skyaid.results import wording
from skyaid.results.embeddings import packed
from skyaid.results.folder import JobFolder
from skyaid.results.publish import publish
from skyaid.results.records import Decision, Result
from skyaid.results.review import Review, reviewed, write_review
from skyaid.verification.scoring import logit

ROCK, BUSH, WALKER = np.eye(3)


@pytest.fixture(scope="module")
def photo(people):
    place(rgb := meadow(600, 400), people[0], (420, 140), 90, 70)
    return rgb


@pytest.fixture
def job(photo, tmp_path):
    """Two rocks, a bush and a walker, who is seen twice. Ids are ranks, and the last three are unlikely."""
    result = analyze([write_photo(tmp_path / "a.jpg", photo, RelativeAltitude=10)], tmp_path / "out").result
    looks = (ROCK, 0.9), (ROCK + 0.2 * BUSH, 0.8), (WALKER, 0.7), (BUSH, 0.1), (-ROCK, 0.09), (WALKER + 0.1, 0.05)
    sightings = [
        result.sightings[0].model_copy(update={"id": n, "score": s, "likely": s > 0.5, "embedding": packed(look)})
        for n, (look, s) in enumerate(looks, 1)
    ]
    return JobFolder.at(tmp_path / "out"), Result(**dict(result, sightings=sightings))


@pytest.mark.parametrize(
    ("verdicts", "order"),
    [
        ({}, [1, 2, 3, 4, 5, 6]),
        ({1: "rejected"}, [1, 3, 4, 5, 6, 2]),
        ({3: "confirmed"}, [3, 6, 1, 2, 4, 5]),
        ({5: "rejected"}, [1, 2, 3, 4, 5, 6]),
    ],
)
def test_a_decision_moves_what_looks_like_it_and_removes_nothing(job, verdicts, order):
    review = Review(sightings={number: Decision(verdict=verdict) for number, verdict in verdicts.items()})
    learned = reviewed(job[1], review)
    assert [one.id for one in learned.sightings] == [one.rank for one in learned.sightings]
    assert [one.id for one in learned.sightings] == order
    for undone in (Review(), review.model_copy(update={"learning": False})):
        assert [one.id for one in reviewed(learned, undone).sightings] == [1, 2, 3, 4, 5, 6]


def test_exports_lead_with_the_likely_and_review_changes_no_name(job):
    folder, result = job
    write_review(folder, Review(sightings={3: Decision(verdict="confirmed")}))
    publish(folder, result)
    report = folder.read("report.html").decode()
    assert wording.found(result) == "3 likely sightings and 3 unlikely"
    assert report.index('"sighting-3"') < report.index('"unlikely"') < report.index('"sighting-6"')
    rows = csv.DictReader(folder.read("sightings.csv").decode("utf-8-sig").splitlines())
    assert {row["rank"]: row["likely"] for row in rows} == dict(zip("123456", ["yes"] * 3 + ["no"] * 3, strict=True))
    titles = {
        one["properties"]["id"]: one["properties"]["title"]
        for one in json.loads(folder.read("sightings.geojson"))["features"]
    }
    assert [titles[number] for number in (1, 3, 6)] == ["Sighting 1", "Confirmed sighting 3", "Unlikely sighting 6"]


def test_a_box_too_large_for_a_person_ranks_lower_but_a_clear_one_stays_likely(photo, tmp_path):
    (card := tmp_path / "card").mkdir()
    for name, tags in {"near": {"RelativeAltitude": 10}, "far": {"RelativeAltitude": 130}}.items():
        write_photo(card / f"{name}.jpg", photo, **tags)
    write_photo(card / "unknown.jpg", photo, RelativeAltitude=130, focal_35mm=0)
    views = [view for one in analyze([card], tmp_path / "out").result.sightings for view in (one, *one.also)]
    score = {view.source: view.score for view in reversed(views)}
    for name in ("near.jpg", "unknown.jpg"):  # a high flight's photo is searched enlarged, so they differ a little
        assert logit(score[name]) - logit(score["far.jpg"]) == pytest.approx(np.log(10), abs=0.7)
    assert analyze([card / "far.jpg"], tmp_path / "far").result.sightings[0].likely


@pytest.mark.parametrize("turn", [None, cv2.ROTATE_180], ids=["one leg", "the leg back"])
def test_overlapping_photos_without_telemetry_give_one_sighting_for_each_person(people, tmp_path, turn):
    ground = cv2.addWeighted(meadow(1400, 600), 0.7, texture(1400, 600), 0.3, 0)
    for person, xy in ((people[0], (600, 200)), (people[0], (700, 420)), (people[1], (1300, 300))):
        place(ground, person, xy, 70, 80)
    (card := tmp_path / "card").mkdir()
    for number, left in enumerate((0, 250, 500)):
        rgb = ground[:, left : left + 900]
        Image.fromarray(cv2.rotate(rgb, turn) if turn and number == 1 else rgb).save(card / f"{number}.png")
    likely = [one for one in analyze([card], tmp_path / "out").result.sightings if one.likely]
    seen_in = sorted(sorted(view.source[0] for view in (one, *one.also)) for one in likely)
    assert seen_in == [["0", "1", "2"], ["0", "1", "2"], ["2"]]
