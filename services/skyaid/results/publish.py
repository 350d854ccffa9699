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


def publish(folder: JobFolder, result: Result) -> list[str]:
    """Returns the exports that another program holds open, as Excel does on Windows. The others are written.

    result.json comes last, and its `review_revision` moves on only when every export shows that revision.
    """
    latest, locked = reviewed(result, read_review(folder)), []
    for write in dict.fromkeys(EXPORTS.values()):
        try:
            write(folder, latest)
        except PermissionError:
            locked += [name for name in EXPORTS if EXPORTS[name] is write]
    folder.write_result(latest.model_copy(update={"review_revision": result.review_revision}) if locked else latest)
    return locked
