import ipaddress
import re
import socket

import grpc
import httpx
import psutil
import pytest

from jobs import skyaid
from served import outcome, post
from skyaid.v1 import jobs_pb2, stages_pb2


def is_loopback(address):
    address = ipaddress.ip_address(address)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def listeners(station, title=""):
    links = (link for process in station.processes(title) for link in process.net_connections())
    return [link.laddr for link in links if link.status == psutil.CONN_LISTEN]


def test_every_route_but_health_needs_the_token(station):
    paths = station.http.get("/openapi.json").json()["paths"] | {"/openapi.json": ["get"], "/nothing": ["get"]}
    with httpx.Client(base_url=station.url, trust_env=False) as stranger:
        for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é".encode()}):
            for path, method in ((path, method) for path, methods in paths.items() for method in methods):
                status = stranger.request(method, path, headers=headers).status_code
                assert status == (200 if path in ("/healthz", "/readyz") else 401), (method, path)


def test_every_grpc_method_needs_the_token(station):
    services = [*jobs_pb2.DESCRIPTOR.services_by_name.values(), *stages_pb2.DESCRIPTOR.services_by_name.values()]
    methods = [f"/{service.full_name}/{method.name}" for service in services for method in service.methods]
    for method in [*methods, "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"]:
        with pytest.raises(grpc.RpcError) as raised:
            station.channel().unary_unary(method)(b"", timeout=20)
        assert raised.value.code() == grpc.StatusCode.UNAUTHENTICATED


def test_redis_and_serves_proxy_refuse_a_stranger(station):
    [redis] = listeners(station, "redis-server")
    with socket.create_connection(redis, 20) as link:
        link.sendall(b"PING\r\n")
        assert link.recv(100).startswith(b"-NOAUTH")
    [proxy] = (address for address in listeners(station, "ProxyActor") if address.ip == "127.0.0.1")
    assert httpx.post(f"http://127.0.0.1:{proxy.port}/Detect", trust_env=False).status_code == 401


def test_it_listens_on_loopback_only(station):
    assert [address for address in listeners(station) if not is_loopback(address.ip)] == []


def test_a_replicas_port_refuses_a_call_without_rays_token(station):
    ports = listeners(station, "ServeReplica")
    assert len(ports) >= 7
    codes = []
    for address in ports:  # a replica also has Ray's own port, which knows no such method
        with grpc.insecure_channel(f"127.0.0.1:{address.port}") as channel:
            for method in ("HandleRequest", "HandleRequestWithRejection", "HandleRequestStreaming"):
                with pytest.raises(grpc.RpcError) as raised:
                    channel.unary_unary(f"/ray.serve.ASGIService/{method}")(b"", timeout=20)
                codes.append(raised.value.code().name)
    assert set(codes) <= {"UNAUTHENTICATED", "UNIMPLEMENTED"}
    assert codes.count("UNAUTHENTICATED") >= 7 * 3


def test_it_connects_to_loopback_only_and_asks_no_name_server(station, first_aid):
    assert outcome(station.client, post(station, first_aid, mode="assist").json()["id"])[0]["status"] == "complete"
    trace = (station.folder / "trace").read_text()
    targets = re.findall(r'port=htons\((\d+)\),[^"]*"([^"]+)"', trace)
    assert len(targets) > 20
    assert [(address, port) for port, address in targets if port == "53" or not is_loopback(address)] == []


def test_a_second_server_is_told_what_is_taken(station):
    run = skyaid("serve", "--port", station.port, "--data", station.folder / "other")
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert f"port {station.port}: Address already in use" in run.stderr
    run = skyaid("serve", "--port", 19998, "--grpc-port", 19999, "--data", station.folder / "data")
    assert run.returncode == 2
    assert "another `skyaid serve` is using it" in run.stderr
