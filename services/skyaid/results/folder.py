"""A job's folder on disk. Each file in it is whole at every moment, even when the disk fills."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, BinaryIO, Self

from skyaid.atomic import replacing
from skyaid.errors import OutputError
from skyaid.media.outputs import CROPS, FRAMES, RESULT, VIDEO, crop_name, written_pictures
from skyaid.media.sources import Source
from skyaid.results.records import Result

REPORT, TABLE, RESERVE = "report.html", "sightings.csv", ".reserve"
GEOJSON, KML, GPX = "sightings.geojson", "sightings.kml", "sightings.gpx"
COT, COVERAGE, FOOTAGE = "sightings-atak.zip", "coverage.geojson", "footage.json"
REVIEW, RATINGS = "review.json", "ratings.csv"  # people's work, which is never removed
PUBLISHED = (FRAMES, REPORT, TABLE, GEOJSON, KML, GPX, COT, COVERAGE, RESULT)
OUR_FILES = (*PUBLISHED, FOOTAGE, RESERVE)
OURS = (*OUR_FILES, CROPS, VIDEO)
RESERVE_BYTES, RESERVE_BYTES_PER_ENTRY = 64_000, 2_400


def frame_line(record: dict[str, Any]) -> str:
    return json.dumps(record, separators=(",", ":")) + "\n"


def _is_job_folder(path: Path) -> bool:
    """Whether its frames.jsonl is skyaid's, which is empty or begins with a frame."""
    with suppress(OSError), (path / FRAMES).open("rb") as frames:
        return re.match(rb'\{"source":.*"people":|$', frames.readline(2**16)) is not None
    return False


class JobFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._reserved = 0

    @classmethod
    def check(cls, path: Path, inputs: Iterable[Path], overwrite: bool) -> Self:
        """Refuses early, and changes nothing."""
        taken = [path / name for name in OURS if os.path.lexists(path / name)]
        if os.path.lexists(path / REVIEW):
            raise OutputError(f"{path}: holds a review, which would not fit a new result. Give another --out.")
        if taken and not overwrite:
            raise OutputError(f"{path}: already holds {taken[0].name}. Give another --out, or --overwrite.")
        if taken and not _is_job_folder(path):
            raise OutputError(f"{path}: its {taken[0].name} is not from skyaid, so it is kept. Give another --out.")
        written = written_pictures(path)
        for crop in (path / CROPS).glob("*.jpg"):
            if re.fullmatch("[0-9]{6,}", crop.stem) and crop not in written:
                raise OutputError(f"{crop}: is not from skyaid, and a new crop could take its name. Move it first.")
        doomed = {os.path.realpath(file) for file in written}
        for file in inputs:
            if os.path.realpath(file) in doomed:
                raise OutputError(f"{file}: --overwrite would delete this input. Give another --out.")
        return cls(path)

    def create(self, overwrite: bool) -> None:
        """Removes the files of an earlier result if asked to, and nothing else that the folder holds."""
        self.path.mkdir(parents=True, exist_ok=True)
        if overwrite:
            # frames.jsonl goes last, since it says which crops are ours.
            for file in (*written_pictures(self.path), *(self.path / name for name in reversed(OUR_FILES))):
                file.unlink(missing_ok=True)
            for folder in sorted((self.path / VIDEO).glob("**/"), reverse=True):
                with suppress(OSError):  # it holds something of the user's
                    folder.rmdir()
        (self.path / FRAMES).touch(exist_ok=False)  # of two jobs started on one folder, one stops here
        (self.path / CROPS).mkdir(exist_ok=True)

    def reserve(self, entries: int) -> None:
        """Holds back the room that the last result and report will need if the disk fills."""
        needed = RESERVE_BYTES + RESERVE_BYTES_PER_ENTRY * entries
        if needed > self._reserved:
            with (self.path / RESERVE).open("ab") as file:
                self._reserved += file.write(os.urandom(needed - self._reserved))  # zeros might be compressed away

    def release(self) -> None:
        (self.path / RESERVE).unlink(missing_ok=True)

    def append_frame(self, record: dict[str, Any]) -> None:
        path = self.path / FRAMES
        size = path.stat().st_size
        try:
            with path.open("a", encoding="utf-8", newline="\n") as file:
                file.write(frame_line(record))
        except OSError:
            os.truncate(path, size)
            raise

    def read(self, name: str) -> bytes:
        with self.open(name) as file:
            return file.read()

    def open(self, name: str) -> BinaryIO:
        return (self.path / name).open("rb")

    def holds(self, name: str) -> bool:
        return (self.path / name).is_file()

    def version(self, name: str) -> object:
        """It changes whenever the file does."""
        status = (self.path / name).stat()
        return status.st_ino, status.st_mtime_ns, status.st_size

    def frames(self) -> Iterator[dict[str, Any]]:
        with self.open(FRAMES) as file:
            yield from map(json.loads, file)

    def write_crop(self, track: int, jpeg: bytes) -> str:
        with self.replacing(name := crop_name(track)) as path:
            path.write_bytes(jpeg)
        return name

    def write_footage(self, sources: Iterable[Source]) -> None:
        """Where each source lay, for `skyaid review`."""
        self.write_durably(
            FOOTAGE, json.dumps({source.name: str(source.path) for source in sources}, indent=1).encode()
        )

    def footage(self) -> dict[str, Source]:
        paths = json.loads(self.read(FOOTAGE)) if self.holds(FOOTAGE) else {}
        return {name: Source(name, Path(path)) for name, path in paths.items()}

    def result(self) -> Result:
        return Result.model_validate_json(self.read(RESULT))

    def write_result(self, result: Result) -> None:
        self.write_durably(RESULT, result.model_dump_json(indent=1).encode())

    def write_durably(self, name: str, content: bytes) -> None:
        with self.replacing(name) as path, path.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())

    def replacing(self, name: str) -> AbstractContextManager[Path]:
        """A path to write to, which takes the name only once it is whole."""
        return replacing(self.path / name)
