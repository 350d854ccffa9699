import math

import numpy as np
import pytest
import torch

from skyaid.models.classes import DRONE, PERSON
from skyaid_training.detector.loss import DetectorLoss
from skyaid_training.detector.psych import distances_m, human_sigma_px, psych_loss, published_accuracy
from skyaid_training.detector.retinanet import RetinaNet
from skyaid_training.detector.scenes import IGNORE, PEOPLE_UNLABELLED

BACKBONE = "mobilenetv4_conv_small"
TRUTH = torch.tensor([[0.0, 0, 10, 20]])


def loss_and_slope(kind, error_px, sigma_px):
    """For a box that is `error_px` to the right, under a box loss of 0.2 + error / 40."""
    error = torch.tensor(float(error_px), requires_grad=True)
    box = TRUTH + error * torch.tensor([1, 0, 1, 0])
    loss = psych_loss(kind, 0.2 + error / 40, box, TRUTH, torch.tensor([float(sigma_px)])).sum()
    loss.backward()
    return loss.item(), error.grad.item()


@pytest.mark.parametrize(
    ("kind", "error_px", "sigma_px", "expected"),
    [
        ("default", 30, 30, 0.95),
        ("printed", 30, 30, 0.05 * (1 - math.exp(-0.5)) + 0.95 * math.exp(-0.5) * 0.95),
        ("stabilised", 30, 30, 0.5671),
        ("printed", 150, 30, 0.05),
        ("stabilised", 10, 1, 0.05 * (1 - math.exp(-0.5)) + 0.95 * math.exp(-0.5) * 0.45),  # sigma is floored at 10
        ("stabilised", 30, 0, 0.95 * 0.95),  # not surveyed
    ],
)
def test_values_worked_out_by_hand(kind, error_px, sigma_px, expected):
    assert loss_and_slope(kind, error_px, sigma_px)[0] == pytest.approx(expected, abs=1e-4)


def test_the_printed_loss_pushes_a_far_box_away_and_the_stabilised_one_never_does():
    assert loss_and_slope("printed", 45, 30)[1] < 0
    assert all(loss_and_slope("stabilised", error_px, 30)[1] > 0 for error_px in (1, 10, 30, 45, 90))


def test_a_small_sigma_stops_the_printed_loss_but_not_the_stabilised_one():
    assert abs(loss_and_slope("printed", 5, 1)[1]) < 1e-4
    assert loss_and_slope("stabilised", 5, 1)[1] > 0.01


def test_sigma_is_what_humans_missed_at_that_distance_and_visibility():
    distance_m = distances_m(np.array([158, 400, 37, 21, 8]), np.nan)
    sigma_px = human_sigma_px(published_accuracy(), distance_m, np.array([100, 100, 50, 25, 5]))
    assert sigma_px == pytest.approx([100 - 99, 100 - 99, 100 - 40, 100 - 21, 100 - 17])


def class_slopes(labels):
    torch.manual_seed(0)
    boxes, logits = RetinaNet(BACKBONE, 16)(torch.zeros(2, 64, 64, 3, dtype=torch.uint8))
    logits = torch.zeros_like(logits, requires_grad=True)
    losses = DetectorLoss(64, "stabilised")((boxes, logits), [torch.tensor(labels).reshape(-1, 6).float()] * 2)
    sum(losses.values()).backward()
    return logits.grad[0]


def test_an_image_with_nothing_in_it_lowers_every_score():
    assert (class_slopes([]) > 0).all()


@pytest.mark.parametrize("kind", [PERSON, DRONE])
def test_a_box_thinner_than_a_cell_raises_only_its_own_class(kind):
    slopes = class_slopes([[14, 10, 18, 22, kind, 30]])
    assert (slopes[:, kind] < slopes[:, 1 - kind]).any()
    assert (slopes[:, kind] <= slopes[:, 1 - kind]).all()


def test_crowds_and_unlabelled_people_are_not_taught_as_background():
    assert not class_slopes([[0, 0, 64, 64, IGNORE, 0]]).any()
    slopes = class_slopes([[0, 0, 64, 64, PEOPLE_UNLABELLED, 0]])
    assert not slopes[:, PERSON].any()
    assert (slopes[:, DRONE] > 0).all()
