"""The Windows builds of Python and of every dependency, under Wine."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE

import pytest

from browser import confirm_first, reviewing
from chart import ROOT
from jobs import result_in
from loadtests.servers import until

pytestmark = pytest.mark.server

WINDOWS = Path(sys.prefix) / "wine/python"
PYTHON = ["wine", str(WINDOWS / "python.exe")]
SKYAID = [*PYTHON, "-m", "skyaid"]
HOLD_OPEN = "import sys; file = open(sys.argv[1]); print(flush=True); sys.stdin.read()"


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    """What `subprocess` needs to run a program there. Wine gives Python no handle for a stream that is a file."""
    if not (shutil.which("wine") and (WINDOWS / "installed").exists()):
        pytest.skip("needs Wine and Windows' Python: run `make test-all`")
    variables = os.environ | {
        "WINEPREFIX": str(tmp_path_factory.mktemp("wine")),
        "WINEPATH": str(WINDOWS / "Library/bin"),
        "WINEDLLOVERRIDES": "mscoree=;mshtml=;ucrtbase=n,b;winedbg.exe=d",  # no downloads, and no debugger
        "WINEDEBUG": "-all",
        "LC_ALL": "C.UTF-8",
        "PYTHONPATH": str(ROOT / "services"),
        "PYTHONUTF8": "0",
    }
    subprocess.run(["wineboot", "--init"], env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    yield {"env": variables, "stdin": PIPE, "stderr": PIPE, "encoding": "utf-8"}
    subprocess.run(["wineserver", "--kill"], env=variables)  # that of this prefix alone


def skyaid(wine, *arguments):
    return subprocess.run([*SKYAID, *map(str, arguments)], stdout=PIPE, **wine)


@contextmanager
def held_open(wine, path):
    """As Excel holds a spreadsheet."""
    with subprocess.Popen([*PYTHON, "-c", HOLD_OPEN, str(path)], stdout=PIPE, **wine) as holder:
        assert holder.stdout.readline()
        yield


def test_a_video_is_analysed_reviewed_and_exported_under_a_polish_name(wine, fly_over, tmp_path):
    def shown_in(name):
        return "confirmed" in (out / name).read_text(encoding="utf-8").lower()

    out, video = tmp_path / "Łódź, wynik", shutil.copy(fly_over, tmp_path / "przelot nad łąką.mp4")
    run = skyaid(wine, "analyze", video, "--out", out)
    assert run.returncode == 0, run.stderr
    assert all(text in run.stdout for text in ("3 likely sightings", "przelot nad łąką.mp4", "Łódź, wynik"))
    assert b"\r" not in (out / "frames.jsonl").read_bytes()

    report = (out / "report.html").read_bytes()
    with reviewing(out, command=SKYAID, **wine) as link:
        with held_open(wine, out / "sightings.csv"):
            job = confirm_first(link)
            assert "confirmed" in job.get("files/sightings.csv").text
            assert (shown_in("result.json"), shown_in("sightings.csv")) == (True, False)
            assert (out / "report.html").read_bytes() != report
        until(lambda: shown_in("sightings.csv") and result_in(out)["review_revision"] == 1)
    assert skyaid(wine, "labels", out, "--out", tmp_path / "etykiety").stdout.endswith(": 1.\n")


def test_serve_says_in_one_line_what_to_use(wine):
    run = skyaid(wine, "serve")
    assert (run.returncode, run.stderr.count("\n"), "WSL or Docker Compose" in run.stderr) == (2, 1, True)
