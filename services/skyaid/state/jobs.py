"""A job as its folder describes it. It is written before the job is accepted."""

import hashlib
import re
from datetime import UTC, datetime
from typing import Literal, get_args

from pydantic import BaseModel, Field

from skyaid.errors import NotFoundError
from skyaid.media.sources import Source
from skyaid.settings import Options
from skyaid.state.storage import Storage, StoredFile

ID_PATTERN = "[0-9a-f]{24}"
JOB, ENDING, STOP, WORK = "job.json", "ending.json", "stop", "work"
PLAN = f"{WORK}/plan.json"
SHORT_JOB_BYTES = 100 * 2**20

Status = Literal["queued", "running", "complete", "partial", "failed", "cancelled"]
STATUSES: tuple[Status, ...] = get_args(Status)
OPEN: tuple[Status, ...] = ("queued", "running")
Lane = Literal["live", "short", "long"]


def now() -> datetime:
    return datetime.now(UTC)


def derived_id(*parts: str) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def job_name(names: list[str]) -> str:
    return names[0] + (f" and {len(names) - 1} more" if len(names) > 1 else "")


def checked_id(given: str) -> str:
    if not re.fullmatch(ID_PATTERN, given):
        raise NotFoundError("no such job.")
    return given


def job_key(job_id: str, name: str = "") -> str:
    return f"jobs/{checked_id(job_id)}/{name}".rstrip("/")


class Input(BaseModel):
    name: str  # the client's, which is only ever shown
    file: str  # in the job's folder
    size: int


class Job(BaseModel):
    format: Literal[1] = 1
    id: str
    kind: Literal["files", "stream", "frames"]
    name: str
    options: Options
    footage: list[Input] = []
    telemetry: Input | None = None
    dem: Input | None = None
    url: str | None = None  # a stream's; it may hold a password, so no answer or log repeats it
    drops: bool = False  # frames that it cannot keep up with
    follows: str | None = None  # the job that read this stream before an upgrade
    request: str = ""  # a digest, by which a retried submission is known
    created: datetime = Field(default_factory=now)

    @property
    def lane(self) -> Lane:
        if self.kind != "files":
            return "live"
        return "short" if sum(one.size for one in self.footage) <= SHORT_JOB_BYTES else "long"


class Ending(BaseModel):
    status: Status
    error: str | None = None
    at: datetime = Field(default_factory=now)


class Summary(BaseModel):
    """What a client is told of a job."""

    id: str
    status: Status
    progress: float = Field(description="From 0 to 1. A live job's is 0 until it ends.")
    kind: Literal["files", "stream", "frames"]
    name: str
    mode: Literal["search", "assist"]
    created: datetime
    error: str | None = Field(default=None, description="Why it failed, or why its stream is not being received.")
    follows: str | None = Field(default=None, description="The job that read its stream before an upgrade.")


def summary_of(job: Job, ending: Ending | None = None) -> Summary:
    fields = job.model_dump(include={"id", "kind", "name", "created", "follows"})
    fields["mode"] = job.options.mode.value
    if ending is None:
        return Summary(**fields, status="queued", progress=0)
    return Summary(**fields, status=ending.status, progress=1, error=ending.error)


def source_of(storage: Storage, job_id: str, one: Input) -> Source:
    return Source(one.name, StoredFile(storage, job_key(job_id, one.file), one.name))


def read_job(storage: Storage, job_id: str) -> Job:
    try:
        return Job.model_validate_json(storage.read(job_key(job_id, JOB)))
    except NotFoundError:
        raise NotFoundError("no such job.") from None


def read_ending(storage: Storage, job_id: str) -> Ending | None:
    try:
        return Ending.model_validate_json(storage.read(job_key(job_id, ENDING)))
    except NotFoundError:
        return None
