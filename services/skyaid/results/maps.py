"""The located sightings for other tools: GeoJSON for CalTopo, KML for Google Earth, and GPX for receivers."""

import html
import json
import re
from xml.etree.ElementTree import Element, ElementTree, SubElement

from pyproj import Geod

from skyaid.geo.locate import Position
from skyaid.results import wording
from skyaid.results.folder import GEOJSON, GPX, KML, JobFolder
from skyaid.results.records import Result, SightingRecord

NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
CIRCLE_POINTS = 24


def write_maps(folder: JobFolder, result: Result) -> None:
    located = [
        (_title(rank, sighting.position), sighting, sighting.position)
        for rank, sighting in enumerate(result.sightings, 1)
        if sighting.position
    ]
    about = f"{result.status.capitalize()}. {wording.what_was_analysed(result)} {wording.NOT_CLEARED}"
    if missing := len(result.sightings) - len(located):
        about += f" Not on this map, for want of a position: {wording.counted(missing, 'sighting')}."
    features = []
    kml = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = _add(kml, "Document", name="skyaid sightings", description=about)
    style = SubElement(document, "Style", id="radius")
    _add(style, "LineStyle", color="ff00d4ff", width="2")
    gpx = Element("gpx", xmlns="http://www.topografix.com/GPX/1/1", version="1.1", creator="skyaid")
    _add(gpx, "metadata", name="skyaid sightings", desc=about)

    for title, sighting, position in located:
        lat, lon, text = f"{position.lat:.7f}", f"{position.lon:.7f}", _description(sighting, position)
        properties = {"title": title, "description": text, "error_m": position.error_m, "method": position.method}
        features.append(
            {
                "type": "Feature",
                "geometry": {"type": "Point", "coordinates": [position.lon, position.lat]},
                "properties": properties | sighting.model_dump(include={"id", "score", "source", "best_s", "crop"}),
            }
        )
        # Google Earth reads a description as HTML, so it is escaped twice.
        placemark = _add(document, "Placemark", name=title, description=html.escape(text), styleUrl="#radius")
        shapes = SubElement(placemark, "MultiGeometry")
        _add(shapes, "Point", coordinates=f"{lon},{lat}")
        _add(shapes, "LineString", tessellate="1", coordinates=_circle(position))
        _add(gpx, "wpt", name=title, desc=text).attrib.update(lat=lat, lon=lon)

    with folder.replacing(GEOJSON) as path:
        path.write_text(json.dumps({"type": "FeatureCollection", "description": about, "features": features}), "utf-8")
    for name, root in ((KML, kml), (GPX, gpx)):
        with folder.replacing(name) as path:
            ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)


def _title(rank: int, position: Position) -> str:
    return f"{'Aircraft position for sighting' if position.method == 'aircraft' else 'Sighting'} {rank}"


def _description(sighting: SightingRecord, position: Position) -> str:
    when = f" at {wording.clock(sighting.best_s)}" if sighting.best_s else ""
    return f"Score {sighting.score:.2f}, in {sighting.source}{when}. {wording.position_caveat(position)}"


def _circle(position: Position) -> str:
    bearings = [360 * step / CIRCLE_POINTS for step in range(CIRCLE_POINTS + 1)]
    lon, lat, radius_m = ([value] * len(bearings) for value in (position.lon, position.lat, position.error_m))
    lons, lats, _ = Geod(ellps="WGS84").fwd(lon, lat, bearings, radius_m)
    return " ".join(f"{lon:.6f},{lat:.6f}" for lon, lat in zip(lons, lats, strict=True))


def _add(parent: Element, tag: str, **children: str) -> Element:
    element = SubElement(parent, tag)
    for child, text in children.items():
        SubElement(element, child).text = NOT_XML.sub("\N{REPLACEMENT CHARACTER}", text)
    return element
