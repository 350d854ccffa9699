"""Tries each thing that analysis and serving need on this machine."""

import os
import shutil
from collections.abc import Callable, Iterator
from importlib.metadata import PackageNotFoundError, version
from typing import Literal

from skyaid.errors import SettingsError, SkyaidError
from skyaid.media.live import SRT_PROGRAM
from skyaid.models.folders import read_models
from skyaid.models.runner import cpu_runner
from skyaid.models.signature import signature
from skyaid.ports import listening
from skyaid.settings import ServerSettings
from skyaid.standalone.redis_server import redis_program
from skyaid.state.home import Home

Verdict = Literal["ok", "note", "FAILED"]


def examine(settings: ServerSettings) -> Iterator[tuple[Verdict, str, str]]:
    """A check that only some uses need gives a note, and not a failure."""
    checks: list[tuple[str, Callable[[ServerSettings], str], bool]] = [
        ("models", _models, True),
        ("server", _server, False),
        ("redis", _redis, settings.redis_url is not None),
        ("storage", _storage, settings.storage is not None),
        ("ports", _ports, False),
        ("srt", _srt, False),
        *([("triton", _triton, True)] if settings.triton_url else []),
    ]
    for name, check, needed in checks:
        try:
            yield "ok", name, check(settings)
        except (SkyaidError, ImportError) as error:
            yield "FAILED" if needed else "note", name, str(error)


def _models(settings: ServerSettings) -> str:
    models = [model for model in vars(read_models(settings.models)).values() if model]
    for model in models:
        cpu_runner(model)(signature(model)[0].example())
    return f"{', '.join(model.manifest.name for model in models)} answer on this CPU."


def _server(_: ServerSettings) -> str:
    try:
        return ", ".join(f"{name} {version(name)}" for name in ("ray", "fastapi", "grpcio", "redis", "tritonclient"))
    except PackageNotFoundError as error:
        raise SettingsError(
            f"`skyaid serve` needs {error.name}. In skyaid's folder, run: pip install '.[serve]'"
        ) from error


def _redis(settings: ServerSettings) -> str:
    if settings.redis_url is None:
        if program := redis_program():
            return program
        raise SettingsError("`skyaid serve` needs redis-server or valkey-server on PATH, or --redis-url.")
    from redis import RedisError

    from skyaid.state.connection import connect

    try:
        about = connect(settings).info()
    except RedisError as error:
        raise SettingsError(f"it does not answer ({error})") from error
    if about.get("maxmemory_policy") != "noeviction":
        raise SettingsError("it may evict the queues. Set its maxmemory-policy to noeviction.")
    return f"version {about['redis_version']} answers."


def _storage(settings: ServerSettings) -> str:
    if "://" in (settings.storage or ""):
        from skyaid.state.storage import open_storage

        (storage := open_storage(str(settings.storage))).write(".doctor", b"")
        storage.remove(".doctor")
        return "it can be written."
    home = Home.beside(settings.storage).path
    nearest = next(path for path in (home, *home.parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise SettingsError(f"{home} cannot be written.")
    return f"{home} has {shutil.disk_usage(nearest).free / 1e9:.0f} GB free."


def _ports(settings: ServerSettings) -> str:
    for port in (settings.port, settings.grpc_port):
        listening(settings.host, port).close()
    return f"{settings.port} and {settings.grpc_port} are free."


def _srt(_: ServerSettings) -> str:
    if program := shutil.which(SRT_PROGRAM):
        return program
    raise SettingsError(f"SRT sources need {SRT_PROGRAM}, from srt-tools. RTSP and RTMP do not.")


def _triton(settings: ServerSettings) -> str:
    from skyaid.models.triton import TritonRunner

    for model in filter(None, vars(read_models(settings.models)).values()):
        TritonRunner(model, str(settings.triton_url))(signature(model)[0].example())
    return "it runs every model."
