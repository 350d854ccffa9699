"""The FastAPI application, with the routes that read and review jobs."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import anyio
from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from pydantic import BaseModel

from skyaid import __version__
from skyaid.errors import InputError, plainly
from skyaid.gateway.context import ReviewGateway
from skyaid.gateway.rest import console, results, review
from skyaid.gateway.rest.middleware import AuthMiddleware, error_response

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


def rest_app(gateway: ReviewGateway, *more_routers: APIRouter) -> FastAPI:
    # The pages of documentation are off, since they load scripts from other hosts.
    app = FastAPI(title="skyaid", version=__version__, docs_url=None, redoc_url=None, lifespan=_lifespan)
    app.state.gateway = gateway
    app.add_middleware(AuthMiddleware, gateway=gateway)
    app.add_exception_handler(RequestValidationError, _invalid)
    for router in (results.router, review.router, console.router, *more_routers):
        app.include_router(router, dependencies=[Depends(HTTPBearer(auto_error=False))], responses=PROBLEMS)
    return app


@asynccontextmanager
async def _lifespan(_: FastAPI) -> AsyncIterator[None]:
    anyio.to_thread.current_default_thread_limiter().total_tokens = THREADS
    yield


async def _invalid(_: Request, error: Any) -> Any:
    fault = error.errors()[0]
    return error_response(InputError(f"{fault['loc'][-1]}: {plainly(fault['msg'])}."))
