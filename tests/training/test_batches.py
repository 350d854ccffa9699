from collections import Counter

import numpy as np
import torch

from skyaid_training.batches import ECHO_STEPS, Batches
from skyaid_training.recipe import Schedule


def numbered(rng):
    """An example whose pixels and labels all hold one number, with as many labels as its remainder by three."""
    number = rng.integers(2**40)
    return np.full(2, number), np.full((number % 3, 1), number)


def drawn(steps):
    schedule = Schedule(steps=steps.stop, batch=6, echo=3, rate=1, backbone_rate=1)
    batches = list(Batches(numbered, schedule, rank=0, workers=1).of(steps, torch.device("cpu")))
    for pixels, labels in batches:
        assert [rows.flatten().tolist() for rows in labels] == [[n] * (n % 3) for n in pixels[:, 0].tolist()]
    return [pixels[:, 0].tolist() for pixels, _ in batches]


def test_an_example_serves_in_as_many_batches_as_it_echoes():
    batches = drawn(range(1, 5 * ECHO_STEPS + 1))
    uses = Counter(number for batch in batches for number in batch)
    assert len(batches) == 5 * ECHO_STEPS
    assert {len(set(batch)) for batch in batches} == {6}
    assert {uses[number] for number in batches[2 * ECHO_STEPS]} == {3}


def test_a_resumed_run_draws_the_same_batches():
    assert drawn(range(51, 101)) == drawn(range(1, 101))[50:]
