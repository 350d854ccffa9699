"""The training loop of the image models: seeded by step, so that a resumed run sees the same batches."""

import logging
import math
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel

from skyaid_training.optimiser import Optimiser
from skyaid_training.recipe import Schedule

log = logging.getLogger(__name__)

CHECKPOINT = "checkpoint.pt"
REPORT_STEPS = 100
WARM_UP_STEPS = 150
AVERAGE_DECAY = 0.998

Example = Callable[[Generator], tuple[np.ndarray, np.ndarray]]
Loss = Callable[[tuple[Tensor, Tensor], list[Tensor]], dict[str, Tensor]]


def fit(model: nn.Module, example: Example, loss: Loss, schedule: Schedule, run: Path) -> None:
    """Trains to the schedule's end, from the run's checkpoint if it has one."""
    torch.set_flush_denormal(True)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    half = torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    model.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    average = AveragedModel(model, avg_fn=_running_average, use_buffers=True)
    optimiser = Optimiser(model, schedule)
    parts: dict[str, nn.Module | Optimiser] = {"model": model, "average": average, "optimiser": optimiser}
    done = 0
    if (run / CHECKPOINT).exists():
        saved = torch.load(run / CHECKPOINT, map_location=device)
        done = saved["step"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])
    if half and device.type == "cpu":
        _keep_depthwise_in_float(model)
    history, started = [], time.monotonic()
    for step in range(done + 1, schedule.steps + 1):
        rng = np.random.default_rng([schedule.seed, step])
        pixels, labels = zip(*(example(rng) for _ in range(schedule.batch)), strict=True)
        with torch.autocast(device.type, torch.bfloat16, enabled=half):
            outputs = model(torch.from_numpy(np.stack(pixels)).to(device))
        losses = loss(outputs, [torch.from_numpy(label).to(device) for label in labels])
        model.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        nn.utils.clip_grad_norm_(model.parameters(), 10.0, error_if_nonfinite=True)
        optimiser.step(min(step / WARM_UP_STEPS, 1) * _decay(step / schedule.steps))
        average.update_parameters(model)
        history.append([value.item() for value in losses.values()])
        if step % REPORT_STEPS == 0 or step == schedule.steps:
            torch.save({"step": step} | {name: part.state_dict() for name, part in parts.items()}, run / "saving.pt")
            (run / "saving.pt").replace(run / CHECKPOINT)
            means = ", ".join(f"{name} {mean:.3f}" for name, mean in zip(losses, np.mean(history, axis=0), strict=True))
            step_s = (time.monotonic() - started) / len(history)
            left_min = (schedule.steps - step) * step_s / 60
            log.info(f"step {step}/{schedule.steps}: {means}; {schedule.batch / step_s:.0f}/s, {left_min:.0f} min left")
            history, started = [], time.monotonic()


def load_average(model: nn.Module, run: Path) -> None:
    """Puts the run's averaged weights into `model`."""
    saved = torch.load(run / CHECKPOINT, map_location="cpu")
    model.load_state_dict({k.removeprefix("module."): v for k, v in saved["average"].items() if k != "n_averaged"})
    model.eval()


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
