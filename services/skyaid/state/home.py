"""The folder in which one machine's server keeps its token and its Redis, and by default its jobs."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from skyaid.errors import SettingsError
from skyaid.models.store import data_home


def write_private(path: Path, text: str) -> None:
    (draft := path.with_suffix(".draft")).unlink(missing_ok=True)
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", encoding="utf-8") as file:
        file.write(text)
    draft.replace(path)


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def default(cls) -> Self:
        return cls(data_home() / "server")

    @classmethod
    def beside(cls, storage: str | None) -> Self:
        return cls(Path(storage).expanduser().absolute()) if storage and "://" not in storage else cls.default()

    def kept_token(self) -> str | None:
        return (
            (self.path / "token").read_text(encoding="utf-8-sig").strip() if (self.path / "token").is_file() else None
        )

    def token(self) -> str:
        if not self.kept_token():
            write_private(self.path / "token", secrets.token_hex(24) + "\n")
        return str(self.kept_token())

    @contextmanager
    def locked(self) -> Iterator[None]:
        import fcntl  # a client may be on Windows

        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = (self.path / "lock").open("w")
        except OSError as error:
            raise SettingsError(f"{self.path}: cannot be written ({error.strerror}). Give another --data.") from error
        with lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise SettingsError(f"{self.path}: another `skyaid serve` is using it. Give another --data.") from None
            yield
