"""Builds the application. A Serve config names it as `skyaid.serving.app:build`."""

from typing import Any

from ray import serve
from ray.serve.config import AutoscalingConfig, AutoscalingPolicy

from skyaid.serving.autoscaling import by_backlog
from skyaid.serving.detection import DetectionReplica
from skyaid.serving.replica import StageReplica
from skyaid.serving.worker import Worker
from skyaid.settings import STAGE_NAMES, ServerSettings, Service, load_server_settings

MAX_REQUESTS = 64  # for one replica; the queues are what hold work back
DRAIN_S = 20
ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "RAY_SERVE_REPLICA_GRPC_MAX_MESSAGE_LENGTH": str(256 * 2**20),
    "RAY_SERVE_METRICS_EXPORT_INTERVAL_MS": "5000",
}


def build(args: dict[str, Any]) -> serve.Application:
    """`args` are settings. They come before the `SKYAID_*` variables of the process that deploys."""
    return application(load_server_settings(None, **args))


def application(settings: ServerSettings) -> serve.Application:
    stages = {
        name: _deployment(DetectionReplica if name == "detection" else StageReplica, name, settings.service(name)).bind(
            name, settings
        )
        for name in STAGE_NAMES
    }
    return _deployment(Worker, "worker", settings.service("worker")).bind(settings, stages)


def _deployment(replica: type, name: str, service: Service) -> Any:
    scaling: dict[str, Any] = {"num_replicas": service.min_replicas}
    if service.max_replicas > service.min_replicas:
        policy = by_backlog if replica is not StageReplica else None
        config = AutoscalingConfig(
            min_replicas=service.min_replicas,
            max_replicas=service.max_replicas,
            target_ongoing_requests=service.target_load,
            upscale_delay_s=service.upscale_delay_s,
            downscale_delay_s=service.downscale_delay_s,
            look_back_period_s=max(service.upscale_delay_s, 4),
            **({"policy": AutoscalingPolicy(policy_function=policy)} if policy else {}),  # type: ignore[arg-type]
        )
        scaling = {"autoscaling_config": config}
    return serve.deployment(
        replica,
        name=name,
        ray_actor_options={
            "num_cpus": service.cpus,
            "num_gpus": service.gpus,
            "runtime_env": {"env_vars": ENVIRONMENT},
        },
        max_ongoing_requests=MAX_REQUESTS,
        health_check_period_s=3,
        graceful_shutdown_wait_loop_s=0.5,
        graceful_shutdown_timeout_s=DRAIN_S,
        logging_config={"enable_access_log": False, "log_level": "WARNING", "encoding": "JSON"},
        **scaling,
    )
