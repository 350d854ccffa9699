"""What must grow no faster than the job: a hovering drone's photos, a decision in review, and files of one name."""

import os
import statistics
import sys
import time
from pathlib import Path

import httpx
import numpy as np
from PIL import ExifTags, Image

from loadtests import servers
from loadtests.bench.timing import race
from loadtests.station import METADATA, TOKEN
from sample import scenes
from sample.people import people, place
from skyaid.gateway.job_service import JobService
from skyaid.gateway.submission import Submission
from skyaid.gateway.uploads import Uploads
from skyaid.results.folder import JobFolder
from skyaid.results.records import Decision
from skyaid.results.review import Review, write_review
from skyaid.settings import ServerSettings
from skyaid.standalone.processes import ManagedProcess

SKYAID = [sys.executable, "-m", "skyaid"]
DOWN = 'drone-dji:RelativeAltitude="30" drone-dji:GimbalYawDegree="1" drone-dji:GimbalPitchDegree="-90"'
DECISIONS = 200


def hover(scratch: Path, repeats: int) -> None:
    """Twelve people in every photo, in clothes of six colours. Some are joined across the photos, and some not."""
    rng, ground = np.random.default_rng(0), scenes.meadow(680, 520)
    for number in range(12):
        person = people()[number % 2].copy()
        person[..., :3] = np.roll(np.clip(person[..., :3] * (1.8, 1, 0.6), 0, 255), number % 3, axis=2)
        place(ground, person, (100 + 160 * (number % 4), 110 + 150 * (number // 4)), 50, 30 * number)
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = 36
    exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "N", 2: (47.0, 0.0, 0.0), 3: "W", 4: (8.0, 0.0, 0.0)})
    entrants = {}
    for count in (200, 2000):
        (card := scratch / f"hover-{count}").mkdir()
        for number, (x, y) in enumerate(rng.integers(40, size=(count, 2))):
            Image.fromarray(ground[y : y + 480, x : x + 640]).save(card / f"{number}.jpg", exif=exif, xmp=DOWN.encode())
        entrants[f"{count:,} photos"] = [*SKYAID, "analyze", card, "--out", scratch / f"out-{count}", "--overwrite"]
    race("a hovering drone", entrants, repeats)


def decisions(scratch: Path) -> None:
    """Over HTTP, on `hover`'s result with its sightings repeated, and all of them decided before."""
    folder = JobFolder.at(scratch / "out-200")
    result = folder.result()
    for count in (100, 10_000):
        sightings = [result.sightings[0].model_copy(update={"id": number, "also": []}) for number in range(count)]
        folder.write_result(result.model_copy(update={"sightings": sightings}))
        write_review(folder, Review(sightings=dict.fromkeys(range(count), Decision(verdict="rejected"))))
        command = [*SKYAID, "review", str(scratch / "out-200"), "--port", str(port := servers.free_port())]
        with (
            servers.running(ManagedProcess("review", command, SKYAID_TOKEN=TOKEN), lambda: servers.is_open(port)),
            httpx.Client(base_url=f"http://127.0.0.1:{port}/v1", headers=METADATA, trust_env=False) as http,
        ):
            job_id, took_ms = http.get("/jobs").json()["jobs"][0]["id"], []
            http.get(f"/jobs/{job_id}/result").raise_for_status()
            for number in range(DECISIONS):
                started = time.perf_counter()
                http.put(
                    f"/jobs/{job_id}/sightings/{number % count}/review", json={"verdict": "confirmed"}
                ).raise_for_status()
                took_ms.append(1000 * (time.perf_counter() - started))
        spread = f"{statistics.median(took_ms):.1f} ms (median), and {np.quantile(took_ms, 0.95):.1f} at p95"
        print(f"A decision among {count:,} sightings takes {spread}.")


def namesakes(scratch: Path) -> None:
    with servers.redis(scratch / "redis") as (_, url):
        job_service = JobService(ServerSettings.model_validate({"storage": str(scratch / "data"), "redis_url": url}))
        for count in (1000, 10_000):
            started, submission = time.perf_counter(), Submission(job_service, Uploads(job_service.storage, 1), None)
            for _ in range(count):
                submission.begin_file("DJI_0001.JPG", "footage")
                submission.write(os.urandom(8))
            submission.submit({})
            print(f"Taking in {count:,} files of one name takes {time.perf_counter() - started:.1f} s.")
