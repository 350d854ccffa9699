"""Runs the last two stages again over frames.jsonl, which holds all that they need. No footage is read."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from itertools import groupby
from typing import Any

import numpy as np

from skyaid.errors import ConflictError
from skyaid.models.folders import ModelSet
from skyaid.pipeline.chain import StreamState, assess
from skyaid.pipeline.stages import build_stages
from skyaid.results.folder import JobFolder
from skyaid.results.records import Result, frame_record, rounded
from skyaid.settings import Options
from skyaid.types import Detections, Event, FrameInfo, Mode, Person


def observed_in(record: dict[str, Any]) -> tuple[FrameInfo, list[Person], Detections]:
    """A frame, its people and its drone."""
    people = [
        Person(
            _floats(one["box"]),
            one["score"],
            one["track"],
            one["keypoints"] and _floats(one["keypoints"]),
            one["depth"],
            likely=one.get("likely"),
        )
        for one in record["people"]
    ]
    drone = record.get("drone")
    drones = Detections(_floats([drone["box"]]), _floats([drone["score"]])) if drone else Detections.empty()
    return FrameInfo(*(record[field.name] for field in fields(FrameInfo))), people, drones


def check_replayable(result: Result, models: ModelSet) -> None:
    if result.mode is not Mode.ASSIST:
        raise ConflictError("only a job in assist has roles.")
    if result.models["awareness"].sha256 != models.awareness.manifest.sha256:
        raise ConflictError(f"this job was assessed by {result.models['awareness'].name}. Give that set as --models.")


def with_roles(folder: JobFolder, result: Result, models: ModelSet, roles: str) -> Result:
    """Rewrites frames.jsonl, and returns the result that goes with it."""
    check_replayable(result, models)
    options = Options(mode=Mode.ASSIST, min_score=result.min_score, roles=roles, advisories=result.advisories)
    assist, events = build_stages(models, options).assist, list[Event]()
    assert assist is not None

    def again(records: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        state = StreamState()
        for record in records:
            state, assessed = assess(assist, state, *observed_in(record))
            events.extend(assessed.finished.events)
            yield frame_record(assessed)
        events.extend(state.finish().events)

    sources = groupby(folder.frames(), key=lambda record: record["source"])
    folder.write_frames(record for _, records in sources for record in again(records))
    return result.model_copy(update={"events": [*map(rounded, events)], "roles": roles})


def _floats(values: Any) -> np.ndarray:
    return np.array(values, np.float32)
