"""The routes that make a job."""

from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field
from starlette.concurrency import run_in_threadpool

from skyaid.errors import InputError
from skyaid.gateway.rest.bodies import documented, read_form, read_json
from skyaid.gateway.rest.parameters import IdempotencyKey
from skyaid.gateway.rest.platform.parameters import PlatformGateway
from skyaid.gateway.submission import MAX_FILES, Submission
from skyaid.settings import Options
from skyaid.state.jobs import Summary

router = APIRouter(prefix="/v1", tags=["jobs"])

USES = {"files": "footage", "uploads": "footage", "telemetry": "telemetry", "dem": "dem"}
FILE = {"type": "string", "format": "binary"}
OPTIONS = Options.model_json_schema()["properties"] | {"mode": {"type": "string", "enum": ["search", "assist"]}}
FORM = {
    "files": {"type": "array", "items": FILE, "description": "Videos and photos, and SRT files of the same names."},
    "uploads": {"type": "array", "items": {"type": "string"}, "description": "The ids of finished uploads."},
    "telemetry": FILE | {"description": "An SRT file or an Airdata CSV, or an upload's id."},
    "dem": FILE | {"description": "A GeoTIFF terrain model, or an upload's id."},
}
STREAM = {"url": {"type": "string"}, "name": {"type": "string"}}


class _JobForm:
    def __init__(self, submission: Submission, given: dict[str, Any]) -> None:
        self._submission, self.given, self.write = submission, given, submission.write

    def text(self, field: str, value: str) -> None:
        if field == "files":
            raise InputError("`files` needs a file's name and content. With curl, put @ before the path.")
        if field in USES:
            self._submission.add_upload(value, USES[field])
        elif field in OPTIONS:
            self.given[field] = value
        else:
            raise InputError(f"{field[:40]}: unknown field.")

    def begin_file(self, field: str, name: str) -> None:
        if field not in USES:
            raise InputError(f"{field[:40]}: unknown field. Send footage as `files`.")
        self._submission.begin_file(name, USES[field])


class _Stream(BaseModel):
    model_config = ConfigDict(extra="allow")

    url: str = Field(max_length=4096)
    name: str = ""


@router.post(
    "/jobs",
    status_code=202,
    openapi_extra=documented("multipart/form-data", {"type": "object", "properties": FORM | OPTIONS}),
)
async def submit(
    gateway: PlatformGateway, request: Request, response: Response, idempotency_key: IdempotencyKey = None
) -> Summary:
    """Uploads footage, and queues a job for it."""
    submission = await run_in_threadpool(Submission, gateway.job_service, gateway.uploads, idempotency_key)
    try:
        form = _JobForm(submission, dict(request.query_params))
        await read_form(request, form, gateway.job_service.settings.max_job_bytes + 2048 * MAX_FILES)
        summary = await run_in_threadpool(submission.submit, form.given)
    finally:
        await run_in_threadpool(submission.close)
    response.headers["Location"] = f"/v1/jobs/{summary.id}"
    return summary


@router.post(
    "/streams",
    status_code=202,
    openapi_extra=documented(
        "application/json", {"type": "object", "required": ["url"], "properties": STREAM | OPTIONS}
    ),
)
async def start_stream(gateway: PlatformGateway, request: Request, idempotency_key: IdempotencyKey = None) -> Summary:
    """Makes a job that reads an RTSP, RTMP or SRT source until it is cancelled."""
    stream = await read_json(request, _Stream)
    given = stream.model_extra or {}
    return await run_in_threadpool(gateway.job_service.start_stream, stream.url, stream.name, given, idempotency_key)
