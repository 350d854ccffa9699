import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from skyaid.v1 import types_pb2 as _types_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Job(_message.Message):
    __slots__ = ("id", "status", "progress", "kind", "name", "mode", "created", "error", "follows")
    ID_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    CREATED_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    FOLLOWS_FIELD_NUMBER: _ClassVar[int]
    id: str
    status: str
    progress: float
    kind: str
    name: str
    mode: str
    created: _timestamp_pb2.Timestamp
    error: str
    follows: str
    def __init__(self, id: _Optional[str] = ..., status: _Optional[str] = ..., progress: _Optional[float] = ..., kind: _Optional[str] = ..., name: _Optional[str] = ..., mode: _Optional[str] = ..., created: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., error: _Optional[str] = ..., follows: _Optional[str] = ...) -> None: ...

class Result(_message.Message):
    __slots__ = ("format", "status", "mode", "models", "min_score", "sources", "coverage", "sightings", "events")
    class ModelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Model
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Model, _Mapping]] = ...) -> None: ...
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    MIN_SCORE_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    SIGHTINGS_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    format: int
    status: str
    mode: str
    models: _containers.MessageMap[str, Model]
    min_score: float
    sources: _containers.RepeatedCompositeFieldContainer[Source]
    coverage: Coverage
    sightings: _containers.RepeatedCompositeFieldContainer[Sighting]
    events: _containers.RepeatedCompositeFieldContainer[_types_pb2.Event]
    def __init__(self, format: _Optional[int] = ..., status: _Optional[str] = ..., mode: _Optional[str] = ..., models: _Optional[_Mapping[str, Model]] = ..., min_score: _Optional[float] = ..., sources: _Optional[_Iterable[_Union[Source, _Mapping]]] = ..., coverage: _Optional[_Union[Coverage, _Mapping]] = ..., sightings: _Optional[_Iterable[_Union[Sighting, _Mapping]]] = ..., events: _Optional[_Iterable[_Union[_types_pb2.Event, _Mapping]]] = ...) -> None: ...

class Model(_message.Message):
    __slots__ = ("name", "sha256", "basis")
    NAME_FIELD_NUMBER: _ClassVar[int]
    SHA256_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    name: str
    sha256: str
    basis: str
    def __init__(self, name: _Optional[str] = ..., sha256: _Optional[str] = ..., basis: _Optional[str] = ...) -> None: ...

class Source(_message.Message):
    __slots__ = ("name", "kind", "duration_s", "frames_analysed", "video")
    NAME_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    DURATION_S_FIELD_NUMBER: _ClassVar[int]
    FRAMES_ANALYSED_FIELD_NUMBER: _ClassVar[int]
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    name: str
    kind: str
    duration_s: float
    frames_analysed: int
    video: str
    def __init__(self, name: _Optional[str] = ..., kind: _Optional[str] = ..., duration_s: _Optional[float] = ..., frames_analysed: _Optional[int] = ..., video: _Optional[str] = ...) -> None: ...

class Coverage(_message.Message):
    __slots__ = ("duration_s", "analysed_s", "interval_s", "frames_analysed", "gaps", "searched_m2", "too_small_m2")
    DURATION_S_FIELD_NUMBER: _ClassVar[int]
    ANALYSED_S_FIELD_NUMBER: _ClassVar[int]
    INTERVAL_S_FIELD_NUMBER: _ClassVar[int]
    FRAMES_ANALYSED_FIELD_NUMBER: _ClassVar[int]
    GAPS_FIELD_NUMBER: _ClassVar[int]
    SEARCHED_M2_FIELD_NUMBER: _ClassVar[int]
    TOO_SMALL_M2_FIELD_NUMBER: _ClassVar[int]
    duration_s: float
    analysed_s: float
    interval_s: float
    frames_analysed: int
    gaps: _containers.RepeatedCompositeFieldContainer[Gap]
    searched_m2: float
    too_small_m2: float
    def __init__(self, duration_s: _Optional[float] = ..., analysed_s: _Optional[float] = ..., interval_s: _Optional[float] = ..., frames_analysed: _Optional[int] = ..., gaps: _Optional[_Iterable[_Union[Gap, _Mapping]]] = ..., searched_m2: _Optional[float] = ..., too_small_m2: _Optional[float] = ...) -> None: ...

class Gap(_message.Message):
    __slots__ = ("source", "start_s", "end_s", "reason")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    START_S_FIELD_NUMBER: _ClassVar[int]
    END_S_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    source: str
    start_s: float
    end_s: float
    reason: str
    def __init__(self, source: _Optional[str] = ..., start_s: _Optional[float] = ..., end_s: _Optional[float] = ..., reason: _Optional[str] = ...) -> None: ...

