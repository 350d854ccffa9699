import subprocess
import sys

import pytest

from chart import ROOT
from loadtests.servers import program
from served import or_skip

pytestmark = pytest.mark.server


def test_buf_passes_the_contract():
    with or_skip():
        linted = subprocess.run([program("buf"), "lint"], cwd=ROOT / "proto", capture_output=True, text=True)
    assert linted.returncode == 0, linted.stdout


def test_the_generated_code_is_current(tmp_path):
    outputs = [f"--{kind}_out={tmp_path}" for kind in ("python", "pyi", "grpc_python")]
    contract = sorted((ROOT / "proto").rglob("*.proto"))
    subprocess.run([sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'proto'}", *outputs, *contract], check=True)
    kept = [*(ROOT / "services/skyaid/v1").glob("*_pb2*.py*")]
    assert len(kept) == 8
    assert [path.name for path in kept if path.read_text() != (tmp_path / "skyaid/v1" / path.name).read_text()] == []
