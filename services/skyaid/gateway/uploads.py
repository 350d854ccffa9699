"""Files on their way into the storage. A resumable upload is one that a later request may continue."""

from contextlib import suppress

from pydantic import BaseModel

from skyaid.errors import ConflictError, NotFoundError, TooLargeError
from skyaid.gateway.job_service import new_id, shown_name
from skyaid.state.jobs import checked_id
from skyaid.state.storage import BLOCK_BYTES, Storage

UPLOADS = "uploads"
MAX_FILE_BYTES = 10_000 * BLOCK_BYTES  # S3 joins no more parts


class Appender:
    """Holds one block at most."""

    def __init__(self, storage: Storage, key: str, offset: int = 0, limit: int = MAX_FILE_BYTES) -> None:
        self._storage, self._key, self._limit = storage, key, min(limit, MAX_FILE_BYTES)
        self.stored, self._held = offset, bytearray()

    @property
    def size(self) -> int:
        return self.stored + len(self._held)

    def write(self, data: bytes) -> None:
        if self.size + len(data) > self._limit:
            raise TooLargeError(f"the file is over its limit of {self._limit:,} bytes.")
        rest = memoryview(data)
        while len(rest) >= (room := BLOCK_BYTES - self.size % BLOCK_BYTES):
            self._held += rest[:room]
            self.flush()
            rest = rest[room:]
        self._held += rest

    def flush(self) -> None:
        if self._held:
            self._storage.append(self._key, self.stored, bytes(self._held))
            self.stored, self._held = self.size, bytearray()

    def finish(self, final_key: str) -> None:
        if not self.stored:
            return self._storage.write(final_key, bytes(self._held))
        self.flush()
        self._storage.seal(self._key, final_key)
        self._storage.remove(self._key)


class Upload(BaseModel):
    id: str
    name: str
    size: int

    @property
    def key(self) -> str:
        return f"{UPLOADS}/{self.id}/data"


class Uploads:
    def __init__(self, storage: Storage, max_bytes: int) -> None:
        self._storage, self.max_bytes = storage, min(max_bytes, MAX_FILE_BYTES)

    def create(self, name: str, size: int, idempotency_key: str | None) -> Upload:
        """With the key of an earlier one, that one."""
        if size > self.max_bytes:
            raise TooLargeError(f"the file is over the limit of {self.max_bytes:,} bytes.")
        upload = Upload(id=new_id("upload", idempotency_key), name=shown_name(name, "footage"), size=size)
        with suppress(ConflictError):
            self._storage.write(f"{UPLOADS}/{upload.id}/upload.json", upload.model_dump_json().encode(), once=True)
        if self.find(upload.id) != upload:
            raise ConflictError("this idempotency key was used for another file. Use a new key.")
        return upload

    def find(self, upload_id: str) -> Upload:
        try:
            return Upload.model_validate_json(self._storage.read(f"{UPLOADS}/{checked_id(upload_id)}/upload.json"))
        except NotFoundError:
            raise NotFoundError("no such upload.") from None

    def received(self, upload: Upload) -> int:
        return self._storage.appended(upload.key)

    def continued(self, upload: Upload, offset: int) -> Appender:
        if offset != (received := self.received(upload)):
            raise ConflictError(f"the upload has {received} bytes, so it continues from there and not from {offset}.")
        return Appender(self._storage, upload.key, offset, upload.size)

    def remove(self, upload: Upload) -> None:
        self._storage.remove(f"{UPLOADS}/{upload.id}/upload.json")
        self._storage.remove(f"{UPLOADS}/{upload.id}")
