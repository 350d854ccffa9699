"""The folder in which one machine's server keeps its token and its Redis, and by default its jobs."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from skyaid.atomic import replacing
from skyaid.errors import SettingsError
from skyaid.user_folders import data_home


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
            with replacing(self.path / "token") as draft:
                draft.touch(mode=0o600, exist_ok=False)
                draft.write_text(secrets.token_hex(24) + "\n", encoding="utf-8")
        return str(self.kept_token())

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            held = FileLock(self.path / "lock").acquire(blocking=False)
        except Timeout:
            raise SettingsError(f"{self.path}: another `skyaid serve` is using it. Give another --data.") from None
        except OSError as error:
            raise SettingsError(f"{self.path}: cannot be written ({error.strerror}). Give another --data.") from error
        with held:
            yield
