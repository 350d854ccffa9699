from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Mode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    MODE_UNSPECIFIED: _ClassVar[Mode]
    MODE_SEARCH: _ClassVar[Mode]
    MODE_ASSIST: _ClassVar[Mode]
MODE_UNSPECIFIED: Mode
MODE_SEARCH: Mode
MODE_ASSIST: Mode

class Options(_message.Message):
    __slots__ = ("mode", "every_frame", "min_score", "telemetry_offset", "gps_order", "takeoff_elevation", "gimbal_pitch", "gimbal_heading", "focal_35mm", "roles", "advisories")
    MODE_FIELD_NUMBER: _ClassVar[int]
    EVERY_FRAME_FIELD_NUMBER: _ClassVar[int]
    MIN_SCORE_FIELD_NUMBER: _ClassVar[int]
    TELEMETRY_OFFSET_FIELD_NUMBER: _ClassVar[int]
    GPS_ORDER_FIELD_NUMBER: _ClassVar[int]
    TAKEOFF_ELEVATION_FIELD_NUMBER: _ClassVar[int]
    GIMBAL_PITCH_FIELD_NUMBER: _ClassVar[int]
    GIMBAL_HEADING_FIELD_NUMBER: _ClassVar[int]
    FOCAL_35MM_FIELD_NUMBER: _ClassVar[int]
    ROLES_FIELD_NUMBER: _ClassVar[int]
    ADVISORIES_FIELD_NUMBER: _ClassVar[int]
    mode: Mode
    every_frame: bool
    min_score: float
    telemetry_offset: float
    gps_order: str
    takeoff_elevation: float
    gimbal_pitch: float
    gimbal_heading: float
    focal_35mm: float
    roles: str
    advisories: bool
    def __init__(self, mode: _Optional[_Union[Mode, str]] = ..., every_frame: _Optional[bool] = ..., min_score: _Optional[float] = ..., telemetry_offset: _Optional[float] = ..., gps_order: _Optional[str] = ..., takeoff_elevation: _Optional[float] = ..., gimbal_pitch: _Optional[float] = ..., gimbal_heading: _Optional[float] = ..., focal_35mm: _Optional[float] = ..., roles: _Optional[str] = ..., advisories: _Optional[bool] = ...) -> None: ...

class Person(_message.Message):
    __slots__ = ("box", "score", "track", "role", "keypoints", "depth", "flag", "likely")
    BOX_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    TRACK_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    KEYPOINTS_FIELD_NUMBER: _ClassVar[int]
    DEPTH_FIELD_NUMBER: _ClassVar[int]
    FLAG_FIELD_NUMBER: _ClassVar[int]
    LIKELY_FIELD_NUMBER: _ClassVar[int]
    box: _containers.RepeatedScalarFieldContainer[float]
    score: float
    track: int
    role: str
    keypoints: _containers.RepeatedCompositeFieldContainer[Keypoint]
    depth: float
    flag: str
    likely: bool
    def __init__(self, box: _Optional[_Iterable[float]] = ..., score: _Optional[float] = ..., track: _Optional[int] = ..., role: _Optional[str] = ..., keypoints: _Optional[_Iterable[_Union[Keypoint, _Mapping]]] = ..., depth: _Optional[float] = ..., flag: _Optional[str] = ..., likely: _Optional[bool] = ...) -> None: ...

class Cues(_message.Message):
    __slots__ = ("facing_patient", "facing_drone", "distance", "approaching", "kneeling", "hands_at_patient", "standing_idle")
    FACING_PATIENT_FIELD_NUMBER: _ClassVar[int]
    FACING_DRONE_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_FIELD_NUMBER: _ClassVar[int]
    APPROACHING_FIELD_NUMBER: _ClassVar[int]
    KNEELING_FIELD_NUMBER: _ClassVar[int]
    HANDS_AT_PATIENT_FIELD_NUMBER: _ClassVar[int]
    STANDING_IDLE_FIELD_NUMBER: _ClassVar[int]
    facing_patient: bool
    facing_drone: bool
    distance: float
    approaching: bool
    kneeling: bool
    hands_at_patient: bool
    standing_idle: bool
    def __init__(self, facing_patient: _Optional[bool] = ..., facing_drone: _Optional[bool] = ..., distance: _Optional[float] = ..., approaching: _Optional[bool] = ..., kneeling: _Optional[bool] = ..., hands_at_patient: _Optional[bool] = ..., standing_idle: _Optional[bool] = ...) -> None: ...

class Keypoint(_message.Message):
    __slots__ = ("x", "y", "score")
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    x: float
    y: float
    score: float
    def __init__(self, x: _Optional[float] = ..., y: _Optional[float] = ..., score: _Optional[float] = ...) -> None: ...

class Awareness(_message.Message):
    __slots__ = ("perception", "comprehension", "projection", "level", "ternary", "basis", "advisory")
    PERCEPTION_FIELD_NUMBER: _ClassVar[int]
    COMPREHENSION_FIELD_NUMBER: _ClassVar[int]
    PROJECTION_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    TERNARY_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    ADVISORY_FIELD_NUMBER: _ClassVar[int]
    perception: float
    comprehension: float
    projection: float
    level: int
    ternary: int
    basis: str
    advisory: str
    def __init__(self, perception: _Optional[float] = ..., comprehension: _Optional[float] = ..., projection: _Optional[float] = ..., level: _Optional[int] = ..., ternary: _Optional[int] = ..., basis: _Optional[str] = ..., advisory: _Optional[str] = ...) -> None: ...

class Event(_message.Message):
    __slots__ = ("source", "start_s", "end_s", "peak_level", "basis")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    START_S_FIELD_NUMBER: _ClassVar[int]
    END_S_FIELD_NUMBER: _ClassVar[int]
    PEAK_LEVEL_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    source: str
    start_s: float
    end_s: float
    peak_level: int
    basis: str
    def __init__(self, source: _Optional[str] = ..., start_s: _Optional[float] = ..., end_s: _Optional[float] = ..., peak_level: _Optional[int] = ..., basis: _Optional[str] = ...) -> None: ...

class Frame(_message.Message):
    __slots__ = ("source", "index", "t_s", "width", "height", "people", "awareness", "awareness_reason", "cues", "drone")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    T_S_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    AWARENESS_FIELD_NUMBER: _ClassVar[int]
    AWARENESS_REASON_FIELD_NUMBER: _ClassVar[int]
    CUES_FIELD_NUMBER: _ClassVar[int]
    DRONE_FIELD_NUMBER: _ClassVar[int]
    source: str
    index: int
    t_s: float
    width: int
    height: int
    people: _containers.RepeatedCompositeFieldContainer[Person]
    awareness: Awareness
    awareness_reason: str
    cues: Cues
    drone: Person
    def __init__(self, source: _Optional[str] = ..., index: _Optional[int] = ..., t_s: _Optional[float] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., people: _Optional[_Iterable[_Union[Person, _Mapping]]] = ..., awareness: _Optional[_Union[Awareness, _Mapping]] = ..., awareness_reason: _Optional[str] = ..., cues: _Optional[_Union[Cues, _Mapping]] = ..., drone: _Optional[_Union[Person, _Mapping]] = ...) -> None: ...
