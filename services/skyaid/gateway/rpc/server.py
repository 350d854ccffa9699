"""The gRPC server: the token, status codes, health, reflection and TLS."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from skyaid.errors import BusyError, OutageError, TokenError
from skyaid.gateway.context import RETRY_AFTER_S
from skyaid.gateway.platform import Gateway
from skyaid.gateway.rpc.jobs import JobServicer
from skyaid.gateway.serve_client import MAX_IMAGE_BYTES
from skyaid.v1 import jobs_pb2, jobs_pb2_grpc, stages_pb2

MAX_CALLS = 256
OPTIONS = [
    ("grpc.max_receive_message_length", MAX_IMAGE_BYTES + 2**20),
    ("grpc.so_reuseport", 0),  # else a second server would share the port in silence
    ("grpc.http2.bdp_probe", 0),  # which lets an upload's window, and our memory, grow without bound
    ("grpc.http2.lookahead_bytes", 4 * 2**20),
    ("grpc.keepalive_time_ms", 30_000),
]


class RpcServer:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway, self._stopping, settings = gateway, threading.Event(), gateway.job_service.settings
        threads = ThreadPoolExecutor(MAX_CALLS, "rpc")
        self._server = grpc.server(threads, [], [_AuthInterceptor(gateway)], OPTIONS, maximum_concurrent_rpcs=MAX_CALLS)
        jobs_pb2_grpc.add_JobServiceServicer_to_server(JobServicer(gateway), self._server)
        stages = stages_pb2.DESCRIPTOR.services_by_name.values()
        for service in stages:
            handlers = {method.name: self._forwarded(method.name) for method in service.methods}
            self._server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service.full_name, handlers)])
        self._names = [service.full_name for service in (*jobs_pb2.DESCRIPTOR.services_by_name.values(), *stages)]
        self._health = health.HealthServicer()
        self._tell_health(ready=False)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        reflection.enable_server_reflection([*self._names, health.SERVICE_NAME], self._server)

        address = f"[{settings.host}]" if ":" in settings.host else settings.host
        if settings.tls_cert and settings.tls_key:
            credentials = grpc.ssl_server_credentials([(settings.tls_key.read_bytes(), settings.tls_cert.read_bytes())])
            self._server.add_secure_port(f"{address}:{settings.grpc_port}", credentials)
        else:
            self._server.add_insecure_port(f"{address}:{settings.grpc_port}")
        self._server.start()
        threading.Thread(target=self._follow_health, daemon=True).start()

    def stop(self, grace_s: float) -> None:
        self._stopping.set()
        self._health.enter_graceful_shutdown()
        self._server.stop(grace_s).wait()

    def _forwarded(self, method: str) -> Any:
        """The bytes pass through unread."""
        return grpc.unary_unary_rpc_method_handler(lambda request, _: self._gateway.services.call(method, request))

    def _follow_health(self) -> None:
        ready = False
        while not self._stopping.wait(2 if ready else 0.2):
            self._tell_health(ready := not self._gateway.services.missing())

    def _tell_health(self, ready: bool) -> None:
        states = health_pb2.HealthCheckResponse
        for name in ("", *self._names):
            self._health.set(name, states.SERVING if ready else states.NOT_SERVING)


class _AuthInterceptor(grpc.ServerInterceptor):
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway

    def intercept_service(self, continuation: Callable[[Any], Any], details: Any) -> Any:
        handler = continuation(details)
        if details.method.startswith(f"/{health.SERVICE_NAME}/"):
            return handler
        try:
            self._gateway.access.check(dict(details.invocation_metadata).get("authorization", ""))
        except TokenError as error:  # as a stream, so that no message is read first
            return grpc.stream_stream_rpc_method_handler(partial(_refuse, str(error)))
        if handler is None:
            return None
        kind = next(
            kind for kind in ("unary_unary", "stream_unary", "unary_stream", "stream_stream") if getattr(handler, kind)
        )
        guarded = self._streamed if handler.response_streaming else self._answered
        return handler._replace(**{kind: partial(guarded, getattr(handler, kind))})

    def _answered(self, method: Callable[..., Any], request: Any, context: Any) -> Any:
        with self._statuses(context):
            return method(request, context)

    def _streamed(self, method: Callable[..., Any], request: Any, context: Any) -> Iterator[Any]:
        with self._statuses(context):
            yield from method(request, context)

    @contextmanager
    def _statuses(self, context: Any) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError:  # the client has gone
            raise
        except Exception as error:
            refusal = self._gateway.refusal(error, "grpc")
            if isinstance(refusal, BusyError | OutageError):
                context.set_trailing_metadata([("grpc-retry-pushback-ms", str(1000 * RETRY_AFTER_S))])
            context.abort(grpc.StatusCode[refusal.grpc], str(refusal))


def _refuse(message: str, _: Any, context: Any) -> Iterator[Any]:
    return context.abort(grpc.StatusCode.UNAUTHENTICATED, message)
