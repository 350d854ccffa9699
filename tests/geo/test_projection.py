import csv
import json

import cv2
import numpy as np
import pytest
from pyproj import Geod, Transformer

from flights import offset_m, write_photo, write_terrain
from jobs import skyaid
from skyaid.errors import InputError
from skyaid.geo import notation
from skyaid.geo.geolocator import Geolocator
from skyaid.media.sources import Source
from skyaid.media.tags import read_tags
from skyaid.settings import Settings
from skyaid.types import FrameInfo


def locate(path, pixel_xy, **settings):
    source = Source(path.name, path)
    frame = FrameInfo(path.name, 0, 0.0, *read_tags(source).size_wh)
    return Geolocator(Settings(**settings), [source], {}).pixel(frame, pixel_xy).position


@pytest.mark.parametrize(
    ("photo", "pixel_xy", "expected_m"),
    [
        ({}, (300, 200), (0, 0)),
        ({}, (420, 140), (20, 10)),
        ({"elements": True}, (420, 140), (20, 10)),
        ({"size_wh": (150, 100)}, (105, 35), (20, 10)),
        ({"GimbalYawDegree": 90}, (420, 140), (10, -20)),
        ({"GimbalYawDegree": 180, "GimbalRollDegree": 180}, (420, 140), (20, 10)),
        ({"GimbalYawDegree": -90, "GimbalPitchDegree": -45}, (300, 200), (-100, 0)),
        ({"GimbalPitchDegree": -45}, (360, 400), (100 * 0.1 * 2**0.5 * 0.75, 50)),
        ({"focal_35mm": 72}, (420, 140), (10, 5)),
        ({"orientation": 6}, (260, 420), (20, 10)),
        ({"orientation": 8}, (140, 180), (20, 10)),
    ],
)
def test_flat_ground_worked_out_by_hand(tmp_path, photo, pixel_xy, expected_m):
    position = locate(write_photo(tmp_path / "a.jpg", **photo), pixel_xy)
    assert position.method == "flat_ground"
    assert offset_m(position) == pytest.approx(expected_m, abs=0.03)


def test_lens_distortion_is_undone_in_a_downscaled_photo(tmp_path):
    distortion = [-0.267, 0.112, 0.001, 0.0001, -0.033]
    camera = np.array([[4000, 0, 3000 - 40], [0, 3990, 2000 + 25], [0, 0, 1.0]])
    pixel_xy = cv2.projectPoints(np.array([[70.0, 45, 100]]), np.zeros(3), np.zeros(3), camera, np.array(distortion))[0]
    calibration = {"CalibratedFocalLength": 4010, "CalibratedOpticalCenterX": 3000, "CalibratedOpticalCenterY": 2000}
    dewarp = f"2020-01-01;4000,3990,-40,25,{','.join(map(str, distortion))}"
    path = write_photo(tmp_path / "a.jpg", DewarpData=dewarp, **calibration)
    assert offset_m(locate(path, tuple(pixel_xy.ravel() / 10))) == pytest.approx((70, -45), abs=0.05)


@pytest.mark.parametrize(
    ("photo", "why"),
    [
        ({"GimbalPitchDegree": None}, "angle was not recorded"),
        ({"GimbalPitchDegree": 0}, "angle was not recorded"),
        ({"GimbalPitchDegree": -3}, "horizon"),
        ({"RelativeAltitude": None}, "height"),
        ({"RelativeAltitude": -20}, "height"),
    ],
)
def test_without_a_usable_ray_it_is_the_aircrafts_position_with_a_wide_radius(tmp_path, photo, why):
    position = locate(write_photo(tmp_path / "a.jpg", **photo), (400, 200))
    assert (position.method, position.lat, position.lon) == ("aircraft", 47, -8)
    assert position.error_m > 300
    assert why in position.note


def test_stated_angles_fill_in_only_what_was_not_recorded(tmp_path):
    bare = write_photo(tmp_path / "a.jpg", GimbalPitchDegree=None, GimbalYawDegree=None)
    assert offset_m(locate(bare, (420, 140), gimbal_pitch=-90, gimbal_heading=90)) == pytest.approx((10, -20), abs=0.03)
    headless = locate(bare, (420, 140), gimbal_pitch=-90)
    assert (headless.method, headless.error_m) == ("aircraft", pytest.approx(28, abs=4))  # a ring of 22 m
    recorded = write_photo(tmp_path / "b.jpg")
    assert offset_m(locate(recorded, (420, 140), gimbal_pitch=-30)) == pytest.approx((20, 10), abs=0.03)


