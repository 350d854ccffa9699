import pytest
import torch


@pytest.fixture(autouse=True)
def subnormal_floats():
    """Training flushes them to zero for the whole process, and Hypothesis then refuses to draw floats."""
    yield
    torch.set_flush_denormal(False)
