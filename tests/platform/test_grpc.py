import threading

import grpc
import numpy as np
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from footage import straight_decode
from loadtests.servers import until
from sample import scenes
from served import Authorised, jobs_stub, outcome, people_of, pieces, record_of
from skyaid.v1 import jobs_pb2 as pb
from skyaid.v1 import stages_pb2, stages_pb2_grpc, types_pb2

ASSIST = types_pb2.Options(mode=types_pb2.MODE_ASSIST)


def code_of(call):
    with pytest.raises(grpc.RpcError) as raised:
        call()
    return raised.value.code().name


@pytest.fixture(scope="module")
def stages(station):
    names = ("Detection", "Tracking", "Verification", "Depth", "Pose", "Graph", "Awareness")
    return [Authorised(getattr(stages_pb2_grpc, f"{name}ServiceStub")(station.channel())) for name in names]


@pytest.fixture(scope="module")
def drill(first_aid, expected, encoded):
    """The frames that `analyze` chooses, as PNG, with what it makes of each."""
    pixels = straight_decode(first_aid)
    return [(encoded(pixels[frame["index"]]), frame) for frame in expected(first_aid, "assist")[1]]


def test_an_uploaded_job_is_identical_to_analyze(station, first_aid, expected):
    stub, (result, frames) = jobs_stub(station), expected(first_aid, "assist")
    job = stub.SubmitJob(pieces(first_aid, options=ASSIST, idempotency_key="drill")).job
    updates = list(stub.WatchJob(pb.WatchJobRequest(id=job.id)))
    assert updates[-1].job.status == "complete"
    assert [record_of(one.frame) for one in stub.ListFrames(pb.ListFramesRequest(id=job.id))] == frames
    got = stub.GetResult(pb.GetResultRequest(id=job.id)).result
    assert [(one.id, one.score) for one in got.sightings] == [(one["id"], one["score"]) for one in result["sightings"]]
    assert [one.basis for one in got.events] == ["simulation"] * len(result["events"])
    assert next(stub.ReadFile(pb.ReadFileRequest(id=job.id, name=got.sightings[0].crop))).data[:2] == b"\xff\xd8"
    assert stub.SubmitJob(pieces(first_aid, options=ASSIST, idempotency_key="drill")).job.id == job.id
    assert job.id in [one.id for one in stub.ListJobs(pb.ListJobsRequest(status="complete")).jobs]
    stub.DeleteJob(pb.DeleteJobRequest(id=job.id))
    assert code_of(lambda: stub.GetJob(pb.GetJobRequest(id=job.id))) == "NOT_FOUND"


def test_an_upload_that_breaks_off_makes_no_job(station, fly_over):
    def broken():
        yield pb.SubmitJobRequest(name="half.mp4", data=fly_over.read_bytes()[:5000])
        threading.Event().wait(0.2)
        raise OSError

    before = set((station.folder / "data/jobs").glob("*"))
    for _ in range(5):
        code_of(lambda: jobs_stub(station).SubmitJob(broken()))
    until(lambda: set((station.folder / "data/jobs").glob("*")) == before, 10)
    assert "half.mp4" not in [job.name for job in station.client.jobs()]


def test_frames_on_a_stream_give_what_the_file_gives(station, drill):
    sent = (pb.AnalyzeFramesRequest(options=ASSIST, image=image, t_s=frame["t_s"]) for image, frame in drill)
    answers = list(jobs_stub(station).AnalyzeFrames(sent))
    assert [answer.index for answer in answers] == list(range(len(drill)))
    for answer, (_, frame) in zip(answers, drill, strict=True):
        assert record_of(answer.frame) == frame | {"source": "frames", "index": answer.index}
    result, frames = outcome(station.client, answers[0].job_id)
    assert result["status"] == "complete"
    assert frames == [record_of(answer.frame) for answer in answers]


def test_a_bad_frame_fails_alone_and_a_4k_frame_passes(station, photo, encoded):
    large = encoded(next(scenes.fly_over(1, (3840, 2160))), "BMP")
    images = [photo.read_bytes(), b"text", large]
    answers = list(jobs_stub(station).AnalyzeFrames(pb.AnalyzeFramesRequest(image=image) for image in images))
    assert [answer.WhichOneof("outcome") for answer in answers] == ["frame", "error", "frame"]
    assert answers[1].error.code == grpc.StatusCode.INVALID_ARGUMENT.value[0]
    assert (answers[2].frame.width, len(answers[2].frame.people) >= 3) == (3840, True)
    assert outcome(station.client, answers[0].job_id)[0]["status"] == "partial"


