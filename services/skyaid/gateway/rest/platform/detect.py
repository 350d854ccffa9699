"""Detection on one image, with no job."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool

from skyaid.errors import InputError
from skyaid.gateway.rest.bodies import documented, is_form, read_form, stream_body
from skyaid.gateway.rest.platform.parameters import PlatformGateway
from skyaid.gateway.serve_client import MAX_IMAGE_BYTES
from skyaid.messages import options_message
from skyaid.types import Mode
from skyaid.v1 import stages_pb2

router = APIRouter(prefix="/v1", tags=["stages"])


class Found(BaseModel):
    box: list[float]
    score: float


class FoundPerson(Found):
    likely: bool


class Detected(BaseModel):
    width: int
    height: int
    people: list[FoundPerson]
    drones: list[Found]
    model: str


class _ImageForm:
    def __init__(self, image: bytearray, given: dict[str, object]) -> None:
        self._image, self.text, self.write = image, given.__setitem__, image.extend

    def begin_file(self, field: str, name: str) -> None:
        if self._image:
            raise InputError("send one image, or make a job of several.")


@router.post("/detect", openapi_extra=documented("application/octet-stream", {"type": "string", "format": "binary"}))
async def detect(
    gateway: PlatformGateway,
    request: Request,
    mode: Mode | None = None,
    min_score: Annotated[float | None, Query(ge=0.01, le=1)] = None,
) -> Detected:
    """The body is a photo, or a form with one. People come best first, and drones in assist only."""
    image = bytearray()
    given: dict[str, object] = {name: value for name, value in (("mode", mode), ("min_score", min_score)) if value}
    if is_form(request):
        await read_form(request, _ImageForm(image, given), MAX_IMAGE_BYTES)
    else:
        await stream_body(request, image.extend, MAX_IMAGE_BYTES)
    options = options_message(gateway.job_service.options(given).model_dump(mode="json"))
    asked = stages_pb2.DetectRequest(image=bytes(image), options=options).SerializeToString()
    found = stages_pb2.DetectResponse.FromString(await run_in_threadpool(gateway.services.call, "Detect", asked))
    people = [FoundPerson(box=list(one.box), score=one.score, likely=one.likely) for one in found.people]
    drones = [Found(box=list(one.box), score=one.score) for one in found.drones]
    return Detected(width=found.width, height=found.height, people=people, drones=drones, model=found.model)
