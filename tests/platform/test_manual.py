"""The examples in docs/serving.md, as they are written."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from chart import ROOT
from loadtests.servers import program
from loadtests.station import TOKEN
from served import or_skip


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/serving.md").read_text(), re.DOTALL)


def test_curl_grpcurl_and_the_client(station, fly_over, photo, expected, tmp_path, monkeypatch, capsys):
    shutil.copy(fly_over, tmp_path / "flight.mp4")
    shutil.copy(photo, tmp_path)
    monkeypatch.chdir(tmp_path)
    with or_skip():
        path = os.pathsep.join([*(str(Path(program(name)).parent) for name in ("grpcurl", "curl")), os.defpath])
    variables = {
        "PATH": path,
        "SKYAID_TOKEN": TOKEN,
        "SKYAID_URL": station.url,
        "GRPC": f"127.0.0.1:{station.grpc_port}",
    }
    rest, grpc = (
        subprocess.run(
            ["bash", "-eo", "pipefail", "-c", example], env=variables, stdout=subprocess.PIPE, text=True, check=True
        ).stdout
        for example in examples("bash")
    )
    scores = [one["score"] for one in expected(fly_over)[0]["sightings"]]
    assert [one["score"] for one in json.loads(Path("result.json").read_bytes())["sightings"]] == scores
    assert "event: sighting" in rest
    assert len(json.loads(rest.splitlines()[-1])["people"]) == grpc.count('"box"') == 3
    assert "skyaid.v1.AwarenessService" in grpc
    assert '"name": "flight.mp4"' in grpc

    exec(*examples("python"), {"url": station.url, "token": TOKEN})
    assert float(capsys.readouterr().out) == scores[0]
