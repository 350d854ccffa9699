import os
import re
import subprocess
from pathlib import Path

import pytest
import rasterio
import trustme
import yaml
from ray.serve.schema import ServeDeploySchema

from chart import ROOT, helm, named, rendered
from loadtests.servers import free_port, is_open, program, running, until
from served import or_skip
from skyaid import __version__
from skyaid.settings import ServerSettings, load_server_settings
from skyaid.standalone.processes import ManagedProcess

pytestmark = pytest.mark.server

CASES = {
    "default": [],
    "small": ["-f", ROOT / "k8s/examples/small-cpu.yaml"],
    "gpu": ["-f", ROOT / "k8s/examples/gpu.yaml"],
    "own gpu": ["--set-json", "services.pose.gpus=0.25", "--set", "ray.gpuWorkers.maxReplicas=2,triton.enabled=false"],
}


@pytest.fixture(scope="module")
def kubectl(data, tmp_path_factory):
    """Of a real API server that has KubeRay's CRD."""
    folder, (store, peer, port) = tmp_path_factory.mktemp("kubernetes"), (free_port() for _ in range(3))
    (authority := trustme.CA()).cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem := folder / "server.pem")
    (folder / "tokens").write_text("test,test,1,system:masters\n")
    with or_skip():
        etcd = [program("etcd"), f"--data-dir={folder}/etcd", f"--listen-peer-urls=http://127.0.0.1:{peer}"]
        etcd += [f"--{use}-client-urls=http://127.0.0.1:{store}" for use in ("listen", "advertise")]
        etcd += [
            f"--initial-advertise-peer-urls=http://127.0.0.1:{peer}",
            f"--initial-cluster=default=http://127.0.0.1:{peer}",
        ]
        api = [program("kube-apiserver"), f"--etcd-servers=http://127.0.0.1:{store}", f"--secure-port={port}"]
        client = [program("kubectl"), f"--server=https://127.0.0.1:{port}", "--token=test", f"--cache-dir={folder}"]
    api += ["--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none"]
    api += [f"--token-auth-file={folder}/tokens", "--service-account-issuer=test", f"--cert-dir={folder}"]
    api += [
        f"--{use}-file={pem}"
        for use in ("tls-cert", "tls-private-key", "service-account-key", "service-account-signing-key")
    ]

    def call(*arguments, given=None):
        command = [*client, f"--certificate-authority={folder}/ca.pem", f"--kubeconfig={os.devnull}", *arguments]
        return subprocess.run(command, input=given, capture_output=True, text=True)

    with (
        running(ManagedProcess("etcd", etcd, grace_s=1), lambda: is_open(store)),
        running(
            ManagedProcess("kube-apiserver", api, grace_s=1),
            lambda: call("get", "namespace", "default").returncode == 0,
        ),
    ):
        assert call("apply", "--server-side", "-f", data / "kuberay/ray.io_rayservices.yaml").returncode == 0
        until(lambda: call("get", "rayservices").returncode == 0)
        call("label", "namespace", "default", "pod-security.kubernetes.io/warn=restricted")
        yield call


@pytest.mark.parametrize("case", CASES)
def test_an_api_server_accepts_it_in_strict_mode(kubectl, case):
    objects = [one for one in rendered(*CASES[case]) if not one["apiVersion"].startswith("monitoring.")]
    apply = ("apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "-f", "-")
    run = kubectl(*apply, given=yaml.safe_dump_all(objects))
    assert run.returncode == 0, run.stderr
    assert run.stdout.count("created") == len(objects)
    named(objects, "RayService")["spec"]["rayClusterConfig"]["misspelt"] = 1
    assert "misspelt" in kubectl(*apply, given=yaml.safe_dump_all(objects)).stderr


@pytest.mark.parametrize("case", CASES)
def test_its_serve_config_fits_rays_schema_and_our_settings(case):
    objects = rendered(*CASES[case], "--set", "services.graph.maxReplicas=5,services.graph.upscaleDelayS=3")
    config = ServeDeploySchema.model_validate(yaml.safe_load(named(objects, "RayService")["spec"]["serveConfigV2"]))
    settings = ServerSettings.model_validate(config.applications[0].args)
    assert (settings.service("graph").max_replicas, settings.service("graph").upscale_delay_s) == (5, 3)
    assert bool(settings.triton_url) == (case in ("default", "gpu"))
    assert settings.service("pose").gpus == (0.25 if case == "own gpu" else 0)


def test_the_gateway_reads_the_charts_settings(monkeypatch):
    given = 'settings={"stream_hosts":["a","b:8554"],"max_job_gb":2000000,"every_frame":true,"mode":"assist"}'
    [container] = named(rendered("--set-json", given), "Deployment", "sky-gateway")["spec"]["template"]["spec"][
        "containers"
    ]
    for variable in container["env"]:
        monkeypatch.setenv(variable["name"], variable["value"])
    settings = load_server_settings(None)
    assert (settings.stream_hosts, settings.max_job_gb, settings.every_frame) == (("a", "b:8554"), 2e6, True)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("services.detection.minReplicas=99", "minReplicas is above maxReplicas"),
        ("services.detecton.minReplicas=1", "detecton"),
        ("services.pose.gpus=1", "gpuWorkers.maxReplicas"),
        ("redis.enabled=false", "existingSecret"),
    ],
)
def test_bad_values_are_refused_with_their_cause(given, cause):
    run = helm("--set", given)
    assert run.returncode
    assert cause in run.stderr


