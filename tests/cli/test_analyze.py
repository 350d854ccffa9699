import csv
import os
import pty
import resource
import shutil
import signal
import struct
import subprocess
import time
import zlib

import av
import numpy as np
import pytest
from PIL import Image

from footage import X264, difference, straight_decode, write_video
from jobs import SKYAID, frames_in, result_in, skyaid
from sample import scenes


def assert_one_line(run, status, cause):
    assert (run.returncode, len(run.stderr.splitlines())) == (status, 1), run.stderr
    assert cause in run.stderr


def assert_valid_partial(out, reason):
    result, frames = result_in(out), frames_in(out)
    gap = result["coverage"]["gaps"][-1]
    assert result["status"] == "partial"
    assert reason in gap["reason"]
    assert (gap["start_s"], gap["end_s"]) == (frames[-1]["t_s"], result["coverage"]["duration_s"])
    assert result["coverage"]["frames_analysed"] == len(frames)
    assert {s["id"] for s in result["sightings"]} == {p["track"] for frame in frames for p in frame["people"]} != set()
    assert reason in (out / "report.html").read_text()
    assert not list(out.rglob(".*"))


@pytest.fixture(scope="module")
def long_video(tmp_path_factory):
    frames = list(scenes.fly_over(10, (640, 360))) * 100
    return scenes.save(tmp_path_factory.mktemp("footage") / "long.mp4", frames, 10, {"preset": "ultrafast"})


def test_search_finds_each_person_once(fly_over, tmp_path):
    run = skyaid("analyze", fly_over, "--out", tmp_path)
    result, frames = result_in(tmp_path), frames_in(tmp_path)
    assert (run.returncode, run.stderr) == (0, "")
    assert "3 likely sightings" in run.stdout
    assert (result["format"], result["status"], result["mode"], result["events"]) == (1, "complete", "search", [])
    assert result["coverage"] == {
        "duration_s": 6,
        "analysed_s": 6,
        "interval_s": 0.5,
        "frames_analysed": 13,
        "gaps": [],
        "searched_m2": None,
        "too_small_m2": None,
    }
    assert [(frame["index"], frame["t_s"]) for frame in frames] == [(n, n / 10) for n in (*range(0, 60, 5), 59)]
    assert frames[0]["people"][0] | {"box": 0, "score": 0} == {
        "box": 0, "score": 0, "track": 1, "role": None, "flag": None, "keypoints": None, "depth": None, "likely": True,
    }  # fmt: skip
    scores = [sighting["score"] for sighting in result["sightings"]]
    assert scores == sorted(scores, reverse=True)
    assert all(Image.open(tmp_path / sighting["crop"]).size == (112, 112) for sighting in result["sightings"])


def test_assist_gives_roles_awareness_events_and_a_playable_video(first_aid, tmp_path):
    run = skyaid("analyze", first_aid, "--out", tmp_path, "--mode", "assist", "--video")
    result, frames = result_in(tmp_path), frames_in(tmp_path)
    assert run.returncode == 0
    assert "trained on simulation" in run.stdout
    assert (frames[0]["awareness"], frames[0]["awareness_reason"]) == (None, "no patient in view")
    for frame in frames[5:]:
        cast, awareness = {person["role"]: person for person in frame["people"]}, frame["awareness"]
        assert cast["patient"]["box"][1] > 200 > cast["bystander"]["box"][1]
        assert cast["patient"]["depth"] < cast["bystander"]["depth"]
        assert np.shape(cast["bystander"]["keypoints"]) == (17, 3)
        highs = [awareness[name] >= 0.5 for name in ("perception", "comprehension", "projection")]
        assert (awareness["level"], awareness["basis"]) == ([*highs, False].index(False), "simulation")
    assert (result["events"][-1]["end_s"], result["events"][-1]["basis"]) == (7.9, "simulation")

    drawn = tmp_path / result["sources"][0]["video"]
    with av.open(str(drawn)) as container:
        decoder = container.streams[0].codec_context
        assert (decoder.name, decoder.pix_fmt) == ("h264", "yuv420p")
        assert [frame.time for frame in container.decode()] == pytest.approx(np.arange(80) / 10)
    before, after = straight_decode(first_aid)[41], straight_decode(drawn)[41]
    assert difference(before[:12, :200], after[:12, :200]) > 40  # the awareness banner
    assert difference(before[50:150, 560:], after[50:150, 560:]) < 8  # bare ground


