"""A job's files as they stand, with writes kept in memory, so that a position is handed on before the job ends."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from skyaid.gateway.job_repository import JobRepository
from skyaid.results.folder import FRAMES, frame_line


class Snapshot:
    def __init__(self, repository: JobRepository, job_id: str) -> None:
        self._repository, self._job_id, self._folder = repository, job_id, repository.folder(job_id)
        self.written: dict[str, bytes] = {}

    def read(self, name: str) -> bytes:
        return self._folder.read(name)

    def open(self, name: str) -> BinaryIO:
        if name != FRAMES:
            return self._folder.open(name)
        # A running job's frames are still in its journal.
        frames = tempfile.TemporaryFile()  # noqa: SIM115  (the caller closes it)
        frames.writelines(frame_line(record).encode() for record in self._repository.frames(self._job_id))
        frames.seek(0)
        return frames

    def holds(self, name: str) -> bool:
        return self._folder.holds(name)

    def version(self, name: str) -> object:
        return self._folder.version(name)

    @contextmanager
    def replacing(self, name: str) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as scratch:
            yield (draft := Path(scratch) / "draft")
            self.written[name] = draft.read_bytes()
