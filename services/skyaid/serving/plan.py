"""How a job's footage divides into tasks. It is fixed once, before any of them is queued."""

import io
from dataclasses import fields

import numpy as np
from pydantic import BaseModel

from skyaid.media.sources import Source
from skyaid.media.timeline import Timeline
from skyaid.pipeline.footage import Footage
from skyaid.results.records import Provenance, SourceRecord, source_record

# A task decodes from the keyframe before its start, so short ones would spend much of their time there.
MIN_TASK_S = 20.0


class Span(BaseModel):
    chunks: tuple[int, int]
    end_s: float


class Probed(BaseModel):
    record: SourceRecord
    frames: int = 0
    spans: list[Span] = []
    timeline: str | None = None  # its key in the storage
    fault: str | None = None


class Plan(BaseModel):
    release: str
    run: str
    analysts: Provenance  # the key that format 1 stores it under
    sources: list[Probed]


def probed(footage: Footage) -> Probed:
    record, timeline = source_record(footage), footage.timeline
    if footage.fault is not None:
        return Probed(record=record, fault=footage.fault.reason)
    if timeline is None:
        return Probed(record=record, frames=1, spans=[Span(chunks=(0, 0), end_s=0)])
    spans, first, start_s = [], 0, 0.0
    for number, chunk in enumerate(footage.chunks[:-1], 1):
        end_s = timeline.until_s(chunk.stop)
        if end_s - start_s >= MIN_TASK_S and timeline.end_s - end_s >= MIN_TASK_S / 4:
            spans.append(Span(chunks=(first, number), end_s=end_s))
            first, start_s = number, end_s
    spans.append(Span(chunks=(first, len(footage.chunks)), end_s=timeline.duration_s))
    return Probed(record=record, frames=footage.frame_count, spans=spans)


def saved_timeline(timeline: Timeline) -> bytes:
    values = {field.name: getattr(timeline, field.name) for field in fields(timeline) if field.name != "source"}
    np.savez(saved := io.BytesIO(), **{name: value for name, value in values.items() if value is not None})
    return saved.getvalue()


def restored_timeline(source: Source, saved: bytes) -> Timeline:
    values = {name: array if array.ndim else array.item() for name, array in np.load(io.BytesIO(saved)).items()}
    values.setdefault("pts", None)
    return Timeline(source, **values)
