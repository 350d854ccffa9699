"""sightings.csv, for a spreadsheet."""

import csv

from skyaid.geo import notation
from skyaid.results.folder import TABLE, JobFolder
from skyaid.results.records import Result

COLUMNS = ("id", "score", "source", "first_s", "last_s", "best_s", "frames", "crop")
POSITION_COLUMNS = ("lat", "lon", "error_m", "method")
NOTATIONS = {"degrees_minutes": notation.degrees_minutes, "utm": notation.utm, "mgrs": notation.mgrs}


def write_table(folder: JobFolder, result: Result) -> None:
    # Excel reads a CSV as UTF-8 only after a byte order mark.
    with folder.replacing(TABLE) as path, path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(["rank", *COLUMNS, *POSITION_COLUMNS, *NOTATIONS])
        for rank, sighting in enumerate(result.sightings, 1):
            row = [rank, *(getattr(sighting, column) for column in COLUMNS)]
            if position := sighting.position:
                row += [getattr(position, column) for column in POSITION_COLUMNS]
                row += [written(position.lat, position.lon) for written in NOTATIONS.values()]
            else:
                row += [""] * (len(POSITION_COLUMNS) + len(NOTATIONS))
            writer.writerow(map(_as_text, row))


def _as_text(value: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
