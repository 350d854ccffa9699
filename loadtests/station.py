"""A `skyaid serve` of our own, to put load on and to break."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

import grpc
import httpx
import psutil
from prometheus_client.parser import text_string_to_metric_families

from loadtests.servers import free_port, program, until
from skyaid.client import Client

TOKEN = "a-token-for-tests"
METADATA = (("authorization", f"Bearer {TOKEN}"),)


class Station:
    def __init__(
        self, folder: Path, *flags: str, under: Sequence[str] = (), python: str = sys.executable, **variables: str
    ) -> None:
        """`under` is a program that runs it, such as strace."""
        program("redis-server")
        self.folder, self.port, self.grpc_port = folder, free_port(), free_port()
        self.url, self.log = f"http://127.0.0.1:{self.port}", folder / "serve.log"
        ours = ["--port", str(self.port), "--grpc-port", str(self.grpc_port), "--data", str(folder / "data")]
        self._python = python
        self._command = [*under, python, "-m", "skyaid", "serve", *ours, *flags]
        self._variables = os.environ | {"SKYAID_TOKEN": TOKEN, "XDG_DATA_HOME": str(folder / "home")} | variables
        self.http = httpx.Client(base_url=self.url, headers=METADATA, timeout=120, trust_env=False)
        self.client = Client(self.url, TOKEN)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        with self.log.open("ab") as log:
            since = log.tell()
            self.process = subprocess.Popen(self._command, stdout=log, stderr=log, env=self._variables)
        try:
            until(lambda: b"is ready." in self.log.read_bytes()[since:] or self.process.poll() is not None)
        except BaseException:
            self.stop()
            raise
        if self.process.poll() is not None:
            raise RuntimeError(self.log.read_text()[-4000:])

    def stop(self) -> list[psutil.Process]:
        """Returns the processes that it left behind."""
        if self.process.poll() is not None:
            return []
        everything = self.processes()
        next(one for one in everything if _title(one).startswith(self._python)).terminate()
        self.process.wait(90)
        psutil.wait_procs(everything, 10)
        return [process for process in everything if _title(process)]

    def kill(self, title: str = "", first_only: bool = False) -> int:
        """SIGKILL for those of its processes whose command holds `title`. Returns how many."""
        victims = self.processes(title)[: 1 if first_only else None]
        for process in victims:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        return len(victims)

    def processes(self, title: str = "") -> list[psutil.Process]:
        root = psutil.Process(self.process.pid)
        return [one for one in (root, *root.children(recursive=True)) if (found := _title(one)) and title in found]

    def channel(self) -> grpc.Channel:
        options = [("grpc.max_receive_message_length", -1), ("grpc.enable_http_proxy", 0)]
        return grpc.insecure_channel(f"127.0.0.1:{self.grpc_port}", options)

    def metric(self, name: str, **labels: str) -> float:
        """Summed over any labels that are not given."""
        families = text_string_to_metric_families(self.http.get("/metrics").raise_for_status().text)
        samples = [sample for family in families for sample in family.samples if sample.name == name]
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


@contextmanager
def paused(processes: Sequence[psutil.Process]) -> Iterator[None]:
    """SIGSTOP, as when a machine is suspended or starved, and SIGCONT afterwards."""
    try:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.suspend()
        yield
    finally:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.resume()


def _title(process: psutil.Process) -> str:
    """Empty once it has ended."""
    with suppress(psutil.Error):
        return " ".join(process.cmdline()).strip()
    return ""
