"""The files of one job, on a disk or in a server's storage. Each is whole at every moment."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

from skyaid.media.outputs import CROPS, FRAMES, RESULT, VIDEO, crop_name
from skyaid.media.sources import Source
from skyaid.results.files import Files, LocalFiles
from skyaid.results.records import Result

REPORT, TABLE, RESERVE = "report.html", "sightings.csv", ".reserve"
GEOJSON, KML, GPX = "sightings.geojson", "sightings.kml", "sightings.gpx"
COT, COVERAGE, FOOTAGE = "sightings-atak.zip", "coverage.geojson", "footage.json"
REVIEW, RATINGS = "review.json", "ratings.csv"  # people's work, which is never removed
PUBLISHED = (FRAMES, REPORT, TABLE, GEOJSON, KML, GPX, COT, COVERAGE, RESULT)
OUR_FILES = (*PUBLISHED, FOOTAGE, RESERVE)
OURS = (*OUR_FILES, CROPS, VIDEO)


def frame_line(record: dict[str, Any]) -> str:
    return json.dumps(record, separators=(",", ":")) + "\n"


class JobFolder:
    def __init__(self, files: Files) -> None:
        self.read, self.open, self.holds = files.read, files.open, files.holds
        self.version, self.replacing = files.version, files.replacing

    @classmethod
    def at(cls, path: Path) -> Self:
        return cls(LocalFiles(path))

    def frames(self) -> Iterator[dict[str, Any]]:
        with self.open(FRAMES) as file:
            yield from map(json.loads, file)

    def write_frames(self, records: Iterable[dict[str, Any]]) -> None:
        with self.replacing(FRAMES) as path, path.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(map(frame_line, records))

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
