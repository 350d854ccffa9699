"""Resumable uploads, by the tus 1.0 protocol with its creation and termination extensions."""

import base64
from typing import Annotated

from fastapi import APIRouter, Header, Request, Response
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool

from skyaid.errors import InputError
from skyaid.gateway.rest.bodies import documented, pour
from skyaid.gateway.rest.parameters import IdempotencyKey, TheDoor

router = APIRouter(prefix="/v1/uploads", tags=["uploads"])

TUS = {"Tus-Resumable": "1.0.0", "Cache-Control": "no-store"}
Bytes = Annotated[int, Header(ge=0)]


class Begun(BaseModel):
    id: str
    offset: int


@router.options("", status_code=204)
def describe_uploads(door: TheDoor) -> Response:
    about = {
        "Tus-Version": "1.0.0",
        "Tus-Extension": "creation,termination",
        "Tus-Max-Size": str(door.uploads.max_bytes),
    }
    return Response(status_code=204, headers=TUS | about)


@router.post("", status_code=201)
def begin_upload(
    door: TheDoor,
    response: Response,
    upload_length: Bytes,
    upload_metadata: Annotated[str, Header(description="`filename`, a space, and the name in base64.")] = "",
    idempotency_key: IdempotencyKey = None,
) -> Begun:
    """Give its id to `POST /v1/jobs` once all of it has arrived."""
    door.desk.admit()
    metadata = dict(pair.strip().partition(" ")[::2] for pair in upload_metadata.split(","))
    try:
        name = base64.b64decode(metadata.get("filename", "")).decode(errors="backslashreplace")
    except ValueError as error:
        raise InputError("Upload-Metadata: the filename is not base64.") from error
    upload = door.uploads.create(name, upload_length, idempotency_key)
    response.headers.update(TUS | {"Location": f"/v1/uploads/{upload.id}"})
    return Begun(id=upload.id, offset=door.uploads.received(upload))


@router.head("/{id}", response_class=Response)
def upload_offset(door: TheDoor, id: str) -> Response:
    """Upload-Offset is how much has arrived."""
    upload = door.uploads.find(id)
    return Response(
        headers=TUS | {"Upload-Offset": str(door.uploads.received(upload)), "Upload-Length": str(upload.size)}
    )


@router.patch(
    "/{id}",
    status_code=204,
    openapi_extra=documented("application/octet-stream", {"type": "string", "format": "binary"}),
)
async def continue_upload(door: TheDoor, id: str, request: Request, upload_offset: Bytes) -> Response:
    """What arrives is kept, even if the link then drops."""
    upload = await run_in_threadpool(door.uploads.find, id)
    appender = await run_in_threadpool(door.uploads.continued, upload, upload_offset)
    try:
        await pour(request, appender.write, upload.size - upload_offset)
    finally:
        await run_in_threadpool(appender.flush)
    return Response(status_code=204, headers=TUS | {"Upload-Offset": str(appender.stored)})


@router.delete("/{id}", status_code=204)
def delete_upload(door: TheDoor, id: str) -> Response:
    door.uploads.remove(door.uploads.find(id))
    return Response(status_code=204, headers=TUS)
