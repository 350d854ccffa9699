"""The routes of a job that exists."""

import json
from collections.abc import AsyncIterator, Iterator
from itertools import islice
from pathlib import PurePosixPath
from typing import Annotated, Any, BinaryIO

import anyio
from fastapi import APIRouter, Query, Response
from pydantic import BaseModel
from sse_starlette import EventSourceResponse
from starlette.concurrency import run_in_threadpool
from starlette.responses import StreamingResponse

from skyaid.errors import NotFoundError
from skyaid.gateway.desk import MAX_LISTED
from skyaid.gateway.rest.bodies import PIECE_BYTES
from skyaid.gateway.rest.parameters import TheDoor
from skyaid.gateway.watch import Watch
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
    ".jpg": "image/jpeg",
}
NO_SCRIPTS = {"Content-Security-Policy": "default-src 'none'; img-src 'self' data:; style-src 'unsafe-inline'"}


class Jobs(BaseModel):
    jobs: list[Summary]


def _gives(*media_types: str) -> dict[str, Any]:
    return {"response_class": Response, "responses": {200: {"content": {one: {} for one in media_types}}}}


@router.get("")
def list_jobs(
    door: TheDoor,
    status: Status | None = None,
    offset: Annotated[int, Query(ge=0, lt=2**32)] = 0,
    limit: Annotated[int, Query(ge=1, le=MAX_LISTED)] = 100,
) -> Jobs:
    """Newest first."""
    return Jobs(jobs=door.desk.newest(status, offset, limit))


@router.get("/{id}")
def get_job(door: TheDoor, id: str) -> Summary:
    return door.desk.summary(id)


@router.post("/{id}/cancel", status_code=202)
def cancel_job(door: TheDoor, id: str) -> Summary:
    """Stops the job, and keeps its result so far."""
    return door.desk.cancel(id)


@router.delete("/{id}", status_code=204)
def delete_job(door: TheDoor, id: str) -> None:
    """Removes the job with its footage and crops."""
    door.desk.delete(id)


@router.get("/{id}/result", response_model=Result)
def get_result(door: TheDoor, id: str) -> Response:
    """result.json. A running job's is partial, and lists what it has not reached as a gap."""
    return get_file(door, id, RESULT)


@router.get("/{id}/frames", **_gives(MEDIA_TYPES[".jsonl"]))
def get_frames(door: TheDoor, id: str) -> Response:
    """frames.jsonl, as far as it is committed."""
    lines = map(frame_line, door.desk.frames(id))
    return StreamingResponse(iter(lambda: "".join(islice(lines, 256)), ""), media_type=MEDIA_TYPES[".jsonl"])


@router.get("/{id}/files/{name:path}", **_gives(*MEDIA_TYPES.values()))
def get_file(door: TheDoor, id: str, name: str) -> Response:
    """A crop, report.html, or an export such as sightings.kml."""
    file = door.desk.file(id, name)
    return StreamingResponse(_pieces(file), media_type=MEDIA_TYPES[PurePosixPath(name).suffix], headers=NO_SCRIPTS)


@router.get("/{id}/events", **_gives("text/event-stream"))
def get_events(door: TheDoor, id: str) -> Response:
    """Server-sent events until the job ends: `job` at each change, `sighting`, and of a live job each `frame`."""
    return EventSourceResponse(_events(Watch(door.desk, id)))


async def _events(watch: Watch) -> AsyncIterator[dict[str, str]]:
    while True:
        try:
            updates = await run_in_threadpool(watch.news)
        except NotFoundError:  # deleted
            return
        for kind, record in updates:
            yield {"event": kind, "data": json.dumps(record)}
        if watch.over:
            return
        await anyio.sleep(watch.pause_s)


def _pieces(file: BinaryIO) -> Iterator[bytes]:
    with file:
        yield from iter(lambda: file.read(PIECE_BYTES), b"")
