"""report.html: one file, with no scripts and nothing fetched."""

import base64
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from skyaid import __version__
from skyaid.geo import notation
from skyaid.results import timeline, wording
from skyaid.results.folder import REPORT, JobFolder
from skyaid.results.records import Result
from skyaid.types import Mode

MAX_EMBEDDED_CROPS = 2000  # about 20 MB; those ranked lower are linked from the crops folder
MAX_OTHER_VIEWS = 6  # of one sighting; a hovering drone gives thousands


def write_report(folder: JobFolder, result: Result, embedded_crops: int = MAX_EMBEDDED_CROPS) -> None:
    def crop_url(crop: str, rank: int) -> str:
        if rank > embedded_crops or not embedded_crops:
            return quote(crop)
        return "data:image/jpeg;base64," + base64.b64encode(folder.read(crop)).decode()

    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["clock"] = wording.clock
    page = environment.get_template("report.html").stream(
        result=result,
        photos={source.name for source in result.sources if source.kind == "photo"},
        begun={source.name for source in result.sources if source.frames_analysed},
        views_shown=MAX_OTHER_VIEWS,
        charts=timeline.charts(result, folder.frames()) if result.mode is Mode.ASSIST else [],
        crop_url=crop_url,
        timeline=timeline,
        notation=notation,
        wording=wording,
        version=__version__,
    )
    with folder.replacing(REPORT) as path:
        page.dump(str(path), encoding="utf-8")
