"""Counters and histograms from every replica, added up in Redis so that the gateway can show them all."""

import threading
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric

from skyaid.settings import SERVICE_NAMES, STAGE_NAMES
from skyaid.state.heartbeats import Heartbeats
from skyaid.state.job_index import JobIndex
from skyaid.state.jobs import STATUSES

KEY = "skyaid:metrics"
SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 1.5, 2.5, 5, 10)
# By name: what it is, its label, that label's values, and a histogram's buckets.
METRICS: dict[str, tuple[str, str, tuple[str, ...], tuple[float, ...]]] = {
    "stage_seconds": ("A stage's time for one frame, inside its replica.", "stage", STAGE_NAMES, SECONDS),
    "batch_size": ("Inputs in one call of a stage's model.", "stage", STAGE_NAMES, (1, 2, 4, 8, 16, 32)),
    "live_delay_seconds": ("From a live frame's arrival to its result.", "kind", ("stream", "frames"), SECONDS),
    "frames_analysed": ("Frames whose results are committed.", "kind", ("files", "stream", "frames"), ()),
    "frames_dropped": ("Live frames that were not analysed.", "kind", ("stream", "frames"), ()),
    "gaps": ("Stretches of footage that were not analysed.", "kind", ("files", "stream", "frames"), ()),
    "requests_refused": ("Requests turned away because the platform was full.", "interface", ("rest", "grpc"), ()),
}


class Meter:
    """Gathers in this process until it is flushed."""

    def __init__(self, client: Any) -> None:
        self._redis, self._lock = client, threading.Lock()
        self._sums: defaultdict[str, float] = defaultdict(float)

    def add(self, name: str, label: str, value: float = 1) -> None:
        with self._lock:
            self._sums[f"{name} {label} sum"] += value
            if buckets := METRICS[name][3]:
                self._sums[f"{name} {label} {bisect_left(buckets, value)}"] += 1

    def flush(self) -> None:
        with self._lock:
            sums, self._sums = self._sums, defaultdict(float)
        adding = self._redis.pipeline(transaction=False)
        for field, value in sums.items():
            adding.hincrbyfloat(KEY, field, value)
        adding.execute()


class PlatformCollector:
    def __init__(self, client: Any) -> None:
        self._redis, self._job_index, self._heartbeats = client, JobIndex(client), Heartbeats(client)

    def collect(self) -> Iterator[Metric]:
        sums = defaultdict(float, {field.decode(): float(value) for field, value in self._redis.hgetall(KEY).items()})
        for name, (about, label, values, buckets) in METRICS.items():
            family: Any = (HistogramMetricFamily if buckets else CounterMetricFamily)(
                f"skyaid_{name}", about, labels=[label]
            )
            for value in values:
                counts = accumulate(sums[f"{name} {value} {bucket}"] for bucket in range(len(buckets) + 1))
                below = [list(zip([*(str(float(edge)) for edge in buckets), "+Inf"], counts, strict=True))]
                family.add_metric([value], *(below if buckets else []), sums[f"{name} {value} sum"])
            yield family
        alive = Counter(service for _, service in self._heartbeats.replicas())
        yield _gauge(
            "jobs", "Jobs in the storage.", "status", {status: self._job_index.count(status) for status in STATUSES}
        )
        services = {name: alive[name] for name in SERVICE_NAMES}
        yield _gauge("replicas", "Replicas whose models answer.", "service", services)
        yield GaugeMetricFamily("skyaid_backlog_tasks", "Tasks that wait for detection.", self._job_index.backlog())
        yield GaugeMetricFamily("skyaid_live_jobs", "Streams that are open.", self._job_index.count("live"))
        memory = self._redis.info("memory")
        yield GaugeMetricFamily("skyaid_redis_bytes", "The memory that Redis uses.", memory["used_memory"])


def _gauge(name: str, about: str, label: str, values: dict[Any, int]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"skyaid_{name}", about, labels=[label])
    for value, count in values.items():
        family.add_metric([value], count)
    return family
