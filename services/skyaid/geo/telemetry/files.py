"""Reads any kind of telemetry file, and finds the one that belongs to a video."""

from io import BytesIO, TextIOWrapper
from pathlib import Path

from skyaid.errors import TelemetryError
from skyaid.geo.telemetry import airdata, srt
from skyaid.geo.telemetry.airdata import Log
from skyaid.geo.telemetry.photos import photo_fix
from skyaid.media.container import open_video
from skyaid.media.sources import VIDEO_SUFFIXES, File, Source
from skyaid.media.tags import read_tags
from skyaid.media.timeline import packets

MAX_TEXT_BYTES = 256 * 2**20  # two hours of the wordiest dialect at 60 records a second


def read_log(path: File, gps_order: srt.GpsOrder | None) -> tuple[Log, bool]:
    """A subtitle file or a flight log, and whether its clock is its own and not a video's."""
    try:
        if not path.is_file() or path.stat().st_size > MAX_TEXT_BYTES:
            raise TelemetryError(f"{path}: not a telemetry file of up to {MAX_TEXT_BYTES >> 20} MB.")
        text = TextIOWrapper(BytesIO(path.read_bytes()), "utf-8-sig", errors="replace").read()
    except OSError as error:
        raise TelemetryError(f"{path}: {error.strerror}.") from error
    if "\0" in text[:100]:
        raise TelemetryError(f"{path.name}: not UTF-8 text. Save it as UTF-8, or use the aircraft's own file.")
    if airdata.is_airdata(text):
        return airdata.parse(path.name, text), True
    if path.suffix.lower() == ".csv" and text.strip():
        raise TelemetryError(f"{path.name}: not an Airdata export, since it has no {airdata.TIME} column.")
    return Log(srt.parse(path.name, srt.records(text), gps_order), []), False


def own_telemetry(source: Source, gps_order: srt.GpsOrder | None) -> Log:
    """A photo's tags; for a video, the SRT file of the same name, or else its subtitle track."""
    if source.is_photo:
        return Log(list(filter(None, [photo_fix(read_tags(source))])), [])
    beside = [path for suffix in (".SRT", ".srt") if (path := source.path.with_suffix(suffix)).is_file()]
    if beside and (log := read_log(beside[0], gps_order)[0]).fixes:
        return log
    with open_video(source) as (container, video):
        tracks = container.streams.subtitles
        start_s = float((video.start_time or 0) * (video.time_base or 0))
        subtitles = (
            (float(packet.pts * packet.time_base) - start_s, bytes(packet).decode(errors="replace") + "\n")
            for packet in (packets(container, *tracks) if tracks else ())
            if packet.pts is not None
        )
        return Log(srt.parse(source.name, subtitles, gps_order), [])


def read_any(path: Path, gps_order: srt.GpsOrder | None) -> Log:
    source = Source(path.name, path)
    is_footage = source.is_photo or path.suffix.lower() in VIDEO_SUFFIXES
    return own_telemetry(source, gps_order) if is_footage else read_log(path, gps_order)[0]
