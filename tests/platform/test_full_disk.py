"""A station whose data folder is on a small disk of its own."""

import subprocess
from pathlib import Path

import pytest

from loadtests.servers import until
from loadtests.station import Station
from served import or_skip, post

MOUNT = 'mount -t tmpfs -o size=32m none "$0" && exec "$@"'


def test_a_full_disk_is_named_and_deleting_a_job_mends_it(fly_over, photo, tmp_path):
    (disk := tmp_path / "data").mkdir()
    under = ["unshare", "-rm", "sh", "-c", MOUNT, str(disk)]
    if subprocess.run([*under, "true"], capture_output=True).returncode:
        pytest.skip("needs a mount namespace for a small disk")
    padding = 8 * 2**20
    (large := tmp_path / "large.mp4").write_bytes(
        fly_over.read_bytes() + padding.to_bytes(4) + b"free" + bytes(padding - 8)
    )
    with or_skip():
        station = Station(tmp_path, under=under)
    with station:
        job, kept = (station.client.wait(station.client.submit([path]).id) for path in (large, photo))
        seen = Path(f"/proc/{station.process.pid}/root{disk}")
        with pytest.raises(OSError, match="No space"), (seen / "filler").open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(4096))
        until(lambda: station.http.get("/readyz").json()["missing"] == ["disk space"])
        until(lambda: "Redis ended" in station.log.read_text())

        refusal = post(station, photo)
        assert (refusal.status_code, "disk is full" in refusal.json()["detail"]) == (503, True)
        assert [one["id"] for one in station.http.get("/v1/jobs").json()["jobs"]] == [kept.id, job.id]
        assert station.http.delete(f"/v1/jobs/{job.id}").status_code == 204
        assert not (seen / "jobs" / job.id).exists()
        until(lambda: [one.id for one in station.client.jobs()] == [kept.id])
        assert station.client.wait(station.client.submit([photo]).id).status == "complete"
