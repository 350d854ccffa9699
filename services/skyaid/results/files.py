"""What a job folder needs of the place where it is kept."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Protocol

from skyaid.atomic import replacing


class Files(Protocol):
    def read(self, name: str) -> bytes: ...

    def open(self, name: str) -> BinaryIO: ...

    def holds(self, name: str) -> bool: ...

    def version(self, name: str) -> object:
        """It changes whenever the file does."""

    def replacing(self, name: str) -> AbstractContextManager[Path]:
        """A path to write to, which takes the name only once it is whole."""


@dataclass(frozen=True)
class LocalFiles:
    path: Path

    def read(self, name: str) -> bytes:
        return (self.path / name).read_bytes()

    def open(self, name: str) -> BinaryIO:
        return (self.path / name).open("rb")

    def holds(self, name: str) -> bool:
        return (self.path / name).is_file()

    def version(self, name: str) -> object:
        status = (self.path / name).stat()
        return status.st_ino, status.st_mtime_ns, status.st_size

    def replacing(self, name: str) -> AbstractContextManager[Path]:
        return replacing(self.path / name)
