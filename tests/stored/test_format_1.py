"""What users stored with 0.1.0 opens whole.

format-1.tar.xz was written by commit 037a85e, from drawn figures, and is never made again. It holds the footage, two
reviewed job folders, a model set, and a server's data folder as a kill left it.
"""

import json
import os
import shutil
import tarfile
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from PIL import Image
from starlette.testclient import TestClient

from jobs import frames_in, result_in
from loadtests.station import METADATA, TOKEN, Station
from served import or_skip
from skyaid.gateway.context import ReviewGateway
from skyaid.gateway.job_repository import FolderRepository
from skyaid.gateway.rest.app import rest_app
from skyaid.job import analyze
from skyaid.results.folder import PUBLISHED
from skyaid.settings import ServerSettings, Settings
from skyaid_training.ratings.files import read_ratings

SERVED = {
    "search": "0a45b9e76e97e5939d109323",
    "assist": "5087bdd492b1f0780cc0700b",
    "live": "9c2ca38dcf6d6953efdb633f",
    "queued": "eaf82775da21ba5a6d58f502",
    "upload": "90dc0e67f2efd0fe2e732793",
}


@pytest.fixture
def stored(tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def within(new, old):
    """`new`, without the keys that have been added since."""
    if isinstance(old, dict):
        return {key: within(new[key], old[key]) for key in old}
    return [within(*pair) for pair in zip(new, old, strict=True)] if isinstance(old, list) else new


def assert_opens_whole(http, job_id, folder):
    """`folder` is an untouched copy."""
    job, result, review = f"/v1/jobs/{job_id}", result_in(folder), json.loads((folder / "review.json").read_bytes())
    assert within(http.get(f"{job}/result").json(), result) == result
    assert within(http.get(f"{job}/review").json(), review) == review
    assert [*map(json.loads, http.get(f"{job}/frames").text.splitlines())] == frames_in(folder)
    views = [view for sighting in result["sightings"] for view in (sighting, *sighting["also"])]
    for name in {*PUBLISHED, *(view["crop"] for view in views)} - {"result.json"}:
        assert http.get(f"{job}/files/{name}").content == (folder / name).read_bytes()
    for view in views:
        picture = http.get(f"{job}/picture", params={"source": view["source"], "index": view["best_index"]})
        assert Image.open(BytesIO(picture.content)).height == 192

    last = result["sightings"][-1]["id"]
    assert http.put(f"{job}/sightings/{last}/review", json={"verdict": "confirmed", "note": "later"}).is_success
    review["sightings"][str(last)], review["revision"] = (
        {"verdict": "confirmed", "note": "later"},
        review["revision"] + 1,
    )
    assert within(http.get(f"{job}/review").json(), review) == review
    assert all(one["note"] in http.get(f"{job}/files/sightings.csv").text for one in review["sightings"].values())
    assert "train.json" in ZipFile(BytesIO(http.get(f"{job}/labels.zip").content)).namelist()
    if review["roles"]:
        assert http.get(f"{job}/files/ratings.csv").content == (folder / "ratings.csv").read_bytes()
        assert http.put(f"{job}/roles", json={"roles": "1=patient,2=bystander"}).is_success
        people = json.loads(http.get(f"{job}/frames").text.splitlines()[-1])["people"]
        assert {one["track"]: one["role"] for one in people} == {1: "patient", 2: "bystander"}


@pytest.mark.parametrize("mode", ["search", "assist"])
def test_a_job_folder_with_its_review(stored, mode):
    repository = FolderRepository([shutil.copytree(stored / mode, stored / "opened")], [stored / "card"])
    gateway = ReviewGateway(ServerSettings(models="starter"), TOKEN, repository)
    assert_opens_whole(
        TestClient(rest_app(gateway), headers=dict(METADATA)), repository.newest(None, 0, 1)[0].id, stored / mode
    )
    gateway.reviewing.close()


def test_its_ratings(stored):
    scores = {span.kind: span.value for span in read_ratings([stored / "assist/ratings.csv"])}
    assert scores == {"perception": "4", "comprehension": "3", "projection": "2", "event": "approach"}


def test_overwriting_a_job_folder_removes_its_drawn_video(stored):
    (stored / "search/review.json").unlink()
    analyze([stored / "card/photo1.jpg"], stored / "search", overwrite=True)
    assert not (stored / "search/video").exists()


def test_a_model_folder(stored):
    models, expected = str(stored / "models"), json.loads((stored / "result-of-models.json").read_bytes())
    result = analyze([stored / "card/flight.mp4"], stored / "a", Settings(models=models)).result
    assert result.models["detector"].sha256 == expected["models"]["detector"]["sha256"]
    boxes = {frame["index"]: [one["box"] for one in frame["people"]] for frame in frames_in(stored / "a")}
    for wanted in expected["sightings"][:2]:
        assert pytest.approx(wanted["box"], abs=2) in boxes[wanted["best_index"]]
    assert result.models["verifier"].name == "starter-verifier"
    analyze([stored / "card/drill.mp4"], stored / "b", Settings(mode="assist", models=models))
    assert result_in(stored / "b")["models"]["awareness"]["name"] == "tiny-awareness"


@pytest.mark.parametrize("redis", ["kept", pytest.param("lost", marks=pytest.mark.long)])
@pytest.mark.server
def test_a_servers_data_folder(stored, redis):
    data, jobs = shutil.copytree(stored / "server", stored / "data"), stored / "server/jobs"
    if redis == "lost":
        shutil.rmtree(data / "redis")
    for path in data.rglob("*"):  # an upload that has stalled for a week is removed
        os.utime(path)
    with or_skip(), Station(stored) as station:
        client, http = station.client, station.http
        for mode in ("search", "assist"):
            assert_opens_whole(http, SERVED[mode], jobs / SERVED[mode])

        assert client.wait(SERVED["queued"]).status == "complete"
        assert client.result(SERVED["queued"]).sightings[0].position.method == "flat_ground"

        client.cancel(SERVED["live"])
        client.wait(SERVED["live"])
        assert [frame["t_s"] for frame in client.frames(SERVED["live"])] == [0, 0.5, 1, 1.5]
        assert {one.id for one in client.result(SERVED["live"]).sightings} == {1, 2}

        rest, upload = (stored / "card/drill.mp4").read_bytes()[1000:], SERVED["upload"]
        assert http.patch(f"/v1/uploads/{upload}", content=rest, headers={"Upload-Offset": "1000"}).is_success
        assert client.wait(http.post("/v1/jobs", files={"uploads": (None, upload)}).json()["id"]).status == "complete"
        assert len(client.jobs()) == 5
