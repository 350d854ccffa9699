"""sightings.csv and ratings.csv, for a spreadsheet."""

import csv
from collections.abc import Iterable, Sequence

from skyaid.geo import notation
from skyaid.results.folder import RATINGS, TABLE, JobFolder
from skyaid.results.records import Result, SightingRecord
from skyaid.results.review import Rating

COLUMNS = ("rank", "id", "score", "source", "first_s", "last_s", "best_s", "frames", "crop")
POSITION_COLUMNS = ("lat", "lon", "error_m", "method")
NOTATIONS = {"degrees_minutes": notation.degrees_minutes, "utm": notation.utm, "mgrs": notation.mgrs}
FORMULA_STARTS = ("=", "+", "-", "@")


def write_table(folder: JobFolder, result: Result) -> None:
    header = [*COLUMNS, *POSITION_COLUMNS, *NOTATIONS, "verdict", "note", "likely"]
    _write(folder, TABLE, header, map(_row, result.sightings))


def write_ratings(folder: JobFolder, ratings: list[Rating]) -> None:
    _write(folder, RATINGS, [*Rating.model_fields], ([*dict(rating).values()] for rating in ratings))


def _row(sighting: SightingRecord) -> list[object]:
    row = [getattr(sighting, column) for column in COLUMNS]
    if position := sighting.position:
        row += [getattr(position, column) for column in POSITION_COLUMNS]
        row += [written(position.lat, position.lon) for written in NOTATIONS.values()]
    else:
        row += [""] * (len(POSITION_COLUMNS) + len(NOTATIONS))
    return [*row, sighting.verdict, sighting.review and sighting.review.note, "yes" if sighting.likely else "no"]


def _write(folder: JobFolder, name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    # Excel reads a CSV as UTF-8 only after a byte order mark.
    with folder.replacing(name) as path, path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(header)
        writer.writerows(map(_as_text, row) for row in rows)


def _as_text(value: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(FORMULA_STARTS) else value
