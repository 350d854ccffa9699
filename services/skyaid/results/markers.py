"""What every map export says of a job and of each sighting, and how it goes into XML."""

import re
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement

from skyaid.geo.projection import Position
from skyaid.results import wording
from skyaid.results.records import Result, SightingRecord

NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Marker:
    title: str
    description: str
    sighting: SightingRecord
    position: Position


def markers(result: Result) -> list[Marker]:
    """Those that have a position, and that nobody has rejected."""
    return [
        _marker(sighting, sighting.position)
        for sighting in result.sightings
        if sighting.position and sighting.verdict != "rejected"
    ]


def about(result: Result) -> str:
    text = f"{result.status.capitalize()}. {wording.what_was_analysed(result)} {wording.NOT_CLEARED}"
    standing = [sighting for sighting in result.sightings if sighting.verdict != "rejected"]
    if unplaced := sum(sighting.position is None for sighting in standing):
        text += f" Not on this map, for want of a position: {wording.counted(unplaced, 'sighting')}."
    if rejected := len(result.sightings) - len(standing):
        text += f" Rejected in review, and left out: {wording.counted(rejected, 'sighting')}."
    return text


def add_element(parent: Element, tag: str, **children: str) -> Element:
    element = SubElement(parent, tag)
    for child, text in children.items():
        SubElement(element, child).text = NOT_XML.sub("\N{REPLACEMENT CHARACTER}", text)
    return element


def _marker(sighting: SightingRecord, position: Position) -> Marker:
    kind = "confirmed " if sighting.verdict else "" if sighting.likely else "unlikely "
    title = f"{kind}sighting {sighting.rank}"
    title = f"aircraft position for {title}" if position.method == "aircraft" else title
    when = f" at {wording.clock(sighting.best_s)}" if sighting.best_s else ""
    parts = [f"Score {sighting.score:.2f}, in {sighting.source}{when}.", wording.position_caveat(position)]
    if sighting.second_look and not sighting.verdict:
        parts.append(wording.second_look(sighting.second_look))
    if sighting.review and sighting.review.note:
        parts.append(f"Note: {sighting.review.note}")
    return Marker(title.capitalize(), " ".join(parts), sighting, position)
