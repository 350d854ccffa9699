"""The Redis that `skyaid serve` starts: on loopback, with a password, and losing nothing that it has acknowledged."""

import secrets
import shutil
from pathlib import Path

from skyaid.errors import SettingsError
from skyaid.standalone.processes import ManagedProcess

PROGRAMS = ("redis-server", "valkey-server")
CONFIG = """
bind 127.0.0.1
port {port}
requirepass {password}
save ""
appendonly yes
appendfsync always
maxmemory-policy noeviction
auto-aof-rewrite-min-size 64mb
logfile redis.log
loglevel warning
"""


def redis_program() -> str | None:
    return next(filter(None, map(shutil.which, PROGRAMS)), None)


def start_redis(folder: Path, port: int) -> tuple[ManagedProcess, str]:
    """And its URL."""
    if not (program := redis_program()):
        raise SettingsError("redis-server is not installed. Install it or valkey-server, or give --redis-url.")
    folder.mkdir(mode=0o700, exist_ok=True)
    password = secrets.token_hex(24)
    child = ManagedProcess("Redis", [program, "-", "--dir", str(folder)], CONFIG.format(port=port, password=password))
    return child, f"redis://:{password}@127.0.0.1:{port}"
