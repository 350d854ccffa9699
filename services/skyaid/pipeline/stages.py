"""Builds the six stages from a model set and the settings."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from skyaid.awareness.stage import AwarenessStage
from skyaid.depth.stage import DepthStage, depth_from_geometry
from skyaid.detection.detector import Detector
from skyaid.detection.stage import DetectionStage
from skyaid.graph.stage import GraphStage
from skyaid.models.folders import Model, ModelSet
from skyaid.models.runner import CpuRunner, Runner
from skyaid.pose.stage import PoseStage
from skyaid.settings import Settings
from skyaid.tracking.botsort import Thresholds
from skyaid.tracking.stage import TrackingStage
from skyaid.types import Mode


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
    assist: AssistStages | None
    models: dict[str, Model[Any]]  # those in use, by role
    min_score: float


def build_stages(
    models: ModelSet, settings: Settings, threads: int = 1, runner: Callable[[Model[Any], int], Runner] = CpuRunner
) -> Stages:
    """`threads` is how many frames may be in detection at once."""
    manifest = models.detector.manifest
    min_score = settings.min_score or manifest.min_score
    # Someone who names a minimum gets no box below it, not even to continue a track.
    detector = Detector(runner(models.detector, threads), settings.min_score or manifest.follow_score)
    tracking = TrackingStage(Thresholds(min_score, manifest.sure_score))
    if settings.mode is Mode.SEARCH:
        return Stages(DetectionStage(detector, None), tracking, None, {"detector": models.detector}, min_score)
    assist = AssistStages(
        depth_from_geometry,
        PoseStage(runner(models.pose, 1)),
        GraphStage(runner(models.graph, 1), min_score),
        AwarenessStage(runner(models.awareness, 1), models.awareness.manifest),
    )
    return Stages(DetectionStage(detector, models.pose.manifest.crop_px), tracking, assist, vars(models), min_score)
