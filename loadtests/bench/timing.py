"""Times commands in turn, round after round, so that a change in the machine falls on all of them."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from skyaid.models.card import table


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_s: float
    peak_mb: float


def timed(command: Sequence[object]) -> Run:
    """The seconds are the command's own if it prints them, and else the whole process's."""
    started, variables = time.monotonic(), os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen([*map(str, command)], stdout=subprocess.PIPE, text=True, env=variables) as process:
        assert process.stdout is not None
        _, told, seconds = process.stdout.read().rpartition("\nseconds ")
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    wall_s = float(seconds) if told else time.monotonic() - started
    return Run(wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def race(title: str, entrants: Mapping[str, Sequence[object] | Callable[[], Run]], repeats: int) -> None:
    """Prints a table. Each time is also given as a multiple of the first row's."""
    rounds = [[one() if callable(one) else timed(one) for one in entrants.values()] for _ in range(repeats)]
    rows, first_s = [], statistics.median(runs[0].seconds for runs in rounds)
    for name, runs in zip(entrants, zip(*rounds, strict=True), strict=True):
        seconds = [run.seconds for run in runs]
        spread = f"{statistics.median(seconds):.2f} ({min(seconds):.2f}-{max(seconds):.2f})"
        cpu_s, peak_mb = statistics.median(run.cpu_s for run in runs), max(run.peak_mb for run in runs)
        rows.append([name, spread, f"{statistics.median(seconds) / first_s:.2f}", f"{cpu_s:.1f}", f"{peak_mb:.0f}"])
    print(*table([title, "s, median (range)", "x first row", "CPU s", "MB"], rows), "", sep="\n", flush=True)
