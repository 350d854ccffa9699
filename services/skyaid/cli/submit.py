"""`skyaid submit`."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from skyaid.cli import options
from skyaid.cli.summary import exit_status, summarise
from skyaid.cli.terminal import printable, progress_bar
from skyaid.errors import InputError, OutputError

if TYPE_CHECKING:
    from skyaid.client import Client
    from skyaid.results.output import OutputDirectory
    from skyaid.results.records import Result

NOT_SETTINGS = ("inputs", "url", "out", "overwrite", "wait", "ca_cert", "config")


def submit(
    inputs: options.Inputs,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="The server. By default, this machine's.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Fetch the report and the results to here.")] = None,
    overwrite: options.Overwrite = False,
    wait: Annotated[bool, typer.Option(help="Follow the job to its end, or only print its id.")] = True,
    ca_cert: Annotated[Path | None, typer.Option(metavar="FILE", help="Trust this certificate.")] = None,
    mode: options.Mode = None,
    every_frame: options.EveryFrame = None,
    min_score: options.MinScore = None,
    roles: options.Roles = None,
    advisories: options.Advisories = None,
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
    """Send footage to a server, and follow its job. Run it again to resume an upload that was cut off.

    The token is SKYAID_TOKEN. The exit statuses are those of `analyze`.
    """
    flags = {name: value for name, value in locals().items() if name not in NOT_SETTINGS}
    from skyaid.client import Client
    from skyaid.media.sources import find_sources
    from skyaid.results.folder import REPORT
    from skyaid.results.output import OutputDirectory
    from skyaid.settings import load_settings
    from skyaid.state.jobs import Summary

    started, settings = time.monotonic(), load_settings(config, **flags)
    output = out and OutputDirectory.check(out, [Path(str(one.path)) for one in find_sources(inputs)], overwrite)
    with Client(url, ca_cert=ca_cert) as client:
        with progress_bar() as show:
            job = client.submit(
                inputs,
                settings,
                telemetry=settings.telemetry,
                dem=settings.dem,
                progress=lambda done, total: show("Uploading, MB", done // 10**6, total // 10**6),
            )
        print(f"Job {job.id}" if wait else job.id, flush=True)
        if not wait:
            return
        with progress_bar() as show:
            for update in client.watch(job.id):
                if isinstance(update, Summary):
                    job = update
                    show(f"{job.status.capitalize()}, %", round(100 * job.progress), 100)
        if job.status == "failed":
            raise InputError(str(job.error))
        if job.status == "cancelled":
            print(printable(f"skyaid: job {job.id} was cancelled."), file=sys.stderr)
        result = client.result(job.id)
        if output:
            _fetch(client, job.id, result, output, overwrite)
    report = out / REPORT if out else f"{client.url}/v1/jobs/{job.id}/files/{REPORT}"
    summarise(result, time.monotonic() - started, [f"Report: {report}"])
    raise typer.Exit(exit_status(result))


def _fetch(client: Client, job_id: str, result: Result, output: OutputDirectory, overwrite: bool) -> None:
    from skyaid.results.folder import PUBLISHED, JobFolder

    folder = JobFolder.at(output.path)
    try:
        output.create(overwrite)
        for name in PUBLISHED:
            with folder.replacing(name) as path:
                path.write_bytes(client.file(job_id, name))
        for view in (view for sighting in result.sightings for view in (sighting, *sighting.also)):
            folder.write_crop(view.id, client.file(job_id, str(view.crop)))
    except OSError as error:
        raise OutputError(f"{output.path}: cannot be written ({error.strerror}). The server keeps the job.") from error
