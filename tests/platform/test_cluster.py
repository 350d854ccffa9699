"""The chart's own Serve config on a Ray cluster of two nodes that share only Redis and S3."""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import httpx
import psutil
import pytest
import yaml

from chart import ROOT, named, rendered
from loadtests import servers
from loadtests.servers import free_port, is_open, running, until
from loadtests.station import TOKEN
from served import or_skip, outcome
from skyaid.client import Client
from skyaid.offline import quiet_ray
from skyaid.serving.cluster import OWN_CLUSTER
from skyaid.settings import Options
from skyaid.station.children import Child, short_folder

BIN = Path(sys.executable).parent
QUICK = "services.detection.upscaleDelayS=2,services.detection.downscaleDelayS=4,services.detection.targetLoad=2"
SCALABLE = "services.tracking.maxReplicas=2,services.pose.maxReplicas=2"


def node(folder, *flags):
    folder.mkdir()
    ports = (
        "dashboard-agent-listen-port",
        "dashboard-agent-grpc-port",
        "runtime-env-agent-port",
        "metrics-export-port",
    )
    command = [str(BIN / "ray"), "start", "--block", "--num-cpus=8", "--object-store-memory=100000000"]
    command += ["--node-ip-address=127.0.0.1", *(f"--{name}={free_port()}" for name in ports), *flags]
    return Child("a Ray node", command, XDG_DATA_HOME=str(folder), TMPDIR=str(folder))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    objects = rendered("-f", ROOT / "k8s/examples/small-cpu.yaml", "--set", QUICK, "--set", SCALABLE)
    config = yaml.safe_load(named(objects, "RayService")["spec"]["serveConfigV2"])
    folder, (gcs, dashboard, proxy, port, grpc_port) = (
        tmp_path_factory.mktemp("cluster"),
        (free_port() for _ in range(5)),
    )
    config["http_options"] = {"host": "127.0.0.1", "port": proxy}
    config["proxy_location"] = "HeadOnly"  # both nodes have this machine's ports
    (folder / "serve.yaml").write_text(yaml.safe_dump(config))
    with or_skip(), ExitStack() as stack:
        variables = stack.enter_context(servers.s3(folder / "s3"))
        _, redis_url = stack.enter_context(servers.redis(folder / "redis"))
        stack.enter_context(quiet_ray(local=True))
        os.environ.update(variables | OWN_CLUSTER, RAY_AUTH_TOKEN=TOKEN, RAY_TMPDIR=stack.enter_context(short_folder()))
        os.environ.update(SKYAID_TOKEN=TOKEN, SKYAID_REDIS_URL=redis_url, SKYAID_STORAGE="s3://skyaid")
        os.environ.update(RAY_health_check_period_ms="1000", RAY_health_check_initial_delay_ms="1000")
        ray = httpx.Client(
            base_url=f"http://127.0.0.1:{dashboard}",
            headers={"authorization": f"Bearer {TOKEN}"},
            timeout=60,
            trust_env=False,
        )
        head = node(
            folder / "head",
            "--head",
            f"--port={gcs}",
            f"--dashboard-port={dashboard}",
            f"--ray-client-server-port={free_port()}",
        )
        stack.enter_context(running(head, lambda: ray.get("/api/version").is_success))
        second = node(
            folder / "second", f"--address=127.0.0.1:{gcs}", "--min-worker-port=23000", "--max-worker-port=23999"
        )
        stack.enter_context(
            running(second, lambda: len(ray.get("/api/v0/nodes").json()["data"]["result"]["result"]) == 2)
        )
        subprocess.run([BIN / "serve", "deploy", folder / "serve.yaml", "-a", str(ray.base_url)], check=True)
        command = [
            str(BIN / "skyaid"),
            "gateway",
            f"--port={port}",
            f"--grpc-port={grpc_port}",
            f"--serve-url=http://127.0.0.1:{proxy}",
        ]
        stack.enter_context(running(Child("the gateway", command), lambda: is_open(port)))
        until(lambda: httpx.get(f"http://127.0.0.1:{port}/readyz", trust_env=False).is_success, 400)

        def replicas():
            deployments = ray.get("/api/serve/applications/").json()["applications"]["skyaid"]["deployments"]
            return {
                name: [one for one in found["replicas"] if one["state"] == "RUNNING"]
                for name, found in deployments.items()
            }

        yield SimpleNamespace(client=Client(f"http://127.0.0.1:{port}", TOKEN), second=second, replicas=replicas)


def test_a_backlog_raises_detection_alone_and_it_falls_again(cluster, long_flight, expected):
    def counts():
        return {name: len(some) for name, some in cluster.replicas().items()}

    resting = dict.fromkeys(("detection", "tracking", "depth", "pose", "graph", "awareness"), 1) | {"worker": 2}
    until(lambda: counts() == resting)
    jobs = [cluster.client.submit([long_flight]) for _ in range(4)]
    until(lambda: counts()["detection"] == 2)
    assert counts() == resting | {"detection": 2}
    assert [outcome(cluster.client, job.id) for job in jobs] == [expected(long_flight)] * 4
    until(lambda: counts() == resting)


def test_jobs_complete_while_a_node_is_killed(cluster, long_drill, expected):
    doomed = [(root := psutil.Process(cluster.second.pid)), *root.children(recursive=True)]
    assert {one["pid"] for some in cluster.replicas().values() for one in some} & {process.pid for process in doomed}
    jobs = [cluster.client.submit([long_drill], Options(mode="assist")) for _ in range(2)]
    until(lambda: cluster.client.job(jobs[0].id).progress > 0)
    for process in doomed:
        process.kill()
    assert cluster.client.job(jobs[1].id).status == "running"
    assert [outcome(cluster.client, job.id) for job in jobs] == [expected(long_drill, "assist")] * 2