class Sighting(_message.Message):
    __slots__ = ("id", "score", "source", "first_s", "last_s", "frames", "best_index", "best_s", "box", "crop", "crop_box", "position", "position_reason", "review", "second_look", "also", "rank", "likely")
    ID_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    FIRST_S_FIELD_NUMBER: _ClassVar[int]
    LAST_S_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    BEST_INDEX_FIELD_NUMBER: _ClassVar[int]
    BEST_S_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    CROP_FIELD_NUMBER: _ClassVar[int]
    CROP_BOX_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    POSITION_REASON_FIELD_NUMBER: _ClassVar[int]
    REVIEW_FIELD_NUMBER: _ClassVar[int]
    SECOND_LOOK_FIELD_NUMBER: _ClassVar[int]
    ALSO_FIELD_NUMBER: _ClassVar[int]
    RANK_FIELD_NUMBER: _ClassVar[int]
    LIKELY_FIELD_NUMBER: _ClassVar[int]
    id: int
    score: float
    source: str
    first_s: float
    last_s: float
    frames: int
    best_index: int
    best_s: float
    box: _containers.RepeatedScalarFieldContainer[float]
    crop: str
    crop_box: _containers.RepeatedScalarFieldContainer[float]
    position: Position
    position_reason: str
    review: Decision
    second_look: SecondLook
    also: _containers.RepeatedCompositeFieldContainer[Sighting]
    rank: int
    likely: bool
    def __init__(self, id: _Optional[int] = ..., score: _Optional[float] = ..., source: _Optional[str] = ..., first_s: _Optional[float] = ..., last_s: _Optional[float] = ..., frames: _Optional[int] = ..., best_index: _Optional[int] = ..., best_s: _Optional[float] = ..., box: _Optional[_Iterable[float]] = ..., crop: _Optional[str] = ..., crop_box: _Optional[_Iterable[float]] = ..., position: _Optional[_Union[Position, _Mapping]] = ..., position_reason: _Optional[str] = ..., review: _Optional[_Union[Decision, _Mapping]] = ..., second_look: _Optional[_Union[SecondLook, _Mapping]] = ..., also: _Optional[_Iterable[_Union[Sighting, _Mapping]]] = ..., rank: _Optional[int] = ..., likely: _Optional[bool] = ...) -> None: ...

class Decision(_message.Message):
    __slots__ = ("verdict", "note")
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    verdict: str
    note: str
    def __init__(self, verdict: _Optional[str] = ..., note: _Optional[str] = ...) -> None: ...

class SecondLook(_message.Message):
    __slots__ = ("lat", "lon", "height_m", "datum")
    LAT_FIELD_NUMBER: _ClassVar[int]
    LON_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_M_FIELD_NUMBER: _ClassVar[int]
    DATUM_FIELD_NUMBER: _ClassVar[int]
    lat: float
    lon: float
    height_m: int
    datum: str
    def __init__(self, lat: _Optional[float] = ..., lon: _Optional[float] = ..., height_m: _Optional[int] = ..., datum: _Optional[str] = ...) -> None: ...

class Position(_message.Message):
    __slots__ = ("lat", "lon", "error_m", "method", "note")
    LAT_FIELD_NUMBER: _ClassVar[int]
    LON_FIELD_NUMBER: _ClassVar[int]
    ERROR_M_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    lat: float
    lon: float
    error_m: float
    method: str
    note: str
    def __init__(self, lat: _Optional[float] = ..., lon: _Optional[float] = ..., error_m: _Optional[float] = ..., method: _Optional[str] = ..., note: _Optional[str] = ...) -> None: ...

class SubmitJobRequest(_message.Message):
    __slots__ = ("options", "idempotency_key", "name", "use", "data")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    IDEMPOTENCY_KEY_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    USE_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    options: _types_pb2.Options
    idempotency_key: str
    name: str
    use: str
    data: bytes
    def __init__(self, options: _Optional[_Union[_types_pb2.Options, _Mapping]] = ..., idempotency_key: _Optional[str] = ..., name: _Optional[str] = ..., use: _Optional[str] = ..., data: _Optional[bytes] = ...) -> None: ...

class SubmitJobResponse(_message.Message):
    __slots__ = ("job",)
    JOB_FIELD_NUMBER: _ClassVar[int]
    job: Job
    def __init__(self, job: _Optional[_Union[Job, _Mapping]] = ...) -> None: ...

class StartStreamRequest(_message.Message):
    __slots__ = ("url", "name", "options", "idempotency_key")
    URL_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    IDEMPOTENCY_KEY_FIELD_NUMBER: _ClassVar[int]
    url: str
    name: str
    options: _types_pb2.Options
    idempotency_key: str
    def __init__(self, url: _Optional[str] = ..., name: _Optional[str] = ..., options: _Optional[_Union[_types_pb2.Options, _Mapping]] = ..., idempotency_key: _Optional[str] = ...) -> None: ...

