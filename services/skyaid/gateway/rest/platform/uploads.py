"""Resumable uploads, by the tus 1.0 protocol with its creation and termination extensions."""

import base64
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Request, Response
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool

from skyaid.errors import InputError, MediaTypeError, VersionError
from skyaid.gateway.rest.bodies import documented, stream_body
from skyaid.gateway.rest.middleware import TUS_VERSION, UPLOADS_PATH
from skyaid.gateway.rest.parameters import IdempotencyKey
from skyaid.gateway.rest.platform.parameters import PlatformGateway

PATCH_TYPE, PLAIN_TYPE = "application/offset+octet-stream", "application/octet-stream"


def _known_version(request: Request, tus_resumable: Annotated[str, Header()] = TUS_VERSION) -> None:
    """A client that names no version is taken to speak ours."""
    if tus_resumable != TUS_VERSION and request.method != "OPTIONS":
        raise VersionError(f"Tus-Resumable: this server speaks {TUS_VERSION} only.")


router = APIRouter(
    prefix=UPLOADS_PATH,
    tags=["uploads"],
    dependencies=[Depends(_known_version)],
    responses={412: {"description": "Tus-Resumable names another version."}},
)

Bytes = Annotated[int, Header(ge=0)]


class Begun(BaseModel):
    id: str
    offset: int


@router.options("", status_code=204)
def describe_uploads(gateway: PlatformGateway) -> Response:
    about = {
        "Tus-Extension": "creation,termination",
        "Tus-Max-Size": str(gateway.uploads.max_bytes),
    }
    return Response(status_code=204, headers=about)


@router.post("", status_code=201)
def begin_upload(
    gateway: PlatformGateway,
    response: Response,
    upload_length: Bytes,
    upload_metadata: Annotated[str, Header(description="`filename`, a space, and the name in base64.")] = "",
    idempotency_key: IdempotencyKey = None,
) -> Begun:
    """Give its id to `POST /v1/jobs` once all of it has arrived."""
    gateway.job_service.admit()
    metadata = dict(pair.strip().partition(" ")[::2] for pair in upload_metadata.split(","))
    try:
        name = base64.b64decode(metadata.get("filename", "")).decode(errors="backslashreplace")
    except ValueError as error:
        raise InputError("Upload-Metadata: the filename is not base64.") from error
    upload = gateway.uploads.create(name, upload_length, idempotency_key)
    response.headers["Location"] = f"{UPLOADS_PATH}/{upload.id}"
    return Begun(id=upload.id, offset=gateway.uploads.received(upload))


@router.head("/{id}", response_class=Response)
def upload_offset(gateway: PlatformGateway, id: str) -> Response:
    """Upload-Offset is how much has arrived."""
    upload = gateway.uploads.find(id)
    return Response(headers={"Upload-Offset": str(gateway.uploads.received(upload)), "Upload-Length": str(upload.size)})


@router.patch(
    "/{id}",
    status_code=204,
    responses={415: {"description": "The body is of another type."}},
    openapi_extra=documented(PLAIN_TYPE, {"type": "string", "format": "binary"}),
)
async def continue_upload(gateway: PlatformGateway, id: str, request: Request, upload_offset: Bytes) -> Response:
    """What arrives is kept, even if the link then drops. With Tus-Resumable, send application/offset+octet-stream."""
    # A plain HTTP client, which names no version of tus, may send plain bytes.
    plain = () if "tus-resumable" in request.headers else ("", PLAIN_TYPE)
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() not in (PATCH_TYPE, *plain):
        raise MediaTypeError(f"Content-Type: send an upload's bytes as {PATCH_TYPE}.")
    upload = await run_in_threadpool(gateway.uploads.find, id)
    appender = await run_in_threadpool(gateway.uploads.continued, upload, upload_offset)
    try:
        await stream_body(request, appender.write, upload.size - upload_offset)
    finally:
        await run_in_threadpool(appender.flush)
    return Response(status_code=204, headers={"Upload-Offset": str(appender.stored)})


@router.delete("/{id}", status_code=204)
def delete_upload(gateway: PlatformGateway, id: str) -> Response:
    gateway.uploads.remove(gateway.uploads.find(id))
    return Response(status_code=204)
