"""Runs Locust for a set time, against a platform that it starts, or the one at --url with SKYAID_TOKEN."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer
from PIL import Image

from loadtests import servers
from loadtests.camera import LIVE, publishing
from loadtests.drills import scratch
from loadtests.station import TOKEN, Station
from sample import scenes


def load(
    scenarios: Annotated[list[str], typer.Argument(help="Any of Uploads, Frames and Live.")],
    users: int = 3,
    seconds: int = 60,
    url: Annotated[str | None, typer.Option(help="A server of your own.")] = None,
    grpc: Annotated[str | None, typer.Option(help="Its gRPC address, for Frames.")] = None,
    source: Annotated[str | None, typer.Option(help="A stream that it may read, for Live.")] = None,
) -> None:
    if url and (("Frames" in scenarios and not grpc) or ("Live" in scenarios and not source)):
        raise typer.BadParameter("with --url, Frames needs --grpc and Live needs --source.")
    with scratch() as (folder, stack):
        clip, variables = scenes.save(folder / "clip.mp4", scenes.fly_over(90), 30, LIVE), dict(os.environ)
        Image.fromarray(next(scenes.fly_over(1))).save(photo := folder / "photo.jpg", quality=90)
        if url is None:
            station = stack.enter_context(Station(folder, "--stream-host", "127.0.0.1"))
            url, grpc, variables["SKYAID_TOKEN"] = station.url, f"127.0.0.1:{station.grpc_port}", TOKEN
            if "Live" in scenarios:
                source = stack.enter_context(servers.mediamtx(folder))["rtsp"].format("drone")
                stack.enter_context(publishing(clip, source))
        variables |= {
            "LOAD_CLIP": str(clip),
            "LOAD_PHOTO": str(photo),
            "LOAD_GRPC": grpc or "",
            "LOAD_SOURCE": source or "",
        }
        command = [sys.executable, "-m", "locust", "-f", str(Path(__file__).with_name("locustfile.py")), "--host", url]
        command += [
            "--headless",
            "--only-summary",
            "--users",
            str(users),
            "--run-time",
            f"{seconds}s",
            "--stop-timeout",
            "30",
        ]
        raise typer.Exit(subprocess.run([*command, *scenarios], env=variables).returncode)


if __name__ == "__main__":
    typer.run(load)
