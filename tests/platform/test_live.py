import socket
import threading
from itertools import islice, pairwise

import pytest

from loadtests import servers
from loadtests.camera import LIVE, publishing
from loadtests.servers import until
from sample import scenes
from served import or_skip, outcome
from skyaid.errors import ForbiddenError, InputError
from skyaid.settings import Options


@pytest.fixture(scope="module")
def urls(tmp_path_factory):
    with or_skip(), servers.mediamtx(tmp_path_factory.mktemp("mediamtx")) as urls:
        yield urls


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return scenes.save(tmp_path_factory.mktemp("live") / "clip.mp4", scenes.fly_over(90, step_px=2), 30, LIVE)


def frames_of(station, job, count):
    return list(islice((update for update in station.client.watch(job.id) if isinstance(update, dict)), count))


def ended(station, job):
    station.client.cancel(job.id)
    return outcome(station.client, job.id)


@pytest.mark.parametrize("protocol", ["rtsp", "rtmp", "srt"])
def test_a_live_source_gives_frames_and_sightings(station, urls, clip, protocol):
    with or_skip():
        servers.program("srt-live-transmit")
    with publishing(clip, urls["rtsp"].format(protocol)):
        job = station.client.start_stream(urls[protocol].format(protocol), name="drone 7")
        told = frames_of(station, job, 6)
        result, frames = ended(station, job)
    assert [{name: frame[name] for name in frames[0]} for frame in told] == frames[:6]
    assert {(frame["source"], frame["width"]) for frame in frames} == {("drone 7", 1280)}
    assert len(result["sightings"]) >= 3


def test_it_reconnects_and_records_the_gap(station, urls, clip):
    url = urls["rtsp"].format("again").replace("//", "//pilot:hunter2@")
    job = station.client.start_stream(url)
    assert "could not be read" in until(lambda: station.client.job(job.id).error)
    with publishing(clip, url):
        frames_of(station, job, 3)
    until(lambda: station.client.job(job.id).error)
    before = station.client.frames(job.id)
    with publishing(clip, url):
        until(lambda: len(station.client.frames(job.id)) > len(before) + 3)
        result, frames = ended(station, job)
    assert result["status"] == "partial"
    assert any(
        "not received" in gap["reason"] and gap["end_s"] < frames[-1]["t_s"] for gap in result["coverage"]["gaps"]
    )
    assert "hunter2" not in station.log.read_text() + station.http.get("/v1/jobs").text + str(result)


def test_the_last_sightings_before_a_drop_appear_while_the_job_runs(station, urls, clip):
    with publishing(clip, url := urls["rtsp"].format("dropping")):
        job = station.client.start_stream(url)
        frames_of(station, job, 1)
    until(lambda: station.client.job(job.id).error)

    def shows_every_frame():
        frames, result = station.client.frames(job.id), station.client.result(job.id)
        return frames and result.coverage.frames_analysed == len(frames) and result.sightings

    until(shows_every_frame, 30)
    assert station.client.job(job.id).status == "running"
    ended(station, job)


@pytest.mark.long
def test_overload_drops_frames_and_says_so(station, urls, clip):
    before = station.metric("skyaid_frames_dropped_total")
    with publishing(clip, url := urls["rtsp"].format("busy")):
        jobs = [station.client.start_stream(url, Options(every_frame=True)) for _ in range(3)]
        until(lambda: station.metric("skyaid_frames_dropped_total") > before + 100)
        outcomes = [ended(station, job) for job in jobs]
    for result, frames in outcomes:
        gaps = result["coverage"]["gaps"]
        assert result["status"] == "partial"
        for earlier, later in pairwise(frames):
            if later["t_s"] - earlier["t_s"] > 0.05:
                assert any(
                    gap["start_s"] <= earlier["t_s"] + 1e-3 and later["t_s"] <= gap["end_s"] + 1e-3 for gap in gaps
                )


@pytest.mark.parametrize(
    ("url", "error"),
    [
        ("rtsp://localhost/a", ForbiddenError),
        ("rtsp://127.0.0.1@localhost/a", ForbiddenError),
        ("file:///etc/hostname", InputError),
        ("http://127.0.0.1/a", InputError),
        ("srt://127.0.0.1:9?mode=listener", InputError),
    ],
)
def test_only_allowed_hosts_and_protocols(station, url, error):
    with pytest.raises(error):
        station.client.start_stream(url)


def test_a_redirect_is_not_followed(station):
    with socket.create_server(("127.0.0.1", 0)) as source, socket.create_server(("127.0.0.1", 0)) as elsewhere:

        def redirect():
            with source.accept()[0] as link:
                link.recv(4096)
                target = f"rtsp://127.0.0.1:{elsewhere.getsockname()[1]}/a"
                link.sendall(f"RTSP/1.0 302 Moved\r\nCSeq: 1\r\nLocation: {target}\r\n\r\n".encode())
                link.recv(4096)

        threading.Thread(target=redirect, daemon=True).start()
        job = station.client.start_stream(f"rtsp://127.0.0.1:{source.getsockname()[1]}/a")
        assert "redirects" in until(lambda: station.client.job(job.id).error)
        elsewhere.setblocking(False)
        with pytest.raises(BlockingIOError):
            elsewhere.accept()
    assert ended(station, job)[0]["status"] == "failed"
