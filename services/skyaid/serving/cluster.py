"""Runs the application on a Ray cluster of its own, or on the one that `ray_address` names, until SIGTERM."""

import logging
import os
import secrets
import signal
import threading
from contextlib import ExitStack
from urllib.parse import urlsplit

from skyaid.errors import SettingsError
from skyaid.offline import quiet_ray
from skyaid.settings import SERVICE_NAMES, ServerSettings

APPLICATION = "skyaid"
OBJECT_STORE_BYTES = 100 * 2**20  # the stages talk over gRPC, and keep nothing there
OWN_CLUSTER = {
    "RAY_AUTH_MODE": "token",  # other users of this machine can reach its ports
    "RAY_worker_niceness": "0",
    "RAY_memory_monitor_refresh_ms": "0",
    "RAY_enable_worker_prestart": "false",
    "RAY_enable_metrics_collection": "false",  # ours go through Redis
    "RAY_task_events_report_interval_ms": "0",
    "RAY_SERVE_CONTROL_LOOP_INTERVAL_S": "0.4",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
}


def serve_until_stopped(settings: ServerSettings) -> None:
    own, proxy = settings.ray_address is None, urlsplit(settings.serve_url)
    with ExitStack() as stack:
        stack.enter_context(quiet_ray(local=own))
        os.environ.update(RAY_DISABLE_WORKER_LOG_PREFIX="1", RAY_DEDUP_LOGS="0")
        if own:
            os.environ.update(OWN_CLUSTER, RAY_AUTH_TOKEN=secrets.token_hex(32))
        import ray  # it reads those variables on import
        from ray import serve

        from skyaid.serving.app import application

        if own:
            services = [settings.service(name) for name in SERVICE_NAMES]
            ray.init(
                "local",
                num_cpus=int(sum(service.cpus * service.max_replicas for service in services)) + 1,
                include_dashboard=False,
                object_store_memory=OBJECT_STORE_BYTES,
                logging_level=logging.WARNING,
            )
        else:
            ray.init(settings.ray_address, logging_level=logging.WARNING)
        stack.callback(ray.shutdown)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        _check_gpus(settings, ray.cluster_resources().get("GPU", 0) if own else None)
        quiet = {"log_level": "WARNING", "enable_access_log": False, "encoding": "JSON"}
        serve.start(http_options={"host": "127.0.0.1" if own else "0.0.0.0", "port": proxy.port}, logging_config=quiet)
        try:
            serve.run(application(settings), name=APPLICATION, logging_config=quiet)
            while True:
                threading.Event().wait(3600)
        except KeyboardInterrupt:
            serve.delete(APPLICATION)


def _check_gpus(settings: ServerSettings, gpus: float | None) -> None:
    """On one machine, a replica that waits for a GPU would wait for ever."""
    wanted = sum(service.gpus * service.min_replicas for service in settings.services.values())
    if gpus is not None and wanted > gpus:
        raise SettingsError(f"services: they ask for {wanted:g} of a GPU, and this machine has {gpus:g}.")
