import pytest
import torch
from torch import nn

from skyaid_training.optimiser import Optimiser
from skyaid_training.recipe import Schedule


@pytest.mark.parametrize("shape", [(16, 48, 1), (32, 16, 3)])
@pytest.mark.parametrize("half", [False, True])
def test_kernels_move_as_under_torchs_muon(shape, half):
    torch.manual_seed(0)
    layer = nn.Conv2d(*shape).to(memory_format=torch.channels_last)
    start = layer.weight.detach().flatten(1).clone()
    ours = Optimiser(layer, Schedule(steps=3, batch=1, rate=0.01, backbone_rate=1, weight_decay=0.5), half)
    theirs = torch.optim.Muon([matrix := start.clone()], 0.01, 0.5, adjust_lr_fn="match_rms_adamw")
    for _ in range(3):
        layer.weight.grad = torch.randn_like(layer.weight)
        matrix.grad = layer.weight.grad.flatten(1).clone()
        ours.step(1)
        theirs.step()
    assert (layer.weight.flatten(1) - matrix).norm() < 0.04 * (matrix - start).norm()