def test_a_sender_that_allows_drops_is_told_of_each(station, encoded):
    image = encoded(next(scenes.fly_over(1, (1920, 1080))), "JPEG")
    sent = (pb.AnalyzeFramesRequest(image=image, t_s=n / 2, drop_when_behind=True) for n in range(150))
    answers = list(jobs_stub(station).AnalyzeFrames(sent))
    assert [answer.index for answer in answers] == list(range(150))
    dropped = [answer for answer in answers if answer.error.code == grpc.StatusCode.RESOURCE_EXHAUSTED.value[0]]
    result, frames = outcome(station.client, answers[0].job_id)
    assert len(dropped) + len(frames) == 150
    assert dropped
    assert result["status"] == "partial"
    for answer in dropped:
        assert any(gap["start_s"] <= answer.index / 2 <= gap["end_s"] for gap in result["coverage"]["gaps"])


@pytest.mark.long
def test_the_stages_called_alone_give_the_chains_result(stages, drill):
    detection, tracking, verification, depth, pose, graph, awareness = stages
    tracks = evidence = roles = window = b""
    for image, frame in drill:
        t_s, found = frame["t_s"], detection.Detect(stages_pb2.DetectRequest(image=image, options=ASSIST))
        tracked = tracking.Track(stages_pb2.TrackRequest(state=tracks, t_s=t_s, cues=found.cues, options=ASSIST))
        verified = verification.Verify(
            stages_pb2.VerifyRequest(state=evidence, t_s=t_s, image=image, people=tracked.people)
        )
        people = depth.EstimateDepth(stages_pb2.EstimateDepthRequest(image=image, people=verified.people)).people
        people = pose.EstimatePose(stages_pb2.EstimatePoseRequest(image=image, people=people)).people
        scene = graph.Embed(stages_pb2.EmbedRequest(state=roles, t_s=t_s, people=people, drones=found.drones))
        bystander = scene.bystander if scene.HasField("bystander") else None
        asked = stages_pb2.AssessRequest(state=window, t_s=t_s, features=scene.features, bystander=bystander)
        assessed = awareness.Assess(asked)
        tracks, evidence, roles, window = tracked.state, verified.state, scene.state, assessed.state
        for got, wanted in zip(people_of(scene), frame["people"], strict=True):
            assert all(got[name] == wanted[name] for name in ("box", "track", "likely", "role"))
            assert got["depth"] == pytest.approx(wanted["depth"], rel=0.01)
        assert assessed.HasField("awareness") == bool(frame["awareness"])
        if frame["awareness"]:  # boxes are rounded between the calls
            assert assessed.awareness.perception == pytest.approx(frame["awareness"]["perception"], abs=0.1)
    assert frame["awareness"]


def test_boxes_from_any_detector_are_tracked(stages):
    state, ids = b"", []
    for step in range(3):
        people = [types_pb2.Person(box=[x + 5 * step, 10, x + 20 + 5 * step, 60], score=0.9) for x in (10, 300)]
        answer = stages[1].Track(stages_pb2.TrackRequest(state=state, t_s=step / 5, people=people))
        state, ids = answer.state, [*ids, [one.track for one in sorted(answer.people, key=lambda one: one.box[0])]]
    assert ids == [[1, 2]] * 3


def test_status_codes(station, stages):
    stub, nan = jobs_stub(station), types_pb2.Person(box=[0, 0, np.nan, 9])
    calls = {
        "INVALID_ARGUMENT": [
            lambda: stages[0].Detect(stages_pb2.DetectRequest(image=b"text")),
            lambda: stages[1].Track(stages_pb2.TrackRequest(state=b"{")),
            lambda: stages[1].Track(stages_pb2.TrackRequest(people=[nan])),
            lambda: stages[6].Assess(stages_pb2.AssessRequest(features=[1.0])),
            lambda: stub.SubmitJob(iter([])),
            lambda: stub.SubmitJob(iter([pb.SubmitJobRequest(name="a", options=types_pb2.Options(mode=7))])),
            lambda: list(stub.AnalyzeFrames(pb.AnalyzeFramesRequest(image=b"a", t_s=1) for _ in range(2))),
        ],
        "NOT_FOUND": [
            lambda: stub.GetJob(pb.GetJobRequest(id="..")),
            lambda: list(stub.WatchJob(pb.WatchJobRequest())),
        ],
        "PERMISSION_DENIED": [lambda: stub.StartStream(pb.StartStreamRequest(url="rtsp://localhost/a"))],
    }
    for code, some in calls.items():
        assert [code_of(call) for call in some] == [code] * len(some)


def test_health_needs_no_token(station):
    health = health_pb2_grpc.HealthStub(station.channel())
    for service in ("", "skyaid.v1.PoseService"):
        request = health_pb2.HealthCheckRequest(service=service)
        assert until(lambda request=request: health.Check(request).status == health_pb2.HealthCheckResponse.SERVING)
