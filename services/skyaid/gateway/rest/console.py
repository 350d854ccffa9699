"""The console's page, and what only it asks for."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Response
from fastapi import Path as PathParameter
from starlette.responses import FileResponse

from skyaid.errors import NotFoundError
from skyaid.gateway.rest.parameters import AnyGateway
from skyaid.geo import notation
from skyaid.media import sources
from skyaid.results import wording

router = APIRouter(include_in_schema=False)

FOLDER = Path(__file__).parents[1] / "console"
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css"}
TileNumber = Annotated[int, PathParameter(ge=0, lt=2**30)]


@router.get("/")
async def page() -> Response:
    return FileResponse(FOLDER / "index.html")


@router.get("/console/about")
async def about(gateway: AnyGateway) -> dict[str, object]:
    tiles = gateway.tiles and {"max_zoom": gateway.tiles.max_zoom, "credit": gateway.tiles.credit}
    words = {"not_cleared": wording.NOT_CLEARED, "levels": wording.LEVEL_NAMES, "simulated": wording.SIMULATED}
    suffixes = {
        "photo": sources.PHOTO_SUFFIXES,
        "video": sources.VIDEO_SUFFIXES,
        "raw": sources.RAW_SUFFIXES,
        "proxy": sources.PROXY_SUFFIXES,
    }
    start = {"pattern": sources.FOOTAGE_START, "bytes": sources.FOOTAGE_START_BYTES}
    return {
        "platform": gateway.takes_jobs,
        "tiles": tiles,
        "suffixes": suffixes,
        "footage_start": start,
        **words,
    }


@router.get("/console/jobs/{id}/words")
def words(gateway: AnyGateway, id: str, sighting: int | None = None) -> list[str]:
    """What the report says of the job, or of one sighting's position."""
    result = gateway.reviewing.unreviewed(id)
    if (found := next((one for one in result.sightings if one.id == sighting), None)) is None:
        return [wording.what_was_analysed(result), wording.ground_covered(result), f"{wording.found(result)}."]
    if (position := found.position) is None:
        return [f"No position: {found.position_reason}"]
    advice = [wording.second_look(found.second_look)] if found.second_look else []
    return [*notation.all_notations(position.lat, position.lon), wording.position_caveat(position), *advice]


@router.get("/console/jobs/{id}/order")
def order(gateway: AnyGateway, id: str) -> list[int]:
    """The sightings' ids, as the review so far ranks them."""
    return [one.id for one in gateway.reviewing.result(id).sightings]


@router.get("/console/tiles/{zoom}/{x}/{y}")
def tile(
    gateway: AnyGateway, zoom: Annotated[int, PathParameter(ge=0, le=30)], x: TileNumber, y: TileNumber
) -> Response:
    if gateway.tiles is None:
        raise NotFoundError("the server has no map. Give it --tiles.")
    return Response(
        gateway.tiles.tile(zoom, x, y), media_type="image/png", headers={"Cache-Control": "private, max-age=600"}
    )


@router.get("/console/{name}")
async def asset(name: str) -> Response:
    for path in FOLDER.iterdir():
        if path.name == name and path.suffix in MEDIA_TYPES:
            return FileResponse(path, media_type=MEDIA_TYPES[path.suffix])
    raise NotFoundError("no such file.")
