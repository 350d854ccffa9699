"""Runs the command as a user does, and reads what it leaves."""

import json
import subprocess
import sys
from pathlib import Path

from typer.testing import CliRunner

SKYAID = str(Path(sys.executable).with_name("skyaid"))


def skyaid(*arguments, **options):
    return subprocess.run([SKYAID, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options)


def result_in(folder):
    return json.loads((folder / "result.json").read_bytes())


def frames_in(folder):
    return [json.loads(line) for line in (folder / "frames.jsonl").read_bytes().splitlines()]


def train(*arguments):
    """`skyaid-train`, in this process: it takes seconds to import."""
    from skyaid_training.cli import app

    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout
