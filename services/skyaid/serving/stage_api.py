"""Calls to one stage alone: a message of stages.proto in, through that stage's deployment, and its answer out."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any, cast

import numpy as np
from google.protobuf.message import DecodeError, Message
from pydantic import TypeAdapter

from skyaid.awareness.stage import AwarenessState
from skyaid.crops import cut_people, review_crop, shrunk
from skyaid.detection.stage import THUMBNAIL_PX
from skyaid.errors import InputError, NotFoundError, OutageError, SkyaidError
from skyaid.graph.stage import GraphState
from skyaid.media.photo import decode_photo
from skyaid.messages import given_options, person_message
from skyaid.models.folders import ModelSet
from skyaid.models.signature import signature
from skyaid.observation import APPEARANCE_SIZE, Crop, Landmarks, Observation
from skyaid.pipeline.chain import StreamState, advance
from skyaid.pipeline.stages import REMEMBER_S, AssistStages, Stages
from skyaid.results.records import person_record
from skyaid.serving.remote import Check, Services
from skyaid.settings import Options, ServerSettings, options_over
from skyaid.skeleton import JOINTS
from skyaid.tracking.stage import TrackingState
from skyaid.types import EXACT_JSON, Detections, FrameInfo, Mode, Person
from skyaid.v1 import stages_pb2 as pb
from skyaid.v1 import types_pb2
from skyaid.verification.sightings import Sighting, updated

TIMEOUT_S = 60.0
MAX_PEOPLE = 1000
MAX_COORDINATE = 1e6
NO_CROP = Crop(b"", (0, 0, 1, 1))
TRACKING, SIGHTINGS, ROLES, AWARENESS, CUES = (
    TypeAdapter[Any](cast(Any, kind | None), config=EXACT_JSON)
    for kind in (TrackingState, dict[int, Sighting], GraphState, AwarenessState, Observation)
)


class StageApi:
    def __init__(self, services: Services, settings: ServerSettings, models: ModelSet) -> None:
        self._services, self._settings, self._models = services, settings, models
        self._features = signature(models.awareness)[0].dims[-1]
        self._methods: dict[str, Callable[[Any], Message]] = {
            "Detect": self._detect,
            "Track": self._track,
            "Verify": self._verify,
            "EstimateDepth": self._depth,
            "EstimatePose": self._pose,
            "Embed": self._embed,
            "Assess": self._assess,
        }

    def __call__(self, method: str, body: bytes) -> bytes:
        if method not in self._methods:
            raise NotFoundError("no such stage.")
        try:
            request = getattr(pb, f"{method}Request").FromString(body)
            if not math.isfinite(getattr(request, "t_s", 0)):
                raise InputError("t_s must be a finite number.")
            return self._methods[method](request).SerializeToString()
        except DecodeError as error:
            raise InputError(f"not a {method}Request.") from error
        except SkyaidError as error:
            if type(error) is SkyaidError and any(getattr(request, name, None) for name in ("state", "cues")):
                raise InputError(f"the state or cues do not fit this request: {error}") from error
            raise

    def _detect(self, request: pb.DetectRequest) -> Message:
        options = options_over(self._settings, given_options(request.options))
        stages = self._stages(options)
        seen = self._services.start("detection", "image", None, options, "image", 0, 0.0, request.image).result(
            _deadline()
        )
        _, photo = advance(replace(stages, assist=None), StreamState(), seen)
        drones = seen.closeup.drones if seen.closeup else Detections.empty()
        return pb.DetectResponse(
            width=seen.frame.width,
            height=seen.frame.height,
            people=_messages([replace(one, track=0) for one in photo.people]),
            drones=_messages(_people(drones[drones.score >= stages.min_score])),
            cues=CUES.dump_json(replace(seen, crops=[NO_CROP] * len(seen.crops), closeup=None)),
            model=stages.models["detector"].manifest.name,
        )

    def _track(self, request: pb.TrackRequest) -> Message:
        state = _restored(TRACKING, request.state, "state") or TrackingState(t_s=request.t_s)
        seen = _restored(CUES, request.cues, "cues") or _without_cues(_detections(_read(request.people)))
        if request.t_s < state.t_s:
            raise InputError("t_s is earlier than the last frame's.")
        seen = replace(seen, frame=replace(seen.frame, t_s=request.t_s))
        stages = self._stages(options_over(self._settings, given_options(request.options)))
        state, tracked = stages.tracking(state, seen)
        people = _people(seen.people[tracked.rows], tracked.ids.tolist())
        return pb.TrackResponse(state=TRACKING.dump_json(state), people=_messages(people))

    def _verify(self, request: pb.VerifyRequest) -> Message:
        rgb, people = decode_photo("image", request.image), _read(request.people)
        if len(rows := {one.track: row for row, one in enumerate(people)}) < len(people):
            raise InputError("each person needs a track of their own.")
        known = _restored(SIGHTINGS, request.state, "state") or {}
        if any(request.t_s < one.last_s for one in known.values()):
            raise InputError("t_s is earlier than the last frame's.")
        seen, crops = _without_cues(boxes := _detections(people)), [review_crop(rgb, box) for box in boxes.xyxy]
        seen = replace(seen, frame=replace(seen.frame, t_s=request.t_s), people=boxes, crops=crops)
        stages = self._stages(options_over(self._settings, given_options(request.options)))
        sightings = {
            track: replace(one, best=replace(one.best, crop=NO_CROP))
            for track, one in updated(known, seen, rows, stages.verification, stages.scoring).items()
            if request.t_s - one.last_s <= REMEMBER_S
        }
        people = [replace(one, likely=stages.scoring.is_likely(sightings[one.track].score)) for one in people]
        return pb.VerifyResponse(state=SIGHTINGS.dump_json(sightings), people=_messages(people))

    def _depth(self, request: pb.EstimateDepthRequest) -> Message:
        rgb, people = decode_photo("image", request.image), _read(request.people)
        depths = self._assist().depth(shrunk(rgb, THUMBNAIL_PX), (rgb.shape[1], rgb.shape[0]), _detections(people).xyxy)
        return pb.EstimateDepthResponse(
            people=_messages([replace(one, depth=depth) for one, depth in zip(people, depths.tolist(), strict=True)])
        )

    def _pose(self, request: pb.EstimatePoseRequest) -> Message:
        rgb, people = decode_photo("image", request.image), _read(request.people)
        crops = cut_people(rgb, _detections(people).xyxy, np.arange(len(people)), self._models.pose.manifest.crop_px)
        posed = zip(people, self._assist().pose(crops), strict=True)
        return pb.EstimatePoseResponse(people=_messages([replace(one, keypoints=joints) for one, joints in posed]))

    def _embed(self, request: pb.EmbedRequest) -> Message:
        people, state = _read(request.people), _restored(ROLES, request.state, "state") or GraphState()
        if not all(one.depth and one.depth > 0 for one in people) or len({one.track for one in people}) < len(people):
            raise InputError("each person needs a track of their own, and a depth above 0.")
        graph = self._assist(given_options(request.options)).graph
        state, scene = graph(state, request.t_s, people, _detections(_read(request.drones)))
        return pb.EmbedResponse(
            state=ROLES.dump_json(state),
            people=_messages(scene.people),
            features=[] if scene.features is None else scene.features.tolist(),
            reason=scene.reason,
            bystander=scene.bystander,
            cues=asdict(scene.cues) if scene.cues else None,
        )

    def _assess(self, request: pb.AssessRequest) -> Message:
        features = np.array(request.features, np.float32)
        if len(features) not in (0, self._features) or not np.isfinite(features).all():
            raise InputError(f"expected no features or the {self._features} that Embed gives, got {len(features)}.")
        state, assessed = self._assist(given_options(request.options)).awareness(
            _restored(AWARENESS, request.state, "state"),
            FrameInfo("", 0, request.t_s, 0, 0),
            request.bystander if request.HasField("bystander") or len(features) else None,
            features if len(features) else None,
        )
        return pb.AssessResponse(
            state=AWARENESS.dump_json(state),
            awareness=asdict(assessed.awareness) if assessed.awareness else None,
            events=[types_pb2.Event(**asdict(event)) for event in assessed.finished],
        )

    def _stages(self, options: Options) -> Stages:
        return self._services.stages(None, options, _deadline())

    def _assist(self, given: dict[str, Any] | None = None) -> AssistStages:
        assist = self._stages(options_over(self._settings, (given or {}) | {"mode": Mode.ASSIST})).assist
        assert assist is not None
        return assist


def _deadline() -> Check:
    until = time.monotonic() + TIMEOUT_S

    def check() -> None:
        if time.monotonic() > until:
            raise OutageError("the stage did not answer in time.")

    return check


def _restored(kind: TypeAdapter[Any], saved: bytes, name: str) -> Any:
    try:
        return kind.validate_json(saved) if saved else None
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"the {name} is not what the server gave. Send it back unchanged.") from error


def _read(messages: Sequence[types_pb2.Person]) -> list[Person]:
    if len(messages) > MAX_PEOPLE:
        raise InputError(f"{len(messages)} people are over the limit of {MAX_PEOPLE} in one call.")
    people = []
    for one in messages:
        xyxy, joints = np.array(one.box), np.array([(joint.x, joint.y, joint.score) for joint in one.keypoints])
        finite = (np.abs([*xyxy, *joints.flat, one.depth]) < MAX_COORDINATE).all() and 0 <= one.score <= 1
        if not finite or len(xyxy) != 4 or (xyxy[2:] - xyxy[:2] < 1).any() or len(joints) not in (0, JOINTS):
            raise InputError("a person needs a box of x1, y1, x2, y2, a score from 0 to 1, and no keypoints or 17.")
        keypoints = joints.astype(np.float32) if len(joints) else None
        likely = one.likely if one.HasField("likely") else None
        people.append(
            Person(xyxy.astype(np.float32), one.score, one.track, keypoints, one.depth or None, likely=likely)
        )
    return people


def _detections(people: list[Person]) -> Detections:
    return Detections.joined([Detections(one.xyxy[None], np.array([one.score], np.float32)) for one in people])


def _people(boxes: Detections, tracks: list[int] | None = None) -> list[Person]:
    return [Person(*one) for one in zip(boxes.xyxy, boxes.score.tolist(), tracks or [0] * len(boxes), strict=True)]


def _messages(people: list[Person]) -> list[types_pb2.Person]:
    return [person_message(person_record(one)) for one in people]


def _without_cues(boxes: Detections) -> Observation:
    """Everyone looks alike, and the background has no landmarks."""
    alike = np.full((len(boxes), APPEARANCE_SIZE), APPEARANCE_SIZE**-0.5, np.float32)
    landmarks = Landmarks((1, 1), np.zeros((0, 2), np.float32), np.zeros((0, 32), np.uint8))
    best_first = boxes[np.argsort(-boxes.score, kind="stable")]
    return Observation(FrameInfo("", 0, 0.0, 1, 1), best_first, alike, [NO_CROP] * len(boxes), landmarks, None)
