"""The FastAPI application of the whole platform."""

from fastapi import FastAPI

from skyaid.gateway.platform import Gateway
from skyaid.gateway.rest.app import rest_app
from skyaid.gateway.rest.platform import detect, health, jobs, submit, uploads


def platform_app(gateway: Gateway) -> FastAPI:
    app = rest_app(gateway, submit.router, jobs.router, uploads.router, detect.router, health.router)
    app.include_router(health.unguarded)
    return app
