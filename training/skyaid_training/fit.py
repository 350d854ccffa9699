"""The training loop of the image models: seeded by step, so that a resumed run sees the same batches."""

import logging
import math
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel
from torch.optim.swa_utils import AveragedModel
from torch.utils.data import DataLoader, Dataset
from torch.utils.tensorboard import SummaryWriter

from skyaid.errors import ModelError
from skyaid.models.folders import read_models
from skyaid_training.optimiser import Optimiser
from skyaid_training.recipe import Schedule, TrainedOnImages
from skyaid_training.weights import load_weights

log = logging.getLogger(__name__)

CHECKPOINT = "checkpoint.pt"
REPORT_STEPS = 100
WARM_UP_STEPS = 150
AVERAGE_DECAY = 0.998

Example = Callable[[Generator], tuple[np.ndarray, np.ndarray]]
Loss = Callable[[tuple[Tensor, Tensor], list[Tensor]], dict[str, Tensor]]


@dataclass(frozen=True)
class Batches(Dataset):
    """One worker's share of each step's batch."""

    example: Example
    schedule: Schedule
    rank: int
    workers: int

    def __getitem__(self, step: int) -> tuple[np.ndarray, list[np.ndarray]]:
        rng = np.random.default_rng([self.schedule.seed, step, self.rank])
        examples = [self.example(rng) for _ in range(math.ceil(self.schedule.batch / self.workers))]
        return np.stack([pixels for pixels, _ in examples]), [labels for _, labels in examples]


def fit(model: nn.Module, example: Example, loss: Loss, schedule: Schedule, examples: int, run: Path) -> None:
    """Trains to the schedule's end, from the run's checkpoint if it has one. `examples` make one epoch."""
    torch.set_flush_denormal(True)
    gpu = torch.cuda.is_available()
    device = torch.device("cuda", torch.cuda.current_device()) if gpu else torch.device("cpu")
    half = torch.cuda.is_bf16_supported() if gpu else torch.cpu._is_avx512_bf16_supported()
    rank, workers = (distributed.get_rank(), distributed.get_world_size()) if distributed.is_initialized() else (0, 1)
    model.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    average = AveragedModel(model, avg_fn=_running_average, use_buffers=True)
    optimiser = Optimiser(model, schedule)
    parts: dict[str, nn.Module | Optimiser] = {"model": model, "average": average, "optimiser": optimiser}
    done, steps = 0, schedule.total_steps(examples)
    if (run / CHECKPOINT).exists():
        saved = torch.load(run / CHECKPOINT, map_location=device)
        done = saved["step"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])
    if half and not gpu:
        _keep_depthwise_in_float(model)
    forward = DistributedDataParallel(model) if workers > 1 else model
    loaders = min(max((os.cpu_count() or 1) // torch.cuda.device_count() - 1, 0), 16) if gpu else 0
    to_do = range(done + 1, steps + 1)
    batches = DataLoader(Batches(example, schedule, rank, workers), None, sampler=to_do, num_workers=loaders)

    history, started = [], time.monotonic()
    for step, (pixels, labels) in zip(to_do, batches, strict=True):
        with torch.autocast(device.type, torch.bfloat16, enabled=half):
            outputs = forward(pixels.to(device))
        losses = loss(outputs, [label.to(device) for label in labels])
        model.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        nn.utils.clip_grad_norm_(model.parameters(), 10.0, error_if_nonfinite=True)
        optimiser.step(min(step / min(WARM_UP_STEPS, steps / 8), 1) * _decay(step / steps))
        average.update_parameters(model)
        history.append([value.item() for value in losses.values()])
        if rank == 0 and (step % REPORT_STEPS == 0 or step == steps):
            torch.save({"step": step} | {name: part.state_dict() for name, part in parts.items()}, run / "saving.pt")
            (run / "saving.pt").replace(run / CHECKPOINT)
            step_s = (time.monotonic() - started) / len(history)
            _report(run, step, steps, dict(zip(losses, np.mean(history, axis=0), strict=True)), step_s)
            history, started = [], time.monotonic()


def load_start(model: nn.Module, recipe: TrainedOnImages) -> None:
    """For a recipe that fine-tunes, puts that model set's float weights into `model`."""
    if recipe.start_from:
        folder = getattr(read_models(recipe.start_from), recipe.role).folder
        try:
            load_weights(model, folder)
        except (OSError, RuntimeError) as error:
            raise ModelError(f"{folder}: no float weights for this recipe's backbone and width.") from error


def load_average(model: nn.Module, run: Path) -> None:
    """Puts the run's averaged weights into `model`."""
    saved = torch.load(run / CHECKPOINT, map_location="cpu")
    model.load_state_dict({k.removeprefix("module."): v for k, v in saved["average"].items() if k != "n_averaged"})
    model.eval()


def _report(run: Path, step: int, steps: int, losses: dict[str, float], step_s: float) -> None:
    with SummaryWriter(run / "curves") as curves:
        for name, value in losses.items():
            curves.add_scalar(f"loss/{name}", value, step)
    means = ", ".join(f"{name} {value:.3f}" for name, value in losses.items())
    log.info(f"step {step}/{steps}: {means}; {step_s:.2f} s a step, {(steps - step) * step_s / 60:.0f} min left")


def _keep_depthwise_in_float(model: nn.Module) -> None:
    """oneDNN has no fast bfloat16 gradient for a strided or wide depthwise convolution: it would be half of a step."""
    for module in model.modules():
        if isinstance(module, nn.Conv2d) and module.groups > 1 and max(module.stride[0], module.kernel_size[0] - 2) > 1:
            module.forward = partial(_in_float, module.forward)  # type: ignore[method-assign]


def _in_float(forward: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    with torch.autocast("cpu", enabled=False):
        return forward(x.float()).to(x.dtype)


def _decay(progress: float) -> float:
    """Flat for the first 40%, then half a cosine."""
    return 0.02 + 0.49 * (1 + math.cos(math.pi * max(progress - 0.4, 0) / 0.6))


def _running_average(average: Tensor, current: Tensor, count: Tensor | int) -> Tensor:
    if not average.is_floating_point():
        return current
    return torch.lerp(current, average, min(AVERAGE_DECAY, (1 + int(count)) / (10 + int(count))))
