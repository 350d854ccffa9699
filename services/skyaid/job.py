"""`analyze`: footage in, a job folder out, in one process."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from threading import Event

import cv2

from skyaid.errors import InputError, OutputError
from skyaid.geo.geolocator import Geolocator
from skyaid.media.sources import find_sources
from skyaid.models.folders import read_models
from skyaid.pipeline.chain import FrameResult
from skyaid.pipeline.footage import Footage, probe
from skyaid.pipeline.local import default_threads, run
from skyaid.pipeline.stages import build_stages
from skyaid.results.builder import ResultBuilder
from skyaid.results.folder import VIDEO, JobFolder
from skyaid.results.output import OutputDirectory
from skyaid.results.publish import publish
from skyaid.results.recorder import Recorder
from skyaid.results.records import Result, provenance_of, rounded_s, source_record
from skyaid.results.video import write_video
from skyaid.settings import Settings

STOPPED = "the analysis was stopped before it got here."
CRASHED = "the analysis failed before it got here."

Progress = Callable[[str, int, int], None]
"""Called with a phase's name, how much of it is done, and how much there is."""


@dataclass(frozen=True)
class Outcome:
    result: Result
    unwritten: str | None  # why a file that was asked for is missing or reduced


def analyze(
    inputs: Sequence[str | Path],
    out: str | Path,
    settings: Settings | None = None,
    *,
    video: bool = False,
    overwrite: bool = False,
    progress: Progress = lambda *_: None,
    stop: Event | None = None,
) -> Outcome:
    """Analyses videos, photos and folders into `out`. Setting `stop` ends it early, with a partial result."""
    settings, stop = settings or Settings(), stop or Event()
    sources = find_sources([Path(path) for path in inputs])
    output = OutputDirectory.check(Path(out), [Path(str(source.path)) for source in sources], overwrite)
    folder = JobFolder.at(output.path)
    models, footage = read_models(settings.models), list[Footage]()
    for source in sources:
        progress("Reading", len(footage), len(sources))
        footage.append(Footage(source) if stop.is_set() else probe(source, settings.interval_s))
    if all(one.fault for one in footage):
        others = f" Nor can any of the other {len(footage) - 1} files be read." if len(footage) > 1 else ""
        raise InputError(f"{footage[0].fault}{others}")

    geolocator = Geolocator(settings, sources, {one.source.name: one.duration_s for one in footage if one.timeline})
    footage = [
        one
        if one.fault
        else replace(one, person_shares=geolocator.person_shares(one.source.name, rounded_s(one.duration_s)))
        for one in footage
    ]
    cv2.setNumThreads(0)  # frames are already spread over the cores
    threads = settings.threads or default_threads()
    stages = build_stages(models, settings, threads)
    try:
        output.create(overwrite)
        folder.write_footage(sources)
        builder = ResultBuilder([*map(source_record, footage)], provenance_of(stages), settings, geolocator)
        recorder = Recorder(folder, builder, output=output)
    except OSError as error:
        raise OutputError(f"{out}: cannot be written ({error.strerror}). Give another --out.") from error

    reason, done, total = CRASHED, 0, sum(one.frame_count for one in footage)
    try:
        with closing(run(stages, footage, threads)) as steps:
            while not stop.is_set() and (step := next(steps, None)):
                recorder.record(step)
                progress("Analysing", done := done + isinstance(step.item, FrameResult), total)
        reason = STOPPED
    except OSError as error:
        reason = f"the output folder could not be written ({error.strerror}). Free some space and run again."
    finally:
        result, fault = recorder.finish(reason)
    if video and reason == STOPPED and not fault:
        try:
            _draw_videos(output.path, result, footage, progress, stop)
            publish(folder, result)
        except OSError as error:
            fault = error
    if fault:
        return Outcome(result, f"{out}: not every file could be written in full ({fault.strerror}).")
    return Outcome(result, "Stopped before every video was drawn in full." if video and stop.is_set() else None)


def _draw_videos(out: Path, result: Result, footage: list[Footage], progress: Progress, stop: Event) -> None:
    timelines = {one.source.name: one.timeline for one in footage if one.timeline}
    folder, records = JobFolder.at(out), {source.name: source for source in result.sources}
    done, total = 0, sum(len(timeline.t_s) for timeline in timelines.values())
    for name, frames in groupby(folder.frames(), key=lambda frame: frame["source"]):
        if name not in timelines or stop.is_set():
            continue
        # The whole name is kept, so that a.mov and a.mp4 do not meet.
        drawn = f"{VIDEO}/{name}" if name.endswith(".mp4") and name.count(".") == 1 else f"{VIDEO}/{name}.mp4"
        while os.path.lexists(out / drawn):  # the user's own, since an earlier result's are gone
            drawn = f"{drawn.removesuffix('.mp4')}.drawn.mp4"
        (out / drawn).parent.mkdir(parents=True, exist_ok=True)
        gaps = [gap for gap in result.coverage.gaps if gap.source == name]
        with folder.replacing(drawn) as path, closing(write_video(path, timelines[name], frames, gaps)) as writing:
            for _ in writing:
                progress("Drawing", done := done + 1, total)
                if stop.is_set():
                    break
        records[name].video, records[name].video_bytes = drawn, (out / drawn).stat().st_size
