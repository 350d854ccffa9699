"""The training loop of the image models."""

import logging
import math
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.tensorboard import SummaryWriter

from skyaid.atomic import replacing
from skyaid.errors import ModelError
from skyaid.models.folders import read_models
from skyaid_training.batches import Batches, Example
from skyaid_training.optimiser import Optimiser
from skyaid_training.recipe import Schedule, TrainedOnImages
from skyaid_training.weights import load_weights

log = logging.getLogger(__name__)

CHECKPOINT = "checkpoint.pt"
REPORT_STEPS = 100
WARM_UP_STEPS = 150
AVERAGE_DECAY = 0.998

Loss = Callable[[tuple[Tensor, Tensor], list[Tensor]], dict[str, Tensor]]


def fit(model: nn.Module, example: Example, loss: Loss, schedule: Schedule, examples: int, run: Path) -> None:
    """Trains to the schedule's end, from the run's checkpoint if it has one. `examples` make one epoch."""
    torch.set_flush_denormal(True)
    torch.backends.cudnn.benchmark = True
    gpu = torch.cuda.is_available()
    device = torch.device("cuda", torch.cuda.current_device()) if gpu else torch.device("cpu")
    half = torch.cuda.is_bf16_supported() if gpu else torch.cpu._is_avx512_bf16_supported()
    rank, workers = (distributed.get_rank(), distributed.get_world_size()) if distributed.is_initialized() else (0, 1)
    model.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    average = AveragedModel(model, multi_avg_fn=_running_average, use_buffers=True)
    optimiser = Optimiser(model, schedule, half)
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
    to_do = range(done + 1, steps + 1)
    batches = Batches(example, schedule, rank, workers).of(to_do, device)

    history, started = [], time.monotonic()
    for step, (pixels, labels) in zip(to_do, batches, strict=True):
        with torch.autocast(device.type, torch.bfloat16, enabled=half):
            outputs = forward(pixels)
        losses = loss(outputs, labels)
        model.zero_grad()
        (values := torch.stack(list(losses.values()))).sum().backward()
        saves = step % REPORT_STEPS == 0 or step == steps
        # The check waits for the GPU, so it is made only where a spoilt network would replace the checkpoint.
        nn.utils.clip_grad_norm_(model.parameters(), 10.0, error_if_nonfinite=saves)
        optimiser.step(min(step / min(WARM_UP_STEPS, steps / 8), 1) * _decay(step / steps))
        average.update_parameters(model)
        history.append(values.detach())
        if rank == 0 and saves:
            with replacing(run / CHECKPOINT) as draft:
                torch.save({"step": step} | {name: part.state_dict() for name, part in parts.items()}, draft)
            step_s = (time.monotonic() - started) / len(history)
            _report(run, step, steps, dict(zip(losses, torch.stack(history).mean(dim=0).tolist(), strict=True)), step_s)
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


def _running_average(averages: Any, currents: Any, count: Tensor | int) -> None:
    get_ema_multi_avg_fn(min(AVERAGE_DECAY, (1 + int(count)) / (10 + int(count))))(averages, currents, count)
