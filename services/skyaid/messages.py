"""Between the messages and the records of the job folder, which have the same fields."""

from typing import Any

from google.protobuf.json_format import ParseDict
from google.protobuf.message import Message

from skyaid.v1 import types_pb2

MODES = {types_pb2.MODE_SEARCH: "search", types_pb2.MODE_ASSIST: "assist"}


def message_of[M: Message](kind: type[M], record: dict[str, Any]) -> M:
    return ParseDict(record, kind(), ignore_unknown_fields=True)


def person_message(record: dict[str, Any]) -> types_pb2.Person:
    joints = [types_pb2.Keypoint(x=x, y=y, score=score) for x, y, score in record["keypoints"] or []]
    return types_pb2.Person(**dict[str, Any](record, keypoints=joints))


def frame_message(record: dict[str, Any]) -> types_pb2.Frame:
    frame = message_of(types_pb2.Frame, record | {"people": []})
    frame.people.extend(map(person_message, record["people"]))
    return frame


def given_options(message: types_pb2.Options) -> dict[str, Any]:
    given = {field.name: value for field, value in message.ListFields()}
    return given | ({"mode": MODES.get(message.mode, message.mode)} if message.mode else {})


def options_message(given: dict[str, Any]) -> types_pb2.Options:
    modes = {name: number for number, name in MODES.items()}
    return types_pb2.Options(**dict[str, Any](given, mode=modes.get(given.get("mode") or "")))
