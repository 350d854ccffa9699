import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flights import subtitles
from jobs import skyaid
from skyaid.errors import TelemetryError
from skyaid.geo.fix import Fix, Flight
from skyaid.geo.telemetry import airdata, srt
from skyaid.geo.telemetry.files import read_any

BRACKETS = "[focal_len : 240] [latitude: 41.5] [longitude: 2.25] [rel_alt: 120.500 abs_alt: 130.1]"
MINI = "F/2.8, SS 320.1, ISO 100, EV 0, DZOOM 2.000, GPS (2.25, 41.5, 19), D 9.1m, H 30.20m, H.S 4.8m/s, V.S 0.1m/s"
LOG = """time(millisecond),latitude,longitude,height_above_takeoff(feet),isVideo, gimbal_pitch(degrees),message
0,0,0,0,0,0,
1000,41.5000001,2.25,0,0,0,
2000,41.5001001,2.25,100,1,-90,"Recording, at last"
12000,41.5002001,2.25,Available with any HD 360 subscription,1,-45.5,
13000,41.5003001,2.25,100,0,-90,
20000,41.5004001,2.25,100,1,-90,
50000,41.5005001,2.25,100,1,-90,
"""


def parse(text, order=None):
    return srt.parse("a.srt", srt.records(text), order)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (BRACKETS, {"alt_above_takeoff_m": 120.5, "alt_absolute_m": 130.1, "focal_35mm": 24, "gimbal_pitch_deg": None}),
        ("[focal_len: 161.00] [latitude : 41.5] [longtitude : 2.25]", {"focal_35mm": 161, "alt_above_takeoff_m": None}),
        ("[latitude: 41.5] [longitude: 2.25] [altitude: 9.5]", {"alt_unspecified_m": 9.5, "alt_above_takeoff_m": None}),
        (
            f"{BRACKETS} [dzoom_ratio: 20000, delta:0] [gb_yaw: -3.5 gb_pitch: -90.0 gb_roll: 0.0]",
            {"digital_zoom": 2, "gimbal_heading_deg": -3.5},
        ),
        (MINI, {"alt_above_takeoff_m": 30.2, "digital_zoom": 2, "alt_unspecified_m": None}),
        (
            "HOME(2.2,41.4) 2017.8.5 14:11:51\nGPS(2.25,41.5,16) Hb:1.9 Hs:1.8",
            {"alt_above_takeoff_m": 1.9, "home_lat": 41.4},
        ),
        ("GPS(41.5,2.25,0.0M) BAROMETER:86.6M", {"alt_above_takeoff_m": 86.6}),
        ("GPS(41.5,2.25,69.8) BAROMETER(91.2) HOME(41.4,2.2)", {"alt_above_takeoff_m": 91.2, "home_lat": 41.4}),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_dialect(body, expected, newline):
    first, second = parse(subtitles([body] * 2, 0.5).replace("\n", newline))
    assert (first.t_s, second.t_s, first.lat, first.lon) == (0, 0.5, 41.5, 2.25)
    assert {name: getattr(first, name) for name in expected} == expected


def test_an_unknown_dialect_is_ambiguous_unless_its_numbers_or_the_user_settle_it():
    with pytest.raises(TelemetryError, match=r"GPS\(41.5, 2.25\) could be latitude first .* --gps-order"):
        parse(subtitles(["GPS(41.5,2.25,7)"]))
    assert parse(subtitles(["GPS(41.5,2.25,7)"]), "lon-lat")[0].lat == 2.25
    assert parse(subtitles(["GPS(0.0,0.0,0)", "GPS(141.5,2.25,7)"]))[0].lon == 141.5


def test_fixes_before_the_lock_are_dropped():
    assert [fix.t_s for fix in parse(subtitles(["[latitude: 0.000000] [longitude: 0.000000]", BRACKETS]))] == [1]


@pytest.mark.parametrize("body", [BRACKETS, MINI])
def test_a_file_cut_anywhere_gives_no_wrong_value(body):
    text = subtitles([body] * 2)
    whole = parse(text)[1]
    for length in range(len(text) // 2, len(text)):
        for fix in parse(text[:length])[1:]:
            assert (fix.lat, fix.lon) == (whole.lat, whole.lon)
            assert fix.alt_above_takeoff_m in (None, whole.alt_above_takeoff_m)


@pytest.mark.parametrize(
    "text",
    [
        LOG,
        f"My flight\n\n{LOG}".replace("\n", "\r\n"),
        LOG.replace(",", ";").replace(".", ","),
        LOG.replace(",", "\t"),
        LOG.replace("_", " ").replace("-45.5", "-4.55E+01"),
    ],
    ids=["plain", "titled", "semicolons", "tabs", "words and exponents"],
)
def test_an_airdata_log_as_spreadsheets_save_it(text):
    log = airdata.parse("a.csv", text)
    assert [(fix.t_s, fix.lat, fix.alt_above_takeoff_m, fix.gimbal_pitch_deg) for fix in log.fixes[:3]] == [
        (1, 41.5000001, 0, 0),
        (2, 41.5001001, 30.48, -90),
        (12, 41.5002001, None, -45.5),
    ]
    assert (log.recordings_s, log.fixes[-1].home_lat) == ([(2, 12), (20, 50)], 41.5000001)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("12000,", '"12,000",', "line 5: time"),
        ("13000,", "900,", "line 6: time"),
        ("-45.5", "45 down", "line 5: gimbalpitch"),
    ],
)
def test_a_cell_that_could_be_misread_is_named(old, new, cause):
    with pytest.raises(TelemetryError, match=cause):
        airdata.parse("a.csv", LOG.replace(old, new))


