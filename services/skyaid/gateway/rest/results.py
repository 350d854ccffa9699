"""The routes that read jobs."""

from collections.abc import Iterator
from itertools import islice
from pathlib import PurePosixPath
from typing import IO, Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel
from starlette.responses import StreamingResponse

from skyaid.gateway.job_repository import MAX_LISTED
from skyaid.gateway.rest.bodies import PIECE_BYTES
from skyaid.gateway.rest.parameters import AnyGateway
from skyaid.results.folder import RESULT, frame_line
from skyaid.results.records import Result
from skyaid.state.jobs import Status, Summary

router = APIRouter(prefix="/v1/jobs", tags=["jobs"])

MEDIA_TYPES = {
    ".json": "application/json",
    ".jsonl": "application/x-ndjson",
    ".html": "text/html",
    ".csv": "text/csv",
    ".geojson": "application/geo+json",
    ".kml": "application/vnd.google-earth.kml+xml",
    ".gpx": "application/gpx+xml",
    ".zip": "application/zip",
    ".jpg": "image/jpeg",
}
NO_SCRIPTS = {"Content-Security-Policy": "default-src 'none'; img-src 'self' data:; style-src 'unsafe-inline'"}


class Jobs(BaseModel):
    jobs: list[Summary]


def gives(*media_types: str) -> dict[str, Any]:
    return {"response_class": Response, "responses": {200: {"content": {one: {} for one in media_types}}}}


def pieces(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        yield from iter(lambda: file.read(PIECE_BYTES), b"")


@router.get("")
def list_jobs(
    gateway: AnyGateway,
    status: Status | None = None,
    offset: Annotated[int, Query(ge=0, lt=2**32)] = 0,
    limit: Annotated[int, Query(ge=1, le=MAX_LISTED)] = 100,
) -> Jobs:
    """Newest first."""
    return Jobs(jobs=gateway.repository.newest(status, offset, limit))


@router.get("/{id}")
def get_job(gateway: AnyGateway, id: str) -> Summary:
    return gateway.repository.summary(id)


@router.get("/{id}/result", response_model=Result)
def get_result(gateway: AnyGateway, id: str) -> Response:
    """result.json. A running job's is partial, and lists what it has not reached as a gap."""
    return get_file(gateway, id, RESULT)


@router.get("/{id}/frames", **gives(MEDIA_TYPES[".jsonl"]))
def get_frames(gateway: AnyGateway, id: str) -> Response:
    """frames.jsonl, as far as it is committed."""
    lines = map(frame_line, gateway.repository.frames(id))
    return StreamingResponse(iter(lambda: "".join(islice(lines, 256)), ""), media_type=MEDIA_TYPES[".jsonl"])


@router.get("/{id}/files/{name:path}", **gives(*MEDIA_TYPES.values()))
def get_file(gateway: AnyGateway, id: str, name: str) -> Response:
    """A crop, report.html, or an export such as sightings.kml."""
    file = gateway.reviewing.file(id, name)
    return StreamingResponse(pieces(file), media_type=MEDIA_TYPES[PurePosixPath(name).suffix], headers=NO_SCRIPTS)
