"""The shapes of result.json and frames.jsonl."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from skyaid.geo.geolocator import Located
from skyaid.geo.projection import Position
from skyaid.geo.second_look import SecondLook
from skyaid.pipeline.chain import FrameResult
from skyaid.pipeline.footage import Footage
from skyaid.pipeline.stages import Stages
from skyaid.results.embeddings import packed
from skyaid.types import Event, Gap, Mode, Person
from skyaid.verification.sightings import Sighting


class SourceRecord(BaseModel):
    name: str
    kind: Literal["video", "photo"]
    duration_s: float
    frames_analysed: int = 0
    video: str | None = None  # the drawn copy
    video_bytes: int | None = None
    left_out: str | None = None  # what else the file holds, which was not analysed


class Coverage(BaseModel):
    duration_s: float
    analysed_s: float
    interval_s: float  # no two analysed frames of a video are further apart; 0 if none was skipped
    frames_analysed: int
    gaps: list[Gap]
    searched_m2: int | None = None  # None without the camera's angles and focal length
    too_small_m2: int | None = None


class Decision(BaseModel):
    model_config = ConfigDict(extra="forbid")

    verdict: Literal["confirmed", "rejected"] | None = None
    note: str = Field(default="", max_length=4000)


class OtherView(BaseModel):
    id: int  # its `track` in frames.jsonl
    score: float
    source: str
    first_s: float
    last_s: float
    frames: int
    best_index: int
    best_s: float
    box: list[float]  # xyxy in the best frame
    crop: str | None  # None only if the disk was full
    crop_box: list[float]  # as shares of the crop
    position: Position | None
    position_reason: str | None  # why there is none


class SightingRecord(OtherView):
    rank: int = 0  # by score, from 1; it names the sighting, so review leaves it as it is
    likely: bool = True
    embedding: str | None = None
    review: Decision | None = None
    second_look: SecondLook | None = None
    also: list[OtherView] = []  # the same person in other photos or passes

    @property
    def verdict(self) -> str | None:
        return self.review.verdict if self.review else None


class ModelRecord(BaseModel):
    name: str
    sha256: str | None = None
    basis: str | None = None


class Provenance(BaseModel):
    """What made a result."""

    models: dict[str, ModelRecord]
    min_score: float
    likely_score: float = 0


class Result(BaseModel):
    format: Literal[1] = 1
    status: Literal["complete", "partial", "failed"]
    mode: Mode
    models: dict[str, ModelRecord]
    min_score: float
    sources: list[SourceRecord]
    coverage: Coverage
    sightings: list[SightingRecord]  # best first
    events: list[Event]
    roles: str = ""
    advisories: bool | None = None
    review_revision: int = 0  # of the review that this and the exports show

    @model_validator(mode="after")
    def _ranked(self) -> Self:
        for rank, sighting in enumerate(best_first(self.sightings), 1):
            sighting.rank = rank
        return self

    @property
    def is_verified(self) -> bool:
        """If not, every sighting counts as likely."""
        return "verifier" in self.models


def best_first(sightings: Iterable[SightingRecord]) -> list[SightingRecord]:
    return sorted(sightings, key=lambda sighting: (-sighting.score, sighting.id))


def source_record(footage: Footage) -> SourceRecord:
    kind: Literal["video", "photo"] = "photo" if footage.source.is_photo else "video"
    duration_s = rounded_s(footage.duration_s)
    return SourceRecord(name=footage.source.name, kind=kind, duration_s=duration_s, left_out=footage.left_out)


def provenance_of(stages: Stages) -> Provenance:
    records = {role: ModelRecord(**model.manifest.model_dump()) for role, model in stages.models.items()}
    geometry = {"depth": ModelRecord(name="geometry")} if stages.assist else {}
    return Provenance(
        models=geometry | records, min_score=stages.min_score, likely_score=stages.scoring.verifier.likely_score
    )


def sighting_record(sighting: Sighting, score: float, likely: bool, located: Located) -> SightingRecord:
    best = sighting.best
    return SightingRecord(
        id=sighting.id,
        score=score,
        likely=likely,
        embedding=None if best.embedding is None else packed(best.embedding),
        source=best.frame.source,
        first_s=rounded_s(sighting.first_s),
        last_s=rounded_s(sighting.last_s),
        frames=sighting.frames,
        best_index=best.frame.index,
        best_s=rounded_s(best.frame.t_s),
        box=[round(value, 1) for value in best.box],
        crop=None,
        position=located.position,
        position_reason=located.why_not,
        crop_box=[round(value, 4) for value in best.crop.box],
    )


def frame_record(result: FrameResult) -> dict[str, Any]:
    return asdict(result.frame) | {
        "t_s": rounded_s(result.frame.t_s),
        "people": [person_record(person) for person in result.people],
        "awareness": asdict(result.awareness) if result.awareness else None,
        "awareness_reason": result.awareness_reason,
        "cues": asdict(result.cues) if result.cues else None,
        "drone": next(map(_box_record, result.drones.xyxy, result.drones.score.tolist(), strict=True), None),
    }


def rounded_s(t_s: float) -> float:
    return round(t_s, 6)


def rounded[Span: (Gap, Event)](span: Span) -> Span:
    return replace(span, start_s=rounded_s(span.start_s), end_s=rounded_s(span.end_s))


def _box_record(xyxy: np.ndarray, score: float) -> dict[str, Any]:
    return {"box": [round(value, 1) for value in xyxy.tolist()], "score": round(score, 4)}


def person_record(person: Person) -> dict[str, Any]:
    joints = None if person.keypoints is None else person.keypoints.tolist()
    return _box_record(person.xyxy, person.score) | {
        "track": person.track,
        "likely": person.likely,
        "role": person.role,
        "flag": person.flag,
        "keypoints": joints and [[round(x, 1), round(y, 1), round(score, 3)] for x, y, score in joints],
        "depth": person.depth and round(person.depth, 3),
    }