def test_the_monitors_hold_the_rules_and_the_dashboard():
    objects = rendered("--set", "monitoring.enabled=true")
    assert named(objects, "PrometheusRule")["spec"] == yaml.safe_load(
        (ROOT / "deploy/prometheus/rules.yml").read_text()
    )
    assert (
        named(objects, "ConfigMap", "sky-dashboard")["data"]["skyaid.json"]
        == (ROOT / "deploy/grafana/dashboard.json").read_text()
    )


@pytest.mark.parametrize(
    "change", ["ray.cpuWorkers.maxReplicas=77", "ray.cpuWorkers.minReplicas=1", "settings.models=b"]
)
def test_an_upgrade_of_the_workers_limits_or_the_models_starts_a_second_cluster(change):
    def hashed(*arguments):
        """What KubeRay compares."""
        cluster = named(rendered(*arguments), "RayService")["spec"]["rayClusterConfig"]
        muted = dict.fromkeys(("replicas", "minReplicas", "maxReplicas"))
        return cluster | {"workerGroupSpecs": [group | muted for group in cluster["workerGroupSpecs"]]}

    assert hashed() == hashed("--set", "services.pose.maxReplicas=9") != hashed("--set", change)


@pytest.mark.parametrize("name", ["kuberay-operator", "kuberay"], ids=["Helm", "Kustomize"])
def test_kuberays_operator_may_reach_ray(name):
    labels = {"app.kubernetes.io/name": name, "app.kubernetes.io/component": "kuberay-operator"}
    rules = named(rendered(), "NetworkPolicy", "sky-ray")["spec"]["ingress"]
    [[peer]] = (rule["from"] for rule in rules if {"port": 8265} in rule.get("ports", []))
    assert peer["podSelector"]["matchLabels"].items() <= labels.items()


def test_the_image_has_the_system_libraries_that_rasterio_needs():
    """Its wheel leaves out those that manylinux promises, and a slim image lacks one of them."""
    [gdal] = Path(rasterio.__path__[0]).with_suffix(".libs").glob("libgdal*")
    assert "libexpat.so.1" in subprocess.run(["ldd", gdal], capture_output=True, text=True).stdout
    assert re.search("apt-get install .* libexpat1 ", (ROOT / "deploy/Dockerfile").read_text())


def test_versions_agree():
    for name in ("k8s/skyaid/values.yaml", "deploy/compose.yaml", "deploy/Dockerfile"):
        assert set(re.findall(r"skyaid(?:-cuda)?:(\d+\.[\d.]+)", (ROOT / name).read_text())) == {__version__}
    ray = yaml.safe_load((ROOT / "k8s/skyaid/values.yaml").read_text())["ray"]["version"]
    assert f"\nray=={ray}\n" in (ROOT / "constraints.txt").read_text()


def test_compose_accepts_its_file():
    secrets = dict.fromkeys(("SKYAID_TOKEN", "REDIS_PASSWORD", "GRAFANA_PASSWORD"), "made-up-secret")
    with or_skip():
        command = [program("docker-compose"), "-f", ROOT / "deploy/compose.yaml", "config"]
    run = subprocess.run(command, env=os.environ | secrets, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    services = yaml.safe_load(run.stdout)["services"]
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}
    assert [service["image"] for service in services.values() if "build" in service] == [f"skyaid:{__version__}"]
