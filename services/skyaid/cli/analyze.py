"""`skyaid analyze`."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from skyaid.cli import geo
from skyaid.cli.terminal import BAD_INPUT, COMPLETE, PARTIAL, printable

if TYPE_CHECKING:
    from skyaid.job import Outcome

MAX_GAPS_SHOWN = 5
NOT_SETTINGS = ("inputs", "out", "video", "overwrite", "config")


def analyze(
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Videos, photos or folders of them.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the report and the results.")],
    mode: Annotated[
        Literal["search", "assist"] | None,
        typer.Option(help="search (the default) finds people; assist assesses a first-aid scene."),
    ] = None,
    every_frame: Annotated[
        bool | None, typer.Option(help="Analyse all frames, and not 2 a second in search or 5 in assist.")
    ] = None,
    min_score: Annotated[
        float | None, typer.Option(metavar="S", help="Report boxes from this score up. The model has its own default.")
    ] = None,
    models: Annotated[str | None, typer.Option(metavar="NAME|DIR", help="A model set, or a folder of models.")] = None,
    video: Annotated[bool, typer.Option("--video", help="Also write each video with the results drawn on.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier result in DIR.")] = False,
    threads: Annotated[int | None, typer.Option(metavar="N", help="How many frames to detect at once.")] = None,
    telemetry: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An SRT file or Airdata CSV. An SRT beside a video is found.")
    ] = None,
    telemetry_offset: Annotated[
        float | None, typer.Option(metavar="S", help="The telemetry's time at the video's first frame.")
    ] = None,
    gps_order: geo.GpsOrder = None,
    dem: geo.Dem = None,
    takeoff_elevation: geo.TakeoffElevation = None,
    gimbal_pitch: geo.GimbalPitch = None,
    gimbal_heading: geo.GimbalHeading = None,
    focal_35mm: geo.Focal = None,
    config: geo.Config = None,
) -> None:
    """Find people in footage, and write a report.

    Exit status: 0 complete, 3 partial, 2 bad input or usage, 1 a fault in skyaid.
    """
    flags = {name: value for name, value in locals().items() if name not in NOT_SETTINGS}
    started = time.monotonic()
    with _stop_on_signal() as stop, _progress_bar() as progress:
        from skyaid import job
        from skyaid.settings import load_settings

        settings = load_settings(config, **flags)
        outcome = job.analyze(inputs, out, settings, video=video, overwrite=overwrite, progress=progress, stop=stop)
    _summarise(outcome, out, time.monotonic() - started)
    status = {"complete": COMPLETE, "partial": PARTIAL, "failed": BAD_INPUT}[outcome.result.status]
    raise typer.Exit(status or (PARTIAL if outcome.unwritten else COMPLETE))


@contextmanager
def _stop_on_signal() -> Iterator[Event]:
    """The first Ctrl-C stops at the next frame and writes the result. A second ends the process at once."""
    stop = Event()

    def on_signal(number: int, _: object) -> None:
        stop.set()
        signal.signal(number, signal.SIG_DFL)

    earlier = {number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


@contextmanager
def _progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, ProgressColumn

    console = Console(stderr=True)
    columns: tuple[ProgressColumn | str, ...] = (*Progress.get_default_columns(), "left", MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal, refresh_per_second=4
    ) as bar:
        task = bar.add_task("Starting", total=None)

        def show(phase: str, done: int, total: int) -> None:
            if phase != bar.tasks[0].description:
                bar.reset(task, description=phase, total=total)
            bar.update(task, completed=done)

        yield show


def _summarise(outcome: "Outcome", out: Path, took_s: float) -> None:
    """Causes go to standard error, one to a line."""
    from skyaid.results import wording
    from skyaid.results.folder import REPORT

    result, gaps = outcome.result, outcome.result.coverage.gaps
    causes = []
    for gap in gaps[:MAX_GAPS_SHOWN]:
        when = f", {wording.clock(gap.start_s)} to {wording.clock(gap.end_s)}" if gap.end_s else ""
        causes.append(f"{gap.source}{when}: {gap.reason}")
    if len(gaps) > MAX_GAPS_SHOWN:
        causes.append(f"{len(gaps) - MAX_GAPS_SHOWN} more gaps are listed in the report.")
    for cause in filter(None, [*causes, outcome.unwritten]):
        print(f"skyaid: {printable(cause)}", file=sys.stderr)
    if result.status == "failed":
        return

    lines = [f"{result.status.capitalize()} in {took_s:.1f} s. {wording.what_was_analysed(result)}"]
    if result.sightings:
        best = result.sightings[0]
        where = f"{best.source} at {wording.clock(best.best_s)}" if best.best_s else best.source
        lines.append(
            f"{wording.counted(len(result.sightings), 'sighting')}. The best scores {best.score:.2f}, in {where}."
        )
        if best.position:
            lines.append(f"{best.position.lat:.6f}, {best.position.lon:.6f}. {wording.position_caveat(best.position)}")
        else:
            lines.append(f"No position: {best.position_reason}")
    else:
        lines.append(f"Nobody was detected in what was analysed. {wording.NOT_CLEARED}")
    if model := result.models.get("awareness"):
        events = wording.counted(len(result.events), "event") if result.events else "no events"
        lines.append(f"Awareness (trained on {model.basis}): {events}.")
    lines += [f"Video: {out / source.video}" for source in result.sources if source.video]
    print(*map(printable, [*lines, f"Report: {out / REPORT}"]), sep="\n")
