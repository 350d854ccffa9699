import json
import shutil

import pytest

from loadtests import servers
from loadtests.camera import LIVE, publishing
from loadtests.servers import until
from loadtests.station import Station
from sample import scenes
from served import analysed, or_skip, outcome
from skyaid.models.folders import STARTER
from skyaid.results.records import Decision
from skyaid.settings import Options


@pytest.mark.long
def test_no_job_mixes_model_versions_and_retention_removes_only_ended_jobs(long_drill, photo, tmp_path):
    manifest = shutil.copytree(STARTER / "detector", newer := tmp_path / "newer") / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"name": "newer", "min_score": 0.5}))
    afresh = analysed([long_drill], tmp_path / "a", mode="assist", models=str(newer))
    clip = scenes.save(tmp_path / "clip.mp4", scenes.fly_over(30, (640, 360), step_px=1), 10, LIVE)
    with or_skip(), servers.mediamtx(tmp_path) as urls, publishing(clip, url := urls["rtsp"].format("drone")):
        with Station(tmp_path, "--stream-host", "127.0.0.1") as old:
            ended = old.client.wait(old.client.submit([photo]).id)
            old.client.decide(ended.id, 1, Decision(verdict="confirmed"))
            live = old.client.start_stream(url)
            until(lambda: old.client.frames(live.id))
            stored = old.client.submit([long_drill], Options(mode="assist"))
            until(lambda: old.client.job(stored.id).progress > 0)

        with Station(tmp_path, "--stream-host", "127.0.0.1", "--models", str(newer)) as new:
            result, _ = outcome(new.client, live.id)
            assert result["models"]["detector"]["name"] == "starter-retinanet"
            assert "changed its models" in result["coverage"]["gaps"][-1]["reason"]
            [sequel] = [job for job in new.client.jobs() if job.follows == live.id]
            until(lambda: new.client.frames(sequel.id))
            assert new.client.result(sequel.id).models["detector"].name == "newer"
            assert new.client.result(ended.id).sightings[0].verdict == "confirmed"
            assert outcome(new.client, stored.id) == afresh

        with Station(
            tmp_path, "--stream-host", "127.0.0.1", "--models", str(newer), SKYAID_RETENTION_DAYS="1e-5"
        ) as last:
            until(lambda: len(last.client.jobs()) == 1)
            assert [path.name for path in (tmp_path / "data/jobs").iterdir()] == [sequel.id]
