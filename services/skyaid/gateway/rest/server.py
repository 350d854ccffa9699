"""Serves a REST application until SIGTERM or Ctrl-C."""

import signal
import socket
from collections.abc import Callable
from contextlib import closing

import uvicorn
from fastapi import FastAPI

from skyaid.errors import SettingsError
from skyaid.gateway.context import ReviewGateway
from skyaid.logs import log_as_json
from skyaid.ports import listening

DRAIN_S = 3


def run_rest(app: FastAPI, on_listening: Callable[[], Callable[[], None] | None]) -> None:
    """`on_listening` may return what to do at the end."""
    log_as_json("uvicorn", "grpc")
    gateway: ReviewGateway = app.state.gateway
    settings = gateway.settings
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,  # a sign-in link holds a key
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=DRAIN_S,
        ssl_certfile=settings.tls_cert,
        ssl_keyfile=settings.tls_key,
    )
    try:
        config.load()
    except OSError as error:
        raise SettingsError(f"{settings.tls_cert}, {settings.tls_key}: not a PEM certificate and its key.") from error
    # Uvicorn stops, and then raises the signal again, which would end the process before the rest has stopped.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    with listening(settings.host, settings.port) as listener, closing(gateway.reviewing):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        at_end = on_listening()
        uvicorn.Server(config).run([listener])
        if at_end:
            at_end()
