import socket
from fractions import Fraction

import av
import numpy as np
import pytest

from footage import OPEN_GOP_HEVC, X264, difference, moving_frames, straight_decode, write_video
from skyaid.errors import UnreadableError
from skyaid.media.chunks import choose_frames, plan_chunks
from skyaid.media.sources import Source
from skyaid.media.timeline import read_timeline
from skyaid.media.video import CUT_SHORT, DAMAGED, Picture, read_chunks
from skyaid.types import Gap

FRAMES = moving_frames(130)
FASTSTART = {"movflags": "faststart"}


def read(path, interval_s=0.0, apart=False):
    timeline = read_timeline(Source(path.name, path))
    chunks = plan_chunks(timeline, interval_s)
    items = [item for run in ([[c] for c in chunks] if apart else [chunks]) for item in read_chunks(timeline, run)]
    return [i for i in items if isinstance(i, Picture)], [i for i in items if isinstance(i, Gap)], timeline


@pytest.mark.parametrize("apart", [False, True], ids=["one pass", "each chunk alone"])
@pytest.mark.parametrize("interval_s", [0.0, 0.5])
@pytest.mark.parametrize(
    ("name", "encoding", "chunk_count"),
    [
        ("b-frames.mp4", X264, 3),
        ("b-frames.mkv", X264, 3),
        ("b-frames.ts", X264, 3),
        ("b-frames.avi", X264, 1),
        ("raw.h264", X264, 1),
        ("open-gop.mov", {"options": {"x264-params": "open-gop=1:keyint=14:scenecut=0:b-adapt=0"}}, 4),
        ("open-gop-hevc.mp4", OPEN_GOP_HEVC, 4),
        ("open-gop-hevc.ts", OPEN_GOP_HEVC, 4),
        ("one-keyframe.mp4", {"options": {"x264-params": "keyint=infinite:scenecut=0"}}, 1),
        ("mjpeg.avi", {"codec": "mjpeg", "pix_fmt": "yuvj420p"}, 1),
        ("mpeg4.avi", {"codec": "mpeg4", "options": {"bf": "2"}}, 1),
    ],
)
def test_chunks_give_the_frames_of_a_straight_decode(tmp_path, name, encoding, chunk_count, interval_s, apart):
    path = write_video(tmp_path / name, FRAMES, **encoding)
    pictures, gaps, timeline = read(path, interval_s, apart)
    reference = straight_decode(path)
    assert len(plan_chunks(timeline, interval_s)) == chunk_count
    assert gaps == []
    assert [p.index for p in pictures] == ([*range(0, 130, 5), 129] if interval_s else list(range(130)))
    assert [p.t_s for p in pictures] == pytest.approx([p.index / 10 for p in pictures], abs=1e-3)
    assert all(np.array_equal(p.rgb(), reference[p.index]) for p in pictures)
    assert timeline.duration_s == pytest.approx(13.0)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_times_come_from_timestamps_and_start_at_zero(tmp_path, suffix):
    offsets_ms = np.cumsum([0, *[33, 40, 250, 16, 90] * 6, 2000, 33, 33])
    path = write_video(tmp_path / f"vfr.{suffix}", FRAMES[:34], times_ms=(7000 + offsets_ms).tolist(), **X264)
    pictures, gaps, _ = read(path)
    assert [p.t_s for p in pictures] == pytest.approx(offsets_ms / 1000, abs=1e-3)
    assert gaps == []


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_rotation_flag_gives_upright_pixels(tmp_path, degrees, mirrored):
    upright = FRAMES[0]
    stored = np.rot90(upright[:, ::-1] if mirrored else upright, -degrees // 90)
    path = write_video(
        tmp_path / "turned.mp4",
        [stored] * 3,
        prepare=lambda _, s: s.set_display_rotation(degrees, hflip=mirrored),
        **X264,
    )
    assert difference(read(path)[0][0].rgb(), upright) < 8


@pytest.mark.parametrize(
    ("name", "encoding", "height", "width"),
    [
        ("10-bit.mp4", {**OPEN_GOP_HEVC, "pix_fmt": "yuv420p10le"}, 96, 160),
        ("odd.mkv", {**X264, "pix_fmt": "yuv444p"}, 95, 157),
        ("alpha.mov", {"codec": "png", "pix_fmt": "rgba"}, 96, 160),
        ("full-range.mp4", {**X264, "pix_fmt": "yuvj420p"}, 96, 160),
    ],
)
def test_pixel_formats_give_the_plain_picture(tmp_path, name, encoding, height, width):
    frames = [frame[:height, :width] for frame in FRAMES[:4]]
    pictures, gaps, _ = read(write_video(tmp_path / name, frames, **encoding))
    assert (len(pictures), gaps) == (4, [])
    assert difference(pictures[0].rgb(), frames[0]) < 10


def test_greyscale_video(tmp_path):
    grey = np.repeat(FRAMES[0][..., :1], 3, axis=2)
    pictures, _, _ = read(write_video(tmp_path / "grey.mkv", [grey], codec="ffv1", pix_fmt="gray"))
    assert difference(pictures[0].rgb(), grey) < 1


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_the_main_video_is_read_to_its_end_beside_other_tracks(tmp_path, suffix):
    def other_tracks(container, _):
        cover = container.add_stream("mjpeg", rate=1, width=640, height=480, pix_fmt="yuvj420p")
        cover.disposition = av.stream.Disposition.attached_pic
        if suffix == "mkv":  # which has no such flag on a track: there, it stands for a small preview
            cover.codec_context.width = cover.codec_context.height = 32
        audio = container.add_stream("aac", rate=8000, layout="mono")

        def finish():
            container.mux(
                cover.encode(av.VideoFrame(cover.codec_context.width, cover.codec_context.height, "yuvj420p"))
            )
            sound = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * 6), np.float32), format="fltp", layout="mono")
            sound.sample_rate, sound.pts, sound.time_base = 8000, 0, Fraction(1, 8000)
            container.mux(audio.encode(sound) + audio.encode())

        return finish

    pictures, gaps, _ = read(write_video(tmp_path / f"tracks.{suffix}", FRAMES[:30], prepare=other_tracks, **X264))
    assert ([p.index for p in pictures], gaps) == (list(range(30)), [])
    assert pictures[0].rgb().shape == (96, 160, 3)


