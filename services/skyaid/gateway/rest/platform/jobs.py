"""The routes that follow and end a job of the platform's."""

import json
from collections.abc import AsyncIterator

import anyio
from fastapi import APIRouter, Response
from sse_starlette import EventSourceResponse
from starlette.concurrency import run_in_threadpool

from skyaid.errors import NotFoundError
from skyaid.gateway.rest.platform.parameters import PlatformGateway
from skyaid.gateway.rest.results import gives
from skyaid.gateway.watch import Watch
from skyaid.state.jobs import Summary

router = APIRouter(prefix="/v1/jobs", tags=["jobs"])


@router.post("/{id}/cancel", status_code=202)
def cancel_job(gateway: PlatformGateway, id: str) -> Summary:
    """Stops the job, and keeps its result so far."""
    return gateway.job_service.cancel(id)


@router.delete("/{id}", status_code=204)
def delete_job(gateway: PlatformGateway, id: str) -> None:
    """Removes the job with its footage, crops and review."""
    gateway.job_service.delete(id)


@router.get("/{id}/events", **gives("text/event-stream"))
def get_events(gateway: PlatformGateway, id: str) -> Response:
    """Server-sent events until the job ends: `job` at each change, `sighting`, and of a live job each `frame`."""
    return EventSourceResponse(_events(Watch(gateway.job_service, id)))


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
