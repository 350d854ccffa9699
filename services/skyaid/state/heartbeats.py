"""Which replicas are alive."""

import time
from collections import defaultdict
from typing import Any

from skyaid.settings import SERVICE_NAMES

BEAT_S = 2.0
ALIVE_S = 4 * BEAT_S


class Heartbeats:
    def __init__(self, client: Any) -> None:
        self._redis = client

    def beat(self, release: str, service: str, replica: str) -> None:
        """Says that this replica's models answer."""
        now_s, beating = time.time(), self._redis.pipeline()
        beating.zadd("skyaid:replicas", {f"{release} {service} {replica}": now_s})
        beating.zremrangebyscore("skyaid:replicas", 0, now_s - 600).execute()

    def replicas(self, within_s: float = ALIVE_S) -> list[tuple[str, str]]:
        """The release and the service of each that has beaten lately."""
        alive = self._redis.zrangebyscore("skyaid:replicas", time.time() - within_s, "+inf")
        return [(release, service) for release, service, _ in (one.decode().split() for one in alive)]

    def missing_services(self) -> list[str]:
        """Those without a live replica, in the release that has the most services."""
        alive = defaultdict[str, set[str]](set)
        for release, service in self.replicas():
            alive[release].add(service)
        fullest = max(alive.values(), key=len, default=set())
        return [name for name in SERVICE_NAMES if name not in fullest]
