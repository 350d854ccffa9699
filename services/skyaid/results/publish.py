"""Writes every file that follows from a job's result and its review."""

from collections.abc import Callable

from skyaid.results.cot import write_cot
from skyaid.results.folder import COT, GEOJSON, GPX, KML, REPORT, TABLE, JobFolder
from skyaid.results.maps import write_maps
from skyaid.results.records import Result
from skyaid.results.report import write_report
from skyaid.results.review import read_review, reviewed
from skyaid.results.table import write_table

EXPORTS: dict[str, Callable[[JobFolder, Result], None]] = {
    TABLE: write_table,
    **dict.fromkeys((GEOJSON, KML, GPX), write_maps),
    COT: write_cot,
    REPORT: write_report,
}


def publish(folder: JobFolder, result: Result) -> None:
    """result.json comes last, so its `review_revision` speaks for the rest."""
    result = reviewed(result, read_review(folder))
    for write in dict.fromkeys(EXPORTS.values()):
        write(folder, result)
    folder.write_result(result)
