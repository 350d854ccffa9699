"""skyaid as a user installs it: outside the checkout, without torch, and watched for any use of the network."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from jobs import frames_in, result_in

ROOT = Path(__file__).parents[2]


def call(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    call(sys.executable, "-m", "venv", folder)
    return folder / "bin"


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


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_both_modes_run_without_torch_and_open_no_connection(origin, venv, repository, fly_over, first_aid, tmp_path):
    if not shutil.which("strace"):
        pytest.skip("needs strace")
    package = f"git+{repository.as_uri()}"
    if origin == "wheel":
        call(venv / "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, repository)
        package = next(tmp_path.glob("*.whl"))
    call(venv / "pip", "uninstall", "--yes", "skyaid")
    call(venv / "pip", "install", "--no-compile", "--constraint", ROOT / "constraints.txt", package)
    assert "torch" not in call(venv / "pip", "list")

    (home := tmp_path / "home").mkdir()
    for mode, video in (("search", fly_over), ("assist", first_aid)):
        trace = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=%network,execve", "--output", tmp_path / "trace"]
        analyze = [venv / "skyaid", "analyze", video, "--mode", mode, "--video", "--out", mode]
        # Without CI or any other variable that makes a library keep quiet by itself.
        call(*trace, *analyze, cwd=tmp_path, env={"HOME": str(home), "PATH": "/usr/bin:/bin"})
        calls = set(re.findall(r"^\d+ +(\w+)\(", (tmp_path / "trace").read_text(), re.MULTILINE))
        assert calls == {"execve"}
        assert result_in(tmp_path / mode)["sightings"]
    assert frames_in(tmp_path / "assist")[-1]["awareness"]["basis"] == "simulation"
    assert {path.parent for path in home.rglob("*") if path.is_file()} == {home / ".cache/skyaid/compiled"}
