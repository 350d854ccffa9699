"""Reads request bodies as they arrive, so that none is held whole or spooled to disk."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol

import anyio
from pydantic import BaseModel, ValidationError
from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header
from starlette.requests import ClientDisconnect, Request

from skyaid.errors import InputError, TooLargeError, first_fault

PIECE_BYTES = 2**20
MAX_TEXT_BYTES = 8192
MAX_JSON_BYTES = 2**20
SILENCE_S = 120.0


async def stream_body(request: Request, into: Callable[[bytes], Any], limit: int) -> None:
    """`into` runs in a thread. It gets all that arrived, even of a body that is then cut off."""
    too_large = TooLargeError(f"the request is over the limit of {limit:,} bytes.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    held, chunks = bytearray(), request.stream()
    while True:
        chunk, cut_off = None, True
        with anyio.move_on_after(SILENCE_S), suppress(ClientDisconnect):
            chunk, cut_off = await anext(chunks, None), False
        held += chunk or b""
        if (limit := limit - len(chunk or b"")) < 0:
            raise too_large
        if held and (chunk is None or len(held) >= PIECE_BYTES):
            await anyio.to_thread.run_sync(into, bytes(held))
            held.clear()
        if cut_off:
            raise ClientDisconnect
        if chunk is None:
            return


async def read_json[Body: BaseModel](request: Request, kind: type[Body]) -> Body:
    await stream_body(request, (body := bytearray()).extend, MAX_JSON_BYTES)
    try:
        return kind.model_validate_json(body)
    except ValidationError as error:
        raise InputError(first_fault(error)) from error


def documented(media_type: str, schema: dict[str, Any]) -> dict[str, Any]:
    """For `openapi_extra`: FastAPI cannot see a body that it does not read."""
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}}


class Form(Protocol):
    def text(self, field: str, value: str) -> None: ...
    def begin_file(self, field: str, name: str) -> None: ...
    def write(self, data: bytes) -> None: ...


def is_form(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith("multipart/form-data")


async def read_form(request: Request, form: Form, limit: int) -> None:
    boundary = parse_options_header(request.headers.get("content-type"))[1].get(b"boundary")
    if not (is_form(request) and boundary):
        raise InputError("expected multipart/form-data, as `curl -F files=@flight.mp4` sends.")
    parts = _Parts(form)
    names = ("header_field", "header_value", "header_end", "headers_finished", "part_data", "part_end", "end")
    try:
        parser = MultipartParser(boundary, {f"on_{name}": getattr(parts, name) for name in names})  # type: ignore[arg-type]
        await stream_body(request, parser.write, limit)
    except FormParserError as error:
        raise InputError(f"the multipart body is malformed ({error}).") from error
    if not parts.ended:
        raise InputError("the multipart body ends before its last boundary.")


class _Parts:
    def __init__(self, form: Form) -> None:
        self._form, self._header, self._disposition = form, b"", b""
        self._field = ""
        self._text: bytes | None = None  # None in a file
        self.ended = False

    def header_field(self, data: bytes, start: int, end: int) -> None:
        self._header = _short(self._header + data[start:end])

    def header_value(self, data: bytes, start: int, end: int) -> None:
        if self._header.lower() == b"content-disposition":
            self._disposition = _short(self._disposition + data[start:end])

    def header_end(self) -> None:
        self._header = b""

    def headers_finished(self) -> None:
        given, self._disposition = parse_options_header(self._disposition)[1], b""
        self._field, self._text = _decoded(given.get(b"name", b"")), None if b"filename" in given else b""
        if self._text is None:
            self._form.begin_file(self._field, _decoded(given[b"filename"]))

    def part_data(self, data: bytes, start: int, end: int) -> None:
        if self._text is None:
            self._form.write(data[start:end])
        else:
            self._text = _short(self._text + data[start:end])

    def part_end(self) -> None:
        if self._text:
            self._form.text(self._field, _decoded(self._text))

    def end(self) -> None:
        self.ended = True


def _short(text: bytes) -> bytes:
    if len(text) > MAX_TEXT_BYTES:
        raise InputError(
            f"a text field is over {MAX_TEXT_BYTES} bytes. Send a file with its name, as `-F files=@FILE`."
        )
    return text


def _decoded(text: bytes) -> str:
    return text.decode(errors="backslashreplace")
