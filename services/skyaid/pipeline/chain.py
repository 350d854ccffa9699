"""The order of the stages after detection, for one frame of one stream."""

from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np
from pydantic import AliasChoices, AliasPath, Field, TypeAdapter, with_config

from skyaid.awareness.stage import AwarenessState
from skyaid.graph.stage import GraphState
from skyaid.observation import Landmarks, Observation
from skyaid.pipeline.stages import AssistStages, Stages
from skyaid.tracking.botsort import Tracks
from skyaid.tracking.stage import TrackingState
from skyaid.types import EXACT_JSON, Awareness, Cues, Detections, Event, FrameInfo, Gap, Person
from skyaid.verification.sightings import Sighting, updated


@dataclass(frozen=True)
class Finished:
    """Sightings and events that later frames can no longer change."""

    sightings: list[Sighting]
    events: list[Event]


@dataclass(frozen=True)
class FrameResult:
    frame: FrameInfo
    people: list[Person]
    finished: Finished
    awareness: Awareness | None = None
    awareness_reason: str | None = None  # in assist, why there is none
    cues: Cues | None = None
    drones: Detections = field(default_factory=Detections.empty)  # the best one, if any
    scale: float = 1.0  # this and the next are the observation's
    damage: str | None = None
    landmarks: Landmarks | None = None  # of a source's first frame, so that photos can be matched


@dataclass(frozen=True)
class End:
    """Follows the last frame of each source."""

    source: str


@dataclass(frozen=True)
class Step:
    """One thing that happened, and what would be finished too if the job stopped right after it."""

    item: FrameResult | Gap | End
    still_open: Finished


_IN_FORMAT_1_TOO = Field(validation_alias=AliasChoices("sightings", AliasPath("tracking", "sightings")))


@with_config(EXACT_JSON)
@dataclass(frozen=True)
class StreamState:
    tracking: TrackingState = field(default_factory=TrackingState)
    graph: GraphState = field(default_factory=GraphState)
    awareness: AwarenessState | None = None
    sightings: Annotated[dict[int, Sighting], _IN_FORMAT_1_TOO] = field(default_factory=dict)  # of the open tracks

    def finish(self) -> Finished:
        """What is still open when the stream ends."""
        return Finished(list(self.sightings.values()), self.awareness.finished() if self.awareness else [])

    def for_next_source(self) -> StreamState:
        """Nothing carries over but the count of tracks, so that an id names one sighting in the whole job."""
        return StreamState(TrackingState(Tracks(next_id=self.tracking.tracks.next_id)))

    def save(self) -> bytes:
        return _STATE.dump_json(self)

    @staticmethod
    def restore(saved: bytes) -> StreamState:
        return _STATE.validate_json(saved)


_STATE = TypeAdapter(StreamState)


def step(stages: Stages, state: StreamState, item: Observation | Gap | End) -> tuple[StreamState, Step]:
    if isinstance(item, Observation):
        landmarks = item.landmarks if state.tracking.landmarks is None else None
        state, result = advance(stages, state, item)
        return state, Step(replace(result, scale=item.scale, damage=item.damage, landmarks=landmarks), state.finish())
    return state.for_next_source() if isinstance(item, End) else state, Step(item, state.finish())


def advance(stages: Stages, state: StreamState, seen: Observation) -> tuple[StreamState, FrameResult]:
    frame = seen.frame
    tracking, tracked = stages.tracking(state.tracking, replace(seen, crops=[], closeup=None))
    boxes, rows, ids = seen.people[tracked.rows], tracked.rows.tolist(), tracked.ids.tolist()
    sightings = updated(state.sightings, seen, dict(zip(ids, rows, strict=True)), stages.verification, stages.scoring)
    people = [
        Person(xyxy, score, track, likely=stages.scoring.is_likely(sightings[track].score))
        for xyxy, score, track in zip(boxes.xyxy, boxes.score.tolist(), ids, strict=True)
    ]
    finished = [sightings.pop(track) for track in sorted(sightings.keys() - tracking.open_ids)]
    state = replace(state, tracking=tracking, sightings=sightings)
    if stages.assist is None or seen.closeup is None:
        return state, FrameResult(frame, people, Finished(finished, []))

    depths = stages.assist.depth(seen.closeup.thumbnail_rgb, (frame.width, frame.height), boxes.xyxy).tolist()
    crops = seen.closeup.pose_crops[np.isin(seen.closeup.pose_crops.rows, rows)]
    poses = dict(zip(crops.rows.tolist(), stages.assist.pose(crops), strict=True))
    people = [
        replace(p, depth=depth, keypoints=poses.get(row)) for p, depth, row in zip(people, depths, rows, strict=True)
    ]
    state, result = assess(stages.assist, state, frame, people, seen.closeup.drones[:1])
    return state, replace(result, finished=Finished(finished, result.finished.events))


def assess(
    assist: AssistStages, state: StreamState, frame: FrameInfo, people: list[Person], drones: Detections
) -> tuple[StreamState, FrameResult]:
    graph, scene = assist.graph(state.graph, frame.t_s, people, drones)
    awareness, assessed = assist.awareness(state.awareness, frame, scene.bystander, scene.features)
    finished = Finished([], assessed.finished)
    result = FrameResult(frame, scene.people, finished, assessed.awareness, scene.reason, scene.cues, drones)
    return replace(state, graph=graph, awareness=awareness), result
