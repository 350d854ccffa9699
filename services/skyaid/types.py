"""The values that pass between the stages."""

import base64
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import ConfigDict, PlainSerializer, PlainValidator


def _pack(array: np.ndarray) -> dict[str, Any]:
    return {"dtype": array.dtype.str, "shape": array.shape, "data": base64.b64encode(array.tobytes()).decode()}


def _unpack(packed: dict[str, Any]) -> np.ndarray:
    return np.frombuffer(base64.b64decode(packed["data"]), packed["dtype"]).reshape(packed["shape"])


Array = Annotated[np.ndarray, PlainValidator(_unpack), PlainSerializer(_pack)]
"""An array inside a stage's state, which pydantic can save and restore exactly, without pickle."""

EXACT_JSON = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", ser_json_inf_nan="constants")

SHARE_STEP_S = 2.0  # between two estimates of how large a person appears

Role = Literal["bystander", "patient", "instructor"]
Named = dict[int, Role | None]
"""The roles that the user has given to tracks. None bars a track from any."""
Flag = Literal["possible_patient", "unattended"]
Level = Literal["perception", "comprehension", "projection"]


class Mode(StrEnum):
    SEARCH = "search"
    ASSIST = "assist"


@dataclass(frozen=True)
class Detections:
    """Boxes [N, 4] in pixels of the upright, full-size frame, and their scores [N] in 0..1."""

    xyxy: Array
    score: Array

    def __post_init__(self) -> None:
        if self.score.ndim != 1 or self.xyxy.shape != (len(self.score), 4):
            raise ValueError(f"expected xyxy (N, 4) and score (N,), got {self.xyxy.shape} and {self.score.shape}")

    @classmethod
    def empty(cls) -> Self:
        return cls(np.zeros((0, 4), np.float32), np.zeros(0, np.float32))

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        parts = [cls.empty(), *parts]
        return cls(np.concatenate([part.xyxy for part in parts]), np.concatenate([part.score for part in parts]))

    def __len__(self) -> int:
        return len(self.score)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return type(self)(self.xyxy[rows], self.score[rows])


@dataclass(frozen=True)
class FrameInfo:
    """Which frame this is. `index` counts the file's frames from 0, and `t_s` runs from its first frame."""

    source: str
    index: int
    t_s: float
    width: int
    height: int


@dataclass(frozen=True)
class Gap:
    """Footage that was not analysed. A photo, or a file that would not open, has a gap from 0 to 0."""

    source: str
    start_s: float
    end_s: float
    reason: str


@dataclass(frozen=True)
class Person:
    """One tracked box in one frame. What a mode does not compute is None."""

    xyxy: Array
    score: float
    track: int
    keypoints: Array | None = None  # [17, 3]: x, y, score
    depth: float | None = None
    role: Role | None = None
    flag: Flag | None = None
    likely: bool | None = None  # whether the track's evidence so far makes it a likely sighting


@dataclass(frozen=True)
class Cues:
    """What the bystander is seen to do. None is not known."""

    facing_patient: bool | None
    facing_drone: bool | None
    distance: float  # from the patient, in the picture and in the patient's lengths
    approaching: bool | None
    kneeling: bool | None
    hands_at_patient: bool | None
    standing_idle: bool | None


@dataclass(frozen=True)
class Awareness:
    """The probabilities that the bystander's perception, comprehension and projection are high."""

    perception: float
    comprehension: float
    projection: float
    level: int  # how many of the three are high, counted from the first until one is not
    ternary: int
    basis: str  # what the model was trained on
    advisory: Level | None = None  # the first level that is low, once awareness has stayed low


@dataclass(frozen=True)
class Event:
    """A stretch of one task: from where awareness falls to level 0, to where it next does."""

    source: str
    start_s: float
    end_s: float
    peak_level: int
    basis: str
