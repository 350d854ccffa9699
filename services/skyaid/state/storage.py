"""Job folders and uploads, in a local folder or an object store. Keys are always our own, never a client's text."""

import io
import os
import secrets
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO, Literal, Self

import fsspec

from skyaid.errors import ConflictError, NotFoundError, OutageError, SettingsError

BLOCK_BYTES = 8 * 2**20  # S3 joins parts of 5 MB and more
READ_AHEAD_BYTES = 2 * 2**20


def open_storage(url: str) -> "Storage":
    try:
        filesystem, root = fsspec.url_to_fs(url, use_listings_cache=False)
    except (ImportError, ValueError) as error:
        raise SettingsError(f"storage: {error}") from error
    return (LocalStorage if "file" in filesystem.protocol else Storage)(filesystem, root.rstrip("/"))


@contextmanager
def _faults() -> Iterator[None]:
    """An outage must not surface as an OSError, which the readers of footage would take for a damaged file."""
    try:
        yield
    except FileNotFoundError as error:
        raise NotFoundError("no such file.") from error
    except FileExistsError as error:
        raise ConflictError("another writer came first.") from error
    except Exception as error:
        raise OutageError(f"the storage failed ({getattr(error, 'strerror', None) or error}).") from error


class Storage:
    """An object store. Each write is whole or absent."""

    def __init__(self, filesystem: fsspec.AbstractFileSystem, root: str) -> None:
        self._fs, self._root = filesystem, root

    @_faults()
    def read(self, key: str, start: int | None = None, end: int | None = None) -> bytes:
        return bytes(self._fs.cat_file(self._at(key), start=start, end=end))

    def open(self, key: str) -> BinaryIO:
        return io.BufferedReader(_Ranges(self, key), READ_AHEAD_BYTES)

    @_faults()
    def size(self, key: str) -> int:
        return int(self._fs.size(self._at(key)))

    @_faults()
    def exists(self, key: str) -> bool:
        with suppress(FileNotFoundError):  # not `exists`, which is false during an outage too
            return bool(self._fs.info(self._at(key)))
        return False

    def names(self, folder: str) -> list[str]:
        return sorted(name for entry in self._entries(folder) if (name := PurePosixPath(entry["name"]).name)[0] != ".")

    @_faults()
    def last_change(self, folder: str) -> float:
        """Of any file in it, in Unix seconds."""
        files = [path for path, about in self._fs.find(self._at(folder), detail=True).items() if about["size"]]
        return max((self._fs.modified(path).timestamp() for path in files), default=0.0)

    @_faults()
    def write(self, key: str, data: bytes, once: bool = False) -> None:
        """With `once`, of two writers one gets a ConflictError."""
        self._fs.pipe_file(self._at(key), data, mode="create" if once else "overwrite")

    @_faults()
    def put(self, key: str, path: Path) -> None:
        self._fs.put_file(str(path), self._at(key))

    @_faults()
    def remove(self, key: str) -> None:
        with suppress(FileNotFoundError):
            self._fs.rm(self._at(key), recursive=True)

    @contextmanager
    def local_copy(self, key: str) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as folder:
            with _faults():
                self._fs.get_file(self._at(key), str(path := Path(folder) / PurePosixPath(key).name))
            yield path

    def append(self, key: str, offset: int, data: bytes) -> None:
        """Adds to a growing file, within one block. Bytes that are already there are kept."""
        block, kept = divmod(offset, BLOCK_BYTES)
        part = f"{key}/{block:06d}"
        if not self.exists(part) or self.size(part) < kept + len(data):
            self.write(part, (self.read(part, 0, kept) if kept else b"") + data)

    def appended(self, key: str) -> int:
        return sum(entry["size"] for entry in self._entries(key))

    def seal(self, key: str, final_key: str) -> None:
        """Makes a growing file an ordinary one."""
        if not (parts := [self._at(f"{key}/{name}") for name in self.names(key)]):
            return self.write(final_key, b"")
        with _faults():
            self._fs.merge(self._at(final_key), parts)

    @_faults()
    def _entries(self, folder: str) -> list[dict[str, Any]]:
        with suppress(FileNotFoundError):
            return list(self._fs.ls(self._at(folder), detail=True))
        return []

    def _at(self, key: str) -> str:
        return f"{self._root}/{key}"


class LocalStorage(Storage):
    """A folder. What has been written survives a power loss."""

    @_faults()
    def open(self, key: str) -> BinaryIO:
        return Path(self._at(key)).open("rb")

    def write(self, key: str, data: bytes, once: bool = False) -> None:
        self._write(key, io.BytesIO(data), once)

    def put(self, key: str, path: Path) -> None:
        with path.open("rb") as file:
            self._write(key, file, once=False)

    @contextmanager
    def local_copy(self, key: str) -> Iterator[Path]:
        yield Path(self._at(key))

    @_faults()
    def append(self, key: str, offset: int, data: bytes) -> None:
        with os.fdopen(os.open(self._placed(key), os.O_WRONLY | os.O_CREAT, 0o666), "wb") as file:
            if file.seek(0, os.SEEK_END) < offset:  # to write would leave a hole
                raise ConflictError("the upload was removed meanwhile. Send it again.")
            file.seek(offset)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())

    def appended(self, key: str) -> int:
        return self.size(key) if self.exists(key) else 0

    @_faults()
    def seal(self, key: str, final_key: str) -> None:
        (growing := self._placed(key)).touch()
        with suppress(FileExistsError):  # from a submission that is being retried
            self._placed(final_key).hardlink_to(growing)
        _sync(self._placed(final_key).parent)

    @_faults()
    def _write(self, key: str, content: BinaryIO, once: bool) -> None:
        path = self._placed(key)
        draft = path.with_name(f".{secrets.token_hex(8)}")
        try:
            with draft.open("wb") as file:
                shutil.copyfileobj(content, file)
            _sync(draft)
            (os.link if once else os.replace)(draft, path)
            _sync(path.parent)
        finally:
            draft.unlink(missing_ok=True)

    def _placed(self, key: str) -> Path:
        Path(self._root).mkdir(mode=0o700, parents=True, exist_ok=True)
        (path := Path(self._at(key))).parent.mkdir(parents=True, exist_ok=True)
        return path


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class _Ranges(io.RawIOBase):
    def __init__(self, storage: Storage, key: str) -> None:
        self._storage, self._key, self._size, self._at = storage, key, storage.size(key), 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._at = max(offset + (0, self._at, self._size)[whence], 0)
        return self._at

    def readinto(self, buffer: Any) -> int:
        data = self._storage.read(self._key, self._at, self._at + len(buffer)) if self._at < self._size else b""
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)


@dataclass(frozen=True)
class StoredFile:
    """A `skyaid.media.sources.File` in the storage. `name` is what messages call it."""

    storage: Storage
    key: str
    name: str

    def __str__(self) -> str:
        return self.name

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.key).suffix

    def with_suffix(self, suffix: str) -> Self:
        key, name = self.key.removesuffix(self.suffix) + suffix.lower(), self.name.rpartition(".")[0] + suffix
        return replace(self, key=key, name=name)

    def is_file(self) -> bool:
        return self.storage.exists(self.key)

    def stat(self) -> os.stat_result:
        return os.stat_result((stat.S_IFREG, 0, 0, 1, 0, 0, self.storage.size(self.key), 0, 0, 0))

    def open(self, mode: Literal["rb"]) -> BinaryIO:
        return self.storage.open(self.key)

    def read_bytes(self) -> bytes:
        return self.storage.read(self.key)
