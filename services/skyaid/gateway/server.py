"""Runs the gateway, or the console alone, until SIGTERM or Ctrl-C."""

import signal
import socket
import threading
from collections.abc import Callable
from contextlib import closing

import uvicorn

from skyaid.errors import SettingsError
from skyaid.gateway.door import Door, ReviewDoor
from skyaid.gateway.rest.app import rest_app
from skyaid.gateway.rpc.server import RpcServer
from skyaid.gateway.sweep import sweep_until
from skyaid.logs import log_as_json
from skyaid.ports import listening
from skyaid.settings import ServerSettings

DRAIN_S = 3


def run_gateway(settings: ServerSettings) -> None:
    door, stop = Door(settings), threading.Event()
    listening(settings.host, settings.grpc_port).close()

    def start_the_rest() -> Callable[[], None]:
        threading.Thread(target=sweep_until, args=(door.desk, stop), daemon=True).start()
        rpc = RpcServer(door)
        return lambda: rpc.stop(DRAIN_S)

    try:
        run_rest(door, start_the_rest)
    finally:
        stop.set()


def run_rest(door: ReviewDoor, on_listening: Callable[[], Callable[[], None] | None]) -> None:
    """`on_listening` may return what to do at the end."""
    log_as_json("uvicorn", "grpc")
    settings = door.settings
    config = uvicorn.Config(
        rest_app(door),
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
    with listening(settings.host, settings.port) as listener, closing(door.reviewing):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        at_end = on_listening()
        uvicorn.Server(config).run([listener])
        if at_end:
            at_end()
