"""What the tests of the platform share."""

import json
from contextlib import contextmanager

import numpy as np
import pytest
from google.protobuf.json_format import MessageToDict

from jobs import frames_in, result_in
from loadtests.servers import NotInstalledError
from loadtests.station import METADATA
from skyaid.boxes import iou
from skyaid.job import analyze
from skyaid.settings import Settings
from skyaid.v1 import jobs_pb2, jobs_pb2_grpc


@contextmanager
def or_skip():
    try:
        yield
    except NotInstalledError as error:
        pytest.skip(str(error))


def analysed(inputs, out, **settings):
    analyze(inputs, out, Settings(**{"models": "starter"} | settings))
    return result_in(out), frames_in(out)


def outcome(client, job_id):
    client.wait(job_id)
    return json.loads(client.file(job_id, "result.json")), client.frames(job_id)


def post(station, *paths, headers=None, **fields):
    files = [("files", (path.name, path.read_bytes())) for path in paths]
    return station.http.post("/v1/jobs", files=files, data=fields, headers=headers)


def pieces(path, **first):
    yield jobs_pb2.SubmitJobRequest(name=path.name, **first)
    with path.open("rb") as file:
        while data := file.read(2**18):
            yield jobs_pb2.SubmitJobRequest(data=data)


def jobs_stub(station):
    return Authorised(jobs_pb2_grpc.JobServiceStub(station.channel()))


class Authorised:
    def __init__(self, stub):
        self._stub = stub

    def __getattr__(self, name):
        return lambda request: getattr(self._stub, name)(request, metadata=METADATA, timeout=300)


def people_of(frame):
    """Of a message, in the form of frames.jsonl."""
    return [
        {
            "box": list(one.box),
            "score": one.score,
            "track": one.track,
            "likely": one.likely,
            "role": one.role or None,
            "flag": one.flag or None,
            "keypoints": [[joint.x, joint.y, joint.score] for joint in one.keypoints] or None,
            "depth": one.depth or None,
        }
        for one in frame.people
    ]


def record_of(frame):
    def whole(message):
        given = MessageToDict(message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)
        return dict.fromkeys(message.DESCRIPTOR.fields_by_name) | given

    return {name: getattr(frame, name) for name in ("source", "index", "t_s", "width", "height")} | {
        "people": people_of(frame),
        "awareness": whole(frame.awareness) if frame.HasField("awareness") else None,
        "cues": whole(frame.cues) if frame.HasField("cues") else None,
        "drone": {"box": list(frame.drone.box), "score": frame.drone.score} if frame.HasField("drone") else None,
        "awareness_reason": frame.awareness_reason or None,
    }


def differences(frames, expected):
    """The worst over all frames, for the people who score 0.5 in either; and the mean for awareness."""
    worst = dict.fromkeys(("box", "score", "awareness", "identities"), 0.0)
    assert [frame["index"] for frame in frames] == [frame["index"] for frame in expected]
    pairs, apart = set(), []
    for got, wanted in zip(frames, expected, strict=True):
        for these, those, order in ((got, wanted, 1), (wanted, got, -1)):
            for one in (one for one in these["people"] if one["score"] >= 0.5):
                overlap, _, twin = max(
                    (iou(np.array(one["box"]), np.array(p["box"])), p["track"], p) for p in those["people"]
                )
                worst["box"] = max(worst["box"], 1 - float(overlap))
                worst["score"] = max(worst["score"], abs(one["score"] - twin["score"]))
                pairs.add((one["track"], twin["track"])[::order])
                assert one["role"] == twin["role"]
        assert bool(got["awareness"]) == bool(wanted["awareness"])
        for level in ("perception", "comprehension", "projection") if got["awareness"] else ():
            apart.append(abs(got["awareness"][level] - wanted["awareness"][level]))
    worst["awareness"] = float(np.mean(apart or 0))
    worst["identities"] = len(pairs) - min(len({a for a, _ in pairs}), len({b for _, b in pairs}))
    return worst
