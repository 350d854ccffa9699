"""Processes that are started again when they end, and that do not outlive us."""

import ctypes
import logging
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress

log = logging.getLogger(__name__)

PR_SET_PDEATHSIG = 1


class ManagedProcess:
    def __init__(self, name: str, command: list[str], given: str = "", grace_s: float = 10, **environment: str) -> None:
        """`given` is its standard input, where other users cannot see it."""
        self.name, self._command, self._given, self._grace_s = name, command, given, grace_s
        self._environment = os.environ | environment
        self._process = self._start()

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def revive(self) -> None:
        if self.has_ended:
            log.error(f"{self.name} ended with status {self._process.returncode}, and is being started again")
            self.kill()  # whatever it had started
            self._process = self._start()

    def stop(self) -> None:
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(self._grace_s)
        self.kill()

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        self._process.wait()

    def _start(self) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=sys.stderr,
            env=self._environment,
            start_new_session=True,  # Ctrl-C comes to us alone, and we stop them in order
            preexec_fn=_end_with_parent if sys.platform == "linux" else None,
        )
        assert process.stdin is not None
        with suppress(BrokenPipeError), process.stdin:
            process.stdin.write(self._given.encode())
        return process


def short_folder() -> tempfile.TemporaryDirectory[str]:
    """For Ray's sockets, whose paths end at 107 bytes."""
    return tempfile.TemporaryDirectory(prefix="sky", dir="/tmp", ignore_cleanup_errors=True)


def _end_with_parent() -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
