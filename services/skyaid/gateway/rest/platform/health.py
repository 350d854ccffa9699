"""Health checks and metrics."""

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel
from starlette.responses import PlainTextResponse

from skyaid.gateway.rest.platform.parameters import PlatformGateway
from skyaid.state.metrics import PlatformCollector

unguarded, router = APIRouter(tags=["health"]), APIRouter(tags=["health"])


class Health(BaseModel):
    missing: list[str] = []


@unguarded.get("/healthz")
async def healthz() -> Health:
    """The gateway is running."""
    return Health()


@unguarded.get("/readyz", responses={503: {"model": Health}})
def readyz(gateway: PlatformGateway, response: Response) -> Health:
    """The storage, Redis and every service's models answer."""
    if missing := gateway.services.missing():
        response.status_code = 503
    return Health(missing=missing)


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(gateway: PlatformGateway) -> Response:
    """For Prometheus. Every gateway gives the whole platform's."""
    gateway.job_service.meter.flush()
    return Response(generate_latest(PlatformCollector(gateway.job_service.redis)), media_type=CONTENT_TYPE_PLAIN_0_0_4)
