"""The same jobs through each interface. CPU time and memory are those of all the platform's processes."""

import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import psutil

from loadtests import servers
from loadtests.bench.timing import Run, race, timed
from loadtests.station import METADATA, Station
from skyaid.messages import options_message
from skyaid.settings import Options
from skyaid.v1 import jobs_pb2, jobs_pb2_grpc


def by_rest(station: Station, footage: Path, mode: str) -> str:
    return station.client.submit([footage], Options.model_validate({"mode": mode})).id


def by_grpc(station: Station, footage: Path, mode: str) -> str:
    def pieces() -> Iterator[jobs_pb2.SubmitJobRequest]:
        yield jobs_pb2.SubmitJobRequest(name=footage.name, options=options_message({"mode": mode}))
        with footage.open("rb") as file:
            yield from (jobs_pb2.SubmitJobRequest(data=data) for data in iter(partial(file.read, 2**20), b""))

    with station.channel() as channel:
        return str(jobs_pb2_grpc.JobServiceStub(channel).SubmitJob(pieces(), metadata=METADATA).job.id)


def job(station: Station, submit: Callable[[Station, Path, str], str], footage: Path, mode: str, count: int = 1) -> Run:
    def spent() -> tuple[float, float]:
        cpu_s = memory_mb = 0.0
        for process in station.processes():
            with suppress(psutil.Error):
                cpu_s, memory_mb = (
                    cpu_s + sum(process.cpu_times()[:2]),
                    memory_mb + process.memory_full_info().pss / 1e6,
                )
        return cpu_s, memory_mb

    before_s, started = spent()[0], time.monotonic()
    with ThreadPoolExecutor(count) as pool:
        jobs = list(pool.map(lambda _: station.client.wait(submit(station, footage, mode)), range(count)))
    seconds, (after_s, memory_mb) = time.monotonic() - started, spent()
    for one in jobs:
        assert one.status == "complete", one
        station.client.delete(one.id)
    return Run(seconds, after_s - before_s, memory_mb)


def race_interfaces(footage: Path, scratch: Path, repeats: int) -> None:
    """One platform runs at a time, since an idle one takes a tenth of a core."""
    cases = {"search": footage / "1080p-x10.mp4", "assist": footage / "drill-x10.mp4"}
    skyaid = [sys.executable, "-m", "skyaid"]
    for mode, path in cases.items():
        alone = [*skyaid, "analyze", path, "--mode", mode, "--out", scratch / "out", "--overwrite"]
        race(f"{mode}, {path.name}", {"`analyze`": alone}, repeats)
    with Station(scratch) as station:
        for mode, path in cases.items():
            job(station, by_rest, footage / "glimpse.mp4", mode)
            ways = {"REST": by_rest, "gRPC": by_grpc}
            race(
                f"{mode}, {path.name}", {n: partial(job, station, way, path, mode) for n, way in ways.items()}, repeats
            )
        at_once = {f"{n} at once": partial(job, station, by_rest, footage / "720p.mp4", "search", n) for n in (1, 10)}
        race("REST, 720p.mp4", at_once, repeats)
        race("REST, photo.jpg", {"a job": partial(job, station, by_rest, footage / "photo.jpg", "search")}, repeats)
    timed([*skyaid, "models", "triton", scratch / "repository"])
    with ExitStack() as stack:
        _, url = stack.enter_context(servers.triton(scratch / "repository", scratch))
        station = stack.enter_context(Station(scratch, "--triton-url", url))
        race(
            "search, 1080p.mp4",
            {"REST, Triton": partial(job, station, by_rest, footage / "1080p.mp4", "search")},
            repeats,
        )
