"""The console over folders that `analyze` made."""

import csv
import json
import shutil
import sqlite3
from io import BytesIO

import httpx
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from browser import MARKUP, browsing, downloaded, reviewing
from flights import LAT, LON, write_photo
from jobs import frames_in, result_in, skyaid
from sample import scenes
from skyaid.errors import ConflictError
from skyaid.gateway.job_repository import FolderRepository
from skyaid.gateway.reviewing import Reviewing
from skyaid.job import analyze
from skyaid.results.embeddings import packed
from skyaid.results.records import Decision
from skyaid.settings import Settings
from skyaid_training.data.sets import read_set

pytestmark = pytest.mark.server


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    folder = tmp_path_factory.mktemp("searched")
    write_photo(folder / "a.jpg", next(scenes.fly_over(1, (640, 360))), RelativeAltitude=25)
    analyze([folder / "a.jpg"], folder / "out", Settings(models="starter"))
    return folder / "out"


def opened(page):
    page.locator("td a").click()
    page.locator("header .status").wait_for()


def test_two_thousand_sightings_keep_few_rows_in_the_page(searched, tmp_path):
    result = result_in(out := shutil.copytree(searched, tmp_path / "out"))
    one = result["sightings"][0]
    result["sightings"] = [
        one | {"id": n + 1, "position": one["position"] | {"lat": LAT + n // 50 / 5e3, "lon": LON + n % 50 / 5e3}}
        for n in range(2000)
    ]
    (out / "result.json").write_text(json.dumps(result))
    with reviewing(out) as link, browsing(link) as page:
        opened(page)
        expect(page.locator(".count")).to_have_text("0 of 2000 reviewed")
        page.locator(".list").evaluate("(list) => list.scrollTo(0, list.scrollHeight)")
        page.get_by_text("2000.", exact=True).click()
        assert page.locator(".row").count() < 30
        page.keyboard.press("c")
        expect(page.locator(".count")).to_have_text("1 of 2000 reviewed")
    assert [one["id"] for one in result_in(out)["sightings"] if one["review"]] == [2000]


def test_rejecting_a_rock_moves_its_like_down_and_nobody_is_skipped(searched, tmp_path):
    result = result_in(out := shutil.copytree(searched, tmp_path / "out"))
    rock, person, bush = map(packed, np.eye(3))
    result["sightings"] = [
        result["sightings"][0] | {"id": n, "score": 0.6 - n / 20, "embedding": look, "likely": n < 6}
        for n, look in enumerate([rock, person, rock, bush, bush, person], 1)
    ]
    (out / "result.json").write_text(json.dumps(result))
    with reviewing(out) as link, browsing(link) as page:
        opened(page)
        expect(page.locator(".summary")).to_contain_text("5 likely sightings and 1 unlikely")
        for key, order in (("x", "124563"), ("c", "124653")):  # the fourth is on the screen by then, and stays
            page.keyboard.press(key)
            expect(page.locator(".row b")).to_have_text([f"{rank}." for rank in order])
        page.get_by_label("Learn from my decisions").uncheck()
        expect(page.locator(".row b")).to_have_text([f"{rank}." for rank in "124356"])
    assert [one["id"] for one in result_in(out)["sightings"]] == [1, 2, 3, 4, 5, 6]


def test_review_by_touch_over_a_map_becomes_labels_and_is_never_overwritten(searched, tmp_path):
    out = shutil.copytree(searched, tmp_path / "out")
    Image.new("RGB", (256, 256), "tan").save(tile := BytesIO(), "PNG")
    with sqlite3.connect(tmp_path / "map.mbtiles") as tiles:
        tiles.execute("CREATE TABLE metadata AS SELECT 'format' AS name, 'png' AS value")
        tiles.execute("CREATE TABLE tiles (zoom_level, tile_column, tile_row, tile_data)")
        tiles.execute("INSERT INTO tiles VALUES (16, 31311, 42485, ?)", [tile.getvalue()])  # holds 47 N, 8 W
    with (
        reviewing(out, "--tiles", tmp_path / "map.mbtiles") as link,
        browsing(link, (820, 1180), has_touch=True) as page,
    ):
        assert httpx.get(link.partition("?")[0] + "v1/jobs", trust_env=False).status_code == 401
        with page.expect_response(lambda answer: "/tiles/16/31311/23050" in answer.url and answer.ok):
            opened(page)
        page.get_by_text("Confirm (C)").tap()
        page.get_by_text("Reject (X)").tap()
        expect(page.locator(".count")).to_have_text("2 of 3 reviewed")
        assert page.evaluate("document.documentElement.scrollWidth") <= 820

    assert skyaid("labels", out, "--out", tmp_path / "set").returncode == 0
    [sample] = read_set(tmp_path / "set", "fit") + read_set(tmp_path / "set", "tune")
    assert sample.xyxy[~sample.ignore].tolist() == [pytest.approx(result_in(out)["sightings"][0]["box"], abs=0.1)]
    assert sample.ignore.sum() == 1
    again = skyaid("analyze", searched.parent / "a.jpg", "--out", out, "--overwrite")
    assert (again.returncode, "holds a review" in again.stderr) == (2, True)


def test_a_scene_is_played_rated_and_given_other_roles(first_aid, tmp_path):
    analyze([first_aid], out := tmp_path / "out", Settings(mode="assist", models="starter"))
    before = frames_in(out)
    bystander = next(one["track"] for one in before[10]["people"] if one["role"] == "bystander")
    with reviewing(out) as link, browsing(link) as page:
        opened(page)
        for _ in range(2):
            page.get_by_text("+1 s").click()
        expect(page.locator(".reading .basis")).to_have_text("trained on simulation")
        page.locator("video[src]").wait_for()

        page.get_by_text("Rate this video").click()
        expect(page.locator(".reading .level")).to_be_hidden()
        for label, text in {"Rater": MARKUP, "Participant": "p1", "To, s": "4"}.items():
            page.get_by_label(label, exact=True).fill(text)
        for label, score in {"perception": "5", "comprehension": "2", "projection": "1"}.items():
            page.locator("form.rating").get_by_label(label, exact=True).select_option(score)
        page.get_by_text("Save rating").click()
        [row] = csv.DictReader(downloaded(page, "Download ratings.csv").read_text("utf-8-sig").splitlines())
        assert [*row.values()] == ["first-aid.mp4", "p1", f"'{MARKUP}", "0.0", "4.0", "5", "2", "1", ""]

        page.get_by_text("Rate this video").click()
        page.get_by_label(f"Role of {bystander}").select_option("instructor")
        expect(page.locator(".reading")).to_contain_text("no bystander in view", timeout=60_000)
    roles = Settings(mode="assist", models="starter", roles=f"{bystander}=instructor")
    analyze([first_aid], tmp_path / "named", roles)
    assert frames_in(out) == frames_in(tmp_path / "named") != before


def test_a_ratings_file_of_the_users_own_is_never_overwritten(searched, tmp_path):
    (own := tmp_path / "ratings.csv").write_text(text := "time,perception\n0,4\n")
    analyze([searched.parent / "a.jpg"], tmp_path, Settings(models="starter"))
    job_service = Reviewing(repository := FolderRepository([tmp_path]), None)
    job_service.decide(job_id := repository.newest(None, 0, 1)[0].id, 1, Decision(verdict="confirmed"))
    job_service.close()
    with pytest.raises(ConflictError, match="Move it first"):
        job_service.rate(job_id, [], 1)
    assert own.read_text() == text
