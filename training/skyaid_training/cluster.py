"""Runs a training function on several GPUs or machines, through Ray Train."""

import logging
import os
from collections.abc import Callable
from pathlib import Path

import torch
from torch import distributed

from skyaid.offline import quiet_ray


def on_ray(work: Callable[[], None], run: Path, workers: int, address: str | None) -> None:
    """Without an address, on a cluster of this machine alone. Every worker must see the same data and run folders."""
    (meeting := run.absolute() / "rendezvous").unlink(missing_ok=True)
    with quiet_ray(local=address is None):
        import ray
        from ray.train import RunConfig, ScalingConfig
        from ray.train.v2.api.data_parallel_trainer import DataParallelTrainer

        def worker() -> None:
            logging.basicConfig(format="%(message)s")
            logging.getLogger("skyaid_training").setLevel(logging.INFO)
            # Through a file: TorchTrainer meets over TCP, which looks every peer up in DNS, even on loopback.
            rank = ray.train.get_context().get_world_rank()
            distributed.init_process_group("nccl" if gpu else "gloo", meeting.as_uri(), world_size=workers, rank=rank)
            work()
            distributed.destroy_process_group()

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
            storage = RunConfig(storage_path=str(meeting.with_name("ray")))
            DataParallelTrainer(worker, scaling_config=scaling, run_config=storage).fit()
        finally:
            ray.shutdown()
