"""Only the holder of a job's lease changes the job, however long a former holder was paused and wherever it stood."""

import secrets
from collections.abc import Iterable
from functools import partial
from typing import Any

from skyaid.errors import OutageError
from skyaid.state.jobs import JOB, job_key
from skyaid.state.storage import Storage

LEASE_S = 10.0

RENEW = "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('PEXPIRE', KEYS[1], ARGV[2]) end"
RELEASE = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end"


class LeaseLostError(OutageError):
    """The job has passed to another holder, or has been deleted."""


def unheld(client: Any, job_ids: Iterable[str]) -> list[str]:
    ids = list(job_ids)
    holders = client.mget([*map(_key, ids)]) if ids else []
    return [one for one, holder in zip(ids, holders, strict=True) if holder is None]


class Lease:
    def __init__(self, client: Any, job_id: str) -> None:
        self._client, self.job_id, self._key = client, job_id, _key(job_id)
        self._token = secrets.token_hex(8).encode()
        self.redis = _FencedRedis(client, self)

    def take(self) -> bool:
        return bool(self._client.set(self._key, self._token, nx=True, px=int(1000 * LEASE_S)))

    def renew(self) -> bool:
        return bool(self._client.eval(RENEW, 1, self._key, self._token, int(1000 * LEASE_S)))

    def release(self) -> None:
        self._client.eval(RELEASE, 1, self._key, self._token)

    def fence(self, storage: Storage) -> Storage:
        """Cancels the writes that former holders have under way, and gives the storage for this holder's own."""

        def check() -> None:
            self._check(self._client)
            if not storage.exists(job_key(self.job_id, JOB)):  # while Redis is away, a job is deleted without its lease
                raise LeaseLostError("the job has been deleted.")

        storage.discard_drafts(job_key(self.job_id))
        return storage.fenced(job_key(self.job_id), check)

    def run(self, queued: Any) -> list[Any]:
        """A pipeline's commands, as one transaction that Redis refuses once the lease has gone."""

        def fill(transaction: Any) -> None:
            self._check(transaction)
            transaction.multi()
            for arguments, options in queued.command_stack:
                transaction.execute_command(*arguments, **options)

        return list(self._client.transaction(fill, self._key))

    def _check(self, client: Any) -> None:
        if client.get(self._key) != self._token:
            raise LeaseLostError("the job has passed to another worker.")


class _FencedRedis:
    """A client whose pipelines run under the lease. Whatever changes a job in Redis goes through a pipeline."""

    def __init__(self, client: Any, lease: Lease) -> None:
        self._client, self._lease = client, lease

    def __getattr__(self, name: str) -> Any:
        return getattr(self._client, name)

    def pipeline(self) -> Any:
        queued = self._client.pipeline()
        queued.execute = partial(self._lease.run, queued)
        return queued


def _key(job_id: str) -> str:
    return f"skyaid:lease:{job_id}"
