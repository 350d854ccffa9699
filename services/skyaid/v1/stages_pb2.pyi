from skyaid.v1 import types_pb2 as _types_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class DetectRequest(_message.Message):
    __slots__ = ("image", "options")
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    image: bytes
    options: _types_pb2.Options
    def __init__(self, image: _Optional[bytes] = ..., options: _Optional[_Union[_types_pb2.Options, _Mapping]] = ...) -> None: ...

class DetectResponse(_message.Message):
    __slots__ = ("width", "height", "people", "drones", "cues", "model")
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    DRONES_FIELD_NUMBER: _ClassVar[int]
    CUES_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    width: int
    height: int
    people: _containers.RepeatedCompositeFieldContainer[_types_pb2.Person]
    drones: _containers.RepeatedCompositeFieldContainer[_types_pb2.Person]
    cues: bytes
    model: str
    def __init__(self, width: _Optional[int] = ..., height: _Optional[int] = ..., people: _Optional[_Iterable[_Union[_types_pb2.Person, _Mapping]]] = ..., drones: _Optional[_Iterable[_Union[_types_pb2.Person, _Mapping]]] = ..., cues: _Optional[bytes] = ..., model: _Optional[str] = ...) -> None: ...

class TrackRequest(_message.Message):
    __slots__ = ("state", "t_s", "cues", "people", "options")
    STATE_FIELD_NUMBER: _ClassVar[int]
    T_S_FIELD_NUMBER: _ClassVar[int]
    CUES_FIELD_NUMBER: _ClassVar[int]
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    state: bytes
    t_s: float
    cues: bytes
    people: _containers.RepeatedCompositeFieldContainer[_types_pb2.Person]
    options: _types_pb2.Options
    def __init__(self, state: _Optional[bytes] = ..., t_s: _Optional[float] = ..., cues: _Optional[bytes] = ..., people: _Optional[_Iterable[_Union[_types_pb2.Person, _Mapping]]] = ..., options: _Optional[_Union[_types_pb2.Options, _Mapping]] = ...) -> None: ...

class TrackResponse(_message.Message):
    __slots__ = ("state", "people")
    STATE_FIELD_NUMBER: _ClassVar[int]
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    state: bytes
    people: _containers.RepeatedCompositeFieldContainer[_types_pb2.Person]
    def __init__(self, state: _Optional[bytes] = ..., people: _Optional[_Iterable[_Union[_types_pb2.Person, _Mapping]]] = ...) -> None: ...

class VerifyRequest(_message.Message):
    __slots__ = ("state", "t_s", "image", "people", "options")
    STATE_FIELD_NUMBER: _ClassVar[int]
    T_S_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    state: bytes
    t_s: float
    image: bytes
    people: _containers.RepeatedCompositeFieldContainer[_types_pb2.Person]
    options: _types_pb2.Options
    def __init__(self, state: _Optional[bytes] = ..., t_s: _Optional[float] = ..., image: _Optional[bytes] = ..., people: _Optional[_Iterable[_Union[_types_pb2.Person, _Mapping]]] = ..., options: _Optional[_Union[_types_pb2.Options, _Mapping]] = ...) -> None: ...

class VerifyResponse(_message.Message):
    __slots__ = ("state", "people")
    STATE_FIELD_NUMBER: _ClassVar[int]
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    state: bytes
    people: _containers.RepeatedCompositeFieldContainer[_types_pb2.Person]
    def __init__(self, state: _Optional[bytes] = ..., people: _Optional[_Iterable[_Union[_types_pb2.Person, _Mapping]]] = ...) -> None: ...

class EstimateDepthRequest(_message.Message):
    __slots__ = ("image", "people")
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    image: bytes
    people: _containers.RepeatedCompositeFieldContainer[_types_pb2.Person]
    def __init__(self, image: _Optional[bytes] = ..., people: _Optional[_Iterable[_Union[_types_pb2.Person, _Mapping]]] = ...) -> None: ...

