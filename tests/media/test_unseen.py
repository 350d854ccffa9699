"""Footage that was not analysed, or not as the camera saw it, never reads as complete."""

from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
import rasterio
from PIL import Image

from flights import write_photo
from footage import X264, difference, moving_frames, texture, write_video
from jobs import frames_in
from sample import scenes
from skyaid.boxes import iou
from skyaid.job import analyze
from skyaid.media.excerpts import Excerpts
from skyaid.media.sources import Source
from skyaid.results import wording

SCENE = cv2.normalize(texture(320, 256)[..., 0], None, 0, 255, cv2.NORM_MINMAX)
RAW = 7000 + 4 * SCENE.astype(np.uint16)
FLIGHT = list(scenes.fly_over(20, (640, 360)))

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")


def picture(path):
    return Excerpts().picture(Source(path.name, path), 0)


def write_tiff(path, bands, **options):
    with rasterio.open(path, "w", "GTiff", *bands[0].shape[::-1], len(bands), dtype=bands[0].dtype, **options) as file:
        file.write(np.array(bands))
    return path


def spoiled(raw, fault):
    raw, (y, x) = raw.copy(), np.indices(raw.shape)
    if fault == "dead pixels":
        raw[3, 3], raw[9, 9] = 0, 65535
    elif fault == "campfire":
        raw += (30000 * np.exp(-((x - 20) ** 2 + (y - 20) ** 2) / 40)).astype(raw.dtype)
    elif fault == "no data":
        raw[:, :100] = -9999 if raw.dtype.kind == "f" else 0
    elif fault == "not a number":
        raw[:, :100] = np.nan if raw.dtype.kind == "f" else 65535
    return raw


@pytest.mark.parametrize("fault", ["none", "dead pixels", "campfire", "no data", "not a number"])
@pytest.mark.parametrize("dtype", ["uint16", "float32", "float64"])
@pytest.mark.parametrize("bands", [1, 3])
def test_a_thermal_photo_keeps_its_contrast(tmp_path, fault, dtype, bands):
    path = write_tiff(tmp_path / "a.tif", [spoiled(RAW.astype(dtype), fault)] * bands)
    assert difference(picture(path)[:, 100:, 1], SCENE[:, 100:]) < 5


def test_a_thermal_png_of_three_channels_keeps_its_contrast(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), np.dstack([spoiled(RAW, "dead pixels")] * 3))
    assert difference(picture(tmp_path / "a.png")[..., 1], SCENE) < 1


def test_a_warm_shore_beside_much_cold_water_keeps_its_detail(tmp_path):
    raw = np.random.default_rng(0).normal(4, 0.05, (256, 320)).astype(np.float32)
    raw[:, 300:] += 14 + SCENE[:, 300:] / 25
    assert np.ptp(picture(write_tiff(tmp_path / "a.tif", [raw]))[:, 300:]) > 25


@pytest.mark.parametrize("pix_fmt", ["gray16le", "yuv444p16le"])
def test_a_narrow_range_video_keeps_its_contrast(tmp_path, pix_fmt):
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        stream = container.add_stream("ffv1", 10, width=320, height=256, pix_fmt=pix_fmt)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(spoiled(RAW, "dead pixels"), format="gray16le")))
        container.mux(stream.encode())
    assert difference(picture(tmp_path / "a.mkv")[..., 1], SCENE) < 2


@pytest.mark.long
def test_real_thermal_photos_give_the_same_people_whatever_spoils_them(data, tmp_path):
    faults, paths = ("none", "dead pixels", "campfire"), sorted((data / "aerial_thermal/images").iterdir())[::10]
    for number, path in enumerate(paths):
        raw = 7000 + 4 * picture(path)[..., 0].astype(np.uint16)
        for fault in faults:
            (tmp_path / fault).mkdir(exist_ok=True)
            write_tiff(tmp_path / fault / f"{number}.tif", [spoiled(raw, fault)] * (1 if fault == "none" else 3))
    clean, *others = (analyze([tmp_path / fault], tmp_path / f"{fault} out").result.sightings for fault in faults)
    sure = [one for one in clean if one.score > 0.5]
    assert len(sure) > 10
    for found in others:
        for one in sure:
            assert any(two.source == one.source and iou(np.array(two.box), np.array(one.box)) >= 0.5 for two in found)


@pytest.mark.parametrize("name", ["a.insv", "a.OSV", "a.MP4.part", "a", "a.mjpeg", "a.jp2", "a.JPG.crdownload"])
def test_footage_of_any_suffix_is_analysed(tmp_path, name):
    (card := tmp_path / "card").mkdir()
    if name == "a.mjpeg":
        write_video(card / name, FLIGHT[:5], codec="mjpeg", pix_fmt="yuvj420p", options={"b": "20M"})
    elif name in ("a.jp2", "a.JPG.crdownload"):
        Image.fromarray(FLIGHT[0]).save(card / name, "JPEG2000" if name == "a.jp2" else "JPEG", quality=95)
    else:
        write_video(card / "b.mp4", FLIGHT[:5], **X264).rename(card / name)
    (card / "notes.txt").write_text("Good light, wide search.")
    result = analyze([card], tmp_path / "out").result
    assert ([source.name for source in result.sources], result.status) == ([name], "complete")
    assert len(result.sightings) >= 3


