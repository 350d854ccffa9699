"""Drills against a platform that each starts for itself, and stops: `python -m loadtests.drills --help`."""

import json
import random
import re
import statistics
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import typer

from loadtests import servers
from loadtests.camera import LIVE, publishing
from loadtests.station import METADATA, Station, paused
from sample import scenes
from skyaid.client import Client
from skyaid.models.folders import read_models
from skyaid.models.triton import write_repository
from skyaid.settings import SERVICE_NAMES, Options
from skyaid.state.leases import LEASE_S
from skyaid.types import Mode

VICTIMS = (
    *(f":{name}" for name in SERVICE_NAMES),
    "component gateway",
    "component gateway",
    "redis-server",
    "redis-server",
)

app = typer.Typer(help=__doc__, add_completion=False)


@contextmanager
def scratch() -> Iterator[tuple[Path, ExitStack]]:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        yield Path(folder), stack


def outcome(client: Client, job_id: str) -> tuple[str, Any, Any]:
    return client.wait(job_id).status, client.result(job_id), client.frames(job_id)


def verdict(passed: bool, **figures: Any) -> None:
    print(json.dumps({"passed": passed} | figures))
    raise typer.Exit(not passed)


@app.command()
def kills(jobs: int = 200, kills: int = 30, pauses: int = 10, seed: int = 0) -> None:
    """Jobs under SIGKILL to replicas, the gateway, Redis and Triton, and pauses that outlast a lease.

    Each must equal an undisturbed one, both when it ends and when the drill does.
    """
    rng = random.Random(seed)
    with scratch() as (folder, stack):
        write_repository(filter(None, vars(read_models("starter")).values()), folder / "repository")
        for config in (folder / "repository").glob("*/config.pbtxt"):  # a batch rounds differently from one frame
            config.write_text(re.sub(r"dynamic_batching.*", "", config.read_text()))
        two_workers = {"worker": {"min_replicas": 2, "max_replicas": 2}}
        singly = json.dumps({name: {"max_batch": 1} for name in SERVICE_NAMES} | two_workers)
        triton, triton_url = stack.enter_context(servers.triton(folder / "repository", folder))
        station = stack.enter_context(Station(folder, "--triton-url", triton_url, SKYAID_SERVICES=singly))
        cases = [
            (scenes.save(folder / "a.mp4", scenes.fly_over(20, (480, 288)), 10), Mode.SEARCH),
            (scenes.save(folder / "b.mp4", scenes.first_aid(10, (480, 288), 10), 10), Mode.ASSIST),
        ]

        def run(case: int) -> tuple[str, tuple[str, Any, Any]]:
            job_id = station.client.submit([cases[case][0]], Options(mode=cases[case][1])).id
            return job_id, outcome(station.client, job_id)

        right, killed, running = [run(case)[1] for case in range(2)], Counter[str](), list[tuple[int, Future[Any]]]()

        turns = rng.sample(["kill"] * kills + ["pause"] * pauses, kills + pauses)

        def has_caught_up() -> bool:
            return sum(not one.done() for _, one in running) <= jobs // len(turns) + 1

        with ThreadPoolExecutor(jobs) as pool:
            for turn, fault in enumerate(turns):
                turn_jobs = range(turn * jobs // len(turns), (turn + 1) * jobs // len(turns))
                running += [(number % 2, pool.submit(run, number % 2)) for number in turn_jobs]
                time.sleep(rng.uniform(0.3, 2))
                if fault == "pause":
                    victim = rng.choice((":worker", ":worker", ":worker", ":detection", "component gateway"))
                    with paused([rng.choice(servers.until(partial(station.processes, victim)))]):
                        time.sleep(rng.uniform(1.2, 2.5) * LEASE_S)
                elif (victim := rng.choice((*VICTIMS, "Triton", "Triton"))) == "Triton":
                    triton.kill()
                    triton.revive()
                else:
                    servers.until(partial(station.kill, victim))
                killed[f"{fault} {victim.strip(':')}"] += 1
                servers.until(has_caught_up, 600)
        done = [(case, one.result()) for case, one in running]
        wrong = [job_id for case, (job_id, got) in done if not got == outcome(station.client, job_id) == right[case]]
        listed = len(station.client.jobs(limit=1000)) - len(cases)
        verdict(not wrong and listed == jobs, jobs=len(done), listed=listed, wrong=wrong, faults=killed)


@app.command()
def overload(seconds: int = 60, times: float = 5, max_open_jobs: int = 40) -> None:
    """Offers several times the measured capacity, and times status requests meanwhile."""
    with scratch() as (folder, stack):
        station = stack.enter_context(Station(folder, SKYAID_MAX_OPEN_JOBS=str(max_open_jobs)))
        clip = scenes.save(folder / "a.mp4", scenes.fly_over(20), 10).read_bytes()
        answers, status_s = list[httpx.Response](), list[float]()

        def offer() -> None:
            answers.append(station.http.post("/v1/jobs", files={"files": ("a.mp4", clip)}))

        def throughput(load: Callable[[], None]) -> float:
            with _repeating(load):
                time.sleep(seconds / 4)
                before = station.metric("skyaid_jobs", status="complete")
                time.sleep(seconds)
                return (station.metric("skyaid_jobs", status="complete") - before) / seconds

        def keep_a_few_open() -> None:
            if len(station.client.jobs("queued")) + len(station.client.jobs("running")) < 4:
                offer()
            else:
                time.sleep(0.2)

        def flood() -> None:
            pool.submit(offer)
            time.sleep(1 / (times * peak))

        def ask() -> None:
            started = time.monotonic()
            asking.get(f"/v1/jobs/{answers[0].json()['id']}").raise_for_status()
            status_s.append(time.monotonic() - started)
            time.sleep(0.1)

        peak = throughput(keep_a_few_open)
        asking = httpx.Client(base_url=station.url, headers=METADATA, trust_env=False)
        with ThreadPoolExecutor(32) as pool, _repeating(ask):
            kept = throughput(flood) / peak
        codes = Counter((answer.status_code, answer.headers.get("retry-after")) for answer in answers)
        p95_s = float(np.quantile(status_s, 0.95))
        passed = kept >= 0.8 and p95_s < 0.25 and codes.keys() == {(202, None), (429, "2")}
        verdict(passed, peak_jobs_per_s=peak, kept=kept, status_p95_s=p95_s, answers=str(dict(codes)))


@app.command()
def live(seconds: int = 60, streams: int = 1, mode: Mode = Mode.SEARCH, every_frame: bool = False) -> None:
    """720p30 over RTSP: the delay from a frame's arrival to its result, and memory after the first fifth."""
    with scratch() as (folder, stack):
        frames = scenes.fly_over(300, step_px=2) if mode is Mode.SEARCH else scenes.first_aid(360, fps=30)
        clip = scenes.save(folder / "a.mp4", frames, 30, LIVE)
        url = stack.enter_context(servers.mediamtx(folder))["rtsp"].format("drone")
        station = stack.enter_context(Station(folder, "--stream-host", "127.0.0.1"))
        stack.enter_context(publishing(clip, url))
        jobs = [station.client.start_stream(url, Options(mode=mode, every_frame=every_frame)) for _ in range(streams)]
        with ThreadPoolExecutor(streams) as pool:
            delays = pool.map(
                lambda job: [one["delay_s"] for one in station.client.watch(job.id) if isinstance(one, dict)], jobs
            )
            levels, until = [], time.monotonic() + seconds
            while time.monotonic() < until:
                time.sleep(min(seconds / 20, 5))
                memory = sum(process.memory_full_info().pss for process in station.processes())
                levels.append((memory / 1e6, station.metric("skyaid_redis_bytes") / 1e6))
            for job in jobs:
                station.client.cancel(job.id)
            delay_s = [delay for some in delays for delay in some]
        coverages = [station.client.result(job.id).coverage for job in jobs]
        fifths = [np.median(part, axis=0).round(2).tolist() for part in np.array_split(levels, 5)]
        verdict(
            (p95_s := float(np.quantile(delay_s, 0.95))) < 1.5,
            median_s=statistics.median(delay_s),
            p95_s=p95_s,
            worst_s=max(delay_s),
            frames=len(delay_s),
            dropped=station.metric("skyaid_frames_dropped_total"),
            analysed_share=sum(one.analysed_s for one in coverages) / sum(one.duration_s for one in coverages),
            memory_and_redis_mb_by_fifth=fifths,
        )


@contextmanager
def _repeating(action: Callable[[], None]) -> Iterator[None]:
    def repeat() -> None:
        while not stop.is_set():
            action()

    with ThreadPoolExecutor(1) as pool:
        stop = threading.Event()
        repeating = pool.submit(repeat)
        try:
            yield
        finally:
            stop.set()
        repeating.result()


if __name__ == "__main__":
    app()
