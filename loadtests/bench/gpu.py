"""The CUDA runner against eager torch, with numpy and torch alone: PYTHONPATH=services python gpu.py SET.

SET holds the programs that `skyaid-train program` writes.
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch.export.passes import move_to_device_pass

from skyaid.models.cuda import PROGRAM_FILE, CudaRunner

BATCHES = (
    ("detector", (1, 1088, 1920, 3)),
    ("detector", (8, 384, 640, 3)),
    ("verifier", (8, 98, 98, 4)),
    ("pose", (8, 160, 160, 3)),
)


def milliseconds(call: Callable[[], object]) -> float:
    times_s = []
    for _ in range(40):
        started = time.perf_counter()
        call()
        times_s.append(time.perf_counter() - started)
    return 1000 * statistics.median(times_s[10:])


@torch.inference_mode()
def eagerly(module: torch.nn.Module, batch: np.ndarray) -> list[np.ndarray]:
    outputs = module(torch.from_numpy(batch).cuda())
    return [one.cpu().numpy() for one in ([outputs] if isinstance(outputs, torch.Tensor) else outputs)]


def main(models: Path) -> None:
    print(f"| {torch.cuda.get_device_name()} | eager ms | ours ms | largest difference |\n|---|---|---|---|")
    for role, shape in BATCHES:
        batch, runner = np.random.default_rng(0).integers(0, 256, shape, np.uint8), CudaRunner(models / role)
        module = move_to_device_pass(torch.export.load(models / role / PROGRAM_FILE), "cuda").module()
        apart = np.abs([*runner(batch).values()][-1] - eagerly(module, batch)[-1]).max()
        eager_ms, ours_ms = milliseconds(partial(eagerly, module, batch)), milliseconds(partial(runner, batch))
        print(f"| {role} {shape} | {eager_ms:.1f} | {ours_ms:.1f} | {apart:.3f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
