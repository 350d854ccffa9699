"""JobService."""

import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import chain
from typing import Any, cast

import grpc

from skyaid.errors import InputError, OutageError
from skyaid.gateway.frame_stream import FrameStream
from skyaid.gateway.job_service import new_id, shown_name
from skyaid.gateway.platform import Gateway
from skyaid.gateway.submission import Submission
from skyaid.gateway.watch import Watch
from skyaid.messages import frame_message, given_options, message_of
from skyaid.state.jobs import STATUSES, Job, Status, Summary
from skyaid.v1 import jobs_pb2 as pb

PIECE_BYTES = 2**20
WHOLE_S = 0.02


def _job(summary: Summary) -> pb.Job:
    return message_of(pb.Job, summary.model_dump(mode="json"))


class JobServicer:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway, self._job_service = gateway, gateway.job_service

    def SubmitJob(self, requests: Iterator[pb.SubmitJobRequest], context: Any) -> pb.SubmitJobResponse:
        first = next(requests, pb.SubmitJobRequest())
        self._job_service.options(given := given_options(first.options))
        with closing(Submission(self._job_service, self._gateway.uploads, first.idempotency_key)) as submission:
            for request in chain([first], requests):
                if request.name:
                    submission.begin_file(request.name, request.use or "footage")
                if request.data:
                    submission.write(request.data)
            # A broken call looks like a finished one until gRPC has noticed, and half a file must not become a job.
            time.sleep(WHOLE_S)
            if not context.is_active():
                raise OutageError("the upload was cut off.")
            return pb.SubmitJobResponse(job=_job(submission.submit(given)))

    def StartStream(self, request: pb.StartStreamRequest, _: Any) -> pb.StartStreamResponse:
        given = given_options(request.options)
        return pb.StartStreamResponse(
            job=_job(self._job_service.start_stream(request.url, request.name, given, request.idempotency_key))
        )

    def AnalyzeFrames(
        self, requests: Iterator[pb.AnalyzeFramesRequest], context: Any
    ) -> Iterator[pb.AnalyzeFramesResponse]:
        if (first := next(requests, None)) is None:
            return
        name, options = shown_name(first.name, "frames"), self._job_service.options(given_options(first.options))
        job = Job(id=new_id("job", None), kind="frames", name=name, options=options, drops=first.drop_when_behind)
        frame_stream = FrameStream(self._job_service, job)
        if not context.add_callback(frame_stream.close):
            frame_stream.close()
        sent = chain([first] if first.image else [], requests)
        for answer in frame_stream.answers((one.image, one.t_s if one.HasField("t_s") else None) for one in sent):
            response = pb.AnalyzeFramesResponse(job_id=job.id, index=answer.index, delay_s=answer.delay_s)
            if answer.record:
                response.frame.CopyFrom(frame_message(answer.record))
            else:
                response.error.code = cast(Any, grpc.StatusCode[str(answer.code)].value)[0]
                response.error.message = str(answer.error)
            yield response

    def GetJob(self, request: pb.GetJobRequest, _: Any) -> pb.GetJobResponse:
        return pb.GetJobResponse(job=_job(self._job_service.summary(request.id)))

    def ListJobs(self, request: pb.ListJobsRequest, _: Any) -> pb.ListJobsResponse:
        if request.status not in ("", *STATUSES):
            raise InputError(f"status: expected one of {', '.join(STATUSES)}.")
        summaries = self._job_service.newest(cast(Status, request.status) or None, request.offset, request.limit or 100)
        return pb.ListJobsResponse(jobs=map(_job, summaries))

    def WatchJob(self, request: pb.WatchJobRequest, context: Any) -> Iterator[pb.WatchJobResponse]:
        watch = Watch(self._job_service, request.id)
        while context.is_active():
            for kind, record in watch.news():
                if kind == "frame":
                    yield pb.WatchJobResponse(frame=frame_message(record))
                else:
                    yield message_of(pb.WatchJobResponse, {kind: record})
            if watch.over:
                return
            time.sleep(watch.pause_s)

    def CancelJob(self, request: pb.CancelJobRequest, _: Any) -> pb.CancelJobResponse:
        return pb.CancelJobResponse(job=_job(self._job_service.cancel(request.id)))

    def DeleteJob(self, request: pb.DeleteJobRequest, _: Any) -> pb.DeleteJobResponse:
        self._job_service.delete(request.id)
        return pb.DeleteJobResponse()

    def GetResult(self, request: pb.GetResultRequest, _: Any) -> pb.GetResultResponse:
        result = self._gateway.reviewing.result(request.id)
        return pb.GetResultResponse(result=message_of(pb.Result, result.model_dump(mode="json")))

    def SetRoles(self, request: pb.SetRolesRequest, _: Any) -> pb.SetRolesResponse:
        self._gateway.reviewing.name_roles(request.id, request.roles)
        return pb.SetRolesResponse()

    def ListFrames(self, request: pb.ListFramesRequest, _: Any) -> Iterator[pb.ListFramesResponse]:
        for record in self._job_service.frames(request.id):
            yield pb.ListFramesResponse(frame=frame_message(record))

    def ReadFile(self, request: pb.ReadFileRequest, _: Any) -> Iterator[pb.ReadFileResponse]:
        with self._gateway.reviewing.file(request.id, request.name) as file:
            for data in iter(partial(file.read, PIECE_BYTES), b""):
                yield pb.ReadFileResponse(data=data)
