"""What a client may do with a job. REST and gRPC both call this."""

import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any, cast

from redis import RedisError

from skyaid.errors import BusyError, ConflictError, InputError, NotFoundError
from skyaid.gateway.job_repository import MAX_LISTED, JobRepository, json_lines
from skyaid.media.addresses import check_stream_url, host_and_port
from skyaid.media.sources import Source
from skyaid.results.folder import FRAMES, JobFolder
from skyaid.settings import Options, ServerSettings, options_over
from skyaid.state.connection import connect
from skyaid.state.heartbeats import Heartbeats
from skyaid.state.home import Home
from skyaid.state.job_files import StoredFiles
from skyaid.state.job_index import JobIndex
from skyaid.state.jobs import (
    ID_PATTERN,
    OPEN,
    PLAN,
    STOP,
    Ending,
    Job,
    Status,
    Summary,
    derived_id,
    job_key,
    read_ending,
    read_job,
    source_of,
    summary_of,
)
from skyaid.state.journal import Journal
from skyaid.state.leases import LEASE_S, Lease
from skyaid.state.lifecycle import close_job, erase_files, erase_job, forget_job, open_job
from skyaid.state.metrics import Meter
from skyaid.state.storage import open_storage

MAX_NAME = 1000
FULL_DISK_BYTES = 2**20
REDIS_RESTART_S = 5


def new_id(kind: str, idempotency_key: str | None) -> str:
    return derived_id(kind, idempotency_key) if idempotency_key else secrets.token_hex(12)


def shown_name(name: str, default: str) -> str:
    if len(name) > MAX_NAME:
        raise InputError(f"a name is over the limit of {MAX_NAME} characters.")
    return name.encode(errors="backslashreplace").decode() or default


