"""Triton, S3, Redis and mediamtx on loopback, for the tests and the drills. `make tools` installs them."""

import json
import shutil
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import s3fs

from skyaid.standalone.processes import ManagedProcess
from skyaid.standalone.redis_server import start_redis

TOOLS, TRITON = Path(sys.prefix) / "tools" / "bin", Path(sys.prefix) / "triton"
# NVIDIA's wheel holds the Python backend alone. This stands where their ONNX Runtime backend would.
ONNX_BACKEND = Path(__file__).with_name("triton_backend.py")

TRITON_PYTHON = "3.11"  # as the Makefile installs it


class NotInstalledError(Exception):
    """A program that `make tools` installs."""


def program(name: str) -> str:
    if not (path := shutil.which(name, path=TOOLS) or shutil.which(name)):
        raise NotInstalledError(f"needs {name}: run `make tools`")
    return path


def free_port() -> int:
    """Below the range that the kernel hands out, so that it is still free after a restart."""
    for port in (20000 + (time.monotonic_ns() // 1000 + step) % 2500 for step in range(2500)):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("no port is free")


def until[T](condition: Callable[[], T | None], timeout_s: float = 300, pause_s: float = 0.1) -> T:
    deadline = time.monotonic() + timeout_s
    while True:
        with suppress(httpx.TransportError, OSError):
            if value := condition():
                return value
        if time.monotonic() > deadline:
            raise TimeoutError(f"still waiting after {timeout_s} s")
        time.sleep(pause_s)


def is_open(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(child: ManagedProcess, ready: Callable[[], object]) -> Iterator[ManagedProcess]:
    try:
        until(lambda: child.has_ended or ready())
        if child.has_ended:
            raise RuntimeError(f"{child.name} could not start")
        yield child
    finally:
        child.stop()


@contextmanager
def redis(folder: Path) -> Iterator[tuple[ManagedProcess, str]]:
    program("redis-server")
    child, url = start_redis(folder, port := free_port())
    with running(child, lambda: is_open(port)):
        yield child, url


@contextmanager
def triton(repository: Path, scratch: Path) -> Iterator[tuple[ManagedProcess, str]]:
    """And the address of its gRPC port."""
    packages = TRITON / "lib" / f"python{TRITON_PYTHON}" / "site-packages"
    if not (server := packages / "pytriton" / "tritonserver").is_dir():
        raise NotInstalledError("needs Triton: run `make tools`")
    shutil.copytree(server / "backends", backends := scratch / "backends")
    shutil.copy(server / "python_backend_stubs" / TRITON_PYTHON / "triton_python_backend_stub", backends / "python")
    (backends / "onnxruntime").mkdir()
    shutil.copy(ONNX_BACKEND, backends / "onnxruntime" / "model.py")
    port, http_port = free_port(), free_port()
    flags = [f"--model-repository={repository}", f"--backend-directory={backends}", "--allow-metrics=false"]
    flags += ["--grpc-address=127.0.0.1", f"--grpc-port={port}", "--http-address=127.0.0.1", f"--http-port={http_port}"]
    flags += ["--log-info=false", "--exit-timeout-secs=2", f"--backend-config=python,shm-default-byte-size={2**22}"]
    libraries = f"{TRITON / 'lib'}:{packages / 'nvidia_pytriton.libs'}"
    command = [str(server / "bin" / "tritonserver"), *flags]
    child = ManagedProcess(
        "Triton", command, PATH=f"{TRITON / 'bin'}:/usr/bin:/bin", LD_LIBRARY_PATH=libraries, PYTHONPATH=""
    )
    with running(child, lambda: httpx.get(f"http://127.0.0.1:{http_port}/v2/health/ready", trust_env=False).is_success):
        yield child, f"127.0.0.1:{port}"


@contextmanager
def s3(folder: Path) -> Iterator[dict[str, str]]:
    """SeaweedFS, which makes a bucket at the first write to it; and the variables that lead to it."""
    folder.mkdir(exist_ok=True)
    ports = {name: free_port() for name in ("master", "volume", "filer", "s3")}
    flags = [f"-{name}.port={port}" for name, port in ports.items()]
    flags += [f"-{name}.port.grpc={free_port()}" for name in ports]
    flags += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", f"-dir={folder}", "-s3"]
    flags += ["-master.telemetry=false", "-master.volumeSizeLimitMB=512", "-volume.max=64", "-s3.port.iceberg=0"]
    flags += ["-volume.preStopSeconds=0", "-master.peers=none"]
    keys = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test-secret"}
    endpoint = f"http://127.0.0.1:{ports['s3']}"
    child = ManagedProcess(
        "SeaweedFS", [program("weed"), "-logtostderr=false", f"-logdir={folder}", "server", *flags], "", 1, **keys
    )
    with running(child, lambda: is_open(ports["s3"])):
        files = s3fs.S3FileSystem(endpoint_url=endpoint, key="test", secret="test-secret", skip_instance_cache=True)
        until(lambda: files.pipe_file("ready/file", b"1") or True)
        yield keys | {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }


@contextmanager
def mediamtx(folder: Path) -> Iterator[dict[str, str]]:
    """For each protocol, the URL of a path, with `{}` for its name."""
    rtsp, rtmp, srt = free_port(), free_port(), free_port()
    config = {
        "logLevel": "error",
        "hls": False,
        "webrtc": False,
        "rtspTransports": ["tcp"],
        "paths": {"all_others": {}},
    }
    config |= {f"{name}Address": f"127.0.0.1:{port}" for name, port in (("rtsp", rtsp), ("rtmp", rtmp), ("srt", srt))}
    (path := folder / "mediamtx.yml").write_text(json.dumps(config))
    with ExitStack() as stack:
        stack.enter_context(
            running(ManagedProcess("mediamtx", [program("mediamtx"), str(path)]), lambda: is_open(rtmp))
        )
        yield {
            "rtsp": f"rtsp://127.0.0.1:{rtsp}/{{}}",
            "rtmp": f"rtmp://127.0.0.1:{rtmp}/{{}}",
            "srt": f"srt://127.0.0.1:{srt}?streamid=read:{{}}",
        }
