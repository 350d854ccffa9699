"""The located sightings for other tools: GeoJSON for CalTopo, KML for Google Earth, and GPX for receivers."""

import html
import json
from collections.abc import Iterable, Sequence
from typing import Any
from xml.etree.ElementTree import Element, ElementTree, SubElement

from pyproj import Geod

from skyaid.geo.projection import Position
from skyaid.results.folder import COVERAGE, GEOJSON, GPX, KML, JobFolder
from skyaid.results.markers import Marker, about, add_element, markers
from skyaid.results.records import Result

CIRCLE_POINTS = 24
GROUND = {
    "searched": ("Analysed ground", "#1b7a43"),
    "too_small": ("In view, but people were too small to find", "#e59a19"),
    "flight": ("Flight", "#2477b3"),
}


def write_coverage(folder: JobFolder, features: list[dict[str, Any]]) -> None:
    for feature in features:
        title, colour = GROUND[feature["properties"]["kind"]]
        feature["properties"] |= {"title": title, "stroke": colour, "fill": colour, "fill-opacity": 0.25}
    _write_features(folder, COVERAGE, features)


def write_maps(folder: JobFolder, result: Result) -> None:
    placed, summary = markers(result), about(result)
    _write_features(folder, GEOJSON, [*map(_feature, placed)], description=summary)
    gpx = Element("gpx", xmlns="http://www.topografix.com/GPX/1/1", version="1.1", creator="skyaid")
    add_element(gpx, "metadata", name="skyaid sightings", desc=summary)
    for one in placed:
        waypoint = add_element(gpx, "wpt", name=one.title, desc=one.description)
        waypoint.attrib.update(lat=f"{one.position.lat:.7f}", lon=f"{one.position.lon:.7f}")
    ground = json.loads(folder.read(COVERAGE))["features"] if folder.holds(COVERAGE) else []
    for name, root in ((KML, _kml(placed, summary, ground)), (GPX, gpx)):
        with folder.replacing(name) as path:
            ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)


def _write_features(folder: JobFolder, name: str, features: list[dict[str, Any]], **more: str) -> None:
    with folder.replacing(name) as path:
        path.write_text(json.dumps({"type": "FeatureCollection", **more, "features": features}), "utf-8")


def _feature(marker: Marker) -> dict[str, Any]:
    position, sighting = marker.position, marker.sighting
    properties = {"title": marker.title, "description": marker.description, "verdict": sighting.verdict}
    properties |= sighting.model_dump(include={"id", "score", "likely", "source", "best_s", "crop"})
    return {
        "type": "Feature",
        "geometry": {"type": "Point", "coordinates": [position.lon, position.lat]},
        "properties": {**properties, "error_m": position.error_m, "method": position.method},
    }


def _kml(placed: list[Marker], summary: str, ground: list[dict[str, Any]]) -> Element:
    kml = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = add_element(kml, "Document", name="skyaid sightings", description=summary)
    for name, rgb in {"radius": "#ffd400", **{kind: colour for kind, (_, colour) in GROUND.items()}}.items():
        style, bgr = SubElement(document, "Style", id=name), bytes.fromhex(rgb[1:])[::-1].hex()
        add_element(style, "LineStyle", color=f"ff{bgr}", width="2")
        add_element(style, "PolyStyle", color=f"40{bgr}")
    sightings = add_element(document, "Folder", name="Sightings")
    for one in placed:
        # Google Earth reads a description as HTML, so it is escaped twice.
        texts = {"name": one.title, "description": html.escape(one.description), "styleUrl": "#radius"}
        shapes = SubElement(add_element(sightings, "Placemark", **texts), "MultiGeometry")
        add_element(shapes, "Point", coordinates=_joined([(one.position.lon, one.position.lat)]))
        add_element(shapes, "LineString", tessellate="1", coordinates=_circle(one.position))
    if ground:
        _add_ground(add_element(document, "Folder", name="Coverage"), ground)
    return kml


def _add_ground(parent: Element, features: list[dict[str, Any]]) -> None:
    for feature in features:
        kind, coordinates = feature["properties"]["kind"], feature["geometry"]["coordinates"]
        shapes = SubElement(
            add_element(parent, "Placemark", name=GROUND[kind][0], styleUrl=f"#{kind}"), "MultiGeometry"
        )
        if kind == "flight":
            add_element(shapes, "LineString", tessellate="1", coordinates=_joined(coordinates))
            continue
        for rings in coordinates:
            polygon = SubElement(shapes, "Polygon")
            for number, ring in enumerate(rings):
                boundary = SubElement(polygon, "innerBoundaryIs" if number else "outerBoundaryIs")
                add_element(boundary, "LinearRing", coordinates=_joined(ring))


def _circle(position: Position) -> str:
    bearings = [360 * step / CIRCLE_POINTS for step in range(CIRCLE_POINTS + 1)]
    lon, lat, radius_m = ([value] * len(bearings) for value in (position.lon, position.lat, position.error_m))
    lons, lats, _ = Geod(ellps="WGS84").fwd(lon, lat, bearings, radius_m)
    return _joined(zip(lons, lats, strict=True))


def _joined(places: Iterable[Sequence[float]]) -> str:
    return " ".join(f"{lon:.7f},{lat:.7f}" for lon, lat in places)