class StartStreamResponse(_message.Message):
    __slots__ = ("job",)
    JOB_FIELD_NUMBER: _ClassVar[int]
    job: Job
    def __init__(self, job: _Optional[_Union[Job, _Mapping]] = ...) -> None: ...

class AnalyzeFramesRequest(_message.Message):
    __slots__ = ("options", "name", "drop_when_behind", "image", "t_s")
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    DROP_WHEN_BEHIND_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    T_S_FIELD_NUMBER: _ClassVar[int]
    options: _types_pb2.Options
    name: str
    drop_when_behind: bool
    image: bytes
    t_s: float
    def __init__(self, options: _Optional[_Union[_types_pb2.Options, _Mapping]] = ..., name: _Optional[str] = ..., drop_when_behind: _Optional[bool] = ..., image: _Optional[bytes] = ..., t_s: _Optional[float] = ...) -> None: ...

class AnalyzeFramesResponse(_message.Message):
    __slots__ = ("job_id", "index", "frame", "error", "delay_s")
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    DELAY_S_FIELD_NUMBER: _ClassVar[int]
    job_id: str
    index: int
    frame: _types_pb2.Frame
    error: FrameError
    delay_s: float
    def __init__(self, job_id: _Optional[str] = ..., index: _Optional[int] = ..., frame: _Optional[_Union[_types_pb2.Frame, _Mapping]] = ..., error: _Optional[_Union[FrameError, _Mapping]] = ..., delay_s: _Optional[float] = ...) -> None: ...

class FrameError(_message.Message):
    __slots__ = ("code", "message")
    CODE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    code: int
    message: str
    def __init__(self, code: _Optional[int] = ..., message: _Optional[str] = ...) -> None: ...

class GetJobRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class GetJobResponse(_message.Message):
    __slots__ = ("job",)
    JOB_FIELD_NUMBER: _ClassVar[int]
    job: Job
    def __init__(self, job: _Optional[_Union[Job, _Mapping]] = ...) -> None: ...

class ListJobsRequest(_message.Message):
    __slots__ = ("status", "offset", "limit")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    status: str
    offset: int
    limit: int
    def __init__(self, status: _Optional[str] = ..., offset: _Optional[int] = ..., limit: _Optional[int] = ...) -> None: ...

class ListJobsResponse(_message.Message):
    __slots__ = ("jobs",)
    JOBS_FIELD_NUMBER: _ClassVar[int]
    jobs: _containers.RepeatedCompositeFieldContainer[Job]
    def __init__(self, jobs: _Optional[_Iterable[_Union[Job, _Mapping]]] = ...) -> None: ...

class WatchJobRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class WatchJobResponse(_message.Message):
    __slots__ = ("job", "sighting", "frame")
    JOB_FIELD_NUMBER: _ClassVar[int]
    SIGHTING_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    job: Job
    sighting: Sighting
    frame: _types_pb2.Frame
    def __init__(self, job: _Optional[_Union[Job, _Mapping]] = ..., sighting: _Optional[_Union[Sighting, _Mapping]] = ..., frame: _Optional[_Union[_types_pb2.Frame, _Mapping]] = ...) -> None: ...

class CancelJobRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class CancelJobResponse(_message.Message):
    __slots__ = ("job",)
    JOB_FIELD_NUMBER: _ClassVar[int]
    job: Job
    def __init__(self, job: _Optional[_Union[Job, _Mapping]] = ...) -> None: ...

class DeleteJobRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class DeleteJobResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetResultRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class GetResultResponse(_message.Message):
    __slots__ = ("result",)
    RESULT_FIELD_NUMBER: _ClassVar[int]
    result: Result
    def __init__(self, result: _Optional[_Union[Result, _Mapping]] = ...) -> None: ...

class ListFramesRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class ListFramesResponse(_message.Message):
    __slots__ = ("frame",)
    FRAME_FIELD_NUMBER: _ClassVar[int]
    frame: _types_pb2.Frame
    def __init__(self, frame: _Optional[_Union[_types_pb2.Frame, _Mapping]] = ...) -> None: ...

class SetRolesRequest(_message.Message):
    __slots__ = ("id", "roles")
    ID_FIELD_NUMBER: _ClassVar[int]
    ROLES_FIELD_NUMBER: _ClassVar[int]
    id: str
    roles: str
    def __init__(self, id: _Optional[str] = ..., roles: _Optional[str] = ...) -> None: ...

class SetRolesResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ReadFileRequest(_message.Message):
    __slots__ = ("id", "name")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ...) -> None: ...

class ReadFileResponse(_message.Message):
    __slots__ = ("data",)
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...
