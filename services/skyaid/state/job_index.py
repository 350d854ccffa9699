"""The index of jobs in Redis: their summaries, their lanes, and notes on those that run."""

from typing import Any

from skyaid.state.jobs import OPEN, STATUSES, Lane, Status, Summary

LANES: tuple[Lane, ...] = ("live", "short", "long")


class JobIndex:
    def __init__(self, client: Any) -> None:
        self._redis = client

    def post(self, summary: Summary, lane: Lane) -> None:
        """Where a job stands. One that is queued or running waits in its lane for a worker."""
        entry, change = {summary.id: summary.created.timestamp()}, self._unlisted(summary.id)
        change.hset("skyaid:summaries", summary.id, summary.model_dump_json())
        for index in ("all", summary.status, *([lane] if summary.status in OPEN else [])):
            change.zadd(f"skyaid:jobs:{index}", entry)
        if summary.status == "queued":
            change.lpush("skyaid:wake", 1).ltrim("skyaid:wake", 0, 63)
        elif summary.status != "running":
            change.delete(f"skyaid:notes:{summary.id}")
        change.execute()

    def forget(self, job_id: str) -> None:
        self._unlisted(job_id).hdel("skyaid:summaries", job_id).delete(f"skyaid:notes:{job_id}").execute()

    def summary(self, job_id: str) -> Summary | None:
        saved = self._redis.hget("skyaid:summaries", job_id)
        return saved and Summary.model_validate_json(saved)

    def newest(self, status: Status | None, offset: int, limit: int) -> list[Summary]:
        ids = self._redis.zrevrange(f"skyaid:jobs:{status or 'all'}", offset, offset + limit - 1)
        saved = self._redis.hmget("skyaid:summaries", ids) if ids else []
        return [Summary.model_validate_json(one) for one in saved if one]

    def ids(self, index: Status | Lane | None = None, created_before: float = float("inf")) -> list[str]:
        """Oldest first."""
        return [one.decode() for one in self._redis.zrangebyscore(f"skyaid:jobs:{index or 'all'}", 0, created_before)]

    def count(self, index: Status | Lane) -> int:
        return int(self._redis.zcard(f"skyaid:jobs:{index}"))

    def wait_for_jobs(self, timeout_s: float) -> None:
        self._redis.blpop("skyaid:wake", timeout_s)

    def wake(self) -> None:
        self._redis.pipeline().lpush("skyaid:wake", 1).ltrim("skyaid:wake", 0, 63).execute()

    def note(self, job_id: str, **notes: str | int) -> None:
        """`release`, `stop`, and `backlog`: how many of its tasks are left."""
        self._redis.pipeline().hset(f"skyaid:notes:{job_id}", mapping=notes).execute()

    def noted(self, job_id: str, name: str) -> str | None:
        value = self._redis.hget(f"skyaid:notes:{job_id}", name)
        return value and value.decode()

    def backlog(self) -> int:
        """Tasks that wait for detection. A live job, or one that has not begun, counts as one."""
        asking = self._redis.pipeline(transaction=False)
        for job_id in self.ids("running"):
            asking.hget(f"skyaid:notes:{job_id}", "backlog")
        return self.count("queued") + sum(int(tasks or 1) for tasks in asking.execute())

    def _unlisted(self, job_id: str) -> Any:
        change = self._redis.pipeline()
        for index in ("all", *STATUSES, *LANES):
            change.zrem(f"skyaid:jobs:{index}", job_id)
        return change
