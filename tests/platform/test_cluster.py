"""The chart's own Serve config on a Ray cluster of two nodes, whose jobs are in S3 and in no folder."""

import os
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from types import SimpleNamespace

import httpx
import psutil
import pytest
import yaml

from chart import ROOT, named, rendered
from loadtests import servers
from loadtests.servers import free_port, is_open, running, until
from loadtests.station import METADATA, TOKEN
from served import or_skip, outcome
from skyaid.client import Client
from skyaid.offline import quiet_ray
from skyaid.serving.cluster import OWN_CLUSTER
from skyaid.settings import Options
from skyaid.standalone.processes import ManagedProcess, short_folder
from skyaid.state.jobs import OPEN

BIN = Path(sys.executable).parent
QUICK = "services.detection.upscaleDelayS=2,services.detection.downscaleDelayS=4,services.detection.targetLoad=2"
SCALABLE = "services.tracking.maxReplicas=2,services.pose.maxReplicas=2,services.detection.cpus=1"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    dashboard, proxy, port, grpc_port = (free_port() for _ in range(4))
    objects = rendered("-f", ROOT / "k8s/examples/small-cpu.yaml", "--set", QUICK, "--set", SCALABLE)
    config = yaml.safe_load(named(objects, "RayService")["spec"]["serveConfigV2"])
    # Both nodes have this machine's ports, so there is one proxy.
    config |= {"http_options": {"host": "127.0.0.1", "port": proxy}, "proxy_location": "HeadOnly"}
    (folder / "serve.yaml").write_text(yaml.safe_dump(config))
    ray = httpx.Client(base_url=f"http://127.0.0.1:{dashboard}", headers=METADATA, timeout=60, trust_env=False)

    def replicas():
        deployments = ray.get("/api/serve/applications/").json()["applications"]["skyaid"]["deployments"]
        return {name: [r for r in one["replicas"] if r["state"] == "RUNNING"] for name, one in deployments.items()}

    with or_skip(), ExitStack() as stack:
        variables = stack.enter_context(servers.s3(folder / "s3"))
        _, redis_url = stack.enter_context(servers.redis(folder / "redis"))
        scratch = stack.enter_context(short_folder())
        stack.enter_context(quiet_ray(local=True))
        os.environ.update(variables | OWN_CLUSTER, RAY_AUTH_TOKEN=TOKEN, RAY_TMPDIR=scratch, XDG_DATA_HOME=scratch)
        os.environ.update(SKYAID_TOKEN=TOKEN, SKYAID_REDIS_URL=redis_url, SKYAID_STORAGE="s3://skyaid")
        nodes = [sys.executable, str(ROOT / "loadtests/two_nodes.py"), str(dashboard), str(folder / "pid")]
        stack.enter_context(running(ManagedProcess("Ray", nodes), lambda: (folder / "pid").read_text()))
        subprocess.run([BIN / "serve", "deploy", folder / "serve.yaml", "-a", str(ray.base_url)], check=True)
        gateway = [str(BIN / "skyaid"), "gateway", f"--port={port}", f"--grpc-port={grpc_port}"]
        gateway.append(f"--serve-url=http://127.0.0.1:{proxy}")
        stack.enter_context(running(ManagedProcess("the gateway", gateway), lambda: is_open(port)))
        until(lambda: httpx.get(f"http://127.0.0.1:{port}/readyz", trust_env=False).is_success)
        second = psutil.Process(int((folder / "pid").read_text()))
        yield SimpleNamespace(client=Client(f"http://127.0.0.1:{port}", TOKEN), second=second, replicas=replicas)


@pytest.mark.long
def test_a_backlog_raises_detection_alone_and_it_falls_again(cluster, long_flight, expected):
    def counts():
        return {name: len(some) for name, some in cluster.replicas().items()}

    def is_raised_under_a_backlog():
        """A replica takes long to start on a busy machine, and the backlog must outlast that."""
        while sum(cluster.client.job(job.id).status in OPEN for job in jobs) < 3:
            jobs.append(cluster.client.submit([long_flight]))
        return counts()["detection"] == 2

    jobs = []
    resting = dict.fromkeys(("detection", "tracking", "verification", "depth", "pose", "graph", "awareness"), 1) | {
        "worker": 2
    }
    until(lambda: counts() == resting, pause_s=1)
    until(is_raised_under_a_backlog, pause_s=1)
    assert counts() == resting | {"detection": 2}
    assert [outcome(cluster.client, job.id) for job in jobs] == [expected(long_flight)] * len(jobs)
    until(lambda: counts() == resting, pause_s=1)


def test_jobs_complete_while_a_node_is_killed(cluster, long_drill, expected):
    jobs = [cluster.client.submit([long_drill], Options(mode="assist")) for _ in range(2)]
    until(lambda: cluster.client.job(jobs[0].id).progress > 0)
    # With a second replica of detection, the services no longer all fit on the node that is left.
    until(lambda: len(cluster.replicas()["detection"]) == 2 or cluster.client.job(jobs[0].id).progress > 0.3)
    doomed = [cluster.second, *cluster.second.children(recursive=True)]
    assert {one["pid"] for some in cluster.replicas().values() for one in some} & {process.pid for process in doomed}
    for process in doomed:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    assert cluster.client.job(jobs[1].id).status == "running"
    assert [outcome(cluster.client, job.id) for job in jobs] == [expected(long_drill, "assist")] * 2
