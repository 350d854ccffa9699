"""Job folders and uploads, in a local folder or an object store. Keys are always our own, never a client's text."""

import copy
import errno
import io
import os
import secrets
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO, Literal, Self

import fsspec

from skyaid.errors import ConflictError, NotFoundError, OutageError, SettingsError, SkyaidError

BLOCK_BYTES = 8 * 2**20  # S3 joins parts of 5 MB and more
READ_AHEAD_BYTES = 2 * 2**20
DISK_FULL = "the server's disk is full. Delete some jobs, or free space on it."
# The status for a conditional write that lost: to what was there, or on AWS to another that was under way.
REFUSED_WRITE = ("PreconditionFailed", "412", "ConditionalRequestConflict")


def open_storage(url: str) -> Storage:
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
    except SkyaidError:
        raise
    except FileNotFoundError as error:
        raise NotFoundError("no such file.") from error
    except Exception as error:
        answer = getattr(error.__cause__, "response", None) or {}  # s3fs tells a conflict only as AWS words it
        if isinstance(error, FileExistsError) or answer.get("Error", {}).get("Code") in REFUSED_WRITE:
            raise ConflictError("another writer came first.") from error
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            raise OutageError(DISK_FULL) from error
        raise OutageError(f"the storage failed ({getattr(error, 'strerror', None) or error}).") from error


@contextmanager
def _draft_kept() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise OutageError("the write was cancelled by the job's next holder.") from error


@dataclass(frozen=True)
class Fence:
    """A fenced write makes a draft, calls `check`, and then gives the draft its name in one step.

    A new holder of the folder first discards all its drafts. So a former holder that has not yet checked fails the
    check, and one that has finds its draft gone.
    """

    folder: str
    check: Callable[[], None]


class Storage:
    """An S3 bucket. Each write is whole or absent."""

    def __init__(self, filesystem: fsspec.AbstractFileSystem, root: str) -> None:
        self._fs, self._root = filesystem, root
        self._fence: Fence | None = None

    def fenced(self, folder: str, check: Callable[[], None]) -> Self:
        fenced = copy.copy(self)
        fenced._fence = Fence(folder, check)
        return fenced

    @_faults()
    def discard_drafts(self, folder: str) -> None:
        """A draft is a multipart upload that is not complete."""
        bucket, prefix, _ = self._fs.split_path(self._at(folder))
        with suppress(FileNotFoundError):  # some stores make the bucket at the first write
            for draft in self._fs.call_s3("list_multipart_uploads", Bucket=bucket, Prefix=prefix).get("Uploads", []):
                with suppress(FileNotFoundError):
                    self._fs.call_s3(
                        "abort_multipart_upload", Bucket=bucket, Key=draft["Key"], UploadId=draft["UploadId"]
                    )

    @_faults()
    def version(self, key: str) -> object:
        """It changes whenever the file does."""
        return self._fs.ukey(self._at(key))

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

    def write(self, key: str, data: bytes, once: bool = False) -> None:
        """With `once`, of two writers one gets a ConflictError."""
        self._write(key, io.BytesIO(data), once)

    def put(self, key: str, path: Path) -> None:
        with path.open("rb") as file:
            self._write(key, file, once=False)

    @_faults()
    def move(self, key: str, new_key: str) -> None:
        self._fs.mv(self._at(key), self._at(new_key))

    @_faults()
    def remove(self, key: str) -> None:
        self._check_fence()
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
    def _write(self, key: str, content: BinaryIO, once: bool) -> None:
        is_small = content.seek(0, os.SEEK_END) <= BLOCK_BYTES
        content.seek(0)
        if is_small and not self._fence:
            self._fs.pipe_file(self._at(key), content.read(), mode="create" if once else "overwrite")
            return
        bucket, name, _ = self._fs.split_path(self._at(key))
        draft, parts = {"Bucket": bucket, "Key": name}, list[dict[str, Any]]()
        draft["UploadId"] = self._fs.call_s3("create_multipart_upload", **draft)["UploadId"]
        try:
            with _draft_kept():
                while (block := content.read(BLOCK_BYTES)) or not parts:
                    part = {"PartNumber": len(parts) + 1}
                    parts.append(part | {"ETag": self._fs.call_s3("upload_part", Body=block, **part, **draft)["ETag"]})
                self._check_fence()
                condition = {"IfNoneMatch": "*"} if once else {}
                self._fs.call_s3("complete_multipart_upload", MultipartUpload={"Parts": parts}, **draft, **condition)
        except Exception:
            with suppress(Exception):  # else the next holder discards it
                self._fs.call_s3("abort_multipart_upload", **draft)
            raise

    @_faults()
    def _entries(self, folder: str) -> list[dict[str, Any]]:
        with suppress(FileNotFoundError):
            return list(self._fs.ls(self._at(folder), detail=True))
        return []

    def _check_fence(self) -> None:
        if self._fence:
            self._fence.check()

    def _at(self, key: str) -> str:
        return f"{self._root}/{key}"


class LocalStorage(Storage):
    """A folder. What has been written survives a power loss."""

    @_faults()
    def open(self, key: str) -> BinaryIO:
        return Path(self._at(key)).open("rb")

    @_faults()
    def discard_drafts(self, folder: str) -> None:
        for draft in (path := Path(self._at(folder))).parent.glob(f".{path.name}.*"):
            draft.unlink(missing_ok=True)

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
        # A fenced draft lies beside the folder, so that it cannot bring back one that has been deleted.
        path, beside = Path(self._at(key)), self._placed(self._fence.folder if self._fence else key)
        draft, name = beside.with_name(f".{beside.name}.{secrets.token_hex(8)}"), os.link if once else os.replace
        try:
            with _draft_kept():
                with draft.open("wb") as file:
                    shutil.copyfileobj(content, file)
                _sync(draft)
                self._check_fence()
                if not path.parent.exists() and draft.exists():
                    self._placed(key)
                name(draft, path)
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
