"""Writes a job's steps to its folder as they come, so that stopping at any moment leaves a true result."""

import time

from skyaid.pipeline.chain import FrameResult, Step
from skyaid.results.builder import ResultBuilder
from skyaid.results.folder import JobFolder
from skyaid.results.maps import write_coverage
from skyaid.results.output import OutputDirectory
from skyaid.results.publish import publish
from skyaid.results.records import Result, frame_record
from skyaid.results.report import write_report
from skyaid.results.table import write_table

CHECKPOINT_S = 5.0
CHECKPOINT_SHARE = 0.02  # of the job's time, at most
UNFINISHED = "the analysis is still running, or was killed before it got here."


class Recorder:
    def __init__(
        self,
        folder: JobFolder,
        builder: ResultBuilder,
        checkpoint_s: float = CHECKPOINT_S,
        output: OutputDirectory | None = None,
    ) -> None:
        """`output` takes each frame, and holds room back. A served job has its journal, and waits on a full disk."""
        self._folder, self._builder, self._checkpoint_s, self._output = folder, builder, checkpoint_s, output
        self._checkpoint()

    def record(self, step: Step) -> None:
        if self._output and isinstance(step.item, FrameResult):
            self._output.append_frame(frame_record(step.item))
        self._builder.enter(step)
        if self._output:
            self._output.reserve(len(self._builder))
        self._save_crops()
        self._is_behind = True
        self.catch_up()

    def catch_up(self) -> None:
        """Writes the result if it is due. Call it while no steps come, or the last of them would stay hidden."""
        if self._is_behind and time.monotonic() >= self._due:
            self._checkpoint()

    def finish(self, unfinished_reason: str) -> tuple[Result, OSError | None]:
        """The result, and what kept any crop, the report or the table from being written whole."""
        if self._output:
            self._output.release()
        self._builder.note_open_sightings()
        self._folder.write_result(result := self._builder.result(unfinished_reason))
        try:
            # On a full disk the reserve is enough for these, with the crops linked and not embedded.
            write_report(self._folder, result, embedded_crops=0)
            write_table(self._folder, result)
            self._save_crops()
            write_coverage(self._folder, ground := self._builder.ground())
            publish(self._folder, whole := self._builder.result(unfinished_reason, ground))
        except OSError as error:
            return result, error
        return whole, None

    def _checkpoint(self) -> None:
        started = time.monotonic()
        self._builder.note_open_sightings()
        self._save_crops()
        self._folder.write_result(self._builder.result(UNFINISHED))
        self._is_behind = False
        self._due = started + max(self._checkpoint_s, (time.monotonic() - started) / CHECKPOINT_SHARE)

    def _save_crops(self) -> None:
        for track, sighting in list(self._builder.unsaved.items()):
            self._builder.saved(track, self._folder.write_crop(track, sighting.best.crop.jpeg))
