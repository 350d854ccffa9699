import csv
import shutil
import zipfile
from fractions import Fraction
from xml.dom import minidom

import av
import gpxpy
import numpy as np
import pyogrio.raw
import pytest
import shapely

from flights import offset_m, subtitles, write_photo
from footage import X264, write_video
from jobs import result_in
from sample.people import place
from sample.scenes import meadow
from skyaid.errors import TelemetryError
from skyaid.job import analyze
from skyaid.settings import Settings

NAME = '=HYPERLINK("x")<b>&\x01\'.jpg'
DOWN = "[focal_len: 36.00] [latitude: 47.000000] [longitude: -8.000000] [rel_alt: 50] [gb_yaw: 0.0 gb_pitch: -90.0]"


@pytest.fixture(scope="module")
def scene(people):
    """Someone lies 20 m east and 10 m north of an aircraft at 100 m."""
    rgb = meadow(600, 400)
    place(rgb, people[0], (420, 140), 56, 70)
    return rgb


@pytest.fixture(scope="module")
def video(scene, tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("footage") / "DJI_0001.MP4", [scene] * 30, **X264)


def best(path, out, **settings):
    return analyze([path], out, Settings(**settings)).result.sightings[0]


def test_every_export_repeats_the_positions_of_the_result(scene, tmp_path):
    (card := tmp_path / "card").mkdir()
    write_photo(card / NAME, scene)
    write_photo(card / "no-gimbal.jpg", scene[:, ::-1], GimbalPitchDegree=None)  # other ground, so it is not joined
    analyze([card], out := tmp_path / "out")
    positions = [sighting["position"] for sighting in result_in(out)["sightings"]]
    assert [position["method"] for position in positions] == ["aircraft", "flat_ground"]  # the second is 9 m long
    assert offset_m(positions[1]) == pytest.approx((20, 10), abs=1)

    expected, titles = [(p["lon"], p["lat"]) for p in positions], ["Aircraft position for sighting 1", "Sighting 2"]
    for name, layer in (("sightings.geojson", 0), ("sightings.kml", "Sightings")):
        _, _, shapes, fields = pyogrio.raw.read(out / name, layer)
        assert [tuple(shapely.get_coordinates(shapely.from_wkb(shape))[0]) for shape in shapes] == expected
        assert titles in [field.tolist() for field in fields]
    assert "&amp;lt;b&amp;gt;" in (out / "sightings.kml").read_text()
    waypoints = gpxpy.parse((out / "sightings.gpx").read_text()).waypoints
    assert [((w.longitude, w.latitude), w.name) for w in waypoints] == list(zip(expected, titles, strict=True))
    rows = list(csv.DictReader((out / "sightings.csv").read_text("utf-8-sig").splitlines()))
    assert [(float(row["lon"]), float(row["lat"])) for row in rows] == expected
    with zipfile.ZipFile(out / "sightings-atak.zip") as package:
        listed = minidom.parse(package.open("MANIFEST/manifest.xml")).getElementsByTagName("Content")
        events = [minidom.parse(package.open(one.getAttribute("zipEntry"))) for one in listed]
    points = [event.getElementsByTagName("point")[0] for event in events]
    assert [tuple(float(point.getAttribute(name)) for name in ("lon", "lat", "ce")) for point in points] == [
        (p["lon"], p["lat"], p["error_m"]) for p in positions
    ]
    assert rows[1]["source"] == f"'{NAME}"
    assert "Aircraft at 47.000000, -8.000000" in (out / "report.html").read_text()


def test_a_subtitle_file_beside_the_video_is_found(video, tmp_path):
    path = shutil.copy(video, tmp_path)
    (tmp_path / "DJI_0001.SRT").write_text(subtitles([DOWN] * 30, 0.1))
    assert offset_m(best(path, tmp_path / "out").position) == pytest.approx((10, 5), abs=0.5)


def test_a_subtitle_track_is_found(scene, tmp_path):
    def track(container, _):
        stream = container.add_mux_stream("subrip")

        def finish():
            for second in range(3):
                packet = av.Packet(DOWN.encode())
                packet.stream, packet.time_base, packet.duration = stream, Fraction(1), 1
                packet.pts = packet.dts = 100 + second
                container.mux(packet)

        return finish

    path = write_video(
        tmp_path / "a.mkv", [scene] * 30, prepare=track, times_ms=np.arange(100_000, 103_000, 100).tolist(), **X264
    )
    assert offset_m(best(path, tmp_path / "out").position) == pytest.approx((10, 5), abs=0.5)


@pytest.mark.parametrize(("text", "why"), [("", "no telemetry"), (subtitles(["GPS(47.0,-8.0,9)"]), "--gps-order")])
def test_unusable_telemetry_costs_the_position_but_not_the_sighting(video, tmp_path, text, why):
    path = shutil.copy(video, tmp_path)
    (tmp_path / "DJI_0001.srt").write_text(text)
    sighting = best(path, tmp_path / "out")
    assert sighting.position is None
    assert why in sighting.position_reason
    assert why in (tmp_path / "out" / "report.html").read_text()


def test_a_flight_log_is_aligned_by_its_flag_or_an_offset_or_refused(video, tmp_path):
    def write_log(recorded):
        header = "time(millisecond),latitude,longitude,height_above_takeoff(meters),isVideo,gimbal_heading(degrees),"
        rows = [
            f"{1000 * n},47.0000000,-8.0000000,{50 if n < 15 else 100},{int(n in recorded)},0,-90" for n in range(30)
        ]
        (path := tmp_path / "log.csv").write_text("\n".join([header + "gimbal_pitch(degrees)", *rows, ""]))
        return {"telemetry": path, "focal_35mm": 36}

    assert offset_m(best(video, tmp_path / "a", **write_log(range(20, 24))).position) == pytest.approx((20, 10), abs=1)
    twice = write_log([*range(5, 9), *range(20, 24)])
    with pytest.raises(TelemetryError, match="2 recordings"):
        best(video, tmp_path / "b", **twice)
    assert offset_m(best(video, tmp_path / "b", telemetry_offset=5, **twice).position) == pytest.approx(
        (10, 5), abs=0.5
    )
