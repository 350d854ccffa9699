"""Starts Redis, the services and the gateway, keeps them running, and stops them in order."""

import json
import socket
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from threading import Event

import httpx
from pydantic import SecretStr

from skyaid.errors import SettingsError, SkyaidError
from skyaid.logs import log_as_json
from skyaid.models.folders import read_models
from skyaid.ports import listening
from skyaid.settings import ServerSettings
from skyaid.standalone.processes import ManagedProcess, short_folder
from skyaid.standalone.redis_server import start_redis
from skyaid.state.home import Home

SERVICES_GRACE_S = 40
REMIND_S = 60


def address_of(settings: ServerSettings) -> str:
    return settings.url_at({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host))


def serve(settings: ServerSettings, stop: Event, on_ready: Callable[[ServerSettings], None]) -> None:
    log_as_json()
    read_models(settings.models)
    if settings.ray_address and not (settings.redis_url and settings.storage):
        raise SettingsError("ray_address: give --redis-url and --data too, as every node of that cluster reaches them.")
    if settings.port == settings.grpc_port:
        raise SettingsError("port and grpc_port are the same. Give another --grpc-port.")
    for port in (settings.port, settings.grpc_port):
        listening(settings.host, port).close()
    home, processes = Home.beside(settings.storage), list[ManagedProcess]()
    with ExitStack() as stack:
        stack.enter_context(home.locked())
        scratch = stack.enter_context(short_folder())

        def keep(process: ManagedProcess) -> None:
            processes.append(process)
            stack.callback(process.stop)

        redis_port, proxy_port = _free_ports(2)
        chosen: dict[str, object] = {"token": settings.token or SecretStr(home.token())}
        chosen["storage"] = settings.storage if "://" in (settings.storage or "") else str(home.path)
        if settings.ray_address is None:
            chosen["serve_url"] = f"http://127.0.0.1:{proxy_port}"
        if settings.redis_url is None:
            redis, url = start_redis(home.path / "redis", redis_port)
            keep(redis)
            chosen["redis_url"] = SecretStr(url)
        settings = settings.model_copy(update=chosen)
        given = json.dumps(settings.model_dump(), default=_as_text)
        component = [sys.executable, "-P", "-m", "skyaid.standalone.component"]
        keep(ManagedProcess("the services", [*component, "services"], given, SERVICES_GRACE_S, RAY_TMPDIR=scratch))
        keep(ManagedProcess("the gateway", [*component, "gateway"], given))
        if _became_ready(settings, processes, stop):
            on_ready(settings)
        while not stop.wait(0.5):
            for process in processes:
                process.revive()


def _became_ready(settings: ServerSettings, processes: list[ManagedProcess], stop: Event) -> bool:
    reminder = time.monotonic() + REMIND_S
    with httpx.Client(verify=False, trust_env=False) as http:  # our own process, and nothing secret is sent
        while not stop.wait(0.3):
            if ended := next((process.name for process in processes if process.has_ended), None):
                raise SkyaidError(f"{ended} could not start. The lines above say why; `skyaid doctor` may help.")
            with suppress(httpx.TransportError):
                if (answer := http.get(f"{address_of(settings)}/readyz")).is_success:
                    return True
                if time.monotonic() > reminder:
                    print(f"Still waiting for: {', '.join(answer.json()['missing'])}.", file=sys.stderr)
                    reminder += REMIND_S
    return False


def _free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def _as_text(value: object) -> str:
    return value.get_secret_value() if isinstance(value, SecretStr) else str(value)