class JobService(JobRepository):
    def __init__(self, settings: ServerSettings) -> None:
        self.settings, self.storage, self.redis = settings, open_storage(str(settings.storage)), connect(settings)
        self.job_index, self.heartbeats, self.meter = JobIndex(self.redis), Heartbeats(self.redis), Meter(self.redis)

    def options(self, given: dict[str, Any]) -> Options:
        return options_over(self.settings, given)

    def admit(self, job_id: str | None = None, live: bool = False) -> None:
        """Refuses a new job while the platform is full. A retry of one that it has taken passes."""
        with suppress(RedisError):  # the storage alone is enough to take a job
            if job_id and self.job_index.summary(job_id):
                return
            if live and self.job_index.count("live") >= self.settings.max_streams:
                raise BusyError(f"{self.settings.max_streams} streams are open, which is the limit.")
            if not live and self.job_index.count("short") + self.job_index.count("long") >= self.settings.max_open_jobs:
                raise BusyError(f"{self.settings.max_open_jobs} jobs are waiting or running, which is the limit.")

    def earlier(self, job_id: str, request: str) -> Summary | None:
        """The job that an earlier try of this request made."""
        try:
            job = read_job(self.storage, job_id)
        except NotFoundError:
            return None
        if job.request != request:
            raise ConflictError("this idempotency key was used for another request. Use a new key.")
        return self.summary(job_id)

    def open(self, job: Job) -> Summary:
        """Raises a ConflictError if it is there already."""
        open_job(self.storage, self.redis, job)
        return summary_of(job)

    def start_stream(self, url: str, name: str, given: dict[str, Any], idempotency_key: str | None) -> Summary:
        check_stream_url(url, self.settings.stream_hosts)
        name, options = shown_name(name, host_and_port(url)[0]), self.options(given)  # a path may be a secret
        job_id, request = new_id("job", idempotency_key), derived_id(url, name, options.model_dump_json())
        self.admit(job_id, live=True)
        try:
            job = Job(id=job_id, kind="stream", name=name, options=options, url=url, drops=True, request=request)
            return self.open(job)
        except ConflictError:
            return self.earlier(job_id, request) or self.summary(job_id)

    def summary(self, job_id: str) -> Summary:
        with suppress(RedisError):
            if summary := self.job_index.summary(job_id):
                return summary
        return self._stored_summary(job_id)

    def newest(self, status: Status | None, offset: int, limit: int) -> list[Summary]:
        limit = min(limit, MAX_LISTED)
        with suppress(RedisError):
            return self.job_index.newest(status, offset, limit)
        summaries = []  # from the storage, so that jobs can be found and deleted when a full disk has stopped Redis
        for job_id in self.stored_ids("jobs"):
            with suppress(NotFoundError, ValueError):
                summaries.append(self._stored_summary(job_id))
        summaries.sort(key=lambda one: one.created, reverse=True)
        return [one for one in summaries if status in (None, one.status)][offset : offset + limit]

    def stored_ids(self, folder: str) -> list[str]:
        return [name for name in self.storage.names(folder) if re.fullmatch(ID_PATTERN, name)]

    def is_disk_full(self) -> bool:
        """The one that holds the data folder, and with it the bundled Redis."""
        path = Home.beside(self.settings.storage).path
        return path.is_dir() and shutil.disk_usage(path).free < FULL_DISK_BYTES

    def _stored_summary(self, job_id: str) -> Summary:
        return summary_of(read_job(self.storage, job_id), read_ending(self.storage, job_id))

    def stop(self, job_id: str) -> None:
        """A live job still analyses the frames that it has."""
        if self.summary(job_id).status in OPEN:
            self.storage.write(job_key(job_id, STOP), b"")
            self.job_index.note(job_id, stop="cancel")

    def cancel(self, job_id: str) -> Summary:
        self.stop(job_id)
        with self.holding(job_id) as lease:
            if lease and not self.storage.exists(job_key(job_id, PLAN)):  # it has not begun, or it has ended
                job = read_job(self.storage, job_id)
                close_job(lease.fence(self.storage), lease.redis, job, Ending(status="cancelled"))
        return self.summary(job_id)

    def delete(self, job_id: str) -> None:
        self.summary(job_id)
        try:
            self._delete_under_lease(job_id)
        except RedisError:  # as when the disk is full. No worker can write meanwhile, since none can check its lease
            erase_files(self.storage, job_id)
            until = time.monotonic() + REDIS_RESTART_S  # after that, it is left to the clean-up
            while time.monotonic() < until:
                with suppress(RedisError):
                    return forget_job(self.redis, job_id)
                time.sleep(0.1)

    def _delete_under_lease(self, job_id: str) -> None:
        self.job_index.note(job_id, stop="delete")
        until = time.monotonic() + 2 * LEASE_S
        while time.monotonic() < until:
            with self.holding(job_id) as lease:
                if lease:
                    return erase_job(self.storage, self.redis, job_id)
            time.sleep(0.05)
        raise BusyError("the job is still stopping.")

    @contextmanager
    def holding(self, job_id: str) -> Iterator[Lease | None]:
        """Its lease, if that was free."""
        lease = Lease(self.redis, job_id)
        try:
            yield lease if lease.take() else None
        finally:
            lease.release()

    def footage(self, job_id: str) -> dict[str, Source]:
        return {one.name: source_of(self.storage, job_id, one) for one in read_job(self.storage, job_id).footage}

    def folder(self, job_id: str) -> JobFolder:
        return JobFolder(StoredFiles(self.storage, job_id))

    def editing(self, job_id: str) -> AbstractContextManager[Any]:
        return cast(
            AbstractContextManager[Any], self.redis.lock(f"skyaid:editing:{job_id}", 60, 0.01, blocking_timeout=20)
        )

    def frames(self, job_id: str) -> Iterator[dict[str, Any]]:
        """Those so far, if the job is still running."""
        return self._committed_frames(job_id) if self.summary(job_id).status in OPEN else super().frames(job_id)

    def _committed_frames(self, job_id: str) -> Iterator[dict[str, Any]]:
        given = 0
        with suppress(NotFoundError):  # the journal goes when the job ends
            for record in Journal(self.storage, job_id).frames():
                yield record
                given += 1
        with suppress(NotFoundError):
            lines = json_lines(self.storage.open(job_key(job_id, FRAMES)))
            yield from (record for number, record in enumerate(lines) if number >= given)