def test_footage_of_an_unknown_suffix_that_cannot_be_read_is_a_gap(tmp_path):
    Image.fromarray(FLIGHT[0]).save(tmp_path / "a.png")
    (tmp_path / "b.MP4.part").write_bytes(write_video(tmp_path / ".b.mp4", FLIGHT, **X264).read_bytes()[:9000])
    assert [gap.source for gap in analyze([tmp_path], tmp_path / "out").result.coverage.gaps] == ["b.MP4.part"]


@pytest.mark.parametrize("damage", ["cut", "cut and closed", *range(0, 1200, 100)])
def test_a_damaged_jpeg_is_analysed_and_a_gap_and_claims_no_ground(tmp_path, damage):
    whole = write_photo(path := tmp_path / "a.jpg", FLIGHT[0], RelativeAltitude=30).read_bytes()
    at = len(whole) * 3 // 4
    if isinstance(damage, int):
        path.write_bytes(whole[: at + damage] + bytes(100) + whole[at + damage + 100 :])
    else:
        path.write_bytes(whole[:at] + (b"\xff\xd9" if "closed" in damage else b""))
    result = analyze([path], tmp_path / "out").result
    assert (result.status, result.coverage.searched_m2) == ("partial", None)
    assert "damaged" in result.coverage.gaps[0].reason
    assert wording.what_was_analysed(result) == "Analysed 0 of 1 photo whole and a part of 1 photo."
    assert result.sightings


@pytest.mark.parametrize("options", [{}, {"optimize": True}, {"progressive": True}])
@pytest.mark.parametrize("trailer", [b"", bytes(5000)])
def test_a_whole_jpeg_with_flat_parts_is_no_gap(tmp_path, options, trailer):
    rgb = np.pad(texture(64, 64), ((0, 900), (0, 900), (0, 0)))
    Image.fromarray(rgb).save(path := tmp_path / "a.jpg", **options)
    path.write_bytes(path.read_bytes() + trailer)
    assert analyze([path], tmp_path / "out").result.status == "complete"


@pytest.mark.parametrize("suffix", ["tif", "webp", "png", "gif"])
def test_later_pages_are_a_gap(tmp_path, suffix):
    pages = [Image.fromarray(rgb) for rgb in (scenes.meadow(640, 360), FLIGHT[0])]
    pages[0].save(path := tmp_path / f"a.{suffix}", save_all=True, append_images=pages[1:])
    result = analyze([path], tmp_path / "out").result
    assert result.status == "partial"
    assert "only the first was analysed" in result.coverage.gaps[0].reason


def test_overviews_and_previews_are_no_gap(tmp_path):
    with rasterio.open(write_tiff(tmp_path / "a.tif", [SCENE] * 3), "r+") as file:
        file.build_overviews([2, 4])
    Image.fromarray(FLIGHT[0]).save(
        tmp_path / "b.jpg", "MPO", save_all=True, append_images=[Image.new("RGB", (64, 36))]
    )
    assert analyze([tmp_path], tmp_path / "out").result.status == "complete"


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_a_second_video_track_is_a_gap(tmp_path, suffix):
    with av.open(str(path := tmp_path / f"a.{suffix}"), "w") as container:
        streams = [container.add_stream("libx264", 10, width=160, height=96) for _ in range(2)]
        for number, rgb in enumerate(moving_frames(20)):
            frame = av.VideoFrame.from_ndarray(rgb, format="rgb24")
            frame.pts = number
            container.mux([packet for stream in streams for packet in stream.encode(frame)])
        container.mux([packet for stream in streams for packet in stream.encode()])
    coverage = analyze([path], tmp_path / "out").result.coverage
    assert ["-map 0:1" in gap.reason for gap in coverage.gaps] == [True]
    assert coverage.analysed_s == pytest.approx(2)


@pytest.mark.parametrize("suffix", ["mp4", "mov", "flv", "mkv", "avi", "asf", "ts", "h264"])
def test_the_second_of_two_joined_files_is_analysed_or_a_gap(tmp_path, suffix):
    halves = [[scenes.meadow(640, 360)] * 20, FLIGHT]
    parts = [write_video(tmp_path / f"{n}.{suffix}", frames, **X264).read_bytes() for n, frames in enumerate(halves)]
    (path := tmp_path / f"joined.{suffix}").write_bytes(b"".join(parts))
    result = analyze([path], tmp_path / "out").result
    assert len(result.sightings) >= 3 or any("another recording" in gap.reason for gap in result.coverage.gaps)
    assert analyze([tmp_path / f"1.{suffix}"], tmp_path / "alone").result.status == "complete"


@pytest.mark.parametrize(("stored_wh", "aspect"), [((320, 360), Fraction(2)), ((640, 180), Fraction(1, 2))])
def test_non_square_pixels_are_made_square(tmp_path, stored_wh, aspect):
    def anamorphic(_, stream):
        stream.codec_context.sample_aspect_ratio = aspect

    path = write_video(tmp_path / "a.mp4", [cv2.resize(FLIGHT[0], stored_wh)] * 3, prepare=anamorphic, **X264)
    analyze([path], tmp_path / "out")
    assert {(frame["width"], frame["height"]) for frame in frames_in(tmp_path / "out")} == {(640, 360)}
    assert difference(picture(path), FLIGHT[0]) < 8
