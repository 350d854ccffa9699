"""Coverage claims only what was surely seen, and no fault in terrain or telemetry costs a sighting."""

import json
import shutil

import numpy as np
import pytest

from flights import subtitles, write_photo, write_terrain
from footage import X264, write_video
from sample import scenes
from skyaid.geo import geolocator
from skyaid.job import analyze
from skyaid.models.folders import STARTER
from skyaid.settings import Settings

FRAME = next(scenes.fly_over(1, (640, 360)))
PLACE = "[latitude: 47.000000] [longitude: -8.000000] [rel_alt: 100.000 abs_alt: 600.000] "
DOWN = "[gb_yaw: 0.0 gb_pitch: -90.0 gb_roll: 0.0] "


def analysed(path, **settings):
    return analyze([path], path.parent / "out", Settings(**settings), overwrite=True).result


def clip(folder, record):
    (folder / "a.SRT").write_text(subtitles([record] * 4))
    return write_video(folder / "a.mp4", [FRAME] * 30, **X264)


def footprint_m2(focal_35mm, height_m=100):
    return (height_m * 34.6 / focal_35mm) ** 2 * 9 / 16


def test_a_flight_log_and_the_videos_subtitles_add_to_each_other(tmp_path):
    header = "time(millisecond),latitude,longitude,height_above_takeoff(meters),"
    header += "gimbal_heading(degrees),gimbal_pitch(degrees)"
    rows = [f"{500 * n},47.000000,-8.000000,100,0,-90" for n in range(30)]
    (log := tmp_path / "log.csv").write_text("\n".join([header, *rows, ""]))
    result = analysed(clip(tmp_path, PLACE + "[focal_len: 162.00] "), telemetry=log, telemetry_offset=9)
    assert 0.7 * footprint_m2(162) < result.coverage.searched_m2 < footprint_m2(162)


def test_zoom_that_may_or_may_not_be_in_the_focal_length_claims_the_narrower_view(tmp_path):
    result = analysed(clip(tmp_path, PLACE + DOWN + "[focal_len: 100.00] [dzoom_ratio: 2.00] "))
    assert 0.7 * footprint_m2(200) < result.coverage.searched_m2 < footprint_m2(200)


def test_without_a_focal_length_no_ground_is_claimed_until_it_is_stated(tmp_path):
    photo = write_photo(tmp_path / "a.jpg", FRAME, focal_35mm=0, RelativeAltitude=30)
    result = analysed(photo)
    assert (result.coverage.searched_m2, result.sightings[0].position.method) == (None, "flat_ground")
    assert "No ground is claimed" in (tmp_path / "out/report.html").read_text()
    assert 0.85 * footprint_m2(58, 30) < analysed(photo, focal_35mm=58).coverage.searched_m2 < footprint_m2(58, 30)


@pytest.mark.parametrize(
    ("case", "name", "true_m2"),
    [
        ("airdata-drops-srt-focal", "clip.mp4", 257),
        ("digital-zoom-coverage", "zoom8.jpg", 178),
        ("digital-zoom-coverage", "zoom.mp4", 177),
    ],
)
def test_real_cameras_tags(data, tmp_path, case, name, true_m2):
    log = next((data / "cases" / case).glob("*.csv"), None)
    coverage = analyze([data / "cases" / case / name], tmp_path, Settings(telemetry=log)).result.coverage
    assert 0.7 * true_m2 < coverage.searched_m2 <= true_m2


def test_a_detector_that_reduces_its_frames_claims_no_ground_where_people_become_too_small(tmp_path):
    manifest = shutil.copytree(STARTER / "detector", tmp_path / "reducing") / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"view": {"max_frame_px": 320}}))
    photo = write_photo(tmp_path / "a.jpg", size_wh=(1200, 800))
    assert analysed(photo).coverage.too_small_m2 == 0
    assert analysed(photo, models=str(manifest.parent)).coverage.searched_m2 == 0


def test_a_cut_terrain_model_costs_no_sighting(tmp_path):
    photo = write_photo(tmp_path / "a.jpg", FRAME, RelativeAltitude=30)
    dem = write_terrain(tmp_path / "dem.tif", lambda east, north: 500 + np.zeros_like(east))
    whole = analysed(photo, dem=dem)
    dem.write_bytes(dem.read_bytes()[: dem.stat().st_size // 2])
    cut = analysed(photo, dem=dem)
    assert [one.box for one in cut.sightings] == [one.box for one in whole.sightings] != []
    assert {one.position.method for one in cut.sightings} == {"flat_ground"}
    assert "damaged or cut short" in cut.sightings[0].position.note
    assert cut.coverage.searched_m2 is None


@pytest.mark.parametrize("part", ["photo_fix", "photo_lens", "locate"])
def test_no_other_fault_in_locating_costs_a_sighting(tmp_path, monkeypatch, part):
    monkeypatch.setattr(geolocator, part, lambda *_: 1 / 0)
    result = analysed(write_photo(tmp_path / "a.jpg", FRAME))
    assert (result.status, len(result.sightings)) == ("complete", 3)
    assert "ZeroDivisionError" in result.sightings[0].position_reason
