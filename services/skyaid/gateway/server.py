"""Runs the gateway until SIGTERM or Ctrl-C."""

import socket
import threading

import uvicorn

from skyaid.errors import SettingsError
from skyaid.gateway.door import Door
from skyaid.gateway.rest.app import rest_app
from skyaid.gateway.rpc.server import RpcServer
from skyaid.gateway.sweep import sweep_until
from skyaid.logs import log_as_json
from skyaid.ports import listening
from skyaid.settings import ServerSettings

DRAIN_S = 5


def run_gateway(settings: ServerSettings) -> None:
    log_as_json("uvicorn", "grpc")
    door, stop = Door(settings), threading.Event()
    listening(settings.host, settings.grpc_port).close()
    config = uvicorn.Config(
        rest_app(door),
        log_config=None,
        access_log=False,  # a sign-in link holds the token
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
    with listening(settings.host, settings.port) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        rpc = RpcServer(door)
        threading.Thread(target=sweep_until, args=(door.desk, stop), daemon=True).start()
        try:
            uvicorn.Server(config).run([listener])
        finally:
            stop.set()
            rpc.stop(DRAIN_S)
