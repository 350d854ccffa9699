"""The FastAPI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import anyio
from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from pydantic import BaseModel

from skyaid import __version__
from skyaid.errors import InputError
from skyaid.gateway.door import Door, ReviewDoor
from skyaid.gateway.rest import console, detect, health, jobs, results, review, submit, uploads
from skyaid.gateway.rest.guard import Guard, error_response

THREADS = 128


class Problem(BaseModel):
    detail: str


PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": about}
    for status, about in {
        401: "The token is missing or wrong.",
        403: "The operator has not allowed this.",
        404: "There is no such job, upload or file.",
        409: "It does not fit the state that things are in.",
        413: "It is over a limit.",
        422: "The request is not valid.",
        429: "The platform is full. Retry after Retry-After.",
        503: "A part of the platform is away. Retry after Retry-After.",
    }.items()
}


def rest_app(door: ReviewDoor) -> FastAPI:
    # The pages of documentation are off, since they load scripts from other hosts.
    app = FastAPI(title="skyaid", version=__version__, docs_url=None, redoc_url=None, lifespan=_lifespan)
    app.state.door = door
    app.add_middleware(Guard, door=door)
    app.add_exception_handler(RequestValidationError, _invalid)
    routers = [results.router, review.router, console.router]
    if isinstance(door, Door):
        app.include_router(health.unguarded)
        routers = [submit.router, *routers, jobs.router, uploads.router, detect.router, health.router]
    for router in routers:
        app.include_router(router, dependencies=[Depends(HTTPBearer(auto_error=False))], responses=PROBLEMS)
    return app


@asynccontextmanager
async def _lifespan(_: FastAPI) -> AsyncIterator[None]:
    anyio.to_thread.current_default_thread_limiter().total_tokens = THREADS
    yield


async def _invalid(_: Request, error: Any) -> Any:
    fault = error.errors()[0]
    return error_response(InputError(f"{fault['loc'][-1]}: {fault['msg']}."))
