"""SIGKILL and SIGSTOP in mid-job, on a station with two replicas of most services."""

import json
import shutil
import time

import pytest

from loadtests.servers import until
from loadtests.station import Station, paused
from served import or_skip, outcome
from skyaid.settings import Options

TWO = {name: {"min_replicas": 2, "max_replicas": 2} for name in ("detection", "tracking", "awareness", "worker")}
LONG_TITLES = [
    pytest.param(one, marks=pytest.mark.long) for one in (":tracking", "component gateway", "component services")
]


@pytest.fixture(scope="module")
def doubled(tmp_path_factory):
    with or_skip():
        station = Station(tmp_path_factory.mktemp("faults"), SKYAID_SERVICES=json.dumps(TWO))
    with station:
        yield station


def begun(station, path):
    job = station.client.submit([path], Options(mode="assist"))
    until(lambda: station.client.job(job.id).progress > 0)
    return job.id


def assert_unfinished(station, job_id):
    assert not (station.folder / "data/jobs" / job_id / "ending.json").exists()


def test_several_replicas_give_the_identical_result(doubled, long_drill, long_flight, expected):
    assert len(doubled.processes(":detection")) == 2
    cases = [(long_drill, "assist"), (long_flight, "search")]
    jobs = [doubled.client.submit([path], Options(mode=mode)) for path, mode in cases]
    assert [outcome(doubled.client, job.id) for job in jobs] == [expected(*case) for case in cases]


@pytest.mark.parametrize("title", [":detection", ":worker", "redis-server", *LONG_TITLES])
def test_a_part_is_killed(doubled, long_drill, expected, title):
    job_id = begun(doubled, long_drill)
    assert doubled.kill(title)
    assert_unfinished(doubled, job_id)
    assert outcome(doubled.client, job_id) == expected(long_drill, "assist")


@pytest.mark.parametrize("ending", ["complete", pytest.param("deleted", marks=pytest.mark.long)])
def test_a_worker_that_was_paused_past_its_lease_writes_nothing(doubled, long_drill, expected, ending):
    def files():
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    until(lambda: len(doubled.processes(":worker")) == 2)
    first, second = doubled.processes(":worker")
    with paused([second]):  # so that the first takes the job
        time.sleep(1.5)
        folder = doubled.folder / "data/jobs" / (job_id := begun(doubled, long_drill))
    # Just after a commit, when its crops and its result are still to be written.
    committed = len(list(folder.glob("work/segments/0*")))
    until(lambda: len(list(folder.glob("work/segments/0*"))) > committed, pause_s=0.0002)
    with paused([first]):
        assert_unfinished(doubled, job_id)
        assert outcome(doubled.client, job_id) == expected(long_drill, "assist")
        if ending == "deleted":
            doubled.client.delete(job_id)
        before = files()
    for _ in range(50):
        listed = [job.status for job in doubled.client.jobs() if job.id == job_id]
        assert listed == ([] if ending == "deleted" else ["complete"])
        time.sleep(0.1)
    assert (files(), folder.exists()) == (before, ending == "complete")


@pytest.mark.parametrize("redis", [pytest.param("kept", marks=pytest.mark.long), "lost"])
def test_everything_is_killed_at_once(doubled, long_drill, expected, redis):
    earlier = [job.id for job in doubled.client.jobs()]
    job_id = begun(doubled, long_drill)
    assert doubled.kill() > 12
    doubled.process.wait()
    assert_unfinished(doubled, job_id)
    if redis == "lost":
        shutil.rmtree(doubled.folder / "data/redis")
    doubled.start()
    assert outcome(doubled.client, job_id) == expected(long_drill, "assist")
    assert [job.id for job in doubled.client.jobs()] == [job_id, *earlier]


def test_it_stops_cleanly(doubled, long_drill):
    begun(doubled, long_drill)
    assert doubled.stop() == []
    assert doubled.process.returncode == 0