@pytest.mark.parametrize("interval_s", [0.0, 0.5])
@pytest.mark.parametrize("name", ["cut.mp4", "cut.mkv", "cut.avi", "cut.ts"])
def test_a_cut_file_gives_what_decodes_and_a_gap(tmp_path, name, interval_s):
    path = write_video(tmp_path / name, FRAMES, muxer=FASTSTART if name == "cut.mp4" else None, **X264)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 | 1])
    pictures, gaps, _ = read(path, interval_s)
    assert 4.5 < pictures[-1].t_s < 8
    assert gaps[-1].reason == CUT_SHORT
    assert gaps[0].start_s == pytest.approx(pictures[-1].t_s, abs=1.3)
    if name != "cut.ts":  # which has no header to say how long it was
        assert gaps[-1].end_s == pytest.approx(13.0, abs=0.35)


@pytest.mark.parametrize("interval_s", [0.0, 0.5])
@pytest.mark.parametrize("name", ["hole.mp4", "hole.mkv", "hole.ts", "hole.avi", "hevc.mp4"])
def test_damage_in_the_middle_is_a_gap_and_the_rest_is_intact(tmp_path, name, interval_s):
    path = write_video(tmp_path / name, FRAMES, **(OPEN_GOP_HEVC if name == "hevc.mp4" else X264))
    reference, data = straight_decode(path), bytearray(path.read_bytes())
    start, length = len(data) * 45 // 100, len(data) // 10
    data[start : start + length] = bytes(length)
    path.write_bytes(data)
    pictures, gaps, _ = read(path, interval_s)
    assert {gap.reason for gap in gaps} == {DAMAGED}
    assert 3.5 < gaps[0].start_s < gaps[-1].end_s < 10
    assert pictures[-1].t_s == pytest.approx(12.9, abs=0.01)
    sound = [p for p in pictures if not any(gap.start_s <= p.t_s < gap.end_s for gap in gaps)]
    assert all(np.array_equal(p.rgb(), reference[round(p.t_s * 10)]) for p in sound)


def test_two_recordings_joined_with_another_size_and_a_restarted_clock(tmp_path):
    small = write_video(tmp_path / "a.ts", FRAMES[:20], **X264)
    large = write_video(tmp_path / "b.ts", moving_frames(20, 320, 192), **X264)
    joined = tmp_path / "joined.ts"
    joined.write_bytes(small.read_bytes() + large.read_bytes())
    pictures, gaps, _ = read(joined)
    assert [p.rgb().shape[1] for p in pictures] == [160] * 20 + [320] * 20
    assert [p.t_s for p in pictures] == pytest.approx(np.arange(40) / 10)
    assert gaps == []


def test_frames_hidden_by_an_edit_list_are_not_counted(tmp_path):
    path = write_video(tmp_path / "trimmed.mp4", FRAMES[:40], times_ms=list(range(-500, 3500, 100)), **X264)
    pictures, gaps, _ = read(path)
    reference = straight_decode(path)
    assert (len(reference), len(pictures), gaps) == (35, 35, [])
    assert np.array_equal(pictures[0].rgb(), reference[0])


def test_an_mp4_without_its_index_is_refused(tmp_path):
    path = write_video(tmp_path / "power-loss.mp4", FRAMES[:20], **X264)
    data = path.read_bytes()
    path.write_bytes(data[: data.rindex(b"moov") - 4])
    with pytest.raises(UnreadableError, match=r"power-loss\.mp4: the recording was not finalised"):
        read(path)


@pytest.mark.parametrize("suffix", ["mp4", "m3u8", "ffconcat"])
@pytest.mark.parametrize(
    "script",
    [
        "ffconcat version 1.0\nfile other.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{other}\n#EXT-X-ENDLIST\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nhttp://127.0.0.1:{port}/a.ts\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_file_cannot_lead_to_another_file_or_a_url(tmp_path, script, suffix):
    other = write_video(tmp_path / "other.ts", FRAMES[:20], **X264)
    with socket.create_server(("127.0.0.1", 0)) as server:
        path = tmp_path / f"clip.{suffix}"
        path.write_text(script.format(other=other, port=server.getsockname()[1]))
        with pytest.raises(UnreadableError, match="not a video"):
            read(path)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("t_s", "chosen"),
    [
        (np.arange(31) / 30, [0, 15, 30]),
        (np.arange(31) * 1001 / 30000, [0, 14, 28, 30]),
        (np.array([0, 1, 2.0]), [0, 1, 2]),
        (np.array([0, 0.1, 0.2, 3, 3.1, 3.2]), [0, 2, 3, 5]),
        (np.array([0.0]), [0]),
    ],
)
def test_chosen_frames_are_at_most_the_interval_apart_where_the_footage_has_them(t_s, chosen):
    assert choose_frames(t_s, 0.5).tolist() == chosen
