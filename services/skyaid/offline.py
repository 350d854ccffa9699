"""Stops libraries from contacting other hosts. Runs on `import skyaid`, before any of them is imported."""

import os

SWITCHES = {
    "ORT_DISABLE_TELEMETRY": "1",
    "OPENVINO_TELEMETRY_OPTOUT": "1",
    "PROJ_NETWORK": "OFF",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


def silence_libraries() -> None:
    os.environ.update(SWITCHES)
