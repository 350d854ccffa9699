"""Gathers a job's steps, so that a true result can be built at any moment."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from skyaid.geo.faults import or_cause
from skyaid.geo.fix import earth_centred_m
from skyaid.geo.geolocator import Geolocator
from skyaid.geo.second_look import second_look
from skyaid.pipeline.chain import End, Finished, FrameResult, Step
from skyaid.results.gaps import Gaps, lost_s
from skyaid.results.merging.by_picture import Photo, pairs_by_picture
from skyaid.results.merging.by_position import pairs_by_position
from skyaid.results.merging.groups import merged
from skyaid.results.records import (
    Coverage,
    Provenance,
    Result,
    SightingRecord,
    SourceRecord,
    best_first,
    rounded,
    rounded_s,
    sighting_record,
)
from skyaid.settings import Options
from skyaid.types import Event, Mode
from skyaid.verification.scoring import sized
from skyaid.verification.sightings import Sighting

if TYPE_CHECKING:
    from skyaid.geo.coverage import Covered

FOOTPRINT_STEP_S = 0.9
WEAK_SCORE = 0.5


class ResultBuilder:
    def __init__(
        self, sources: list[SourceRecord], provenance: Provenance, settings: Options, geolocator: Geolocator
    ) -> None:
        self._settings, self._provenance, self._geolocator = settings, provenance, geolocator
        self._sources = {source.name: source.model_copy() for source in sources}
        self._gaps = Gaps(self._sources, settings.interval_s)
        self._events: list[Event] = []
        self._sightings: dict[int, SightingRecord] = {}
        self._still_open = Finished([], [])
        self._appearance: dict[int, np.ndarray] = {}
        self._photos: dict[str, Photo] = {}
        self._covered: Covered | None = None
        self._covered_at = ("", 0.0)
        self.unsaved: dict[int, Sighting] = {}  # whose crops are not in the folder yet

    def __len__(self) -> int:
        """How many entries the result would have."""
        return len(self._gaps) + sum(
            map(len, (self._sources, self._events, self._sightings, self._still_open.sightings))
        )

    def enter(self, step: Step) -> None:
        item, self._still_open = step.item, step.still_open
        if isinstance(item, FrameResult):
            self._close(item.finished)
            self._sources[item.frame.source].frames_analysed += 1
            self._gaps.analysed(item.frame, item.damage)
            self._cover(item)
            self._keep_photo(item)
        elif isinstance(item, End):
            self._close(step.still_open)
            self._still_open = Finished([], [])
            self._gaps.ended(item.source)
        else:
            self._gaps.lost(item)

    def lengthen(self, source: str, duration_s: float) -> None:
        """A live source has lasted this long."""
        self._sources[source].duration_s = max(self._sources[source].duration_s, rounded_s(duration_s))

    def note_open_sightings(self) -> None:
        """Enters the live tracks as they stand. They are entered again when they end."""
        self._close(Finished(self._still_open.sightings, []))

    def saved(self, track: int, crop: str) -> None:
        self._sightings[track].crop = crop
        del self.unsaved[track]

    def ground(self) -> list[dict[str, Any]]:
        """The flight and the ground covered, as GeoJSON features."""
        features = or_cause(self._covered.features) if self._covered else []
        return [] if isinstance(features, str) else features

    def result(self, unfinished_reason: str, ground: list[dict[str, Any]] | None = None) -> Result:
        """Whatever has not been reached is a gap, with this reason. The last, with `ground`, joins the sightings."""
        sightings = best_first(self._sightings.values())
        if ground is not None:
            by_picture = pairs_by_picture(sightings, self._appearance, self._photos)
            sightings = merged(sightings, [*by_picture, *pairs_by_position(sightings, self._appearance)])
        areas_m2 = {one["properties"]["kind"]: one["properties"].get("area_m2") for one in ground or []}
        has_ground = bool(areas_m2.keys() - {"flight"})
        gaps = self._gaps.listed(unfinished_reason)
        duration_s = sum(source.duration_s for source in self._sources.values())
        frames = sum(source.frames_analysed for source in self._sources.values())
        return Result(
            status="complete" if not gaps else "partial" if frames or not self._gaps.all_ended else "failed",
            mode=self._settings.mode,
            models=self._provenance.models,
            min_score=self._provenance.min_score,
            sources=list(self._sources.values()),
            coverage=Coverage(
                duration_s=rounded_s(duration_s),
                analysed_s=rounded_s(max(duration_s - lost_s(gaps), 0)),
                interval_s=self._gaps.interval_s,
                frames_analysed=frames,
                gaps=gaps,
                **{f"{kind}_m2": areas_m2.get(kind, 0) for kind in ("searched", "too_small") if has_ground},
            ),
            sightings=sightings,
            events=[rounded(event) for event in self._events + self._still_open.events],
            roles=self._settings.roles,
            advisories=self._settings.advisories,
        )

    def _cover(self, analysed: FrameResult) -> None:
        """A damaged frame claims no ground."""
        frame, (source, t_s) = analysed.frame, self._covered_at
        if self._settings.mode is not Mode.SEARCH or analysed.damage:
            return
        if frame.source == source and frame.t_s - t_s < FOOTPRINT_STEP_S:
            return
        self._covered_at, size_wh = (frame.source, frame.t_s), (frame.width, frame.height)
        if not isinstance(view := self._geolocator.view(frame), str):
            from skyaid.geo.coverage import Covered  # GEOS is slow to load

            self._covered = self._covered or Covered(self._geolocator.ground)
            flight = frame.source if self._sources[frame.source].kind == "video" else "photos"
            or_cause(partial(self._covered.add, flight, *view, size_wh, analysed.scale))

    def _keep_photo(self, analysed: FrameResult) -> None:
        if analysed.landmarks and analysed.people and self._sources[analysed.frame.source].kind == "photo":
            view = self._geolocator.view(analysed.frame)
            place_m = None if isinstance(view, str) else earth_centred_m(view[0].lat, view[0].lon)
            self._photos[analysed.frame.source] = Photo(analysed.landmarks, place_m)

    def _close(self, finished: Finished) -> None:
        self._events += finished.events
        for sighting in finished.sightings:
            located = self._geolocator.box(sighting.best.frame, sighting.best.box)
            score = round(
                sized(sighting.score, self._geolocator.least_size_m(sighting.best.frame, sighting.best.box)), 4
            )
            record = sighting_record(sighting, score, score >= self._provenance.likely_score, located)
            self._sightings[sighting.id], self.unsaved[sighting.id] = record, sighting
            self._appearance[sighting.id] = sighting.best.appearance
            if located.position and score < WEAK_SCORE:
                record.second_look = second_look(located.position, self._geolocator.ground)
