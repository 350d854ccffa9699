"""`skyaid analyze`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from skyaid.cli import options
from skyaid.cli.summary import exit_status, summarise
from skyaid.cli.terminal import COMPLETE, PARTIAL, progress_bar, stop_on_signal

NOT_SETTINGS = ("inputs", "out", "video", "overwrite", "config")


def analyze(
    inputs: options.Inputs,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the report and the results.")],
    mode: options.Mode = None,
    every_frame: options.EveryFrame = None,
    min_score: options.MinScore = None,
    roles: options.Roles = None,
    advisories: options.Advisories = None,
    models: options.Models = None,
    video: Annotated[bool, typer.Option("--video", help="Also write each video with the results drawn on.")] = False,
    overwrite: options.Overwrite = False,
    threads: Annotated[int | None, typer.Option(metavar="N", help="How many frames to detect at once.")] = None,
    telemetry: options.Telemetry = None,
    telemetry_offset: options.TelemetryOffset = None,
    gps_order: options.GpsOrder = None,
    dem: options.Dem = None,
    takeoff_elevation: options.TakeoffElevation = None,
    gimbal_pitch: options.GimbalPitch = None,
    gimbal_heading: options.GimbalHeading = None,
    focal_35mm: options.Focal = None,
    config: options.Config = None,
) -> None:
    """Find people in footage, and write a report.

    Exit status: 0 complete, 3 partial, 2 bad input or usage, 1 a fault in skyaid.
    """
    flags = {name: value for name, value in locals().items() if name not in NOT_SETTINGS}
    started = time.monotonic()
    with stop_on_signal() as stop, progress_bar() as progress:
        from skyaid import job
        from skyaid.results.folder import REPORT
        from skyaid.settings import load_settings

        settings = load_settings(config, **flags)
        outcome = job.analyze(inputs, out, settings, video=video, overwrite=overwrite, progress=progress, stop=stop)
    videos = [f"Video: {out / source.video}" for source in outcome.result.sources if source.video]
    summarise(outcome.result, time.monotonic() - started, [*videos, f"Report: {out / REPORT}"], outcome.unwritten)
    raise typer.Exit(exit_status(outcome.result) or (PARTIAL if outcome.unwritten else COMPLETE))
