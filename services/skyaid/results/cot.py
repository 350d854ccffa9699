"""Cursor-on-Target events for ATAK, in the data package that it imports."""

import uuid
import zipfile
from datetime import UTC, datetime, timedelta
from xml.etree.ElementTree import Element, SubElement, tostring

from skyaid.results.folder import COT, JobFolder
from skyaid.results.markers import Marker, add_element, markers
from skyaid.results.records import Result

STALE_AFTER = timedelta(days=7)
UNKNOWN = "9999999.0"
CONFIRMED_ARGB, UNREVIEWED_ARGB = "-65536", "-256"


def write_cot(folder: JobFolder, result: Result) -> None:
    events, now = {_uid(marker): marker for marker in markers(result)}, datetime.now(UTC)
    manifest = Element("MissionPackageManifest", version="2")
    configuration, contents = SubElement(manifest, "Configuration"), SubElement(manifest, "Contents")
    SubElement(configuration, "Parameter", name="uid", value=str(uuid.uuid5(uuid.NAMESPACE_OID, " ".join(events))))
    SubElement(configuration, "Parameter", name="name", value="skyaid sightings")
    with folder.replacing(COT) as path, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
        for uid, marker in events.items():
            entry = SubElement(contents, "Content", ignore="false", zipEntry=f"{uid}/{uid}.cot")
            SubElement(entry, "Parameter", name="uid", value=uid)
            package.writestr(
                entry.attrib["zipEntry"], tostring(_event(uid, marker, now), "utf-8", xml_declaration=True)
            )
        package.writestr("MANIFEST/manifest.xml", tostring(manifest, "utf-8"))


def _uid(marker: Marker) -> str:
    """The same in every export, so that a second import updates the marker."""
    sighting, position = marker.sighting, marker.position
    return str(uuid.uuid5(uuid.NAMESPACE_OID, ascii((sighting.source, sighting.id, position.lat, position.lon))))


def _event(uid: str, marker: Marker, now: datetime) -> Element:
    start, stale = (f"{moment:%Y-%m-%dT%H:%M:%SZ}" for moment in (now, now + STALE_AFTER))
    event = Element("event", version="2.0", uid=uid, type="b-m-p-s-m", how="m-g", time=start, start=start, stale=stale)
    lat, lon = f"{marker.position.lat:.7f}", f"{marker.position.lon:.7f}"
    SubElement(event, "point", lat=lat, lon=lon, hae=UNKNOWN, ce=str(marker.position.error_m), le=UNKNOWN)
    detail = add_element(event, "detail", remarks=marker.description)
    SubElement(detail, "contact", callsign=marker.title)
    SubElement(detail, "color", argb=CONFIRMED_ARGB if marker.sighting.verdict else UNREVIEWED_ARGB)
    SubElement(detail, "archive")
    return event
