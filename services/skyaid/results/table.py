"""sightings.csv, for a spreadsheet."""

import csv

from skyaid.results.folder import TABLE, JobFolder
from skyaid.results.records import Result

COLUMNS = ("id", "score", "source", "first_s", "last_s", "best_s", "frames", "crop")


def write_table(folder: JobFolder, result: Result) -> None:
    # Excel reads a CSV as UTF-8 only after a byte order mark.
    with folder.replacing(TABLE) as path, path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(["rank", *COLUMNS])
        for rank, sighting in enumerate(result.sightings, 1):
            writer.writerow([rank, *(_as_text(getattr(sighting, column)) for column in COLUMNS)])


def _as_text(value: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