@pytest.mark.parametrize("feet", [False, True])
def test_a_ray_meets_rising_terrain_sooner(tmp_path, feet):
    dem = write_terrain(tmp_path / "dem.tif", lambda _, north_m: 800 + north_m / 4, feet=feet)
    photo = write_photo(tmp_path / "a.jpg", GimbalPitchDegree=-45, AbsoluteAltitude=1234)
    stated, guessed = locate(photo, (300, 200), dem=dem, takeoff_elevation=800), locate(photo, (300, 200), dem=dem)
    assert (stated.method, offset_m(stated)) == ("terrain", pytest.approx((0, 80), abs=0.2))
    assert stated.error_m < 10 < 50 < guessed.error_m
    assert "--takeoff-elevation" in guessed.note


def test_a_ridge_hides_the_ground_behind_it(tmp_path):
    dem = write_terrain(tmp_path / "dem.tif", lambda _, north_m: 70.0 * (abs(north_m - 55) < 15))
    photo = write_photo(tmp_path / "a.jpg", GimbalPitchDegree=-45)
    assert offset_m(locate(photo, (300, 200), dem=dem, takeoff_elevation=0)) == pytest.approx((0, 40), abs=1.5)


@pytest.mark.parametrize(("cell_m", "absolute_m", "north_m"), [(2, 890, 90), (2, 948, 100), (30, 890, 100)])
def test_rtk_height_is_used_only_where_the_datums_can_agree(tmp_path, cell_m, absolute_m, north_m):
    dem = write_terrain(tmp_path / "dem.tif", lambda east_m, _: 800 - 12.0 * (east_m > 300), cell_m)
    photo = write_photo(tmp_path / "a.jpg", GimbalPitchDegree=-45, AbsoluteAltitude=absolute_m, RtkFlag=50)
    assert offset_m(locate(photo, (300, 200), dem=dem)) == pytest.approx((0, north_m), abs=0.3)


def test_beyond_the_terrain_model_the_method_says_so(tmp_path):
    dem = write_terrain(tmp_path / "dem.tif", lambda *_: 0.0, reach_m=40)
    position = locate(write_photo(tmp_path / "a.jpg", GimbalPitchDegree=-45), (300, 200), dem=dem)
    assert (position.method, offset_m(position)) == ("flat_ground", pytest.approx((0, 100), abs=0.03))
    assert "leaves the terrain model" in position.note


def test_a_terrain_file_cannot_name_another_file(tmp_path):
    write_terrain(tmp_path / "real.tif", lambda *_: 0.0)
    (tmp_path / "dem.tif").write_text(
        '<VRTDataset rasterXSize="9" rasterYSize="9"><SRS>EPSG:4326</SRS><VRTRasterBand dataType="Float32" band="1">'
        f"<SimpleSource><SourceFilename>{tmp_path}/real.tif</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>"
    )
    with pytest.raises(InputError, match="not a GeoTIFF"):
        locate(write_photo(tmp_path / "a.jpg"), (1, 1), dem=tmp_path / "dem.tif")


def test_the_command_prints_one_position_or_one_cause(tmp_path):
    photo = write_photo(tmp_path / "a.jpg")
    assert offset_m(json.loads(skyaid("locate", photo, 420, 140).stdout)) == pytest.approx((20, 10), abs=0.03)
    outside = skyaid("locate", photo, 601, 140)
    assert (outside.returncode, outside.stderr) == (2, f"skyaid: {photo}: pixel 601, 140 is outside its 600x400.\n")


@pytest.mark.parametrize("with_model", [True, False])
def test_surveyed_checkpoints(data, with_model, record_property):
    folder, errors_m, radii_m = data / "geolocation", [], []
    for row in csv.DictReader((folder / "checkpoints.csv").read_text().splitlines()):
        pixel_xy = float(row["x"]), float(row["y"])
        position = locate(folder / row["image"], pixel_xy, dem=folder / "dsm.tif" if with_model else None)
        errors_m.append(Geod(ellps="WGS84").inv(position.lon, position.lat, float(row["lon"]), float(row["lat"]))[2])
        radii_m.append(position.error_m)
    record_property("figures", [np.median(errors_m), np.median(radii_m), inside := np.mean(np.less(errors_m, radii_m))])
    assert inside >= 0.9
    if with_model:
        assert np.median(errors_m) <= 3
        assert np.median(radii_m) <= 12


def test_notations():
    lat, lon = -33.856784, 151.215297
    east_m, north_m = Transformer.from_crs(4326, 32756).transform(lat, lon)
    assert notation.degrees_minutes(lat, lon) == "33°51.407'S 151°12.918'E"
    assert notation.degrees_minutes(9.9999999, -0.5) == "10°00.000'N 0°30.000'W"
    zone, easting, northing = notation.utm(lat, lon).split()
    assert (zone, float(easting[:-1]), float(northing[:-1])) == (
        "56H",
        pytest.approx(east_m, abs=1),
        pytest.approx(north_m, abs=1),
    )
    assert notation.mgrs(lat, lon) == f"56H LH {easting[1:-1]} {northing[2:-1]}"
    assert (notation.utm(89, 0), notation.mgrs(89, 0)[0]) == ("", "Z")
