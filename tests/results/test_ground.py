"""Coverage, one sighting for each person, and the second look. The camera sees as far across as it is high."""

import json

import numpy as np
import pyogrio.raw
import pytest
import shapely

from flights import LAT, LON, offset_m, write_photo, write_terrain
from sample.people import place
from sample.scenes import meadow
from skyaid.detection.detector import zoom_for
from skyaid.geo.projection import Ground, Position
from skyaid.geo.second_look import second_look
from skyaid.geo.terrain import Terrain
from skyaid.job import analyze

SURE = np.exp(-2 * 0.03)  # of a photo's width, what is in view if its focal length is two deviations longer


def survey(tmp_path, *photos):
    (card := tmp_path / "card").mkdir()
    for number, (rgb, tags) in enumerate(photos):
        write_photo(card / f"{number}.jpg", rgb, **{"RelativeAltitude": 30} | tags)
    result = analyze([card], tmp_path / "out").result
    features = json.loads((tmp_path / "out/coverage.geojson").read_bytes())["features"]
    return result, {one["properties"]["kind"]: shapely.geometry.shape(one["geometry"]) for one in features}


def with_people(*placed, seed=0):
    rgb = meadow(600, 400, seed=seed)
    for person, xy in placed:
        place(rgb, person, xy, 56, 0)
    return rgb


def test_coverage_is_the_footprint_and_overlap_counts_once(tmp_path):
    result, shapes = survey(tmp_path, (None, {}), (None, {"GimbalYawDegree": 90}))
    assert result.coverage.searched_m2 == pytest.approx((2 * 30 * 20 - 20 * 20) * SURE**2, rel=0.02)
    assert result.coverage.too_small_m2 == 0
    _, _, east, north = shapes["searched"].bounds
    assert offset_m({"lon": east, "lat": north}) == pytest.approx((15 * SURE, 15 * SURE), abs=0.2)
    drawn = shapely.from_wkb(pyogrio.raw.read(tmp_path / "out/sightings.kml", "Coverage")[2][0])
    assert drawn.area == pytest.approx(shapes["searched"].area)


def test_ground_where_people_are_too_small_is_not_claimed(tmp_path):
    coverage = survey(tmp_path, (None, {"RelativeAltitude": 300}))[0].coverage
    assert (coverage.searched_m2, coverage.too_small_m2) == (0, pytest.approx(300 * 200 * SURE**2, rel=0.02))


def test_an_oblique_view_covers_only_the_near_ground(tmp_path):
    shapes = survey(tmp_path, (None, {"GimbalPitchDegree": -30}))[1]
    assert LAT < shapes["searched"].centroid.y < shapes["too_small"].centroid.y


def test_without_a_gimbal_angle_no_ground_is_claimed(tmp_path):
    result, shapes = survey(tmp_path, (None, {"GimbalPitchDegree": None}))
    assert (result.coverage.searched_m2, list(shapes)) == (None, ["flight"])


def test_one_person_in_two_photos_is_one_sighting(people, tmp_path):
    first, turned = with_people((people[0], (400, 150))), with_people((people[0], (200, 250)))
    [sighting] = survey(tmp_path, (first, {}), (turned, {"GimbalYawDegree": 180}))[0].sightings
    assert {sighting.source, *(view.source for view in sighting.also)} == {"0.jpg", "1.jpg"}


@pytest.mark.parametrize("case", ["far apart", "other clothes", "two alike together"])
def test_in_doubt_both_are_kept(people, tmp_path, case):
    first = [(people[0], (100, 200))]
    second = {
        "far apart": [(people[0], (500, 200))],
        "other clothes": [(people[1], (100, 200))],
        "two alike together": [(people[0], (100, 200)), (people[0], (150, 200))],
    }[case]
    seed = int(case == "two alike together")  # other ground, or the pictures would say who is who
    result, _ = survey(tmp_path, (with_people(*first), {}), (with_people(*second, seed=seed), {}))
    assert len(result.sightings) == len(first) + len(second)


def test_a_second_look_has_a_height_only_over_known_terrain(tmp_path):
    hill = Terrain(write_terrain(tmp_path / "a.tif", lambda east, north: 500 + 20 * (np.hypot(east - 25, north) < 5)))
    here = Position(lat=LAT, lon=LON, error_m=10, method="terrain", note="")
    advice = second_look(here, Ground(hill))
    assert (advice.lat, advice.lon, advice.height_m) == (LAT, LON, 550)
    assert advice.datum
    assert second_look(here, Ground(None)).height_m is None
    assert (
        second_look(Position(lat=LAT + 0.0052, lon=LON, error_m=10, method="terrain", note=""), Ground(hill)).height_m
        is None
    )
    assert second_look(Position(lat=LAT, lon=LON, error_m=900, method="aircraft", note=""), Ground(hill)) is None


@pytest.mark.parametrize(("person_px", "zoom"), [(0, 1), (8, 2), (14, 1.5), (20, 1)])
def test_the_picture_is_enlarged_where_telemetry_says_that_people_are_small(person_px, zoom):
    assert zoom_for(person_px / 1920, (1920, 1080)) == zoom
