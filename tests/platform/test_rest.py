import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from httpx_sse import connect_sse

from jobs import frames_in, result_in, skyaid
from loadtests.servers import until
from loadtests.station import TOKEN
from served import analysed, outcome, post
from skyaid.errors import InputError, NotFoundError
from skyaid.settings import Options

PLACE = "[latitude: 46.5] [longitude: 7.25] [rel_alt: 40.0 abs_alt: 900.0]"
FIX = "".join(f"{n + 1}\n00:00:0{n},000 --> 00:00:0{n + 1},000\n{PLACE}\n\n" for n in range(8))


@pytest.mark.parametrize(("footage", "mode"), [("long_flight", "search"), ("first_aid", "assist")])
def test_a_job_is_identical_to_analyze(station, expected, request, footage, mode):
    path = request.getfixturevalue(footage)
    answer = post(station, path, mode=mode)
    assert answer.status_code == 202
    result, frames = outcome(station.client, job_id := answer.json()["id"])
    assert (result, frames) == expected(path, mode)
    assert result["sightings"]
    assert station.http.get(f"/v1/jobs/{job_id}").json().items() >= {"status": "complete", "progress": 1}.items()
    assert station.http.get(f"/v1/jobs/{job_id}/result").json() == result


def test_submit_fetches_the_folder_that_analyze_writes(station, fly_over, photo, tmp_path, monkeypatch):
    for name, content in (("a/X.MP4", fly_over.read_bytes()), ("a/X.SRT", FIX.encode()), ("b/X.MP4", b"text")):
        (path := tmp_path / "card" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    (tmp_path / "card" / "<b>é=1.png").write_bytes(photo.read_bytes())
    monkeypatch.setenv("SKYAID_TOKEN", TOKEN)
    run = skyaid("submit", tmp_path / "card", "--url", station.url, "--out", tmp_path / "served")
    assert run.returncode == 3, run.stderr
    assert "b/X.MP4" in run.stderr
    here, served = tmp_path / "here", tmp_path / "served"
    assert (result_in(served), frames_in(served)) == analysed([tmp_path / "card"], here)
    assert any(one["position"] and one["position"]["lat"] == 46.5 for one in result_in(served)["sightings"])
    dated_or_local = ("sightings-atak.zip", "footage.json")
    for path in (path for path in here.rglob("*") if path.is_file() and path.name not in dated_or_local):
        assert (served / path.relative_to(here)).read_bytes() == path.read_bytes()


def test_a_named_log_gives_positions_and_a_bad_one_its_cause(station, fly_over, tmp_path):
    (log := tmp_path / "other name.srt").write_text(FIX)
    job = station.client.wait(post(station, fly_over, log).json()["id"])
    assert station.client.result(job.id).sightings[0].position.lon == 7.25
    (log := tmp_path / "log.csv").write_text("a,b\n1,2\n")
    job = station.client.wait(station.client.submit([fly_over], telemetry=log).id)
    assert job.status == "failed"
    assert job.error.startswith("log.csv: not an Airdata export")
    job = station.client.wait(station.client.submit([fly_over], dem=log).id)
    assert job.status == "failed"
    assert job.error.startswith("log.csv:")


def test_footage_that_cannot_be_read_fails_with_its_cause(station, tmp_path):
    (empty := tmp_path / "empty.mp4").touch()
    job = station.client.wait(post(station, empty).json()["id"])
    assert job.status == "failed"
    assert job.error.startswith("empty.mp4: the file is empty")


def test_names_are_shown_and_never_used_as_paths(station, photo):
    names = ["../../escape.png", "same.png", "same.png"]
    answer = station.http.post("/v1/jobs", files=[("files", (name, photo.read_bytes())) for name in names])
    result, _ = outcome(station.client, job_id := answer.json()["id"])
    assert [source["name"] for source in result["sources"]] == ["../../escape.png", "same.png", "same (2).png"]
    assert not list(station.folder.rglob("escape*"))
    for name in ("job.json", "..%2F..%2Ftoken", "crops/..%2Fjob.json"):
        assert station.http.get(f"/v1/jobs/{job_id}/files/{name}").status_code == 404


def test_a_retried_submission_makes_no_second_job(station, photo, fly_over):
    once, before = {"Idempotency-Key": "one"}, len(station.client.jobs(limit=1000))
    with ThreadPoolExecutor(4) as pool:
        ids = {answer.json()["id"] for answer in pool.map(lambda _: post(station, photo, headers=once), range(4))}
    assert len(ids) == 1
    assert station.client.wait(job_id := ids.pop()).status == "complete"
    assert post(station, photo, headers=once).json()["id"] == job_id
    assert post(station, fly_over, headers=once).status_code == 409
    assert len(station.client.jobs(limit=1000)) == before + 1
    assert len(list((station.folder / "data/jobs" / job_id / "input").iterdir())) == 1


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"mode": "find"}, "mode:"), ({"min_score": "2"}, "min_score:"), ({"mdoe": "x"}, "mdoe: unknown field")],
)
def test_a_bad_form_is_refused_and_leaves_nothing(station, photo, fields, cause):
    before = set((station.folder / "data/jobs").glob("*"))
    answer = post(station, photo, **fields)
    assert (answer.status_code, answer.json()["detail"][: len(cause)]) == (422, cause)
    assert set((station.folder / "data/jobs").glob("*")) == before


