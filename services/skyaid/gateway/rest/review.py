"""The routes of review: decisions, roles, ratings, and the footage to judge them by."""

import tempfile
import zipfile
from contextlib import ExitStack
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.responses import StreamingResponse

from skyaid.gateway.rest.bodies import documented, read_json
from skyaid.gateway.rest.parameters import AnyGateway
from skyaid.gateway.rest.results import gives, pieces
from skyaid.results.records import Decision
from skyaid.results.review import Rating, Review

router = APIRouter(prefix="/v1/jobs/{id}", tags=["review"])

JSON = "application/json"
MAX_CLIP_S = 20


class Roles(BaseModel):
    roles: str = Field(examples=["3=patient,4=none"])


class Learning(BaseModel):
    learning: bool


class Ratings(BaseModel):
    ratings: list[Rating]


@router.get("/review")
def get_review(gateway: AnyGateway, id: str) -> Review:
    return gateway.reviewing.review(id)


@router.put(
    "/sightings/{sighting}/review", status_code=204, openapi_extra=documented(JSON, Decision.model_json_schema())
)
async def decide(gateway: AnyGateway, id: str, sighting: int, request: Request) -> None:
    """An empty decision withdraws the earlier one."""
    await run_in_threadpool(gateway.reviewing.decide, id, sighting, await read_json(request, Decision))


@router.put("/learning", status_code=204, openapi_extra=documented(JSON, Learning.model_json_schema()))
async def set_learning(gateway: AnyGateway, id: str, request: Request) -> None:
    """Whether each decision reorders the undecided sightings that look like it. It does at first."""
    await run_in_threadpool(gateway.reviewing.set_learning, id, (await read_json(request, Learning)).learning)


@router.put("/roles", status_code=204, openapi_extra=documented(JSON, Roles.model_json_schema()))
async def name_roles(gateway: AnyGateway, id: str, request: Request) -> None:
    """Of a job that has ended, all frames are assessed again. A live job follows them from now on."""
    await run_in_threadpool(gateway.reviewing.name_roles, id, (await read_json(request, Roles)).roles)


@router.put(
    "/ratings",
    status_code=204,
    openapi_extra=documented(
        JSON, {"type": "object", "properties": {"ratings": {"type": "array", "items": Rating.model_json_schema()}}}
    ),
)
async def rate(gateway: AnyGateway, id: str, request: Request, revision: int) -> None:
    """Replaces them all, unless the review has changed since `revision`. The job's ratings.csv follows."""
    await run_in_threadpool(gateway.reviewing.rate, id, (await read_json(request, Ratings)).ratings, revision)


@router.get("/picture", **gives("image/jpeg"))
def get_picture(gateway: AnyGateway, id: str, source: str, index: Annotated[int, Query(ge=0)] = 0) -> Response:
    """One frame, upright and at full size."""
    return Response(gateway.viewing.picture(id, source, index), media_type="image/jpeg")


@router.get("/clip", **gives("video/mp4"))
def get_clip(
    gateway: AnyGateway,
    id: str,
    source: str,
    start_s: Annotated[float, Query(ge=0, le=1e6)],
    length_s: Annotated[float, Query(gt=0, le=MAX_CLIP_S)] = 4,
    blind: Annotated[bool, Query(description="Leave awareness off, as for a rater.")] = False,
) -> Response:
    """H.264, with the results drawn on."""
    return Response(gateway.viewing.clip(id, source, start_s, start_s + length_s, blind), media_type="video/mp4")


@router.get("/labels.zip", **gives("application/zip"))
def get_labels(gateway: AnyGateway, id: str) -> Response:
    """The decided sightings as a COCO data set."""
    with ExitStack() as stack:
        with zipfile.ZipFile(file := stack.enter_context(tempfile.TemporaryFile()), "w") as archive:
            gateway.viewing.labels(id, archive.writestr)
        stack.pop_all()
    file.seek(0)
    return StreamingResponse(pieces(file), media_type="application/zip")
