"""Stops libraries from contacting other hosts. The switches are set on `import skyaid`, before any is imported."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SWITCHES = {
    "ORT_DISABLE_TELEMETRY": "1",
    "OPENVINO_TELEMETRY_OPTOUT": "1",
    "PROJ_NETWORK": "OFF",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "YOLO_OFFLINE": "true",  # which stops its analytics too
    "YOLO_AUTOINSTALL": "false",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9/",  # it reports even that reporting is off
}


def silence_libraries() -> None:
    os.environ.update(SWITCHES)


@contextmanager
def quiet_ray(local: bool) -> Iterator[None]:
    """Import and start Ray inside this. It probes cloud metadata addresses unless its HOME holds a cluster config."""
    from skyaid.user_folders import cache_home, data_home  # not on every `import skyaid`

    before = dict(os.environ)
    with tempfile.TemporaryDirectory() as home:
        (Path(home) / "ray_bootstrap_config.yaml").write_text("{}")
        os.environ.setdefault("XDG_CACHE_HOME", str(cache_home().parent))
        os.environ.setdefault("XDG_DATA_HOME", str(data_home().parent))
        os.environ.setdefault("AWS_CONFIG_FILE", str(Path.home() / ".aws" / "config"))
        os.environ.setdefault("AWS_SHARED_CREDENTIALS_FILE", str(Path.home() / ".aws" / "credentials"))
        if local:
            os.environ.update(HOME=home, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", GLOO_SOCKET_IFNAME="lo")  # on loopback
        try:
            yield
        finally:
            os.environ.clear()
            os.environ.update(before)