def test_events_tell_progress_and_sightings(station, long_flight):
    job_id = post(station, long_flight).json()["id"]
    with connect_sse(station.http, "GET", f"/v1/jobs/{job_id}/events") as source:
        events = [(event.event, event.json()) for event in source.iter_sse() if event.data]
    assert events[-1][0] == "job"
    assert events[-1][1]["status"] == "complete"
    progress = [data["progress"] for kind, data in events if kind == "job"]
    assert progress == sorted(progress)
    told = {data["id"]: data for kind, data in events if kind == "sighting"}
    assert told == {one["id"]: one for one in station.http.get(f"/v1/jobs/{job_id}/result").json()["sightings"]}


def test_a_cancelled_job_keeps_what_it_found_and_lists_the_rest(station, heavy_drill):
    job = station.client.submit([heavy_drill], Options(mode="assist", every_frame=True))
    until(lambda: station.client.job(job.id).progress > 0)
    so_far = station.client.frames(job.id)
    assert station.client.result(job.id).status == "partial"
    station.client.cancel(job.id)
    result, frames = outcome(station.client, job.id)
    assert station.client.job(job.id).status == "cancelled"
    assert so_far
    assert frames[: len(so_far)] == so_far
    assert result["status"] == "partial"
    [gap] = result["coverage"]["gaps"]
    assert (gap["start_s"], gap["end_s"]) == (frames[-1]["t_s"], 48)
    assert "cancelled" in gap["reason"]


def test_a_short_job_does_not_wait_behind_long_ones_and_deleting_leaves_nothing(station, heavy_drill, photo):
    long = [station.client.submit([heavy_drill], Options(mode="assist", every_frame=True)) for _ in range(2)]
    until(lambda: station.client.job(long[0].id).progress > 0)
    assert station.client.wait(station.client.submit([photo]).id).status == "complete"
    for job in long:
        assert station.client.job(job.id).status == "running"
    for job in long:
        station.client.delete(job.id)
        assert not (station.folder / "data/jobs" / job.id).exists()
        with pytest.raises(NotFoundError):
            station.client.job(job.id)
    assert not {job.id for job in long} & {job.id for job in station.client.jobs()}


def test_detection_on_one_image_matches_a_photos_job(station, photo, expected):
    people = [{key: one[key] for key in ("box", "score", "likely")} for one in expected(photo)[1][0]["people"]]
    assert people
    assert [vars(one) for one in station.client.detect(photo.read_bytes())] == people
    assert station.http.post("/v1/detect", files={"file": photo.read_bytes()}).json()["people"] == people
    with pytest.raises(InputError, match="not a JPEG"):
        station.client.detect(b"text")


def test_metrics_and_logs(station, first_aid):
    before = station.metric("skyaid_frames_analysed_total")
    _, frames = outcome(station.client, job_id := post(station, first_aid, mode="assist").json()["id"])
    until(lambda: station.metric("skyaid_frames_analysed_total") >= before + len(frames))
    for stage in ("detection", "tracking", "depth", "pose", "graph", "awareness"):
        until(lambda stage=stage: station.metric("skyaid_stage_seconds_count", stage=stage) >= len(frames))
    until(lambda: station.metric("skyaid_stage_seconds_count", stage="verification") > 0)
    assert station.metric("skyaid_batch_size_count", stage="pose") > 0
    assert station.metric("skyaid_jobs", status="complete") == len(station.client.jobs("complete", limit=1000))
    entries = [json.loads(line) for line in station.log.read_text().splitlines() if job_id in line]
    assert [(entry["job"], entry["message"]) for entry in entries] == [(job_id, "queued"), (job_id, "complete")]


@pytest.mark.long
def test_schemathesis_finds_no_server_error(station, tmp_path):
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{station.url}/openapi.json", "--seed", "1"]
    command += ["-H", f"Authorization: Bearer {TOKEN}", "--checks", "not_a_server_error", "--max-examples", "20"]
    run = subprocess.run(
        [*command, "--request-timeout", "60"], cwd=tmp_path, capture_output=True, text=True, timeout=900
    )
    assert run.returncode == 0, run.stdout[-6000:]
    assert "a request failed" not in station.log.read_text()