class EstimateDepthResponse(_message.Message):
    __slots__ = ("people",)
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    people: _containers.RepeatedCompositeFieldContainer[_types_pb2.Person]
    def __init__(self, people: _Optional[_Iterable[_Union[_types_pb2.Person, _Mapping]]] = ...) -> None: ...

class EstimatePoseRequest(_message.Message):
    __slots__ = ("image", "people")
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    image: bytes
    people: _containers.RepeatedCompositeFieldContainer[_types_pb2.Person]
    def __init__(self, image: _Optional[bytes] = ..., people: _Optional[_Iterable[_Union[_types_pb2.Person, _Mapping]]] = ...) -> None: ...

class EstimatePoseResponse(_message.Message):
    __slots__ = ("people",)
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    people: _containers.RepeatedCompositeFieldContainer[_types_pb2.Person]
    def __init__(self, people: _Optional[_Iterable[_Union[_types_pb2.Person, _Mapping]]] = ...) -> None: ...

class EmbedRequest(_message.Message):
    __slots__ = ("state", "t_s", "people", "drones", "options")
    STATE_FIELD_NUMBER: _ClassVar[int]
    T_S_FIELD_NUMBER: _ClassVar[int]
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    DRONES_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    state: bytes
    t_s: float
    people: _containers.RepeatedCompositeFieldContainer[_types_pb2.Person]
    drones: _containers.RepeatedCompositeFieldContainer[_types_pb2.Person]
    options: _types_pb2.Options
    def __init__(self, state: _Optional[bytes] = ..., t_s: _Optional[float] = ..., people: _Optional[_Iterable[_Union[_types_pb2.Person, _Mapping]]] = ..., drones: _Optional[_Iterable[_Union[_types_pb2.Person, _Mapping]]] = ..., options: _Optional[_Union[_types_pb2.Options, _Mapping]] = ...) -> None: ...

class EmbedResponse(_message.Message):
    __slots__ = ("state", "people", "features", "reason", "bystander", "cues")
    STATE_FIELD_NUMBER: _ClassVar[int]
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    BYSTANDER_FIELD_NUMBER: _ClassVar[int]
    CUES_FIELD_NUMBER: _ClassVar[int]
    state: bytes
    people: _containers.RepeatedCompositeFieldContainer[_types_pb2.Person]
    features: _containers.RepeatedScalarFieldContainer[float]
    reason: str
    bystander: int
    cues: _types_pb2.Cues
    def __init__(self, state: _Optional[bytes] = ..., people: _Optional[_Iterable[_Union[_types_pb2.Person, _Mapping]]] = ..., features: _Optional[_Iterable[float]] = ..., reason: _Optional[str] = ..., bystander: _Optional[int] = ..., cues: _Optional[_Union[_types_pb2.Cues, _Mapping]] = ...) -> None: ...

class AssessRequest(_message.Message):
    __slots__ = ("state", "t_s", "features", "bystander", "options")
    STATE_FIELD_NUMBER: _ClassVar[int]
    T_S_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    BYSTANDER_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    state: bytes
    t_s: float
    features: _containers.RepeatedScalarFieldContainer[float]
    bystander: int
    options: _types_pb2.Options
    def __init__(self, state: _Optional[bytes] = ..., t_s: _Optional[float] = ..., features: _Optional[_Iterable[float]] = ..., bystander: _Optional[int] = ..., options: _Optional[_Union[_types_pb2.Options, _Mapping]] = ...) -> None: ...

class AssessResponse(_message.Message):
    __slots__ = ("state", "awareness", "events")
    STATE_FIELD_NUMBER: _ClassVar[int]
    AWARENESS_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    state: bytes
    awareness: _types_pb2.Awareness
    events: _containers.RepeatedCompositeFieldContainer[_types_pb2.Event]
    def __init__(self, state: _Optional[bytes] = ..., awareness: _Optional[_Union[_types_pb2.Awareness, _Mapping]] = ..., events: _Optional[_Iterable[_Union[_types_pb2.Event, _Mapping]]] = ...) -> None: ...
