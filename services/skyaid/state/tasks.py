"""The queues of stored footage: tasks on their way to detection, and its output on the way to a job's sequencer.

An output's id is its place in the task, and Redis refuses an id that is not new. So a task may run any number of
times, even twice at once, and each output is stored once.
"""

import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, TypeAdapter
from redis import ResponseError

from skyaid.observation import Observation
from skyaid.settings import Options
from skyaid.state.jobs import Input
from skyaid.state.leases import LEASE_S
from skyaid.types import EXACT_JSON, Gap

GROUP = "workers"
MAX_OUTPUT_BYTES = 16 * 2**20  # of one task, not yet committed
MAX_TRIES = 5  # in a row, with no new output
KEEPS_FAILING = "the analysis failed here each time that it was tried. Have someone look through it."

ENQUEUE = """
redis.call('SADD', KEYS[3], ARGV[4])
if redis.call('HSETNX', KEYS[2], ARGV[1] .. ':stored', ARGV[2]) == 1 then
  redis.call('XADD', KEYS[1], '*', 'task', ARGV[3])
end"""
STORE = """
local stored = redis.call('HGET', KEYS[1], ARGV[1] .. ':stored')
if not stored or tonumber(ARGV[2]) > tonumber(stored) + 1 then return 'gone' end
if tonumber(ARGV[2]) <= tonumber(stored) then return 'stored' end
if (redis.call('MEMORY', 'USAGE', KEYS[2], 'SAMPLES', 0) or 0) > tonumber(ARGV[4]) then return 'full' end
redis.call('XADD', KEYS[2], '0-' .. ARGV[2], 'output', ARGV[3])
redis.call('HSET', KEYS[1], ARGV[1] .. ':stored', ARGV[2], ARGV[1] .. ':tries', 0, ARGV[1] .. ':done', ARGV[5])
return 'stored'"""
COUNT_TRY = """
if redis.call('HEXISTS', KEYS[1], ARGV[1] .. ':stored') == 1 then
  return redis.call('HINCRBY', KEYS[1], ARGV[1] .. ':tries', ARGV[2])
end"""


class Task(BaseModel):
    """One photo, or consecutive chunks of one video."""

    job: str
    run: str  # names one plan of the job
    number: int
    source: Input
    timeline: str | None  # its key in the storage
    chunks: tuple[int, int]
    options: Options
    person_shares: tuple[float, ...]


@dataclass(frozen=True)
class Done:
    """A task's last output."""

    failure: str | None  # why the rest of it was given up


Output = Observation | Gap | Done
_OUTPUT: TypeAdapter[Output] = TypeAdapter(Output, config=EXACT_JSON)


class TaskQueue:
    """One for each release, since two run side by side during an upgrade."""

    def __init__(self, client: Any, release: str) -> None:
        self._redis, self._key = client, f"skyaid:tasks:{release}"

    def add(self, task: Task, committed: int) -> None:
        """Once, however often it is called. The first `committed` outputs are not wanted again."""
        keys = [self._key, _run_key(task.job, task.run), f"skyaid:runs:{task.job}"]
        arguments = [task.number, committed, task.model_dump_json(), task.run]
        self._redis.pipeline().eval(ENQUEUE, len(keys), *keys, *arguments).execute()

    def pull(self, consumer: str, timeout_s: float) -> tuple[bytes, Task] | None:
        """A task whose worker has gone silent, or else a new one."""
        with suppress(ResponseError):  # it is there already
            self._redis.xgroup_create(self._key, GROUP, "0", mkstream=True)
        entries = self._redis.xautoclaim(self._key, GROUP, consumer, int(1000 * LEASE_S), count=1)[1]
        if not entries and (new := self._redis.xreadgroup(GROUP, consumer, {self._key: ">"}, 1, int(1000 * timeout_s))):
            entries = new[0][1]
        return next(((entry, Task.model_validate_json(fields[b"task"])) for entry, fields in entries if fields), None)

    def keep(self, consumer: str, entries: list[bytes]) -> None:
        """Says that these are still in hand, and drops the names of workers that are gone and hold nothing."""
        if entries:
            self._redis.xclaim(self._key, GROUP, consumer, 0, entries, justid=True)
        for other in self._redis.xinfo_consumers(self._key, GROUP) if self._redis.exists(self._key) else []:
            if not other["pending"] and other["idle"] > 600_000:
                self._redis.xgroup_delconsumer(self._key, GROUP, other["name"])

    def acknowledge(self, entry: bytes) -> None:
        self._redis.pipeline().xack(self._key, GROUP, entry).xdel(self._key, entry).execute()


class Outputs:
    """Of one run of one job. A task's outputs are numbered from 1."""

    def __init__(self, client: Any, job_id: str, run: str) -> None:
        self._redis, self._key = client, _run_key(job_id, run)
        self._store, self._count_try = client.register_script(STORE), client.register_script(COUNT_TRY)

    def stored(self, task: int) -> int | None:
        """How many the task has; None if no more are wanted."""
        stored, done = self._redis.hmget(self._key, [f"{task}:stored", f"{task}:done"])
        return None if stored is None or done == b"1" else int(stored)

    def count_try(self, task: int, change: int = 1) -> int:
        """How often the task has begun since its last new output."""
        return int(self._count_try([self._key], [task, change]) or 0)

    def store(self, task: int, number: int, output: Output) -> str:
        """`stored`, `full` until the sequencer commits, or `gone`."""
        arguments = [task, number, _OUTPUT.dump_json(output), MAX_OUTPUT_BYTES, int(isinstance(output, Done))]
        return str(self._store([self._key, f"{self._key}:{task}"], arguments).decode())

    def give_up(self, task: int) -> None:
        """What the task has not stored becomes a gap."""
        while (stored := self.stored(task)) is not None and self.store(task, stored + 1, Done(KEEPS_FAILING)) == "full":
            time.sleep(0.1)

    def read(self, task: int, after: int, timeout_s: float) -> list[Output]:
        found = self._redis.xread({f"{self._key}:{task}": f"0-{after}"}, 8, int(1000 * timeout_s))
        return [_OUTPUT.validate_json(fields[b"output"]) for _, entries in found for _, fields in entries]

    def trim(self, first_task: int, task: int, committed: int) -> None:
        """Frees the tasks from `first_task` that come before `task`, and what is committed of that one."""
        freeing = self._redis.pipeline()
        for number in range(first_task, task):
            freeing.delete(f"{self._key}:{number}")
            freeing.hdel(self._key, *(f"{number}:{name}" for name in ("stored", "tries", "done")))
        freeing.xtrim(f"{self._key}:{task}", minid=f"0-{committed + 1}", approximate=False).execute()


def drop_outputs(client: Any, job_id: str) -> None:
    """Tasks that are running see it at their next output, and stop."""
    for run in client.smembers(f"skyaid:runs:{job_id}"):
        key = _run_key(job_id, run.decode())
        fields, _ = client.pipeline().hkeys(key).delete(key).execute()
        client.delete(key, *{f"{key}:{field.decode().partition(':')[0]}" for field in fields})
    client.delete(f"skyaid:runs:{job_id}")


def _run_key(job_id: str, run: str) -> str:
    return f"skyaid:outputs:{job_id}:{run}"
