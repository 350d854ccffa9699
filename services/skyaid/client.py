"""A typed client for the REST interface. It retries whatever an outage or a dropped link has broken."""

import base64
import json
import os
import secrets
import socket
import ssl
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Self, cast

import httpx
from httpx_sse import EventSource

from skyaid.errors import (
    BusyError,
    ConflictError,
    InputError,
    NotFoundError,
    OutageError,
    SettingsError,
    error_with_status,
)
from skyaid.media.sources import Source, find_sources
from skyaid.results.records import Decision, Result, SightingRecord
from skyaid.settings import Options
from skyaid.state.home import Home
from skyaid.state.jobs import OPEN, Status, Summary, derived_id

DEFAULT_URL = "http://127.0.0.1:8000"
PIECE_BYTES = 2**20
UPLOADS_AT_ONCE = 4


@dataclass(frozen=True)
class Found:
    box: list[float]
    score: float
    likely: bool


class Client:
    """`url`, `token` and `ca_cert` default to SKYAID_URL, SKYAID_TOKEN and SKYAID_CA_CERT.

    A call gives up after `patience_s` without progress, with an OutageError or a BusyError.
    """

    def __init__(
        self, url: str | None = None, token: str | None = None, ca_cert: Path | None = None, patience_s: float = 300
    ) -> None:
        self.url, self._patience_s = (url or os.environ.get("SKYAID_URL") or DEFAULT_URL).rstrip("/"), patience_s
        ca_file = ca_cert or os.environ.get("SKYAID_CA_CERT") or None
        try:
            if (address := httpx.URL(self.url)).scheme not in ("http", "https"):
                raise httpx.InvalidURL("it must begin with http:// or https://")
            verify = ssl.create_default_context(cafile=ca_file) if address.scheme == "https" else False
        except (httpx.InvalidURL, OSError) as error:
            raise SettingsError(f"{ca_file if isinstance(error, OSError) else self.url}: {error}.") from error
        is_here = address.host in ("127.0.0.1", "localhost", "::1")
        token = token or os.environ.get("SKYAID_TOKEN") or (Home.default().kept_token() if is_here else None)
        if not token:
            raise SettingsError("no token. Set SKYAID_TOKEN to the one that `skyaid serve` prints.")
        headers, timeout = {b"authorization": f"Bearer {token}".encode()}, httpx.Timeout(120, connect=5)
        self._http = httpx.Client(
            base_url=self.url, headers=headers, timeout=timeout, verify=verify, trust_env=not is_here
        )
        self._progressed: float | None = None  # None until the server has answered once

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def submit(
        self,
        inputs: Sequence[str | Path],
        options: Options | None = None,
        *,
        telemetry: Path | None = None,
        dem: Path | None = None,
        progress: Callable[[int, int], None] = lambda *_: None,
    ) -> Summary:
        """Videos, photos and folders. An upload that was cut off, even in another process, goes on where it stopped.

        `progress` gets the bytes that have arrived, and how many there are.
        """
        files = [("uploads", one) for source in find_sources([*map(Path, inputs)]) for one in _with_subtitles(source)]
        files += [(use, Source(path.name, path)) for use, path in (("telemetry", telemetry), ("dem", dem)) if path]
        try:
            return self._submit(files, options, progress, resumable=True)
        except ConflictError, NotFoundError:  # another submission of the same file has used its upload up
            return self._submit(files, options, progress, resumable=False)

    def _submit(
        self,
        files: list[tuple[str, Source]],
        options: Options | None,
        progress: Callable[[int, int], None],
        resumable: bool,
    ) -> Summary:
        with _file_faults():
            total, arrived = sum(source.path.stat().st_size for _, source in files), [0] * len(files)

        def upload(number: int) -> str:
            def reached(offset: int) -> None:
                arrived[number] = offset
                progress(sum(arrived), total)

            return self._patiently(lambda: self._upload(files[number][1], key, resumable, reached))

        key, pool = secrets.token_hex(16), ThreadPoolExecutor(UPLOADS_AT_ONCE)
        try:
            fields = [*zip((use for use, _ in files), pool.map(upload, range(len(files))), strict=True)]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        form = [(name, (None, str(value))) for name, value in (*fields, *_given(options).items())]
        return Summary(**self._json("POST", "/v1/jobs", files=form, headers={"idempotency-key": key}))

    def start_stream(self, url: str, options: Options | None = None, name: str = "") -> Summary:
        body, once = {"url": url, "name": name} | _given(options), {"idempotency-key": secrets.token_hex(16)}
        return Summary(**self._json("POST", "/v1/streams", json=body, headers=once))

    def job(self, job_id: str) -> Summary:
        return Summary(**self._json("GET", f"/v1/jobs/{job_id}"))

    def jobs(self, status: Status | None = None, offset: int = 0, limit: int = 100) -> list[Summary]:
        query = {"offset": offset, "limit": limit} | ({"status": status} if status else {})
        return [Summary(**one) for one in self._json("GET", "/v1/jobs", params=query)["jobs"]]

    def watch(self, job_id: str) -> Iterator[Summary | SightingRecord | dict[str, Any]]:
        """The job at each change, its sightings, and a live job's frames. After a reconnection some come again."""
        while True:
            events = self._patiently(lambda: self._send("GET", f"/v1/jobs/{job_id}/events", stream=True))
            try:
                with suppress(httpx.TransportError):
                    for event in filter(lambda event: event.data, EventSource(events).iter_sse()):
                        update = {"job": Summary, "sighting": SightingRecord}.get(event.event, dict)(**event.json())
                        yield cast(Any, update)
                        if isinstance(update, Summary) and update.status not in OPEN:
                            return
            finally:
                events.close()
            time.sleep(0.2)

    def wait(self, job_id: str) -> Summary:
        return next(one for one in self.watch(job_id) if isinstance(one, Summary) and one.status not in OPEN)

    def cancel(self, job_id: str) -> Summary:
        return Summary(**self._json("POST", f"/v1/jobs/{job_id}/cancel"))

    def delete(self, job_id: str) -> None:
        self._patiently(lambda: self._send("DELETE", f"/v1/jobs/{job_id}"))

    def result(self, job_id: str) -> Result:
        return Result.model_validate_json(self.file(job_id, "result.json"))

    def frames(self, job_id: str) -> list[dict[str, Any]]:
        answer = self._patiently(lambda: self._send("GET", f"/v1/jobs/{job_id}/frames"))
        return [json.loads(line) for line in answer.content.splitlines()]

    def file(self, job_id: str, name: str) -> bytes:
        """A crop, report.html, or an export."""
        return self._patiently(lambda: self._send("GET", f"/v1/jobs/{job_id}/files/{name}")).content

    def decide(self, job_id: str, sighting_id: int, decision: Decision) -> None:
        path = f"/v1/jobs/{job_id}/sightings/{sighting_id}/review"
        self._patiently(lambda: self._send("PUT", path, json=decision.model_dump()))

    def name_roles(self, job_id: str, roles: str) -> None:
        """Such as "3=patient,4=none"."""
        self._patiently(lambda: self._send("PUT", f"/v1/jobs/{job_id}/roles", json={"roles": roles}))

    def detect(self, image: bytes, options: Options | None = None) -> list[Found]:
        """The people in one photo, best first."""
        return [
            Found(**one) for one in self._json("POST", "/v1/detect", content=image, params=_given(options))["people"]
        ]

    def _upload(self, source: Source, key: str, resumable: bool, reached: Callable[[int], None]) -> str:
        with _file_faults(), source.path.open("rb") as file:
            about = os.fstat(file.fileno())
            same_file = derived_id(
                socket.gethostname(), str(source.path), source.name, f"{about.st_mtime_ns} {about.st_size}"
            )
            headers = {
                "idempotency-key": same_file if resumable and about.st_size > PIECE_BYTES else same_file + key,
                "upload-length": str(about.st_size),
                "upload-metadata": f"filename {base64.b64encode(source.name.encode()).decode()}",
            }
            begun = self._send("POST", "/v1/uploads", headers=headers).json()
            reached(file.seek(begun["offset"]))

            def pieces() -> Iterator[bytes]:
                while piece := file.read(min(PIECE_BYTES, about.st_size - file.tell())):
                    yield piece
                    reached(file.tell())
                    self._progressed = time.monotonic()

            if begun["offset"] < about.st_size:
                headers = {"upload-offset": str(begun["offset"]), "content-type": "application/offset+octet-stream"}
                try:
                    self._send("PATCH", f"/v1/uploads/{begun['id']}", content=pieces(), headers=headers)
                except ConflictError as error:  # the last of a broken try has arrived meanwhile
                    raise OutageError(str(error)) from error
            return str(begun["id"])

    def _json(self, method: str, path: str, **request: Any) -> Any:
        return self._patiently(lambda: self._send(method, path, **request)).json()

    def _send(self, method: str, path: str, stream: bool = False, **request: Any) -> httpx.Response:
        try:
            answer = self._http.send(self._http.build_request(method, path, **request), stream=stream)
            self._progressed = self._progressed or time.monotonic()
            if answer.is_success:
                return answer
            answer.read()
        except httpx.TransportError as error:
            raise OutageError(f"{self.url} does not answer ({error}). Is `skyaid serve` running there?") from error
        is_ours = answer.headers.get("content-type") == "application/json"
        raise error_with_status(answer.status_code, answer.json()["detail"] if is_ours else answer.reason_phrase)

    def _patiently[T](self, call: Callable[[], T]) -> T:
        started = time.monotonic()
        for tries in count():
            try:
                return call()
            except OutageError, BusyError:
                # A server that has never answered is more likely a wrong address than an outage.
                if self._progressed is None or time.monotonic() - max(started, self._progressed) >= self._patience_s:
                    raise
            time.sleep(min(0.25 * 2 ** min(tries, 4), 2))
        raise AssertionError


def _given(options: Options | None) -> dict[str, Any]:
    """What is not set is the server's default."""
    return (
        options.model_dump(mode="json", include=set(Options.model_fields), exclude_unset=True, exclude_none=True)
        if options
        else {}
    )


def _with_subtitles(source: Source) -> list[Source]:
    beside = [
        path
        for suffix in (".SRT", ".srt")
        if not source.is_photo and (path := source.path.with_suffix(suffix)).is_file()
    ]
    return [source, *(Source(source.name.removesuffix(source.path.suffix) + path.suffix, path) for path in beside[:1])]


@contextmanager
def _file_faults() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}.") from error
