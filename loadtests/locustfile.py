"""Locust's users. `python -m loadtests.load` runs them, and gives them the LOAD_* variables."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import grpc
import grpc.experimental.gevent
from locust import HttpUser, User, between, task

from skyaid.v1 import jobs_pb2, jobs_pb2_grpc

grpc.experimental.gevent.init_gevent()

AUTHORIZATION = {"authorization": f"Bearer {os.environ.get('SKYAID_TOKEN')}"}
FRAMES_A_CALL, INTERVAL_S, STREAM_S = 10, 0.5, 20


def _report(user: User, name: str, took_s: float, fault: str | None = None) -> None:
    exception = RuntimeError(fault) if fault else None
    user.environment.events.request.fire(
        request_type="skyaid", name=name, response_time=1000 * took_s, response_length=0, exception=exception
    )


class Uploads(HttpUser):
    """Sends a clip, waits for its result, and deletes it."""

    wait_time = between(0.5, 2)

    @task
    def submit(self) -> None:
        started, files = time.monotonic(), {"files": ("clip.mp4", Path(os.environ["LOAD_CLIP"]).read_bytes())}
        answer = self.client.post("/v1/jobs", files=files, headers=AUTHORIZATION)
        if not answer.ok:
            return time.sleep(float(answer.headers.get("retry-after", 1)))
        job, status = f"/v1/jobs/{answer.json()['id']}", "queued"
        try:
            while status in ("queued", "running"):
                time.sleep(0.5)
                status = self.client.get(job, headers=AUTHORIZATION, name="/v1/jobs/{id}").json().get("status")
            _report(self, "whole job", time.monotonic() - started, None if status == "complete" else status)
        finally:
            self.client.delete(job, headers=AUTHORIZATION, name="/v1/jobs/{id}")


class Frames(User):
    """Sends two frames a second over gRPC."""

    def on_start(self) -> None:
        target = os.environ["LOAD_GRPC"]
        secure = str(self.host).startswith("https")
        channel = (
            grpc.secure_channel(target, grpc.ssl_channel_credentials()) if secure else grpc.insecure_channel(target)
        )
        self._stub = jobs_pb2_grpc.JobServiceStub(channel)

    @task
    def stream(self) -> None:
        def frames() -> Iterator[jobs_pb2.AnalyzeFramesRequest]:
            for _ in range(FRAMES_A_CALL):
                yield jobs_pb2.AnalyzeFramesRequest(image=image, drop_when_behind=True)
                time.sleep(INTERVAL_S)

        image, metadata = Path(os.environ["LOAD_PHOTO"]).read_bytes(), tuple(AUTHORIZATION.items())
        try:
            for answer in self._stub.AnalyzeFrames(frames(), metadata=metadata):
                _report(self, "gRPC frame", answer.delay_s, answer.error.message)
            self._stub.DeleteJob(jobs_pb2.DeleteJobRequest(id=answer.job_id), metadata=metadata)
        except grpc.RpcError as error:
            _report(self, "gRPC frame", 0, error.code().name)
            time.sleep(2)


class Live(HttpUser):
    """Has the server read a source for a while, and follows its frames."""

    @task
    def follow(self) -> None:
        answer = self.client.post("/v1/streams", json={"url": os.environ["LOAD_SOURCE"]}, headers=AUTHORIZATION)
        if not answer.ok:
            return time.sleep(float(answer.headers.get("retry-after", 1)))
        job, until = f"/v1/jobs/{answer.json()['id']}", time.monotonic() + STREAM_S
        try:
            with closing(self.client.get(f"{job}/events", headers=AUTHORIZATION, name="events", stream=True)) as events:
                for line in events.iter_lines(None):
                    if b'"delay_s"' in line:
                        _report(self, "live frame", json.loads(line.removeprefix(b"data:"))["delay_s"])
                    if time.monotonic() > until:
                        break
        finally:
            self.client.delete(job, headers=AUTHORIZATION, name="/v1/jobs/{id}")
