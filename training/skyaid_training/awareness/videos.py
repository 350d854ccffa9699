"""Rated videos as training data. Their features come from `analyze`, whose folders are the cache."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from skyaid.errors import InputError
from skyaid.graph.stage import GraphState
from skyaid.job import analyze
from skyaid.media.sources import Source, find_sources
from skyaid.models.folders import ModelSet, read_models
from skyaid.pipeline.stages import build_stages
from skyaid.results.folder import FRAMES, RESULT, JobFolder
from skyaid.results.records import Result
from skyaid.results.replay import observed_in
from skyaid.settings import Options, Settings
from skyaid.types import Mode
from skyaid_training.awareness.recordings import Recording
from skyaid_training.ratings.consensus import events_at, highs_at
from skyaid_training.ratings.spans import Span

log = logging.getLogger(__name__)

PAST_THE_END_S = 2.0


def rated_recordings(spans: Iterable[Span], videos: Sequence[Path], models: str | None, cache: Path) -> list[Recording]:
    """Ratings that lie in a job's folder use that job's frames, with the roles that were named for it."""
    model_set, sources = (
        read_models(models),
        [one for one in find_sources(videos) if not one.is_photo] if videos else [],
    )
    by_video, jobs = defaultdict[tuple[Path, str], list[Span]](list), dict[tuple[Path, str], tuple[Path, str]]()
    for span in spans:
        if (key := (span.file.parent, span.video)) not in jobs:
            if (span.file.parent / FRAMES).is_file() and (span.file.parent / RESULT).is_file():
                jobs[key] = key[0], _named(span, [one.name for one in JobFolder.at(key[0]).result().sources])
            else:
                name = _named(span, [one.name for one in sources])
                jobs[key] = _analysed(next(one for one in sources if one.name == name), model_set, models, cache)
        by_video[jobs[key]].append(span)
    recordings = [_recording(folder, name, some, model_set) for (folder, name), some in by_video.items()]
    return [one for one in recordings if one]


def _named(span: Span, names: list[str]) -> str:
    """The video whose path ends most like the one that was written, which may lack its suffix."""

    def likeness(name: str) -> int:
        path, written = PurePosixPath(name.casefold()), span.video.casefold().replace("\\", "/").split("/")
        parts = [*path.parts[:-1], path.stem if written[-1] == path.stem else path.name]
        same = [a == b for a, b in zip(reversed(parts), reversed(written), strict=False)]
        return [*same, False].index(False)

    scores = [*map(likeness, names)]
    best = [name for name, score in zip(names, scores, strict=True) if score == max(scores) > 0]
    if len(best) != 1:
        cause = f"could be {' or '.join(best[:3])}. Write its folder too" if best else "is not there. Give --videos"
        raise InputError(f"{span.where}: the video {span.video} {cause}.")
    return best[0]


def _analysed(source: Source, model_set: ModelSet, models: str | None, cache: Path) -> tuple[Path, str]:
    with Path(str(source.path)).open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    for role, model in vars(model_set).items():
        digest.update(model.manifest.sha256.encode() if model and role not in ("graph", "awareness") else b"")
    folder = cache / digest.hexdigest()[:20]
    if not (done := folder / "done").exists():
        log.info(f"analysing {source.name}")
        analyze([str(source.path)], folder, Settings(mode=Mode.ASSIST, models=models), overwrite=True)
        done.touch()
    return folder, JobFolder.at(folder).result().sources[0].name


def _recording(path: Path, name: str, spans: list[Span], models: ModelSet) -> Recording | None:
    folder = JobFolder.at(path)
    result, first = folder.result(), spans[0]
    if result.mode is not Mode.ASSIST:
        raise InputError(f"{path}: this job is a search. Analyse its videos with --mode assist.")
    if other := next((span for span in spans if span.participant != first.participant), None):
        raise InputError(f"{other.where}: {other.video} has another participant at {first.where}. A video has one.")
    records = [record for record in folder.frames() if record["source"] == name]
    for span in spans:
        last = records[-1] if records else {"t_s": 0, "index": 0}
        if span.start > last[span.clock] * (1 + PAST_THE_END_S / max(last["t_s"], 1)):
            raise InputError(f"{span.where}: this starts after the end of {span.video}, at {last['t_s']:.0f} s.")
    rows, tracks, nodes = _assessed(records, result, models)
    clocks = {clock: np.array([row[clock] for row in rows], float) for clock in ("t_s", "index")}
    high = highs_at(spans, clocks)
    rated = int(np.isfinite(high).all(axis=1).sum())
    log.warning(f"{first.video}: of {len(records)} analysed frames, {len(rows)} show the pair and {rated} are rated")
    if not rated:
        return None
    return Recording(
        first.participant, clocks["t_s"], np.array(tracks), np.array(nodes), high, events_at(spans, clocks)
    )


def _assessed(records: list[dict[str, Any]], result: Result, models: ModelSet) -> tuple[list[Any], ...]:
    """The records with a patient and a bystander, and of each the bystander's track and the nodes."""
    assist = build_stages(models, Options(mode=Mode.ASSIST, min_score=result.min_score, roles=result.roles)).assist
    assert assist is not None
    state, rows, tracks, nodes = GraphState(), [], [], []
    for record in records:
        frame, people, drones = observed_in(record)
        state, scene = assist.graph(state, frame.t_s, people, drones)
        if scene.nodes is not None:
            rows.append(record)
            tracks.append(scene.bystander)
            nodes.append(scene.nodes)
    return rows, tracks, nodes
