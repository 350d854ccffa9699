"""Jobs that can be read: the platform's, or folders that `analyze` made."""

import json
import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import ValidationError

from skyaid.errors import ConflictError, InputError, NotFoundError, first_fault
from skyaid.media.sources import Source, find_sources
from skyaid.results.folder import CROPS, FRAMES, PUBLISHED, RATINGS, RESULT, JobFolder
from skyaid.state.jobs import Status, Summary, derived_id, job_name

MAX_LISTED = 1000


class JobRepository(ABC):
    @abstractmethod
    def summary(self, job_id: str) -> Summary: ...

    @abstractmethod
    def newest(self, status: Status | None, offset: int, limit: int) -> list[Summary]: ...

    @abstractmethod
    def folder(self, job_id: str) -> JobFolder: ...

    @abstractmethod
    def editing(self, job_id: str) -> AbstractContextManager[Any]:
        """Keeps others from changing its review meanwhile."""

    @abstractmethod
    def footage(self, job_id: str) -> dict[str, Source]: ...

    def file(self, job_id: str, name: str) -> BinaryIO:
        summary, folder = self.summary(job_id), self.folder(job_id)
        is_crop = re.fullmatch(rf"{CROPS}/[0-9]{{6,12}}\.jpg", name)
        if (is_crop or name in (*PUBLISHED, RATINGS)) and folder.holds(name):
            return folder.open(name)
        if name not in PUBLISHED:
            raise NotFoundError(f"no such file. A job has {', '.join(PUBLISHED)} and its crops.")
        raise ConflictError(f"the job is {summary.status}, and has no {name}. {summary.error or ''}".strip())

    def frames(self, job_id: str) -> Iterator[dict[str, Any]]:
        return json_lines(self.file(job_id, FRAMES))


def json_lines(file: BinaryIO) -> Iterator[dict[str, Any]]:
    with file:
        yield from map(json.loads, file)


class FolderRepository(JobRepository):
    def __init__(self, paths: Sequence[Path], footage: Sequence[Path] = ()) -> None:
        """`footage` is where the inputs lie, if they have moved since."""
        self._paths = {derived_id(str(path.resolve())): path.resolve() for path in paths}
        self._summaries = {job_id: _summary(job_id, path) for job_id, path in self._paths.items()}
        self._moved, self._lock = {source.name: source for source in find_sources(footage)}, threading.Lock()

    def summary(self, job_id: str) -> Summary:
        if job_id not in self._summaries:
            raise NotFoundError("no such job.")
        return self._summaries[job_id]

    def newest(self, status: Status | None, offset: int, limit: int) -> list[Summary]:
        return [one for one in self._summaries.values() if status in (None, one.status)][offset : offset + limit]

    def folder(self, job_id: str) -> JobFolder:
        return JobFolder.at(self._paths[self.summary(job_id).id])

    def editing(self, job_id: str) -> AbstractContextManager[Any]:
        return self._lock

    def footage(self, job_id: str) -> dict[str, Source]:
        return self.folder(job_id).footage() | self._moved


def _summary(job_id: str, path: Path) -> Summary:
    try:
        result, written = JobFolder.at(path).result(), (path / FRAMES).stat().st_mtime
    except OSError as error:
        raise InputError(f"{path}: not a folder that `skyaid analyze` made ({error.strerror}).") from error
    except ValidationError as error:
        raise InputError(f"{path / RESULT}: {first_fault(error)}") from error
    about = {"name": job_name([one.name for one in result.sources]), "created": datetime.fromtimestamp(written, UTC)}
    return Summary.model_validate(
        {"id": job_id, "status": result.status, "progress": 1, "kind": "files", "mode": result.mode} | about
    )
