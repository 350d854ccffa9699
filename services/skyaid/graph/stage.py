"""From one frame's people to their roles and the scene's features."""

from dataclasses import dataclass, field, replace

import numpy as np

from skyaid.graph.nodes import DRONE, NODES, node_features, scene_features
from skyaid.models.runner import Runner
from skyaid.scene.cues import TrailPoint, measure_cues
from skyaid.scene.flags import FlagState, raise_flags
from skyaid.scene.roles import RoleState, assign_roles
from skyaid.skeleton import JOINTS
from skyaid.types import Array, Cues, Detections, Named, Person

NO_PATIENT = "no patient in view"
NO_BYSTANDER = "no bystander in view"
NO_POSE = "the bystander is one of too many people to estimate a pose for"


@dataclass(frozen=True)
class GraphState:
    roles: RoleState = field(default_factory=RoleState)
    flags: FlagState = field(default_factory=FlagState)
    trail: list[TrailPoint] = field(default_factory=list)


@dataclass(frozen=True)
class Scene:
    people: list[Person]  # with their roles and flags
    reason: str | None = None  # why the rest is missing
    bystander: int | None = None
    nodes: Array | None = None
    features: Array | None = None
    cues: Cues | None = None


class GraphStage:
    def __init__(self, runner: Runner, min_score: float, sure_score: float, named: Named) -> None:
        self._runner, self._min_score, self._sure_score, self._named = runner, min_score, sure_score, named

    def __call__(
        self, state: GraphState, t_s: float, people: list[Person], drones: Detections
    ) -> tuple[GraphState, Scene]:
        role_state, roles = assign_roles(state.roles, t_s, people, self._min_score, self._sure_score, self._named)
        flag_state, flags = raise_flags(state.flags, t_s, people, roles)
        state = GraphState(role_state, flag_state, state.trail)
        people = [replace(person, role=roles.get(person.track), flag=flags.get(person.track)) for person in people]
        cast = {person.role: person for person in people if person.role}
        if not {"patient", "bystander"} <= cast.keys():
            return state, Scene(people, NO_BYSTANDER if "patient" in cast else NO_PATIENT)
        if (bystander := cast["bystander"]).keypoints is None:
            return state, Scene(people, NO_POSE, bystander.track)

        xyxy, depth, keypoints = np.zeros((4, 4)), np.zeros(4), np.zeros((4, JOINTS, 3))
        for role, person in cast.items():
            node = NODES.index(role)
            xyxy[node], depth[node] = person.xyxy, person.depth
            keypoints[node] = 0 if person.keypoints is None else person.keypoints
        drone_xyxy = drones.xyxy[0] if len(drones) and drones.score[0] >= self._min_score else None
        xyxy[DRONE] = 0 if drone_xyxy is None else drone_xyxy
        nodes = node_features(xyxy, depth, keypoints)
        features = scene_features(nodes, self._runner(nodes[None])["embedding"][0])
        trail, cues = measure_cues(state.trail, t_s, bystander, cast["patient"], drone_xyxy)
        return replace(state, trail=trail), Scene(people, None, bystander.track, nodes, features, cues)
