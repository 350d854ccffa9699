"""Builds the stages from a model set and the settings."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from skyaid.awareness.stage import AwarenessStage
from skyaid.depth.stage import DepthStage, ModelDepth, depth_from_geometry
from skyaid.detection.detector import Detector
from skyaid.detection.stage import DetectionStage
from skyaid.graph.stage import GraphStage
from skyaid.models.folders import STARTER, Model, ModelSet, read_model
from skyaid.models.runner import Runner, cpu_runner
from skyaid.pose.stage import PoseStage
from skyaid.settings import Options
from skyaid.tracking.botsort import Thresholds
from skyaid.tracking.stage import TrackingStage
from skyaid.types import Mode
from skyaid.verification.scoring import Scoring
from skyaid.verification.stage import VerificationStage

SPARSE_SHARE = 0.8  # of min_score: at two frames a second, this finds whom every frame would
REMEMBER_S = 120.0  # someone who has left the scene; in search, people are too small to know again


@dataclass(frozen=True)
class AssistStages:
    depth: DepthStage
    pose: PoseStage
    graph: GraphStage
    awareness: AwarenessStage


@dataclass(frozen=True)
class Stages:
    detection: DetectionStage
    tracking: TrackingStage
    verification: VerificationStage
    scoring: Scoring
    assist: AssistStages | None
    models: dict[str, Model[Any]]  # those in use, by role
    min_score: float


def build_stages(
    models: ModelSet, settings: Options, threads: int = 1, runner: Callable[[Model[Any], int], Runner] = cpu_runner
) -> Stages:
    """`threads` is how many frames may be in detection at once."""
    is_search = settings.mode is Mode.SEARCH
    used: dict[str, Model[Any]] = {
        "detector": models.detector if is_search else models.assist_detector or models.detector,
        "verifier": models.verifier,
    }
    manifest = used["detector"].manifest
    min_score = settings.min_score or manifest.min_score
    # Someone who names a minimum gets no box below it, not even to continue a track.
    floor = settings.min_score or manifest.follow_score
    detector = Detector(runner(used["detector"], threads), floor, manifest.view, threads)
    sparse_start = SPARSE_SHARE * min_score if is_search and not (settings.min_score or settings.every_frame) else None
    tracking = TrackingStage(Thresholds(min_score, manifest.sure_score), 0 if is_search else REMEMBER_S, sparse_start)
    verification = VerificationStage(runner(models.verifier, threads), models.verifier.manifest.crop_px, threads)
    scoring = Scoring(manifest, models.verifier.manifest)
    if is_search:
        return Stages(DetectionStage(detector, None), tracking, verification, scoring, None, used, min_score)

    used |= {"pose": models.pose, "graph": models.graph, "awareness": models.awareness}
    used |= {"depth": models.depth} if models.depth else {}
    for_drones = None
    if not manifest.finds_drones:
        used["drone_detector"] = bundled = read_model(STARTER / "detector")
        for_drones = Detector(runner(bundled, threads), bundled.manifest.min_score)
    assist = AssistStages(
        ModelDepth(runner(models.depth, 1)) if models.depth else depth_from_geometry,
        PoseStage(runner(models.pose, 1)),
        GraphStage(runner(models.graph, 1), min_score, manifest.sure_score, settings.named_roles),
        AwarenessStage(runner(models.awareness, 1), models.awareness.manifest, settings.advisories),
    )
    detection = DetectionStage(detector, models.pose.manifest.crop_px, for_drones)
    return Stages(detection, tracking, verification, scoring, assist, used, min_score)
