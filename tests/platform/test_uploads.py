import hashlib
import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from loadtests.servers import until
from loadtests.station import TOKEN
from served import jobs_stub, outcome, pieces
from skyaid.client import Client

SIZE = 2 * 10**9


@pytest.fixture(scope="module")
def huge(fly_over, tmp_path_factory):
    """A true video, followed by a box that players skip."""
    with (path := tmp_path_factory.mktemp("huge") / "huge.mp4").open("wb") as file:
        file.write(fly_over.read_bytes())
        file.write((SIZE - file.tell()).to_bytes(4) + b"free")
        for offset in range(10**7, SIZE, 10**7):  # marks, so that a piece in the wrong place shows
            file.seek(offset)
            file.write(offset.to_bytes(8))
        file.truncate(SIZE)
    yield path
    path.unlink()


def digest(path):
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha1").digest()


@contextmanager
def growth_mb(station):
    """Fills a list with the most that any process has grown."""
    processes, worst, stop = {one: one.memory_info().rss for one in station.processes()}, [0.0], threading.Event()

    def watch():
        while not stop.wait(0.05):
            grown = (one.memory_info().rss - before for one, before in processes.items() if one.is_running())
            worst[0] = max(worst[0], max(grown) / 1e6)

    (thread := threading.Thread(target=watch)).start()
    try:
        yield worst
    finally:
        stop.set()
        thread.join()


def stored_copy(station, job_id):
    [path] = (station.folder / "data/jobs" / job_id).glob("input/*/*")
    return path


@pytest.mark.parametrize("way", ["form", "grpc"])
@pytest.mark.long
def test_two_gigabytes_add_little_to_any_process(station, huge, fly_over, expected, way, record_property):
    outcome(station.client, station.client.submit([fly_over]).id)
    with growth_mb(station) as grown, huge.open("rb") as file:
        if way == "form":
            job_id = station.http.post("/v1/jobs", files={"files": file}).json()["id"]
        else:
            job_id = jobs_stub(station).SubmitJob(pieces(huge)).job.id
        _, frames = outcome(station.client, job_id)
    record_property("mb", grown[0])
    assert grown[0] < 100
    assert [frame["people"] for frame in frames] == [frame["people"] for frame in expected(fly_over)[1]]
    assert digest(stored_copy(station, job_id)) == digest(huge)
    station.client.delete(job_id)


def test_an_upload_cut_off_half_way_resumes_from_there(station, huge, record_property):
    class LinkDownError(Exception):
        pass

    def cut(done, total):
        if done > total / 2:
            raise LinkDownError

    with growth_mb(station) as grown:
        with pytest.raises(LinkDownError), Client(station.url, TOKEN) as client:
            client.submit([huge], progress=cut)
        [data] = (path for path in (station.folder / "data/uploads").glob("*/data") if path.stat().st_size > 10**8)
        until(lambda: data.stat().st_size > SIZE / 2)
        reached = []
        job = station.client.submit([huge], progress=lambda done, _: reached.append(done))
    record_property("mb", grown[0])
    assert SIZE / 2 < reached[0] < SIZE / 2 + 2**21
    assert grown[0] < 100
    assert digest(stored_copy(station, job.id)) == digest(huge)
    assert not data.parent.exists()
    station.client.delete(job.id)


def test_the_rules_of_tus(station):
    http, content = station.http, os.urandom(1000)
    begun = http.post("/v1/uploads", headers={"Upload-Length": "1000", "Upload-Metadata": "filename YS5tcDQ=,x"})
    place, form = begun.headers["location"], {"uploads": (None, begun.json()["id"])}
    assert http.patch(place, content=content[:400], headers={"Upload-Offset": "0"}).headers["upload-offset"] == "400"
    assert http.patch(place, content=content, headers={"Upload-Offset": "0"}).status_code == 409
    assert http.patch(place, content=content, headers={"Upload-Offset": "400"}).status_code == 413
    assert http.head(place).headers["upload-offset"] == "400"
    assert http.post("/v1/jobs", files=form).json()["detail"] == "a.mp4: only 400 of its 1000 bytes have arrived."
    assert http.delete(place).status_code == 204
    assert http.head(place).status_code == 404
    assert http.post("/v1/uploads", headers={"Upload-Length": str(10**12)}).status_code == 413


def test_tus_refuses_other_versions_and_types_and_marks_every_answer(station):
    http, tus = station.http, {"Tus-Resumable": "1.0.0"}
    place = http.post("/v1/uploads", headers=tus | {"Upload-Length": "4"}).headers["location"]
    good = tus | {"Upload-Offset": "0", "Content-Type": "application/offset+octet-stream"}
    changes = {
        412: {"Tus-Resumable": "0.2.2"},
        415: {"Content-Type": "application/octet-stream"},
        409: {"Upload-Offset": "2"},
        422: {"Upload-Offset": "-1"},
        401: {"Authorization": "Bearer wrong"},
        204: {},
    }
    for status, change in changes.items():
        answer = http.patch(place, content=b"four", headers=good | change)
        assert (answer.status_code, answer.headers["tus-resumable"]) == (status, "1.0.0")
    assert (
        http.post("/v1/uploads", headers={"Upload-Length": "4", "Tus-Resumable": "2"}).headers["tus-version"] == "1.0.0"
    )
    assert http.delete(place).status_code == 204


@pytest.mark.parametrize(("token", "status"), [("wrong", b"401"), (TOKEN, b"413")])
def test_a_refusal_comes_before_any_body(station, token, status):
    with socket.create_connection(("127.0.0.1", station.port), 20) as link:
        head = f"POST /v1/jobs HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {token}\r\nContent-Length: {10**12}\r\n"
        link.sendall(f"{head}Content-Type: multipart/form-data; boundary=b\r\n\r\n".encode())
        assert link.recv(100).split()[1] == status


def test_one_file_submitted_several_times_at_once_makes_as_many_whole_jobs(station, fly_over, tmp_path):
    padding = 20 * 2**20
    (path := tmp_path / "big.mp4").write_bytes(
        fly_over.read_bytes() + padding.to_bytes(4) + b"free" + os.urandom(padding - 8)
    )
    with ThreadPoolExecutor(5) as pool:
        jobs = list(pool.map(lambda _: station.client.wait(station.client.submit([path]).id), range(5)))
    assert len({job.id for job in jobs if job.status == "complete"}) == 5
    for job in jobs:
        [stored] = (station.folder / "data/jobs" / job.id / "input").rglob("*.mp4")
        assert stored.read_bytes() == path.read_bytes()
