"""Runs a training function on several GPUs or machines, through Ray Train."""

import logging
import os
from collections.abc import Callable
from pathlib import Path

import torch

from skyaid.offline import quiet_ray


def on_ray(work: Callable[[], None], run: Path, workers: int, address: str | None) -> None:
    """Without an address, on a cluster of this machine alone. Every worker must see the same data and run folders."""
    with quiet_ray(local=address is None):
        import ray
        from ray.train import RunConfig, ScalingConfig
        from ray.train.torch import TorchTrainer

        def worker() -> None:
            logging.getLogger(__package__).setLevel(logging.INFO)
            work()

        if address is None:
            cores = max(os.cpu_count() or 1, workers)
            ray.init("local", num_cpus=cores, num_gpus=torch.cuda.device_count(), include_dashboard=False)
        else:
            ray.init(address)
        try:
            resources = ray.cluster_resources()
            gpu = resources.get("GPU", 0) >= workers
            share = {"CPU": max(int(resources["CPU"]) // workers, 1), "GPU": int(gpu)}
            scaling = ScalingConfig(num_workers=workers, use_gpu=gpu, resources_per_worker=share)
            TorchTrainer(
                worker, scaling_config=scaling, run_config=RunConfig(storage_path=str(run.absolute() / "ray"))
            ).fit()
        finally:
            ray.shutdown()