def test_a_video_is_aligned_only_to_the_one_recording_of_its_length():
    log = airdata.parse("a.csv", LOG)
    assert airdata.video_start_s("a.csv", log, "a.mp4", 30.8) == 20
    for other, count in ((log, "no"), (airdata.Log([], [(2, 22), (40, 61)]), "2")):
        with pytest.raises(TelemetryError, match=f"{count} recordings in the log match .* --telemetry-offset"):
            airdata.video_start_s("a.csv", other, "a.mp4", 20)


def test_a_flight_interpolates_across_north_and_the_date_line_but_not_across_a_hole():
    flight = Flight(
        [
            Fix(t_s, 10, lon, gimbal_heading_deg=heading)
            for t_s, lon, heading in [(0, 179.9999, 350), (1, -179.9999, 10), (60, 0, 0)]
        ],
        clock_sigma_s=0,
    )
    fix = flight.at(0.5)
    assert (fix.lon % 360, fix.gimbal_heading_deg % 360) == (pytest.approx(180), pytest.approx(0))
    assert (fix.turn_sigma_deg, fix.position_sigma_m) == (pytest.approx(10), pytest.approx(11.1, abs=0.1))
    assert (flight.at(30), flight.at(-3)) == (None, None)


@settings(max_examples=300)
@given(
    st.sampled_from([subtitles([BRACKETS, MINI]), LOG]),
    st.lists(st.tuples(st.integers(0, 400), st.integers(0, 9), st.text('0123456789.,-e()":\n\r\0 ٣', max_size=12))),
)
def test_mangled_files_give_fixes_on_the_globe_or_a_named_fault(text, edits):
    for start, length, insert in edits:
        text = text[:start] + insert + text[start + length :]
    with suppress(TelemetryError):
        fixes = airdata.parse("a", text).fixes if airdata.is_airdata(text) else parse(text)
        assert all(abs(fix.lat) <= 90 and abs(fix.lon) <= 180 for fix in fixes)


@pytest.mark.parametrize(
    ("name", "count", "lat", "lon", "above_takeoff_m"),
    [
        ("Avata360_clip.SRT", 5, 53.36508, 6.460739, 5.4),
        ("MAVIC3.srt", 80, 3.41531, -3.3744, -2.4),
        ("air2s.srt", 17, 41.424724, 2.234156, None),
        ("air3S_clip.SRT", 5, 34.270373, -84.17616, 0),
        ("airdata.csv", 700, 14.1221705, 100.1873672, 0),
        ("avata2_clip.SRT", 2, 39.906217, 116.391305, 91.2),
        ("broken_incomplete.SRT", 19, -34.7383, -58.4563, 20.1),
        ("matrice_300.srt", 80, 36.6146, -6.112, 0.3),
        ("mavic_2_style.SRT", 80, -20.2533, 149.0251, None),
        ("mavic_2pro_new.SRT", 80, -35.080155, -60.286702, None),
        ("mavic_air2.srt", 25, 41.420684, 2.162162, None),
        ("mavic_pro.SRT", 80, -20.2533, 149.0251, 1.9),
        ("neo2_clip.SRT", 5, 45.607181, 13.75386, 0),
        ("neo2_clip_nogps.SRT", 3, 32.848932, -84.861966, 0.4),
        ("old_format.SRT", 80, -20.2533, 149.0251, 1.9),
        ("p4_rtk.SRT", 55, -34.237922, -58.851745, 85.8),
        ("../stills/DJI_0024.JPG", 1, 46.84286461, -91.99369667, 39.9),
    ],
)
def test_real_files(data, name, count, lat, lon, above_takeoff_m):
    fixes = read_any(data / "telemetry" / name, None).fixes
    assert (len(fixes), fixes[0].lat, fixes[0].lon, fixes[0].alt_above_takeoff_m) == (count, lat, lon, above_takeoff_m)


@pytest.mark.parametrize("name", ["broken_empty.SRT", "broken_empty2.SRT", "mavic_air.SRT"])
def test_real_files_without_a_position_say_so(data, name):
    run = skyaid("telemetry", data / "telemetry" / name)
    assert (run.returncode, run.stdout) == (2, "")
    assert "no GPS position" in run.stderr


def test_the_command_prints_a_line_for_each_fix(tmp_path):
    (path := tmp_path / "a.SRT").write_text(subtitles([BRACKETS] * 2), encoding="utf-8-sig")
    lines = [json.loads(line) for line in skyaid("telemetry", path).stdout.splitlines()]
    assert [(line["t_s"], line["lat"], line["gimbal_pitch_deg"]) for line in lines] == [
        (0, 41.5, None),
        (1, 41.5, None),
    ]
