"""A job folder's files in the server's storage."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from skyaid.state.jobs import job_key
from skyaid.state.storage import Storage


@dataclass(frozen=True)
class StoredFiles:
    storage: Storage
    job_id: str

    def read(self, name: str) -> bytes:
        return self.storage.read(job_key(self.job_id, name))

    def open(self, name: str) -> BinaryIO:
        return self.storage.open(job_key(self.job_id, name))

    def holds(self, name: str) -> bool:
        return self.storage.exists(job_key(self.job_id, name))

    def version(self, name: str) -> object:
        return self.storage.version(job_key(self.job_id, name))

    @contextmanager
    def replacing(self, name: str) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as scratch:
            yield (draft := Path(scratch) / "draft")
            self.storage.put(job_key(self.job_id, name), draft)
