"""From one frame's people to their roles and the scene's features."""

from dataclasses import dataclass

import numpy as np

from skyaid.graph.nodes import DRONE, NODES, node_features, scene_features
from skyaid.graph.roles import RoleState, assign_roles
from skyaid.models.runner import Runner
from skyaid.pose.skeleton import JOINTS
from skyaid.types import Detections, Person, Role

NO_PATIENT = "no patient in view"
NO_BYSTANDER = "no bystander in view"
NO_POSE = "the bystander is one of too many people to estimate a pose for"


@dataclass(frozen=True)
class Scene:
    roles: dict[int, Role]
    features: np.ndarray | None
    reason: str | None = None  # why there are no features


class GraphStage:
    def __init__(self, runner: Runner, min_score: float) -> None:
        self._runner, self._min_score = runner, min_score

    def __call__(
        self, state: RoleState, t_s: float, people: list[Person], drones: Detections
    ) -> tuple[RoleState, Scene]:
        state, roles = assign_roles(state, t_s, people, self._min_score)
        cast = {roles[person.track]: person for person in people if person.track in roles}
        if "bystander" not in cast:
            return state, Scene(roles, None, NO_BYSTANDER if cast else NO_PATIENT)
        if cast["bystander"].keypoints is None:
            return state, Scene(roles, None, NO_POSE)

        xyxy, depth, keypoints = np.zeros((4, 4)), np.zeros(4), np.zeros((4, JOINTS, 3))
        for role, person in cast.items():
            node = NODES.index(role)
            xyxy[node], depth[node] = person.xyxy, person.depth
            keypoints[node] = 0 if person.keypoints is None else person.keypoints
        if len(drones) and drones.score[0] >= self._min_score:
            xyxy[DRONE] = drones.xyxy[0]
        nodes = node_features(xyxy, depth, keypoints)
        return state, Scene(roles, scene_features(nodes, self._runner(nodes[None])["embedding"][0]))
