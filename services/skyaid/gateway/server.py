"""Runs the gateway, with REST and gRPC, until SIGTERM or Ctrl-C."""

import threading
from collections.abc import Callable

from skyaid.gateway.cleanup import clean_up_until
from skyaid.gateway.platform import Gateway
from skyaid.gateway.rest.platform.app import platform_app
from skyaid.gateway.rest.server import DRAIN_S, run_rest
from skyaid.gateway.rpc.server import RpcServer
from skyaid.ports import listening
from skyaid.settings import ServerSettings


def run_gateway(settings: ServerSettings) -> None:
    gateway, stop = Gateway(settings), threading.Event()
    listening(settings.host, settings.grpc_port).close()

    def start_the_rest() -> Callable[[], None]:
        threading.Thread(target=clean_up_until, args=(gateway.job_service, stop), daemon=True).start()
        rpc = RpcServer(gateway)
        return lambda: rpc.stop(DRAIN_S)

    try:
        run_rest(platform_app(gateway), start_the_rest)
    finally:
        stop.set()