def test_min_score_is_a_floor_for_every_box(fly_over, tmp_path):
    skyaid("analyze", fly_over, "--out", tmp_path / "all")
    scores = sorted(person["score"] for frame in frames_in(tmp_path / "all") for person in frame["people"])
    skyaid("analyze", fly_over, "--out", tmp_path / "some", "--min-score", floor := scores[len(scores) // 2])
    assert min(person["score"] for frame in frames_in(tmp_path / "some") for person in frame["people"]) >= floor


def test_a_person_in_one_frame_reaches_review(tmp_path):
    frames = [scenes.meadow(640, 360)] * 9
    frames[4] = next(scenes.fly_over(1, (640, 360)))
    skyaid("analyze", write_video(tmp_path / "a.mp4", frames, **X264), "--out", tmp_path / "out", "--every-frame")
    assert [(s["first_s"], s["last_s"]) for s in result_in(tmp_path / "out")["sightings"]] == [(0.4, 0.4)] * 3


def png_header(width, height):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(99))) + chunk(b"IEND", b"")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.mp4", b"", "empty.mp4: the file is empty"),
        ("notes.mp4", b"flight notes\n" * 50, "notes.mp4: this is not a video"),
        ("huge.png", png_header(50_000, 40_000), "huge.png: the photo is over the limit of 170 megapixels"),
        ("large.png", png_header(15_000, 11_500), "over the limit"),
        ("two\nlines\x1b[2J.jpg", b"", r"two\nlines\x1b[2J.jpg: the file is empty"),
    ],
    ids=["empty", "text", "2 gigapixels", "just too large", "control characters"],
)
def test_bad_input_gives_one_line_and_status_2(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    assert_one_line(skyaid("analyze", tmp_path / name, "--out", tmp_path / "out"), 2, cause)
    assert not (tmp_path / "out").exists()


def test_a_cut_file_gives_one_line_and_status_3(tmp_path):
    path = write_video(
        tmp_path / "cut.mp4", list(scenes.fly_over(60, (640, 360))), muxer={"movflags": "faststart"}, **X264
    )
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert_one_line(skyaid("analyze", path, "--out", tmp_path / "out"), 3, "to 0:06.0: the file is cut short")
    result = result_in(tmp_path / "out")
    assert result["status"] == "partial"
    assert 1.5 < result["coverage"]["analysed_s"] < 4
    assert result["sightings"]


def test_an_unwritable_folder_gives_one_line_and_status_2(fly_over, tmp_path):
    (tmp_path / "file").touch()
    assert_one_line(skyaid("analyze", fly_over, "--out", tmp_path / "file" / "out"), 2, "cannot be written")


def test_a_broken_photo_among_others_is_a_gap_and_alone_is_a_failure(tmp_path):
    (card := tmp_path / "card").mkdir()
    Image.fromarray(next(scenes.fly_over(1, (640, 360)))).save(card / "=good.JPG", quality=95)
    (card / "broken.jpg").write_bytes((card / "=good.JPG").read_bytes()[:5000])
    assert_one_line(skyaid("analyze", card, "--out", tmp_path / "out"), 3, "broken.jpg: the photo is damaged")
    assert [gap["source"] for gap in result_in(tmp_path / "out")["coverage"]["gaps"]] == ["broken.jpg"]
    with (tmp_path / "out" / "sightings.csv").open(encoding="utf-8-sig") as table:
        assert [row["source"] for row in csv.DictReader(table)] == ["'=good.JPG"] * 3
    Image.fromarray(scenes.meadow(64, 64)).save(card / "broken.png")
    (card / "broken.png").write_bytes((card / "broken.png").read_bytes()[:500])
    assert_one_line(skyaid("analyze", card / "broken.png", "--out", tmp_path / "alone"), 2, "damaged")
    assert result_in(tmp_path / "alone")["status"] == "failed"


def test_an_earlier_result_is_replaced_only_when_asked_and_only_by_a_job_that_starts(fly_over, first_aid, tmp_path):
    skyaid("analyze", fly_over, "--out", tmp_path, "--video")
    (tmp_path / "notes.txt").write_text("ours")
    earlier = result_in(tmp_path)
    assert_one_line(skyaid("analyze", first_aid, "--out", tmp_path), 2, "--overwrite")
    assert_one_line(skyaid("analyze", tmp_path / "notes.txt", "--out", tmp_path, "--overwrite"), 2, "not a video")
    assert_one_line(skyaid("analyze", tmp_path / "video", "--out", tmp_path, "--overwrite"), 2, "delete this input")
    assert result_in(tmp_path) == earlier
    assert skyaid("analyze", first_aid, "--out", tmp_path, "--overwrite").returncode == 0
    assert {frame["source"] for frame in frames_in(tmp_path)} == {"first-aid.mp4"}
    assert len(list((tmp_path / "crops").iterdir())) == len(result_in(tmp_path)["sightings"])
    assert (tmp_path / "notes.txt").read_text() == "ours"


def test_a_users_own_video_folder_is_never_deleted(fly_over, tmp_path):
    (tmp_path / "video").mkdir()
    shutil.copy(fly_over, tmp_path / "video")
    for _ in range(2):
        assert skyaid("analyze", fly_over, "--out", tmp_path, "--overwrite", "--video").returncode == 2
    assert (tmp_path / "video" / fly_over.name).read_bytes() == fly_over.read_bytes()


def started(long_video, out):
    process = subprocess.Popen([SKYAID, "analyze", long_video, "--out", out, "--every-frame"], stderr=subprocess.PIPE)
    while process.poll() is None and not (
        (out / "frames.jsonl").exists() and (out / "frames.jsonl").stat().st_size > 999
    ):
        time.sleep(0.01)
    return process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_leaves_a_valid_partial_result(long_video, tmp_path, number):
    with started(long_video, tmp_path) as process:
        process.send_signal(number)
        assert process.wait(60) == 3
    assert_valid_partial(tmp_path, "was stopped")


def test_a_killed_job_never_reads_as_complete(long_video, tmp_path):
    with started(long_video, tmp_path) as process:
        process.kill()
    result = result_in(tmp_path)
    assert (result["status"], result["coverage"]["gaps"][0]["end_s"]) == ("partial", 100)


@pytest.mark.slow
def test_a_file_that_cannot_grow_leaves_a_valid_partial_result(long_video, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (120_000, 120_000))

    run = skyaid("analyze", long_video, "--out", tmp_path, "--every-frame", preexec_fn=limit)
    assert run.returncode == 3
    assert_valid_partial(tmp_path, "could not be written")


@pytest.mark.server
def test_a_full_disk_leaves_a_valid_partial_result(long_video, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(["unshare", "-rm", "mount", "-t", "tmpfs", "none", disk], capture_output=True).returncode:
        pytest.skip("needs a mount namespace for a small disk")
    script = """
        mount -t tmpfs -o size=200k none "$1"
        "$2" analyze "$3" --out "$1/out" --every-frame
        status=$?; cp -r "$1/out" "$4"; exit $status
    """
    command = ["unshare", "-rm", "sh", "-c", script, "sh", disk, SKYAID, long_video, tmp_path / "out"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 3
    assert "No space left on device" in run.stderr
    assert_valid_partial(tmp_path / "out", "No space left on device")


def test_a_terminal_shows_progress_with_time_left(long_video, tmp_path):
    ours, theirs = pty.openpty()
    environment, shown = os.environ | {"TERM": "xterm", "COLUMNS": "100"}, b""
    command = [SKYAID, "analyze", long_video, "--out", tmp_path, "--every-frame"]
    with subprocess.Popen(command, stderr=theirs, stdout=subprocess.DEVNULL, env=environment) as process:
        os.close(theirs)
        while b"0:0" not in shown.partition(b"Analysing")[2]:
            shown += os.read(ours, 4096)
        process.kill()
    os.close(ours)
    assert b"left" in shown
    assert b"/1000" in shown
