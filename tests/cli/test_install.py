"""skyaid as a user installs it: with no constraints and no torch, and watched for any use of the network."""

import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from itertools import product
from pathlib import Path

import pytest

from browser import confirm_first, reviewing
from jobs import frames_in, result_in
from loadtests.station import Station
from served import or_skip

pytestmark = pytest.mark.server

ROOT = Path(__file__).parents[2]
LONG_ORIGINS = [pytest.param(origin, marks=pytest.mark.long) for origin in ("git", "lower bounds")]


def call(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a commit, so that this tests what is about to be committed."""
    folder = tmp_path_factory.mktemp("repository")
    shutil.copytree(ROOT / "services", folder / "services")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "test"]):
        call(*git, *arguments)
    return folder


def install(origin, repository, folder):
    """Into a new environment, whose `bin` it returns."""
    call(sys.executable, "-m", "venv", folder / "venv")
    pip = [folder / "venv/bin/pip", "install", "--no-compile"]
    if origin == "wheel":
        call(pip[0], "wheel", "--no-deps", "--wheel-dir", folder, repository)
        call(*pip, next(folder.glob("*.whl")))
    elif origin == "git":
        call(*pip, f"git+{repository.as_uri()}")
    elif origin == "README":
        line = re.search(r"^pip install '\.\[serve.*", (repository / "README.md").read_text(), re.MULTILINE)[0]
        call(*pip, *shlex.split(line, comments=True)[2:], cwd=repository)
    else:
        project = tomllib.loads((repository / "pyproject.toml").read_text())["project"]
        needs = project["dependencies"] + project["optional-dependencies"]["serve"]
        call(*pip, ".[serve]", *(need.replace(">=", "==") for need in needs), cwd=repository)
    return folder / "venv/bin"


@pytest.mark.parametrize(
    "origin", ["README", "wheel", *(pytest.param(one, marks=pytest.mark.long) for one in ("git", "lower bounds"))]
)
def test_both_modes_run_without_torch_and_open_no_connection(origin, repository, data, tmp_path):
    if not shutil.which("strace"):
        pytest.skip("needs strace")
    venv = install(origin, repository, tmp_path)
    assert "torch" not in call(venv / "pip", "list")

    (home := tmp_path / "home").mkdir()
    for mode, name in product(("search", "assist"), ("drone_walker", "patient_and_bystander")):
        trace = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=%network,execve", "--output", tmp_path / "trace"]
        analyze = [venv / "skyaid", "analyze", data / f"video/{name}.mp4", "--mode", mode, "--out", f"{mode}-{name}"]
        analyze += ["--video"] * (name == "patient_and_bystander")
        # Without CI or any other variable that makes a library keep quiet by itself.
        call(*trace, *analyze, cwd=tmp_path, env={"HOME": str(home), "PATH": "/usr/bin:/bin"})
        calls = set(re.findall(r"^\d+ +(\w+)\(", (tmp_path / "trace").read_text(), re.MULTILINE))
        assert calls == {"execve"}
        assert result_in(tmp_path / f"{mode}-{name}")["sightings"]
    assert frames_in(tmp_path / "assist-patient_and_bystander")[-1]["awareness"]["basis"] == "simulation"
    assert {path.parent for path in home.rglob("*") if path.is_file()} == {home / ".cache/skyaid/compiled"}

    if origin == "wheel":
        assert not {"ray", "redis", "grpcio"} & set(call(venv / "pip", "list").split())
        with reviewing(job := tmp_path / "search-drone_walker", command=[venv / "skyaid"]) as link:
            assert "confirmed" in confirm_first(link).get("files/sightings.csv").text
        assert call(venv / "skyaid", "labels", job, "--out", tmp_path / "labels").endswith(": 1.\n")

    if origin in ("README", "lower bounds"):
        photo, dem = data / "geolocation/100_0005_0018.tif", data / "geolocation/dsm.tif"
        with or_skip(), Station(tmp_path, python=str(venv / "python")) as station:
            job = station.client.wait(station.client.submit([photo], dem=dem).id)
            assert (job.status, station.client.result(job.id).coverage.too_small_m2 is None) == ("complete", False)
            assert station.http.get("/console/about").is_success
    shutil.rmtree(tmp_path / "venv")
